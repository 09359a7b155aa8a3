"""N-best lists as flat arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from alignlib.text.sentences import Text, offsets_of, take_rows
from alignlib.tuning.weights import Weights, is_sparse_name


def digest_of(*parts: Any) -> str:
    """A digest of arrays, sparse matrices and plain values, for cache keys."""
    digest = hashlib.sha256()
    for part in parts:
        for piece in (part.data, part.indices, part.indptr) if hasattr(part, "nnz") else (part,):
            digest.update(
                piece.tobytes() if isinstance(piece, np.ndarray) else repr(piece).encode()
            )
    return digest.hexdigest()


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
        text = Text.from_sentences(hypotheses)
        rows = len(text)
        ids = np.asarray(ids, np.int64)
        dense = np.asarray(dense, np.float64)
        totals = np.zeros(rows) if totals is None else np.asarray(totals, np.float64)
        sparse = csr_array((rows, 0) if sparse is None else sparse, dtype=np.float64)
        for name, array, shape, values in (
            ("ids", ids, (rows,), ids),
            ("dense", dense, (rows, sum(labels.values())), dense),
            ("totals", totals, (rows,), totals),
            ("sparse", sparse, (rows, len(sparse_names)), sparse.data),
        ):
            if array.shape != shape:
                raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
            if not np.isfinite(values).all():
                raise ValueError(f"{name} must hold finite numbers only")
        if (ids < 0).any():
            raise ValueError("ids must not be negative")
        if len({*labels, *sparse_names}) < len(labels) + len(sparse_names):
            raise ValueError("labels and sparse_names must not repeat a name")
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
    def names(self) -> tuple[str, ...]:
        """A name for each column, such as ``LM0`` or ``TranslationModel0[2]``."""
        dense = (
            label if count == 1 else f"{label}[{k}]"
            for label, count in self.labels.items()
            for k in range(count)
        )
        return (*dense, *self.sparse_names)

    @cached_property
    def row_ids(self) -> np.ndarray:
        """The sentence id of each row."""
        return np.repeat(self.ids, np.diff(self.offsets))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the contents, for cache keys."""
        text = self.hypotheses.fingerprint
        return digest_of(self.row_ids, text, self.names, self.dense, self.sparse, self.totals)

    def vector(self, weights: Weights) -> np.ndarray:
        """Named weights in column order. A sparse feature with no weight gets 0.

        The unknown-word penalty, which Moses does not list, and sparse features that the list
        never uses may have weights too. They are left out.
        """
        for label in weights:
            unlisted = is_sparse_name(label) or label.startswith("UnknownWordPenalty")
            if not (unlisted or label in self.labels or label in self.sparse_names):
                raise ValueError(
                    f"weights name {label}, which the n-best list does not have; "
                    f"it has {', '.join(self.labels)}"
                )
        vector: list[float] = []
        for label, count in {**self.labels, **dict.fromkeys(self.sparse_names, 1)}.items():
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
        counts = {**self.labels, **dict.fromkeys(self.sparse_names, 1)}
        return {label: [next(values) for _ in range(count)] for label, count in counts.items()}

    def updated(self, initial: Weights, vector: np.ndarray) -> dict[str, list[float]]:
        """``initial`` with the list's features set to ``vector``, at the L1 norm that they had.

        Keeping the scale keeps their balance with weights that are not tuned.
        """
        scale = (np.abs(self.vector(initial)).sum() or 1) / np.abs(vector).sum()
        return {label: list(values) for label, values in initial.items()} | self.named(
            vector * scale
        )

    def decoding_weights(self) -> np.ndarray:
        """The weights that best explain the totals, by least squares. All ones if there are none.

        Only dense features are fitted, unless there are no others.
        """
        from scipy.sparse.linalg import lsmr

        features = self.dense if self.dense.size else self.sparse
        leaders = np.repeat(self.offsets[:-1], np.diff(self.offsets))
        features, totals = features - features[leaders], self.totals - self.totals[leaders]
        fitted = np.ones(features.shape[1])
        if totals.any():
            fitted = lsmr(features, totals, atol=1e-10, btol=1e-10, maxiter=200)[0]
        return np.pad(fitted, (0, len(self.names) - len(fitted)))

    def with_dense(self, label: str, values: Any) -> NBestList:
        """Add a dense feature, from an array of shape (rows,) or (rows, columns)."""
        if label in self.labels:
            raise ValueError(f"label {label} is already in the list")
        if len(values) != len(self.dense):
            raise ValueError(f"values must have {len(self.dense):,} rows, not {len(values):,}")
        dense = np.column_stack([self.dense, values])
        labels = {**self.labels, label: dense.shape[1] - self.dense.shape[1]}
        return self._with_features(dense, labels, self.sparse, self.sparse_names)

    def with_sparse(self, names: Sequence[str], matrix: Any) -> NBestList:
        """Add sparse features, from a matrix of shape (rows, names).

        In a file, Moses tells a sparse feature by an underscore in its name, so each needs one.
        """
        for name in names:
            if not is_sparse_name(name) or len(name.split()) != 1 or "|||" in name:
                raise ValueError(f"names must have an underscore and no space or '|||': {name!r}")
        if matrix.shape != (len(self.dense), len(names)):
            raise ValueError(f"matrix must have shape {len(self.dense), len(names)}")
        sparse = hstack([self.sparse, csr_array(matrix)], format="csr")
        return self._with_features(self.dense, self.labels, sparse, (*self.sparse_names, *names))

    def _with_features(
        self, dense: np.ndarray, labels: Mapping[str, int], sparse: Any, names: Sequence[str]
    ) -> NBestList:
        # Rows stand for themselves here, so that the sentences of a subset keep their order.
        rows = np.arange(len(self.dense))
        checked = self.build(
            rows, self.hypotheses, dense, labels, sparse=sparse, sparse_names=names
        )
        return replace(checked, ids=self.ids, offsets=self.offsets, totals=self.totals)

    def merge(self, other: NBestList) -> NBestList:
        """The hypotheses of both lists, less repeats of the same words with the same features."""
        if list(self.labels.items()) != list(other.labels.items()):
            raise ValueError(f"other has the features {other.labels}, not {self.labels}")
        words, word_map = _union(self.hypotheses.words, other.hypotheses.words)
        names, name_map = _union(self.sparse_names, other.sparse_names)
        text = Text(
            words,
            np.concatenate([self.hypotheses.ids, word_map[other.hypotheses.ids]]),
            offsets_of(np.concatenate([self.hypotheses.lengths, other.hypotheses.lengths])),
        )
        parts = [
            csr_array((part.data, columns, part.indptr), shape=(part.shape[0], len(names)))
            for part, columns in (
                (self.sparse, self.sparse.indices),
                (other.sparse, name_map[other.sparse.indices]),
            )
        ]
        both = self.build(
            np.concatenate([self.row_ids, other.row_ids]),
            text,
            np.vstack([self.dense, other.dense]),
            self.labels,
            totals=np.concatenate([self.totals, other.totals]),
            sparse=vstack(parts, format="csr").sorted_indices(),
            sparse_names=names,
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


def _union(first: Sequence[str], second: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """``first`` extended by the new names of ``second``, and where each of ``second`` went."""
    index = {name: k for k, name in enumerate(first)}
    places = [index.setdefault(name, len(index)) for name in second]
    return list(index), np.array(places, np.int32)
