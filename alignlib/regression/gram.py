"""The Gram matrix X^T X, which all responses share.

Moving coefficient j by a step lowers the correlations X^T (y - X h) by the step times row j of
X^T X, so no residual need be kept: the covariance updates of Friedman et al. (2010), section 2.2.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel
from alignlib.regression.inputs import dense
from alignlib.regression.vectors import Vectors

MAX_STORED = 2**25
"""The most entries of X^T X that are stored (256 MiB)."""

DENSE_SPEEDUP = 4
"""Adding this many consecutive numbers takes as long as adding one scattered number."""


class Gram(NamedTuple):
    """X^T X. The rows of frequent columns are stored, and the rest are computed from X."""

    columns: Vectors
    rows: Vectors
    norms: np.ndarray  # The length of each column.
    stored: np.ndarray
    place: np.ndarray  # Each column's row in `stored`, or -1.

    @classmethod
    def of(cls, X: sparse.csc_array, max_stored: int = MAX_STORED) -> Gram:
        """For an X with no zero column."""
        (instances, count), by_row, firsts = X.shape, X.tocsr(), X.indptr[:-1]
        norms = np.sqrt(np.add.reduceat(X.data**2, firsts))
        if not norms.all():
            raise ValueError("X must be rescaled: a column is too small to be squared")
        costs = np.diff(X.indptr) * (X.nnz / max(instances, 1))  # Of computing each row.
        frequent = np.argsort(-costs, kind="stable")[: max_stored // max(count, 1)]
        frequent = frequent[costs[frequent] * DENSE_SPEEDUP > count]
        place = np.full(count, -1)
        place[frequent] = np.arange(len(frequent))
        columns, rows = Vectors.of(X), Vectors.of(by_row)
        if X.nnz * DENSE_SPEEDUP > instances * count:
            stored = np.ascontiguousarray(dense(X[:, frequent]).T @ dense(X))
        else:
            stored = np.zeros((len(frequent), count))
            _fill(rows, columns, frequent, stored)
        return cls(columns, rows, norms, stored, place)


@kernel(forceinline=True)
def correlate(rows: Vectors, vectors: Vectors, j: int, weight: float, to: np.ndarray) -> None:
    """Add ``weight`` times X^T v, where v is vector j and ``rows`` are those of X."""
    for e in range(vectors.starts[j], vectors.starts[j + 1]):
        i, value = vectors.indices[e], weight * vectors.values[e]
        for f in range(rows.starts[i], rows.starts[i + 1]):
            to[rows.indices[f]] += value * rows.values[f]


@kernel
def _fill(rows: Vectors, columns: Vectors, frequent: np.ndarray, stored: np.ndarray) -> None:
    for k in range(len(frequent)):
        correlate(rows, columns, frequent[k], 1.0, stored[k])


@kernel(forceinline=True)
def add_gram_row(gram: Gram, j: int, weight: float, to: np.ndarray) -> None:
    """Add ``weight`` times row j of X^T X."""
    row = gram.place[j]
    if row < 0:
        correlate(gram.rows, gram.columns, j, weight, to)
    else:
        for k in range(len(to)):
            to[k] += weight * gram.stored[row, k]


@kernel(forceinline=True)
def gram_block(gram: Gram, members: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """X^T X for a few columns of X. ``scratch`` has an entry for every column."""
    block = np.empty((len(members), len(members)))
    for a in range(len(members)):
        row = gram.place[members[a]]
        if row < 0:
            for b in range(len(members)):
                scratch[members[b]] = 0.0
            correlate(gram.rows, gram.columns, np.int64(members[a]), 1.0, scratch)
            for b in range(len(members)):
                block[a, b] = scratch[members[b]]
        else:
            for b in range(len(members)):
                block[a, b] = gram.stored[row, members[b]]
    return block
