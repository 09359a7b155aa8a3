"""Merging repeated columns before a solve, and sharing the coefficients out after it.

Merged columns are put in an order that depends only on their contents. A solver therefore sees
the same arrays, and breaks every remaining tie the same way, however the features were ordered.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel
from alignlib.regression.inputs import MAX_NONZEROS, Matrix, by_column, checked, checked_problem
from alignlib.regression.vectors import Vectors


@dataclass(frozen=True)
class Distinct:
    """The distinct non-zero columns of a matrix, largest absolute sum first."""

    matrix: sparse.csc_array
    sums: np.ndarray
    peaks: np.ndarray  # Each column's largest absolute value.
    groups: np.ndarray  # Where each original column went, or -1 if it was dropped.


def distinct_columns(matrix: Matrix, *, largest_only: bool = False) -> Distinct:
    """Merge the equal columns of a matrix, and drop its zero columns.

    Parameters
    ----------
    matrix : array or sparse matrix
    largest_only : bool
        Also drop each column that is a smaller positive multiple of another.

    Returns
    -------
    Distinct
        Its ``matrix`` holds the columns that are left, in an order that depends only on their
        contents. Its ``groups`` says which of them each original column is, or -1.
    """
    return _distinct(by_column(checked("matrix", matrix)), largest_only)


def _distinct(matrix: sparse.csc_array, largest_only: bool) -> Distinct:
    columns, count = Vectors.of(matrix), matrix.shape[1]
    sums, peaks, keys = np.zeros(count), np.zeros(count), np.zeros(count, np.uint64)
    _describe(columns, largest_only, sums, peaks, keys)
    # Sorting by key brings like columns together, in runs. The largest of a run stands for it.
    order, is_new = np.argsort(keys), np.ones(count, bool)
    _mark_runs(columns, peaks if largest_only else np.ones(count), order, is_new)
    runs = np.cumsum(is_new) - 1
    largest = np.maximum.reduceat(peaks[order], np.flatnonzero(is_new))
    shares = (peaks[order] == largest[runs]) & (largest[runs] > 0)
    members, runs = order[shares], runs[shares]
    leaders = np.full(len(largest), -1)
    leaders[runs] = members
    kept = leaders[leaders >= 0]
    kept = kept[np.argsort(-sums[kept], kind="stable")]
    groups = np.full(count, -1)
    groups[kept] = np.arange(len(kept))
    groups[members] = groups[leaders[runs]]
    return Distinct(matrix[:, kept], sums[kept], peaks[kept], groups)


@kernel
def _describe(
    columns: Vectors, rescale: bool, sums: np.ndarray, peaks: np.ndarray, keys: np.ndarray
) -> None:
    """Each column's absolute sum, peak and hash. With ``rescale``, its multiples share the hash."""
    starts, rows, values = columns
    for j in range(len(keys)):
        total, peak, key = 0.0, 0.0, np.uint64(0)
        for e in range(starts[j], starts[j + 1]):
            total += abs(values[e])
            peak = abs(values[e]) if abs(values[e]) > peak else peak
        for e in range(starts[j], starts[j + 1]):
            value = np.float64(values[e] / peak if rescale else values[e])
            for part in np.uint64(rows[e]), value.view(np.uint64):
                key = (key ^ part) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
                key ^= key >> np.uint64(29)
        sums[j], peaks[j], keys[j] = total, peak, key


@kernel
def _mark_runs(columns: Vectors, scales: np.ndarray, order: np.ndarray, is_new: np.ndarray) -> None:
    """Whether each column in ``order`` differs from the one before, once divided by its scale."""
    starts, rows, values = columns
    for n in range(1, len(order)):
        j, k = order[n], order[n - 1]
        length = np.int64(starts[j + 1] - starts[j])
        differs = length != np.int64(starts[k + 1] - starts[k])
        for e in range(0 if differs else length):
            ours, theirs = starts[j] + e, starts[k] + e
            differs |= rows[ours] != rows[theirs]
            differs |= values[ours] / scales[j] != values[theirs] / scales[k]
        is_new[n] = differs


@dataclass(frozen=True)
class Merged:
    """A regression problem without its repeats.

    Among columns of X that are multiples of each other only the largest is kept: it buys the same
    fit for the smallest coefficient.
    """

    features: Distinct
    responses: Distinct

    @classmethod
    def of(cls, X: Matrix, Y: Matrix) -> Merged:
        """Check and merge a user's matrices."""
        X, Y = checked_problem(X, Y)
        return cls(_distinct(by_column(X), True), _distinct(by_column(Y), False))

    def expand(self, coefficients: Vectors, points: int = 1) -> sparse.csr_array:
        """Coefficients for the original columns, with equal shares for equal columns.

        ``coefficients`` has ``points`` rows for each distinct response in turn. The result has
        one whole H for each point in turn.
        """
        features, responses = self.features.groups, self.responses.groups
        starts, indices, values = coefficients
        used = np.flatnonzero(features >= 0)
        members, copies = used[np.argsort(features[used])], np.bincount(features[used])
        # Each coefficient becomes a run of entries, one for each copy of its column.
        lengths = copies[indices]
        ends = np.append(0, np.cumsum(lengths))
        total = np.append(np.diff(ends[starts[::points]]), 0)[responses].sum()
        if total > MAX_NONZEROS:
            raise ValueError(
                f"H would have {total:,} non-zeros, over the limit of {MAX_NONZEROS:,}: drop "
                "repeated columns from X and Y, or pass fewer columns of Y"
            )
        places = np.repeat(np.cumsum(copies)[indices] - ends[1:], lengths) + np.arange(ends[-1])
        row_starts = np.append(ends[starts], ends[-1])  # With a last row for zero responses.
        shared = sparse.csr_array(
            (np.repeat(values / lengths, lengths), members[places], row_starts),
            (len(starts), len(features)),
        )
        shared.sort_indices()
        rows = np.where(responses < 0, -1, responses * points + np.arange(points)[:, None])
        return shared[rows.ravel()]
