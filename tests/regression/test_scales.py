"""Columns in very different units, such as timestamps or money beside counts."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from alignlib.regression import lasso, ridge, stagewise
from tests.regression.conftest import lasso_qp

pytestmark = pytest.mark.filterwarnings("error")
scales = pytest.mark.parametrize("scale", [1e-8, 1e4, 1e8, 1e12, 1e18])


def uneven(scale, instances, features, responses=1):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(instances, features))
    X[:, 1] = 1 + 0.1 * X[:, 1]
    Y = X[:, :3] @ [[3], [2], [-1]] + 0.1 * rng.normal(size=(instances, responses))
    X[:, 1] *= scale
    return X, Y


def exact_ridge(X, Y, lam):
    """Gauss-Jordan elimination in rational numbers."""
    X, Y = (np.vectorize(Fraction)(matrix) for matrix in (X, Y))
    count = X.shape[1]
    rows = np.hstack([X.T @ X + np.diag([Fraction(lam)] * count), X.T @ Y])
    for j in range(count):
        pivot = rows[j] / rows[j, j]
        rows -= np.outer(rows[:, j], pivot)
        rows[j] = pivot
    return rows[:, count:].T.astype(float)


@scales
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("shape", "lam"), [((30, 4), 1), ((30, 4), 0), ((5, 8), 1), ((4, 7, 6), 1)]
)
def test_ridge_is_exact(scale, form, shape, lam):
    X, Y = uneven(scale, *shape)
    np.testing.assert_allclose(ridge(form(X), form(Y), lam), exact_ridge(X, Y, lam), rtol=1e-5)


@pytest.mark.parametrize("scale", [1e4, 1e8])
def test_ridge_with_a_large_column_twice(scale):
    X, Y = uneven(scale, 30, 4)
    X = np.column_stack([X, X[:, 1]])
    H, exact = ridge(X, Y, 1), exact_ridge(X, Y, 1)
    np.testing.assert_allclose(H[:, [0, 2, 3]], exact[:, [0, 2, 3]], rtol=1e-5)
    np.testing.assert_allclose(X @ H.T, X @ exact.T, atol=1e-5)


@scales
@pytest.mark.parametrize("solve", [lasso, lasso_qp])
@pytest.mark.parametrize("shape", [(200, 4), (20, 40)])
def test_the_lasso_keeps_every_real_coefficient(scale, solve, shape):
    X, Y = uneven(scale, *shape)
    h = solve(X, Y, 1).toarray()[0]
    # The KKT conditions, to within a share of each column's own scale.
    c, slack = 2 * X.T @ (Y[:, 0] - X @ h), 1e-5 * np.linalg.norm(X, axis=0) * np.linalg.norm(Y)
    assert (np.where(h, abs(c - np.sign(h)), abs(c) - 1) <= slack).all()
    assert h[0] > 1 and (h[1] != 0) == (scale > 1)


@pytest.mark.parametrize("scale", [1e4, 1e8])
@pytest.mark.parametrize("normalize", [False, True])
def test_stagewise_refuses_a_column_that_would_block_the_others(scale, normalize):
    with pytest.raises(ValueError, match="column 1 of X is .* put the columns on one scale"):
        stagewise(*uneven(scale, 200, 4), 0.01, normalize=normalize)
