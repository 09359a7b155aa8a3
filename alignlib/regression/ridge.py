"""Ridge regression."""

from functools import partial

import numpy as np
from scipy import linalg, sparse

from alignlib._support import checks
from alignlib._support.kernels import blocks, kernel, map_threads
from alignlib.regression.gram import correlate
from alignlib.regression.inputs import Matrix, check_dense_size, checked_problem, dense
from alignlib.regression.vectors import Vectors

_ADVICE = "select fewer instances or features, or use lasso, which stays sparse"
_MAX_CONDITION = 1e9  # Cholesky's method then still gives about seven digits.
_BLOCK_ENTRIES = 2**19  # Of a product, to a thread at a time.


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
    if side == 0 or responses == 0:
        return np.zeros((responses, features))
    primal = instances >= features
    factor = _cholesky(_multiply(X.T, X) if primal else _multiply(X, X.T), lam)
    if factor is None:
        return _ridge_by_qr(X, Y, lam)
    if primal:
        return linalg.cho_solve((factor, False), _multiply(X.T, Y), check_finite=False).T
    if responses <= instances:
        return (X.T @ linalg.cho_solve((factor, False), dense(Y), check_finite=False)).T
    # With many responses it is cheaper to invert once, and then multiply by sparse matrices.
    inverse = linalg.lapack.dpotri(factor, overwrite_c=True)[0].T
    inverse += np.tril(inverse, -1).T
    return _multiply(Y.T, _transposed(_multiply(X.T, inverse)))


def _transposed(matrix: np.ndarray) -> np.ndarray:
    """A copy of ``matrix.T`` with its rows in one piece, made on all threads."""
    copy = np.empty(matrix.T.shape)
    parts = [slice(*block) for block in blocks(len(matrix), _BLOCK_ENTRIES // len(copy) + 1)]
    list(map_threads(lambda part: np.copyto(copy[:, part], matrix[part].T), parts))
    return copy


def _multiply(left: Matrix, right: Matrix) -> np.ndarray:
    """left @ right as a dense array, on all threads. NumPy shares out dense products itself."""
    if not sparse.issparse(left):
        return left @ right
    rows, product = left.tocsr(), np.zeros((left.shape[0], right.shape[1]))
    if sparse.issparse(right):
        fill = partial(_add_sparse_rows, Vectors.of(rows), Vectors.of(right.tocsr()), product)
    else:
        fill = partial(_add_dense_rows, Vectors.of(rows), np.ascontiguousarray(right), product)
    list(map_threads(fill, blocks(len(product), _BLOCK_ENTRIES // right.shape[1] + 1)))
    return product


@kernel
def _add_sparse_rows(left: Vectors, right: Vectors, to: np.ndarray, block: tuple[int, int]) -> None:
    for j in range(block[0], block[1]):
        correlate(right, left, j, 1.0, to[j])


@kernel
def _add_dense_rows(
    left: Vectors, right: np.ndarray, to: np.ndarray, block: tuple[int, int]
) -> None:
    for j in range(block[0], block[1]):
        for e in range(left.starts[j], left.starts[j + 1]):
            i, value = left.indices[e], left.values[e]
            for k in range(right.shape[1]):
                to[j, k] += value * right[i, k]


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
