"""Ridge regression."""

import numpy as np
from scipy import linalg, sparse

from alignlib._support import checks
from alignlib._support.kernels import blocks, map_threads
from alignlib.regression.inputs import Matrix, check_dense_size, checked_problem, dense

_ADVICE = "select fewer instances or features, or use lasso, which stays sparse"
_MAX_CONDITION = 1e9  # Cholesky's method then still gives about seven digits.
_BLOCK = 128  # Features to a thread at a time: few enough that their part stays in cache.


def ridge(X: Matrix, Y: Matrix, lam: float) -> np.ndarray:
    """Minimise ``||Y - X H^T||^2 + lam ||H||_F^2``, with no intercept.

    The system solved has ``min(m, N_X)`` unknowns: it is the dual when ``m < N_X``. With
    ``lam = 0`` the result is the least-squares solution of smallest norm. Columns may be on any
    scales.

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
    primal = instances >= features
    factor = _cholesky(dense(X.T @ X) if primal else _row_products(X), lam)
    if factor is None:
        return _ridge_by_qr(X, Y, lam)
    if primal:
        return linalg.cho_solve((factor, False), dense(X.T @ Y), check_finite=False).T
    if responses <= instances:
        return (X.T @ linalg.cho_solve((factor, False), dense(Y), check_finite=False)).T
    # With many responses it is cheaper to invert once, and then multiply by sparse matrices.
    inverse = linalg.lapack.dpotri(factor, overwrite_c=True)[0].T
    inverse += np.tril(inverse, -1).T
    return _product(Y.T, inverse, X)


def _row_products(X: Matrix) -> np.ndarray:
    """X X^T, on all threads. The library behind NumPy shares out dense products itself."""
    if not sparse.issparse(X):
        return X @ X.T
    rows, columns = X.tocsr(), X.T.tocsr()
    parts = map_threads(lambda b: dense(rows[slice(*b)] @ columns), blocks(X.shape[0], _BLOCK))
    return np.vstack(list(parts))


def _product(left: Matrix, middle: np.ndarray, right: Matrix) -> np.ndarray:
    """left @ middle @ right for a symmetric ``middle``, on all threads."""
    if not (sparse.issparse(left) and sparse.issparse(right)):
        return left @ (right.T @ middle).T
    left, columns = left.tocsr(), right.T.tocsr()
    H = np.empty((left.shape[0], right.shape[1]))

    def fill(block: tuple[int, int]) -> None:
        H[:, slice(*block)] = left @ (columns[slice(*block)] @ middle).T

    list(map_threads(fill, blocks(H.shape[1], _BLOCK)))
    return H


def _cholesky(gram: np.ndarray, lam: float) -> np.ndarray | None:
    """The upper Cholesky factor of gram + lam I, or None if rounding would spoil its solutions."""
    gram[np.diag_indices_from(gram)] += lam
    scales = np.sqrt(gram.diagonal())
    factor, failed = linalg.lapack.dpotrf(gram.T, overwrite_a=True)
    if failed:
        return None
    # Only the condition at a unit diagonal matters, and lam alone may be enough to bound it.
    if len(gram) * scales.max() ** 2 < _MAX_CONDITION * lam:
        return factor
    reciprocal, _ = linalg.lapack.dtrcon(factor / scales)
    return factor if reciprocal**2 * _MAX_CONDITION > 1 else None


def _ridge_by_qr(X: Matrix, Y: Matrix, lam: float) -> np.ndarray:
    """Ridge without squaring X, for columns that are dependent or on very different scales."""
    check_dense_size(
        "with so small a lam, X", X.shape[0], X.shape[1], "raise lam, or rescale X's columns"
    )
    X = dense(X)
    # 1. X = U B, where B has full rank. Judged at unit scale, no column passes for rounding error.
    scales = abs(X).max(axis=0)
    U, values, Vt = linalg.svd(X / np.where(scales, scales, 1), full_matrices=False)
    rank = np.count_nonzero(values > values[0] * max(X.shape) * np.finfo(float).eps)
    B = values[:rank, None] * Vt[:rank] * scales
    # 2. h = Q z lies in B's row space. Large rows go first, so that small ones keep their digits.
    order = np.argsort(-scales)
    Q, R, pivots = linalg.qr(B.T[order], mode="economic", pivoting=True)
    # 3. The penalty is further rows of a least-squares problem in z.
    left, right = linalg.qr(np.vstack([R.T, np.sqrt(lam) * np.eye(rank)]), mode="economic")
    z = linalg.solve_triangular(right, left[:rank].T @ (Y.T @ U[:, pivots]).T)
    return z.T @ Q[np.argsort(order)].T
