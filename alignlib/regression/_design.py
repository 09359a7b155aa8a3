"""The design matrix as the kernels read it, and running a kernel over all responses."""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel, map_threads
from alignlib._support.progress import progress
from alignlib.regression._inputs import dense
from alignlib.regression._ties import Distinct, Merged, Vectors

GRAM_ENTRIES = 2**25
"""The most entries of X^T X that are stored (256 MiB). The rest are computed when needed."""

_BLOCK_ENTRIES = 2000
_VECTOR_GAIN = 4  # Dense entries that cost as much to add as one scattered entry.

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
    if not squares.all():
        raise ValueError("X must be rescaled: a column is too small to be squared")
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


Count = Any
"""An integer in a kernel. It starts as ``np.int64(0)``: numba compiles again for a literal."""


class Correlations(NamedTuple):
    """X^T r for a sparse residual r, with a list of the columns that it has reached."""

    values: np.ndarray
    reached: np.ndarray
    is_reached: np.ndarray

    @classmethod
    def zeros(cls, columns: int) -> Correlations:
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


def solve_responses(
    fill: Callable[[Any, int, Vectors], int],
    make_scratch: Callable[[], Any],
    problem: Merged,
    points: int,
    effort: float,
    label: str,
) -> sparse.csr_array:
    """Run a kernel over the distinct responses on all threads. Return ``points`` stacked H.

    ``fill(scratch, first, out)`` writes ``points`` sparse rows a response, from row ``first`` on,
    while ``out`` has room for a full row, and returns how many it wrote. ``effort`` is its work
    for each non-zero of a response, relative to a small lasso's.
    """
    Y, columns = problem.responses.matrix, problem.features.matrix.shape[1]
    own = threading.local()

    def solve(block: tuple[int, int]) -> list[Vectors]:
        if not hasattr(own, "scratch"):
            room = 2 * columns + 2**16
            own.scratch, own.entries = make_scratch(), (np.empty(room, np.uint32), np.empty(room))
        (start, stop), (indices, values) = block, own.entries
        parts = []
        while start < stop:
            starts = np.zeros(stop - start + 1, np.uint32)
            rows = fill(own.scratch, start, Vectors(starts, indices, values))
            used = starts[rows]
            parts.append(Vectors(starts[: rows + 1], indices[:used].copy(), values[:used].copy()))
            start += rows
        return parts

    # Blocks are long enough to be worth a thread, yet short enough to interrupt.
    shares = np.minimum(np.diff(Y.indptr), _BLOCK_ENTRIES / 4) * (effort / _BLOCK_ENTRIES)
    marks = (np.cumsum(shares) - shares).astype(np.int64)
    cuts = [*np.flatnonzero(np.diff(marks, prepend=-1)).tolist(), Y.shape[1]]
    blocks = [(start * points, stop * points) for start, stop in pairwise(cuts)]
    solved: Iterable[list[Vectors]] = map_threads(solve, blocks)
    if len(blocks) > 16:  # A bar takes longer to set up than a small problem takes to solve.
        solved = progress(solved, label, len(blocks))
    parts = [Vectors(np.zeros(1, np.uint32), np.empty(0, np.uint32), np.empty(0))]
    parts += chain.from_iterable(solved)
    starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
    indices = np.concatenate([part.indices for part in parts]).view(np.int32)
    values = np.concatenate([part.values for part in parts])
    rows = sparse.csr_array((values, indices, starts), (len(starts) - 1, columns))
    return problem.expand(rows, points)
