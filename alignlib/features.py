"""The n-spectrum feature mapper: a sentence becomes weighted counts of its n-grams."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib.text.ngrams import Ngrams, first_tokens, with_breaks
from alignlib.text.sentences import Sentence, Text, offsets_of

MAX_ORDER = 10


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum:
    """Maps sentences to counts of n-grams, each multiplied by ``order ** weight``.

    Build one with `Spectrum.fit`. Features are numbered by order: words first, then bigrams.
    """

    text: Text
    weight: float
    ngrams: Ngrams  # feature k is n-gram k + 1, since the empty n-gram is no feature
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
        ngrams, found = Ngrams.of(with_breaks(text), order, min_count=min_count)
        return cls(text, weight, ngrams, found - 1)

    def __len__(self) -> int:
        return len(self.ngrams) - 1

    def __repr__(self) -> str:
        return f"<Spectrum: {len(self):,} features up to order {self.ngrams.order}>"

    @property
    def keys(self) -> list[np.ndarray]:
        """For each order, the sorted keys of its features."""
        return np.split(self.ngrams.keys, self.ngrams.levels[1:-1])[1:]

    @cached_property
    def orders(self) -> np.ndarray:
        """The number of tokens in each feature."""
        return np.repeat(np.arange(1, self.ngrams.order + 1), np.diff(self.ngrams.levels[1:]))

    @cached_property
    def weights(self) -> np.ndarray:
        """What one occurrence of each feature counts for."""
        return self.orders.astype(float) ** self.weight

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The feature vectors of the fitted text, one row a sentence."""
        return self._count(self.found, self.text.offsets)

    def word_ids(self, feature: int) -> list[int]:
        """The tokens of a feature, as indices into ``text.words``."""
        return list(self.ngrams.text(np.array([feature + 1]), self.text.words).ids.tolist())

    def names(self, features: Iterable[int]) -> list[str]:
        """Features as text."""
        return [*map(" ".join, self.ngrams.text(np.fromiter(features, int) + 1, self.text.words))]

    def locate(self, sentences: Iterable[Sentence] | Text) -> np.ndarray:
        """The feature that starts at each token, or -1, as an array of shape (order, tokens)."""
        return self.ngrams.find(with_breaks(Text.from_sentences(sentences), self.text)) - 1

    def identify(self, phrases: Iterable[Sentence] | Text) -> np.ndarray:
        """The feature that each whole phrase is, or -1."""
        text = Text.from_sentences(phrases)
        found = self.ngrams.find(with_breaks(text, self.text), first_tokens(text))
        return np.where(np.count_nonzero(found, axis=0) == text.lengths, found.max(axis=0), 0) - 1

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
