"""What a tuner sees: the features and BLEU statistics of every hypothesis."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from alignlib._support.digests import digest
from alignlib._support.kernels import kernel
from alignlib.text.sentences import take_rows
from alignlib.translation.nbest import NBestList
from alignlib.tuning.bleu_score import Sentences, bleu, bleu_statistics


@kernel
def _add_scores(columns: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> None:
    """Unlike BLAS, this rounds every row alike, so that equal hypotheses tie exactly."""
    for start in range(0, columns.shape[1], 1024):
        for vector in range(len(weights)):
            block = scores[vector, start : start + 1024]
            for k in range(len(columns)):
                weight, column = weights[vector, k], columns[k, start : start + 1024]
                for i in range(len(block)):
                    block[i] += weight * column[i]


@kernel
def _first_maxima(scores: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> None:
    for s in range(len(rows)):
        best = offsets[s]
        for row in range(offsets[s] + 1, offsets[s + 1]):
            if scores[row] > scores[best]:
                best = row
        rows[s] = best


@dataclass(frozen=True, eq=False, repr=False)
class TuningSet:
    """An n-best list scored against its references, with the same rows and no text.

    A slice or an index array of sentences gives a `TuningSet`.
    """

    names: tuple[str, ...]
    offsets: np.ndarray  # int64
    columns: np.ndarray  # float64, shape (dense features, rows)
    sparse: csr_array  # shape (rows, sparse features)
    stats: np.ndarray  # int32, shape (rows, 10)

    @classmethod
    def build(cls, nbest: NBestList, *references: Sentences) -> TuningSet:
        """Score a list. Each set of references is indexed by sentence id."""
        stats = bleu_statistics(nbest.hypotheses, *references, ids=nbest.row_ids)
        columns = np.ascontiguousarray(nbest.dense.T)
        return cls(nbest.names, nbest.offsets, columns, nbest.sparse, stats)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, sentences: slice | list[int] | np.ndarray) -> TuningSet:
        return self.with_rows(*take_rows(self.offsets, sentences))

    def __repr__(self) -> str:
        return (
            f"<TuningSet: {len(self):,} sentences, {len(self.stats):,} hypotheses, "
            f"{len(self.names):,} features>"
        )

    def with_rows(self, rows: np.ndarray, offsets: np.ndarray) -> TuningSet:
        """Keep some rows, grouped into sentences by new offsets."""
        sparse = self.sparse[rows] if self.sparse.shape[1] else csr_array((len(rows), 0))
        columns, stats = self.columns.take(rows, axis=1), self.stats.take(rows, axis=0)
        return TuningSet(self.names, offsets, columns, sparse, stats)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the contents, for cache keys."""
        sparse = self.sparse.data, self.sparse.indices, self.sparse.indptr
        return digest(repr(self.names), self.offsets, self.columns, self.stats, *sparse)

    @cached_property
    def matrix(self) -> csr_array:
        """All the features, dense and sparse, with shape (rows, features)."""
        return hstack([csr_array(self.columns.T), self.sparse], format="csr")

    @cached_property
    def varies(self) -> np.ndarray:
        """Whether each feature ever differs between two hypotheses of one sentence."""
        leaders = np.repeat(self.offsets[:-1], np.diff(self.offsets))
        dense = [(column != column.take(leaders)).any() for column in self.columns]
        sparse = abs(self.sparse - self.sparse[leaders]).sum(axis=0) if self.sparse.shape[1] else []
        return np.concatenate([dense, sparse]) > 0

    def centred(self, values: np.ndarray) -> np.ndarray:
        """Per-row values less the mean of their sentence, which has no effect on any choice."""
        sizes = np.diff(self.offsets)
        means = np.add.reduceat(values, self.offsets[:-1], axis=-1) / sizes
        return values - np.repeat(means, sizes, axis=-1)

    def start(self, initial: Any) -> np.ndarray:
        """Check that there is something to tune, and return a copy of ``initial``."""
        if not self.varies.any():
            raise ValueError(
                "dev has nothing to tune: no feature differs between two hypotheses of a sentence "
                f"({', '.join(self.names[:20])})"
            )
        return self.checked("initial", initial).copy()

    def checked(self, name: str, weights: Any) -> np.ndarray:
        """``weights`` as a vector with a finite number for each feature."""
        if isinstance(weights, Mapping):
            raise ValueError(f"{name} must be a vector; NBestList.vector makes one from a dict")
        vector = np.ascontiguousarray(weights, np.float64)
        if vector.shape != (len(self.names),) or not np.isfinite(vector).all():
            raise ValueError(f"{name} must be {len(self.names)} finite numbers, one per feature")
        return vector

    def scores(self, weights: Any) -> np.ndarray:
        """The model score <w, h> of every row."""
        return self.many_scores(self.checked("weights", weights)[None])[0]

    def many_scores(self, vectors: np.ndarray) -> np.ndarray:
        """The scores under each row of ``vectors``, in one pass over the features."""
        if vectors.shape[1:] != (len(self.names),):
            raise ValueError(f"vectors must have {len(self.names)} columns, one per feature")
        scores = np.zeros((len(vectors), len(self.stats)))
        if self.sparse.nnz:
            scores += (self.sparse @ vectors[:, len(self.columns) :].T).T
        _add_scores(self.columns, np.ascontiguousarray(vectors), scores)
        return scores

    def argmax(self, scores: np.ndarray) -> np.ndarray:
        """The row with the highest score in each sentence. A tie goes to the first."""
        if np.shape(scores) != (len(self.stats),):
            raise ValueError(f"scores must have one number for each of {len(self.stats):,} rows")
        rows = np.empty(len(self), np.int64)
        _first_maxima(np.ascontiguousarray(scores, np.float64), self.offsets, rows)
        return rows

    def best(self, weights: Any) -> np.ndarray:
        """The row that ``weights`` choose in each sentence."""
        return self.argmax(self.scores(weights))

    def bleu_of_rows(self, rows: np.ndarray) -> float:
        """Corpus BLEU of one chosen row for each sentence."""
        return bleu(self.stats[rows].sum(axis=0))

    def bleu(self, weights: Any) -> float:
        """Corpus BLEU, from 0 to 100, of the translations that ``weights`` choose."""
        return self.bleu_of_rows(self.best(weights))

    def mean_features(self, rows: np.ndarray) -> np.ndarray:
        """The mean feature vector of some rows."""
        sparse = self.sparse[rows].sum(axis=0) if self.sparse.shape[1] else []
        return np.concatenate([self.columns.take(rows, axis=1).sum(axis=1), sparse]) / len(rows)


@dataclass(frozen=True, eq=False)
class Tuned:
    """A tuner's weights, and the BLEU that they reach on the sentences they were tuned on."""

    weights: np.ndarray
    bleu: float

    @classmethod
    def of(cls, dev: TuningSet, weights: np.ndarray) -> Tuned:
        """Score a tuner's final weights, and refuse those that rank nothing."""
        if not weights[dev.varies].any():
            raise ValueError("tuning ended at all-zero weights, which rank nothing")
        return cls(weights, dev.bleu(weights))


Tuner = Callable[..., Tuned]
