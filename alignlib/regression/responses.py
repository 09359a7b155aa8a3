"""Running a kernel over all responses, on all threads, and collecting its sparse rows."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel, map_threads
from alignlib._support.progress import progress
from alignlib.regression.ties import Merged
from alignlib.regression.vectors import Vectors

_BLOCK_ENTRIES = 4000  # Of Y: enough to be worth a thread, yet few enough to interrupt.


@kernel(forceinline=True)
def append_row(out: Vectors, row: int, indices: np.ndarray, values: np.ndarray, size: int) -> None:
    """Write the non-zeros among ``values[:size]``. Those that do not fit are only counted."""
    end = np.int64(out.starts[row])
    for k in range(size):
        if values[k] != 0:
            if end < len(out.values):
                out.indices[end], out.values[end] = indices[k], values[k]
            end += 1
    out.starts[row + 1] = end


def solve_responses(
    solve: Callable[[int, int, Vectors], None],
    problem: Merged,
    points: int,
    effort: float,
    label: str,
) -> sparse.csr_array:
    """Solve the distinct responses in blocks. Return one H for each of ``points``, stacked.

    ``solve(first, last, out)`` appends ``points`` rows for each response of a block. ``effort`` is
    its work for each non-zero of a response, relative to a small lasso's.
    """
    Y, columns = problem.responses.matrix, problem.features.matrix.shape[1]

    def solve_block(block: tuple[int, int]) -> Vectors:
        first, last = block
        rows = (last - first) * points
        room = min(rows * columns, 16 * points * int(Y.indptr[last] - Y.indptr[first]), 2**22)
        while True:  # A second run, if there is one, knows how much room it needs.
            out = Vectors(np.zeros(rows + 1, np.uint32), np.empty(room, np.uint32), np.empty(room))
            solve(first, last, out)
            used = int(out.starts[-1])
            if used <= room:
                return Vectors(out.starts, out.indices[:used].copy(), out.values[:used].copy())
            room = used

    shares = np.minimum(np.diff(Y.indptr) / _BLOCK_ENTRIES, 1 / 8) * effort
    marks = (np.cumsum(shares) - shares).astype(np.int64)
    cuts = [0, *(np.flatnonzero(np.diff(marks)) + 1).tolist(), Y.shape[1]]
    solved: Iterable[Vectors] = map_threads(solve_block, list(pairwise(cuts)))
    if len(cuts) > 16:  # A bar takes longer to set up than a small problem takes to solve.
        solved = progress(solved, label, len(cuts) - 1)
    starts, indices, values = zip(*solved, strict=True)
    ends = np.cumsum(np.concatenate([[0], *map(np.diff, starts)]))
    rows = Vectors(ends, np.concatenate(indices), np.concatenate(values))
    return problem.expand(rows, points)
