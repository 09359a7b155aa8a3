"""The n-spectrum feature mapper: a sentence becomes weighted counts of its n-grams."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib.text.sentences import Sentence, Text, offsets_of

MAX_ORDER = 10


def _extension_keys(
    shorter: np.ndarray, words: np.ndarray, order: int, offsets: np.ndarray, word_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Positions where an n-gram could be a feature, and its key: (first n - 1 tokens, last word).

    An n-gram is never more frequent than its parts, so both of its (n - 1)-grams must be features.
    """
    possible = (shorter >= 0) & (np.roll(shorter, -1) >= 0)
    possible[offsets[offsets > 0] - 1] = False
    positions = np.flatnonzero(possible)
    return positions, shorter[positions].astype(np.int64) * word_count + words[
        positions + order - 1
    ]


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum:
    """Maps sentences to counts of n-grams, each multiplied by ``order ** weight``.

    Build one with `Spectrum.fit`. Features are numbered by order: words first, then bigrams.
    """

    text: Text
    weight: float
    keys: tuple[np.ndarray, ...]  # for each order, the sorted keys of its features
    found: np.ndarray  # `locate` of the fitted text

    @classmethod
    def fit(
        cls,
        sentences: Iterable[Sentence] | Text,
        order: int = 3,
        weight: float = 1.0,
        min_count: int = 3,
    ) -> Spectrum:
        """Find the n-grams of up to ``order`` tokens that occur at least ``min_count`` times."""
        order = checks.integer("order", order, maximum=MAX_ORDER)
        weight = checks.number("weight", weight, maximum=10)
        min_count = checks.integer("min_count", min_count)
        text = Text.from_sentences(sentences)

        frequent = np.bincount(text.ids, minlength=len(text.words)) >= min_count
        keys = [np.flatnonzero(frequent)]
        found = np.full((order, len(text.ids)), -1, np.int32)
        found[0] = np.where(frequent, np.cumsum(frequent) - 1, -1)[text.ids]
        for n in range(2, order + 1):
            positions, seen = _extension_keys(found[n - 2], found[0], n, text.offsets, len(keys[0]))
            distinct, which, counts = np.unique(seen, return_inverse=True, return_counts=True)
            frequent = counts >= min_count
            first = sum(map(len, keys))
            found[n - 1, positions] = np.where(frequent, first + np.cumsum(frequent) - 1, -1)[which]
            keys.append(distinct[frequent])
        return cls(text, weight, tuple(keys), found)

    def __len__(self) -> int:
        return len(self.orders)

    def __repr__(self) -> str:
        return f"<Spectrum: {len(self):,} features up to order {len(self.keys)}>"

    @cached_property
    def orders(self) -> np.ndarray:
        """The number of tokens in each feature."""
        return np.repeat(np.arange(1, len(self.keys) + 1), [len(keys) for keys in self.keys])

    @cached_property
    def weights(self) -> np.ndarray:
        """What one occurrence of each feature counts for."""
        return self.orders.astype(float) ** self.weight

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The feature vectors of the fitted text, one row a sentence."""
        return self._count(self.found, self.text.offsets)

    @cached_property
    def _all_keys(self) -> np.ndarray:
        return np.concatenate(self.keys)

    def word_ids(self, feature: int) -> list[int]:
        """The tokens of a feature, as indices into ``text.words``."""
        key = int(self._all_keys[feature])
        if self.orders[feature] == 1:
            return [key]
        start, last = divmod(key, len(self.keys[0]))
        return self.word_ids(start) + self.word_ids(last)

    def names(self, features: Iterable[int]) -> list[str]:
        """Features as text."""
        return [" ".join(self.text.words[w] for w in self.word_ids(f)) for f in features]

    def locate(self, sentences: Iterable[Sentence] | Text) -> np.ndarray:
        """The feature that starts at each token, or -1, as an array of shape (order, tokens)."""
        text = Text.from_sentences(sentences)
        ids = text.ids_in(self.text)
        found = np.full((len(self.keys), len(ids)), -1, np.int32)
        first = 0
        for n, keys in enumerate(self.keys, 1):
            if len(keys) == 0:
                break
            positions, seen = (
                (np.arange(len(ids)), ids)
                if n == 1
                else _extension_keys(found[n - 2], found[0], n, text.offsets, len(self.keys[0]))
            )
            place = np.searchsorted(keys, seen).clip(max=len(keys) - 1)
            found[n - 1, positions] = np.where(keys[place] == seen, first + place, -1)
            first += len(keys)
        return found

    def identify(self, phrases: Iterable[Sentence] | Text) -> np.ndarray:
        """The feature that each whole phrase is, or -1."""
        text = Text.from_sentences(phrases)
        fits = (text.lengths >= 1) & (text.lengths <= len(self.keys))
        features = np.full(len(text), -1)
        features[fits] = self.locate(text)[text.lengths[fits] - 1, text.offsets[:-1][fits]]
        return features

    def transform(self, sentences: Iterable[Sentence] | Text) -> sparse.csr_array:
        """Feature vectors, one row a sentence. N-grams that are not features are left out."""
        text = Text.from_sentences(sentences)
        return self._count(self.locate(text), text.offsets)

    def _count(self, found: np.ndarray, offsets: np.ndarray) -> sparse.csr_array:
        present = found.T >= 0
        features = found.T[present]
        row_starts = offsets_of(present.sum(axis=1))[offsets]
        matrix = sparse.csr_array(
            (self.weights[features], features, row_starts), shape=(len(offsets) - 1, len(self))
        )
        matrix.sum_duplicates()
        return matrix
