"""The design matrix as the kernels read it, and running a kernel over all responses."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._kernels import kernel, map_threads
from alignlib._progress import progress
from alignlib.regression._inputs import dense
from alignlib.regression._ties import Distinct, Vectors

GRAM_ENTRIES = 2**25
"""The most entries of X^T X that are stored (256 MiB). The rest are computed when needed."""

_VECTOR_GAIN = 8  # Dense entries that cost as much to add as one scattered entry.

# These kernels allocate nothing, so numba need not count references to their many arrays. Counting
# would cost more than a small solve, and threads would contend for the counts.
plain_kernel = partial(kernel, _nrt=False)
inner_kernel = partial(plain_kernel, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Design(NamedTuple):
    """X by column and by row, with the rows of X^T X that are worth storing."""

    columns: Vectors
    rows: Vectors
    squares: np.ndarray  # Of each column's length.
    norms: np.ndarray
    sums: np.ndarray  # Absolute, in falling order.
    peaks: np.ndarray
    gram: np.ndarray
    gram_row: np.ndarray  # Each column's row in `gram`, or -1.
    nonnegative: bool


@plain_kernel
def _fill_gram(design: Design) -> None:
    columns, rows = design.columns, design.rows
    for j in range(len(design.gram_row)):
        if design.gram_row[j] >= 0:
            products = design.gram[design.gram_row[j]]
            for e in range(columns.starts[j], columns.starts[j + 1]):
                i, value = columns.indices[e], columns.values[e]
                for f in range(rows.starts[i], rows.starts[i + 1]):
                    products[rows.indices[f]] += value * rows.values[f]


def design_of(features: Distinct) -> Design:
    """Lay out distinct columns for the kernels."""
    X = features.matrix
    count, by_row, firsts = X.shape[1], X.tocsr(), X.indptr[:-1]
    squares = np.add.reduceat(X.data**2, firsts)
    # Store a row of X^T X where adding it is quicker than walking the column's instances.
    walks = np.add.reduceat(np.diff(by_row.indptr)[X.indices], firsts, dtype=np.int64)
    stored = np.flatnonzero((walks * _VECTOR_GAIN > count) & (np.diff(X.indptr) > 2))
    stored = stored[np.argsort(-walks[stored], kind="stable")[: GRAM_ENTRIES // max(count, 1)]]
    gram_row = np.full(count, -1)
    gram_row[stored] = np.arange(len(stored))
    mostly_full = X.nnz * 4 > X.shape[0] * count
    gram = dense(X[:, stored]).T @ dense(X) if mostly_full else np.zeros((len(stored), count))
    design = Design(
        Vectors.of(X),
        Vectors.of(by_row),
        squares,
        np.sqrt(squares),
        features.sums,
        features.peaks,
        np.ascontiguousarray(gram),
        gram_row,
        bool(X.data.min(initial=0) >= 0),
    )
    if not mostly_full:
        _fill_gram(design)
    return design


class Correlations(NamedTuple):
    """X^T r for a sparse residual r, with a list of the columns that it has reached."""

    values: np.ndarray
    reached: np.ndarray
    is_reached: np.ndarray

    @classmethod
    def zeros(cls, columns: int) -> "Correlations":
        """With no column reached."""
        return cls(np.zeros(columns), np.zeros(columns + 1, np.uint32), np.zeros(columns, np.uint8))


@inner_kernel
def add_row(rows: Vectors, i: int, weight: float, to: Correlations, count: int) -> int:
    """Add ``weight`` times row i of X. ``count`` columns were reached: return how many are now."""
    for e in range(rows.starts[i], rows.starts[i + 1]):
        j = rows.indices[e]
        to.values[j] += weight * rows.values[e]
        to.reached[np.uint64(count)] = j  # Kept only if new: a branch here would mispredict.
        count += 1 - to.is_reached[j]
        to.is_reached[j] = 1
    return count


@inner_kernel(fastmath={"contract"})
def add_scaled(vector: np.ndarray, weight: float, to: np.ndarray, count: int) -> None:
    """Add ``weight`` times the first ``count`` entries of ``vector``."""
    for j in range(count):
        to[j] += weight * vector[j]


def response_blocks(responses: sparse.csc_array, effort: float) -> list[tuple[int, int]]:
    """Cut responses into runs that are worth a thread, yet short enough to interrupt.

    ``effort`` is the work for each non-zero of a response, relative to a small lasso's.
    """
    marks = (responses.indptr[:-1] * (effort / 2000)).astype(np.int64)
    cuts = [*np.flatnonzero(np.diff(marks, prepend=-1)).tolist(), responses.shape[1]]
    return list(zip(cuts, cuts[1:], strict=False))


def solve_blocks(
    solve: Callable[[tuple[int, int]], list[Vectors]],
    blocks: list[tuple[int, int]],
    columns: int,
    label: str,
) -> sparse.csr_array:
    """Stack the rows of coefficients that ``solve`` finds for each block, on all threads."""
    solved = map_threads(solve, blocks)
    if len(blocks) > 16:  # A bar takes longer to set up than a small problem takes to solve.
        solved = iter(progress(solved, label, len(blocks)))
    parts = [part for block in solved for part in block]
    if not parts:
        return sparse.csr_array((0, columns))
    starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
    indices = np.concatenate([part.indices for part in parts]).view(np.int32)
    values = np.concatenate([part.values for part in parts])
    return sparse.csr_array((values, indices, starts), (len(starts) - 1, columns))


def fill_rows(
    fill: Callable[[int, Vectors], int], start: int, stop: int, width: int
) -> list[Vectors]:
    """Collect sparse rows from a kernel that cannot allocate.

    ``fill(row, buffer)`` writes rows from ``row`` on, while the buffer has ``width`` entries to
    spare, and returns how many it wrote.
    """
    parts = []
    while start < stop:
        room = 2 * width + 2**14
        buffer = Vectors(
            np.zeros(stop - start + 1, np.uint32), np.empty(room, np.uint32), np.empty(room)
        )
        rows = fill(start, buffer)
        used = buffer.starts[rows]
        parts.append(
            Vectors(
                buffer.starts[: rows + 1].copy(),
                buffer.indices[:used].copy(),
                buffer.values[:used].copy(),
            )
        )
        start += rows
    return parts
