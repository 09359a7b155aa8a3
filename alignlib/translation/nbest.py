"""N-best lists as flat arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from alignlib._support.digests import digest
from alignlib.text.joining import concatenated
from alignlib.text.sentences import Text, offsets_of, take_rows
from alignlib.translation.weights import Weights, is_sparse_name


@dataclass(frozen=True, eq=False, repr=False)
class NBestList:
    """Candidate translations and their features, one row for each hypothesis.

    Sentence ``s`` has the id ``ids[s]`` and the rows ``offsets[s]:offsets[s + 1]``, of which there
    is at least one. A weight vector has the dense columns first, then the sparse ones.
    A slice or an index array of sentences gives an `NBestList`. Make one with `build` or
    `read_nbest`.
    """

    ids: np.ndarray  # int64: each sentence's line in the source and the references, from 0
    offsets: np.ndarray  # int64
    hypotheses: Text
    labels: Mapping[str, int]  # how many dense columns each Moses label has, in order
    dense: np.ndarray  # float64, shape (rows, dense features)
    sparse_names: tuple[str, ...]
    sparse: csr_array  # shape (rows, sparse features)
    totals: np.ndarray  # the decoder's score of each row

    def __post_init__(self) -> None:
        rows = len(self.hypotheses)
        for name, array, shape, values in (
            ("dense", self.dense, (rows, sum(self.labels.values())), self.dense),
            ("totals", self.totals, (rows,), self.totals),
            ("sparse", self.sparse, (rows, len(self.sparse_names)), self.sparse.data),
        ):
            if array.shape != shape:
                raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
            if not np.isfinite(values).all():
                raise ValueError(f"{name} must hold finite numbers only")
        if len(self._widths) < len(self.labels) + len(self.sparse_names):
            raise ValueError("labels and sparse_names must not repeat a name")

    @classmethod
    def build(
        cls,
        ids: Any,
        hypotheses: Text | Sequence[str],
        dense: Any,
        labels: Mapping[str, int],
        *,
        totals: Any = None,
        sparse: Any = None,
        sparse_names: Sequence[str] = (),
    ) -> NBestList:
        """Group rows by sentence, keeping their order within each.

        Parameters
        ----------
        ids : array of shape (rows,)
            The sentence that each hypothesis translates.
        hypotheses : Text or list of str
        dense : array of shape (rows, dense features)
        labels : dict
            The number of columns under each label, such as ``{"LM0": 1, "TranslationModel0": 4}``.
        totals : array of shape (rows,), optional
            The decoder's scores.
        sparse, sparse_names : matrix of shape (rows, sparse features) and its names, optional
        """
        text, ids = Text.from_sentences(hypotheses), np.asarray(ids, np.int64)
        if ids.shape != (len(text),) or (ids < 0).any():
            raise ValueError(f"ids must have shape {(len(text),)}, and must not be negative")
        dense = np.asarray(dense, np.float64)
        totals = np.zeros(len(text)) if totals is None else np.asarray(totals, np.float64)
        sparse = csr_array((len(text), 0) if sparse is None else sparse, dtype=np.float64)
        distinct, counts = np.unique(ids, return_counts=True)
        offsets = offsets_of(counts)
        built = cls(
            distinct, offsets, text, dict(labels), dense, tuple(sparse_names), sparse, totals
        )
        if (np.diff(ids) >= 0).all():
            return built
        return built._with_rows(np.argsort(ids, kind="stable"), distinct, offsets)

    def _with_rows(self, rows: np.ndarray, ids: np.ndarray, offsets: np.ndarray) -> NBestList:
        return replace(
            self,
            ids=ids,
            offsets=offsets,
            hypotheses=self.hypotheses[rows],
            dense=self.dense[rows],
            sparse=self.sparse[rows],
            totals=self.totals[rows],
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, sentences: slice | list[int] | np.ndarray) -> NBestList:
        rows, offsets = take_rows(self.offsets, sentences)
        return self._with_rows(rows, np.atleast_1d(self.ids[sentences]), offsets)

    def __repr__(self) -> str:
        return (
            f"<NBestList: {len(self):,} sentences, {len(self.dense):,} hypotheses, "
            f"{len(self.names):,} features>"
        )

    @cached_property
    def _widths(self) -> dict[str, int]:
        return {**self.labels, **dict.fromkeys(self.sparse_names, 1)}

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A name for each column, such as ``LM0`` or ``TranslationModel0[2]``."""
        widths = self._widths.items()
        return tuple(name if n == 1 else f"{name}[{k}]" for name, n in widths for k in range(n))

    @cached_property
    def row_ids(self) -> np.ndarray:
        """The sentence id of each row."""
        return np.repeat(self.ids, np.diff(self.offsets))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the contents, for cache keys."""
        sparse = self.sparse.data, self.sparse.indices, self.sparse.indptr
        texts = self.hypotheses.fingerprint, repr(self.names)
        return digest(*texts, self.row_ids, self.dense, self.totals, *sparse)

    def vector(self, weights: Weights) -> np.ndarray:
        """Named weights in column order. A sparse feature with no weight gets 0.

        The unknown-word penalty, which Moses does not list, and sparse features that the list
        never uses may have weights too. They are left out.
        """
        for label in weights:
            unlisted = is_sparse_name(label) or label.startswith("UnknownWordPenalty")
            if not (unlisted or label in self._widths):
                raise ValueError(
                    f"weights name {label}, which the n-best list does not have; "
                    f"it has {', '.join(self.labels)}"
                )
        vector: list[float] = []
        for label, count in self._widths.items():
            values = np.ravel(weights.get(label, [] if label in self.labels else [0.0]))
            if len(values) != count:
                raise ValueError(
                    f"weights give {len(values)} values for {label}, "
                    f"but the n-best list has {count}"
                )
            vector.extend(values)
        return np.array(vector, np.float64)

    def named(self, vector: Any) -> dict[str, list[float]]:
        """A weight vector by label, ready for `format_weights` or a decoder."""
        if np.shape(vector) != (len(self.names),):
            raise ValueError(f"vector must have {len(self.names)} weights, not {np.shape(vector)}")
        values = map(float, vector)
        return {label: [next(values) for _ in range(n)] for label, n in self._widths.items()}

    def updated(self, initial: Weights, vector: np.ndarray) -> dict[str, list[float]]:
        """``initial`` with the list's features set to ``vector``, at the L1 norm that they had.

        Keeping the scale keeps their balance with weights that are not tuned.
        """
        scale = (np.abs(self.vector(initial)).sum() or 1) / np.abs(vector).sum()
        kept = {label: list(values) for label, values in initial.items()}
        return kept | self.named(vector * scale)

    def decoding_weights(self) -> np.ndarray:
        """The weights, dense and sparse, that best explain the totals, by least squares.

        Without totals, each feature that most rows list gets 1. If there is none, all do.
        """
        from scipy.sparse.linalg import lsmr

        leaders = np.repeat(self.offsets[:-1], np.diff(self.offsets))
        totals = self.totals - self.totals[leaders]
        if not totals.any():
            listed = np.bincount(self.sparse.indices, minlength=len(self.sparse_names))
            common = np.append(np.ones(self.dense.shape[1]), 2 * listed > len(totals))
            return common if common.any() else common + 1
        features = hstack([csr_array(self.dense), self.sparse], format="csr")
        features -= features[leaders]
        scales = abs(features).max(axis=0).toarray()
        features.data /= scales[features.indices]
        fitted = lsmr(features, totals, atol=1e-10, btol=1e-10, maxiter=500)[0]
        return fitted / np.where(scales, scales, 1)

    def with_dense(self, label: str, values: Any) -> NBestList:
        """Add a dense feature, from an array of shape (rows,) or (rows, columns)."""
        if label in self.labels:
            raise ValueError(f"label {label} is already in the list")
        if len(values) != len(self.dense):
            raise ValueError(f"values must have {len(self.dense):,} rows, not {len(values):,}")
        dense = np.column_stack([self.dense, values])
        labels = {**self.labels, label: dense.shape[1] - self.dense.shape[1]}
        return replace(self, dense=dense, labels=labels)

    def with_sparse(self, names: Sequence[str], matrix: Any) -> NBestList:
        """Add sparse features, from a matrix of shape (rows, names).

        In a file, Moses tells a sparse feature by an underscore in its name, so each needs one.
        """
        for name in names:
            if not is_sparse_name(name) or len(name.split()) != 1 or "|||" in name:
                raise ValueError(f"names must have an underscore and no space or '|||': {name!r}")
        if matrix.shape != (len(self.dense), len(names)):
            raise ValueError(f"matrix must have shape {len(self.dense), len(names)}")
        sparse = hstack([self.sparse, csr_array(matrix)], format="csr", dtype=np.float64)
        return replace(self, sparse=sparse, sparse_names=(*self.sparse_names, *names))

    def merge(self, other: NBestList) -> NBestList:
        """The hypotheses of both lists, less repeats of the same words with the same features."""
        if list(self.labels.items()) != list(other.labels.items()):
            raise ValueError(f"other has the features {other.labels}, not {self.labels}")
        # A row's sparse features are as a sentence, with their names as its words.
        used = concatenated(
            [Text(one.sparse_names, one.sparse.indices, one.sparse.indptr) for one in (self, other)]
        )
        values = np.append(self.sparse.data, other.sparse.data)
        sparse = csr_array((values, used.ids, used.offsets), (len(used), len(used.words)))
        both = self.build(
            np.concatenate([self.row_ids, other.row_ids]),
            concatenated([self.hypotheses, other.hypotheses]),
            np.vstack([self.dense, other.dense]),
            self.labels,
            totals=np.concatenate([self.totals, other.totals]),
            sparse=sparse.sorted_indices(),
            sparse_names=used.words,
        )
        rows = both._distinct_rows()
        return both._with_rows(rows, both.ids, np.searchsorted(rows, both.offsets))

    def _distinct_rows(self) -> np.ndarray:
        tokens, starts = self.hypotheses.ids, self.hypotheses.offsets.tolist()
        # Sums taken in another order differ in their last digits.
        dense = self.dense.round(4) + 0.0
        columns, values, ends = self.sparse.indices, self.sparse.data, self.sparse.indptr.tolist()
        first: dict[tuple[Any, ...], int] = {}
        for row, sentence in enumerate(self.row_ids.tolist()):
            used = slice(ends[row], ends[row + 1])
            pieces = tokens[starts[row] : starts[row + 1]], dense[row], columns[used], values[used]
            first.setdefault((sentence, *(piece.tobytes() for piece in pieces)), row)
        return np.fromiter(first.values(), np.int64)
