"""Ridge regression."""

import numpy as np
from scipy import linalg, sparse

from alignlib._support import checks
from alignlib.regression._inputs import Matrix, check_dense_size, checked_problem, dense

_ADVICE = "select fewer instances or features, or use lasso, which stays sparse"
_WELL_POSED = 1e-10  # A smaller lam, relative to the Gram matrix, is lost in its rounding.


def ridge(X: Matrix, Y: Matrix, lam: float) -> np.ndarray:
    """Minimise ``||Y - X H^T||^2 + lam ||H||_F^2``, with no intercept.

    The system solved has ``min(m, N_X)`` unknowns: it is the dual when ``m < N_X``. With
    ``lam = 0`` the result is the least-squares solution of smallest norm.

    Parameters
    ----------
    X : array or sparse matrix of shape (m, N_X)
        One row for each instance.
    Y : array or sparse matrix of shape (m, N_Y) or (m,)
        One column for each response. A vector is one response.
    lam : float
        The weight of the penalty, which is scikit-learn's ``alpha``.

    Returns
    -------
    numpy.ndarray of shape (N_Y, N_X)
        H, which is dense.

    Raises
    ------
    ValueError
        If H or the Gram matrix would take more than 2 GiB.
    """
    lam = checks.number("lam", lam)
    X, Y = checked_problem(X, Y)
    (instances, features), responses = X.shape, Y.shape[1]
    side = min(instances, features)
    check_dense_size("ridge's H for this X and Y", responses, features, _ADVICE)
    check_dense_size("ridge's Gram matrix for this X", side, side, _ADVICE)
    if side == 0:
        return np.zeros((responses, features))
    if instances >= features:
        return _solve(X.T @ X, lam, dense(X.T @ Y)).T
    if responses <= instances:
        return (X.T @ _solve(X @ X.T, lam, dense(Y))).T
    # With many responses it is cheaper to invert once, and then multiply by sparse matrices.
    inverse = _solve(X @ X.T, lam, np.eye(instances))
    if sparse.issparse(Y):
        return Y.T.tocsr() @ np.ascontiguousarray((X.T @ inverse).T)
    return Y.T @ (X.T @ inverse).T


def _solve(gram: Matrix, lam: float, right: np.ndarray) -> np.ndarray:
    """(gram + lam I)^-1 right, leaving out directions in which ``gram`` is only rounding error."""
    gram = dense(gram)
    if lam > _WELL_POSED * np.trace(gram):
        gram[np.diag_indices_from(gram)] += lam
        factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
        return linalg.cho_solve(factor, right, check_finite=False)
    values, vectors = linalg.eigh(gram, overwrite_a=True, check_finite=False)
    real = values > values[-1] * len(values) * np.finfo(float).eps
    return vectors[:, real] @ (vectors[:, real].T @ right / (values[real, None] + lam))
