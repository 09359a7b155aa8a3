"""Sparse vectors as the kernels read and write them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel


class Vectors(NamedTuple):
    """Sparse vectors, end to end. Unsigned indices spare numba its test for negative ones."""

    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csc_array | sparse.csr_array) -> Vectors:
        """The columns of a CSC matrix, or the rows of a CSR one."""
        parts = matrix.indptr, matrix.indices
        starts, indices = (part.astype(np.int32, copy=False).view(np.uint32) for part in parts)
        return cls(starts, indices, matrix.data)


@kernel
def add_vector(vectors: Vectors, j: int, weight: float, to: np.ndarray) -> None:
    """Add ``weight`` times vector j to a dense vector."""
    for e in range(vectors.starts[j], vectors.starts[j + 1]):
        to[vectors.indices[e]] += weight * vectors.values[e]


@kernel
def dot_vector(vectors: Vectors, j: int, other: np.ndarray) -> float:
    """The inner product of vector j with a dense vector."""
    total = 0.0
    for e in range(vectors.starts[j], vectors.starts[j + 1]):
        total += vectors.values[e] * other[vectors.indices[e]]
    return total
