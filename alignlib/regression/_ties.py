"""Merging repeated columns before a solve, and sharing the coefficients out after it.

Merged columns are put in an order that depends only on their contents. A solver therefore sees
the same arrays, and breaks every remaining tie the same way, however the features were ordered.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel
from alignlib.regression._inputs import MAX_NONZEROS, Matrix, by_column, checked, checked_problem


class Vectors(NamedTuple):
    """Sparse vectors, end to end. Unsigned indices spare numba its test for negative ones."""

    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csc_array | sparse.csr_array) -> Vectors:
        """The columns of a CSC matrix, or the rows of a CSR one."""
        return cls(matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data)


@kernel
def _describe(columns: Vectors, sums: np.ndarray, peaks: np.ndarray, keys: np.ndarray) -> None:
    """Each column's absolute sum and peak, and a hash that positive multiples of it share."""
    starts, rows, values = columns
    for j in range(len(keys)):
        for e in range(starts[j], starts[j + 1]):
            sums[j] += abs(values[e])
            peaks[j] = max(peaks[j], abs(values[e]))
        key = np.uint64(0)
        for e in range(starts[j], starts[j + 1]):
            for part in np.uint64(rows[e]), np.float64(values[e] / peaks[j]).view(np.uint64):
                key = (key ^ part) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
                key ^= key >> np.uint64(29)
        keys[j] = key


@kernel
def _find_leaders(
    columns: Vectors,
    peaks: np.ndarray,
    keys: np.ndarray,
    order: np.ndarray,
    largest_only: bool,
    table: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """Point each column at the first in ``order`` that equals it, through a hash table.

    Zero columns keep the leader -1. So, if ``largest_only``, do smaller multiples of a column.
    """
    starts, rows, values = columns
    for j in order:
        length = np.int64(starts[j + 1]) - np.int64(starts[j])
        slot = np.int64(keys[j] >> np.uint64(1)) & (len(table) - 1)
        while length > 0:
            k = table[slot]
            if k < 0:
                table[slot] = leaders[j] = j
                break
            alike = keys[k] == keys[j] and starts[k] + length == starts[k + 1]
            equal = alike
            for e in range(length if alike else 0):
                ours, theirs = starts[j] + e, starts[k] + e
                alike &= rows[ours] == rows[theirs]
                alike &= values[ours] / peaks[j] == values[theirs] / peaks[k]
                equal &= values[ours] == values[theirs]
            if alike and (equal or largest_only):
                leaders[j] = k if equal else -1
                break
            slot = (slot + 1) & (len(table) - 1)


@dataclass(frozen=True)
class Distinct:
    """The distinct non-zero columns of a matrix, largest absolute sum first."""

    matrix: sparse.csc_array
    sums: np.ndarray
    peaks: np.ndarray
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
    matrix = by_column(checked("matrix", matrix))
    columns, count = Vectors.of(matrix), matrix.shape[1]
    sums, peaks, keys = np.zeros(count), np.zeros(count), np.zeros(count, np.uint64)
    _describe(columns, sums, peaks, keys)
    leaders = np.full(count, -1)
    table = np.full(2 << count.bit_length(), -1)
    _find_leaders(columns, peaks, keys, np.argsort(-peaks), largest_only, table, leaders)
    kept = np.flatnonzero(leaders == np.arange(count))
    kept = kept[np.lexsort((keys[kept], -sums[kept]))]
    places = np.full(count + 1, -1)  # The spare last place maps the leader -1 to itself.
    places[kept] = np.arange(len(kept))
    return Distinct(matrix[:, kept], sums[kept], peaks[kept], places[leaders])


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
        return cls(distinct_columns(X, largest_only=True), distinct_columns(Y, largest_only=False))

    def expand(self, coefficients: sparse.csr_array, points: int = 1) -> sparse.csr_array:
        """Coefficients for the original columns, with equal shares for equal columns.

        ``coefficients`` has ``points`` rows for each distinct response in turn. The result has
        one whole H for each point in turn.
        """
        features, responses = self.features.groups, self.responses.groups
        used = np.flatnonzero(features >= 0)
        copies = np.bincount(features[used], minlength=coefficients.shape[1])
        self._check_size(coefficients, copies, points)
        members = used[np.argsort(features[used], kind="stable")]
        shares = sparse.csr_array(
            (np.repeat(1 / copies, copies), members, np.append(0, np.cumsum(copies))),
            (len(copies), len(features)),
        )
        shared = coefficients @ shares
        shared.sort_indices()
        zero_row = shared.shape[0]
        shared.resize((zero_row + 1, len(features)))
        rows = np.where(responses < 0, zero_row, responses * points + np.arange(points)[:, None])
        return shared[rows.ravel()]

    def _check_size(self, coefficients: sparse.csr_array, copies: np.ndarray, points: int) -> None:
        """Many equal features and many equal responses multiply into a huge H."""
        running = np.append(0, np.cumsum(copies[coefficients.indices]))
        sizes = np.append(np.diff(running[coefficients.indptr[::points]]), 0)
        total = sizes[self.responses.groups].sum()
        if total > MAX_NONZEROS:
            raise ValueError(
                f"H would have {total:,} non-zeros, over the limit of {MAX_NONZEROS:,}: drop "
                "repeated columns from X and Y, or pass fewer columns of Y"
            )
