import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import ElasticNet, Lasso, MultiTaskLasso, Ridge

from alignlib.regression import lasso, ridge, solve_with_ties

_rng = np.random.default_rng(0)
X = np.insert(_rng.normal(size=(30, 6))[:, [0, 1, 2, 3, 4, 5, 0, 0, 3]], 2, 0, axis=1)
Y = np.insert((X @ _rng.normal(size=(10, 3)))[:, [0, 1, 2, 1, 1]], 1, 0, axis=1)


def learner(kind, form=np.asarray):
    def solve(X, Y, alpha):
        X = X if kind in (Lasso, ElasticNet) else X.toarray()
        model = kind(alpha, fit_intercept=False, tol=1e-12, max_iter=10**5)
        return form(model.fit(X, Y.toarray()).coef_)

    return solve


def whole(shared):
    core = sparse.csr_array(shared.core).toarray()
    return np.pad(core, (0, 1))[shared.rows][:, shared.columns]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("merge", ["none", "responses", "all"])
def test_an_outside_lasso_gives_our_coefficients(merge, form):
    H = whole(solve_with_ties(learner(Lasso, form), X, Y, 3 / 60, merge))
    assert H.any() and pytest.approx(lasso(X, Y, 3).toarray(), abs=1e-6) == H


@pytest.mark.parametrize("kind", [Ridge, ElasticNet, MultiTaskLasso])
def test_other_penalties_keep_their_own_problem(kind):
    direct = learner(kind)(sparse.csc_array(X), sparse.csc_array(Y), 0.5)
    H = whole(solve_with_ties(learner(kind), X, Y, 0.5))
    assert H.any() and pytest.approx(X @ direct.T, abs=1e-5) == X @ H.T
    assert np.array_equal(H[:, 0], H[:, 7])


def test_wide_indices_and_a_single_response():
    wide = sparse.csc_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    H = whole(solve_with_ties(learner(Lasso), wide, Y[:, 0], 3 / 60))
    assert pytest.approx(lasso(X, Y[:, 0], 3).toarray(), abs=1e-6) == H


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        (lambda X, Y, lam: ridge(X, Y, lam).T, r"shape \(6, 10\), not \(10, 6\)"),
        (lambda X, Y, lam: ridge(X, Y, lam) * np.nan, "solver's H contains NaN"),
        (lambda X, Y, lam: None, "solver's H"),
    ],
)
def test_a_wrong_result_is_named(solver, message):
    with pytest.raises(ValueError, match=message):
        solve_with_ties(solver, X, Y, 1)
