"""The words of one language, and the coarser views of them that rare words fall back on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from scipy import sparse

from alignlib.alignment.hmm import COMMON_WORDS, RARE
from alignlib.corpus.text import Text, offsets_of

STEM_LENGTHS = (4, 6)
VIEWS = len(STEM_LENGTHS) + 1  # From the shortest stem to the whole word.
SPELLED_LETTERS = 32


def views_of(word: str) -> list[str]:
    """A word's stems, then the word.

    Stems are measured in romanised letters, so that one Chinese character or Korean syllable
    weighs as much as several Latin letters.
    """
    if word.isascii():
        return [*(word[:length] for length in STEM_LENGTHS), word]
    starts = list(accumulate((len(anyascii(c)) for c in word[:SPELLED_LETTERS]), initial=0))
    cuts = [sum(start < length for start in starts[:-1]) for length in STEM_LENGTHS]
    return [*(word[:cut] for cut in cuts), word]


class Sentences(NamedTuple):
    """One side of some sentence pairs, as the kernels read it."""

    ids: np.ndarray  # Each token's row in the arrays below.
    offsets: np.ndarray
    entries: np.ndarray  # (words, VIEWS): the vocabulary's entry for each view.
    classes: np.ndarray  # The HMM's class for each word.
    letters: np.ndarray  # (words, SPELLED_LETTERS): romanised, as ASCII codes.
    letter_counts: np.ndarray

    def part(self, start: int, stop: int) -> "Sentences":
        """A run of the sentences."""
        offsets = self.offsets[start : stop + 1]
        return self._replace(ids=self.ids[offsets[0] : offsets[-1]], offsets=offsets - offsets[0])


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words and their counts. Each word and each stem has a numbered *entry*.

    Words come first, so a word's entry is its index. The last entry stands for anything unknown.
    """

    words: Sequence[str]
    counts: np.ndarray

    @classmethod
    def of(cls, text: Text) -> "Vocabulary":
        """The vocabulary of a text that uses all of its words."""
        return cls(text.words, np.bincount(text.ids, minlength=len(text.words)))

    @cached_property
    def _numbering(self) -> tuple[list[dict[str, int]], np.ndarray]:
        forms = [views_of(word) for word in self.words]
        indexes: list[dict[str, int]] = [{} for _ in range(VIEWS)]
        entries, first = np.empty((len(forms), VIEWS), np.int32), 0
        for view in reversed(range(VIEWS)):
            index = indexes[view]
            entries[:, view] = [index.setdefault(form[view], first + len(index)) for form in forms]
            first += len(index)
        return indexes, entries

    @property
    def size(self) -> int:
        """The number of entries."""
        return sum(map(len, self._numbering[0])) + 1

    def projection(self, view: int) -> sparse.csr_array:
        """The 0/1 matrix, words by entries, that takes each word to one of its views."""
        count = len(self.words)
        arrays = (np.ones(count, np.float32), self._numbering[1][:, view], np.arange(count + 1))
        return sparse.csr_array(arrays, (count, self.size))

    @cached_property
    def rarity(self) -> np.ndarray:
        """One over each entry's relative frequency."""
        counts = np.bincount(self._numbering[1].ravel(), np.repeat(self.counts, VIEWS), self.size)
        return (self.counts.sum() / np.maximum(counts, 1)).astype(np.float32)

    @cached_property
    def _classes(self) -> np.ndarray:
        classes = np.full(self.size, RARE, np.int32)
        common = np.argsort(-self.counts, kind="stable")[:COMMON_WORDS]
        classes[common] = np.arange(len(common))
        return classes

    def encode(self, text: Text, kept: np.ndarray) -> Sentences:
        """Look up a text's words, known or not. Sentences that are not ``kept`` become empty."""
        indexes, entries = self._numbering
        if text.words is not self.words:
            forms, unknown = [views_of(word) for word in text.words], self.size - 1
            entries = np.empty((len(forms), VIEWS), np.int32)
            for view, index in enumerate(indexes):
                entries[:, view] = [index.get(form[view], unknown) for form in forms]
        spelled = np.array([anyascii(word).lower() for word in text.words], f"S{SPELLED_LETTERS}")
        return Sentences(
            text.ids[np.repeat(kept, text.lengths)],
            offsets_of(text.lengths * kept),
            entries,
            self._classes[entries[:, -1]],
            spelled.view(np.uint8).reshape(-1, SPELLED_LETTERS),
            np.char.str_len(spelled).astype(np.int32),
        )
