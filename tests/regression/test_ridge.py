import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from alignlib.regression import ridge, symmetrize

forms = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.coo_matrix])


@forms
@pytest.mark.parametrize("shape", [(30, 8, 3), (8, 30, 3), (8, 30, 20)])
def test_ridge_matches_sklearn(form, shape):
    m, features, responses = shape
    rng = np.random.default_rng(0)
    X, Y = rng.integers(3, size=(m, features)), rng.normal(size=(m, responses))
    H = ridge(form(X), form(Y), 2)
    assert type(H) is np.ndarray
    np.testing.assert_allclose(H, Ridge(2, fit_intercept=False).fit(X, Y).coef_, atol=1e-10)


@pytest.mark.parametrize("shape", [(20, 6), (6, 20)])
@pytest.mark.parametrize("lam", [0, 1e-20])
def test_no_penalty_gives_the_smallest_least_squares_solution(shape, lam):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(shape[0], 3)) @ rng.normal(size=(3, shape[1]))
    Y = rng.normal(size=(shape[0], 2))
    np.testing.assert_allclose(ridge(X, Y, lam), (np.linalg.pinv(X) @ Y).T, atol=1e-9)


@pytest.mark.parametrize(
    ("shape", "what"), [((10, 10**5, 10**5), "ridge's H"), ((10**5, 10**5, 1), "Gram matrix")]
)
def test_a_dense_array_over_the_limit_is_refused(shape, what):
    m, features, responses = shape
    with pytest.raises(ValueError, match=f"{what}.*over the limit of 2 GiB"):
        ridge(sparse.eye_array(m, features), sparse.eye_array(m, responses), 1)


@forms
@pytest.mark.parametrize("reverse_form", [np.asarray, sparse.csc_array])
def test_symmetrize_clips_before_multiplying(form, reverse_form):
    H, R = np.array([[4.0, -1, 0], [1, -2, 3]]), np.array([[1.0, -1], [-4, 5], [7, 12]])
    S = symmetrize(form(H), reverse_form(R))
    if sparse.issparse(S):
        assert S.nnz == 2
        S = S.toarray()
    assert pytest.approx(np.array([[2, 0, 0], [0, 0, 6]])) == S
    assert H[0, 1] == R[0, 1] == -1


def test_symmetrize_names_a_wrong_shape():
    with pytest.raises(ValueError, match=r"R must have shape \(3, 2\)"):
        symmetrize(np.ones((2, 3)), np.ones((2, 3)))
