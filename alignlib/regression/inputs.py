"""Checking the matrices that every regression takes."""

from typing import Any

import numpy as np
from scipy import sparse

Matrix = Any  # A NumPy array, a SciPy sparse matrix, a DataFrame or nested lists.

MAX_DENSE_ENTRIES = 2**28
"""The most numbers that one dense array may hold: 2 GiB of them."""

MAX_NONZEROS = 2**27
"""The most non-zeros that a sparse result may hold: 2 GiB with their indices."""

_MAX_INDEX = 2**31 - 1
_SCALE_LIMIT = 1e140  # Sums of squares must neither overflow nor vanish.


def checked(name: str, matrix: Matrix, *, vector_is_column: bool = False) -> Matrix:
    """``matrix`` as a finite 2-D float array, dense or sparse. It may share the caller's memory."""
    if not sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix)
            if matrix.dtype == object:
                matrix = matrix.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} must be a matrix of real numbers: {error}") from None
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {matrix.dtype}")
    if matrix.ndim == 1 and vector_is_column:
        matrix = matrix.reshape(matrix.shape[0], 1)
    if matrix.ndim != 2:
        raise ValueError(f"{name} must have two dimensions, not shape {matrix.shape}")
    matrix = matrix.astype(np.float64, copy=False)
    if sparse.issparse(matrix) and matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsr()
    if not np.isfinite(_values(matrix)).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return matrix


def _values(matrix: Matrix) -> np.ndarray:
    return matrix.data if sparse.issparse(matrix) else matrix


def checked_problem(X: Matrix, Y: Matrix) -> tuple[Matrix, Matrix]:
    """The design and the responses, with one row an instance in both."""
    X, Y = checked("X", X), checked("Y", Y, vector_is_column=True)
    if X.shape[0] != Y.shape[0]:
        raise ValueError(
            f"X and Y must have one row for each instance, but X has {X.shape[0]} rows "
            f"and Y has {Y.shape[0]}"
        )
    for name, matrix in ("X", X), ("Y", Y):
        values = _values(matrix)
        if max(values.size, *matrix.shape) > _MAX_INDEX:
            raise ValueError(f"{name} has more than {_MAX_INDEX:,} rows, columns or entries")
        largest = max(values.max(initial=0), -values.min(initial=0))
        if largest and not 1 / _SCALE_LIMIT <= largest <= _SCALE_LIMIT:
            raise ValueError(f"{name} must be rescaled: its largest entry is {largest:g}")
    return X, Y


def by_column(matrix: Matrix) -> sparse.csc_array:
    """In compressed columns, with rows in order and no repeated or zero entries."""
    if not sparse.issparse(matrix):  # Several times quicker than SciPy's route through COO.
        present = np.ascontiguousarray(matrix.T != 0)
        rows = np.broadcast_to(np.arange(len(matrix), dtype=np.int32), present.shape)[present]
        starts = np.append(0, present.sum(axis=1).cumsum()).astype(np.int32)
        return sparse.csc_array((matrix.T[present], rows, starts), matrix.shape)
    if matrix.format == "csc" and matrix.has_canonical_format and matrix.data.all():
        return matrix if isinstance(matrix, sparse.csc_array) else sparse.csc_array(matrix)
    columns = sparse.csc_array(matrix.tocsc(copy=True))
    columns.sum_duplicates()
    columns.eliminate_zeros()
    return columns


def dense(matrix: Matrix) -> np.ndarray:
    """``matrix`` as a NumPy array."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def check_dense_size(what: str, rows: int, columns: int, advice: str) -> None:
    """Refuse a dense array that is over the limit, before it is allocated."""
    if rows * columns > MAX_DENSE_ENTRIES:
        raise ValueError(
            f"{what} would be a dense {rows:,} x {columns:,} array of "
            f"{rows * columns / 2**27:.1f} GiB, over the limit of "
            f"{MAX_DENSE_ENTRIES / 2**27:g} GiB: {advice}"
        )
