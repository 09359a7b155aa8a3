"""The words of one language, and the coarser views of them that rare words fall back on."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, count
from typing import NamedTuple
from zlib import crc32

import numpy as np
from anyascii import anyascii
from scipy import sparse

from alignlib.alignment.hmm import COMMON_WORDS, RARE
from alignlib.text.sentences import Text

STEM_LENGTHS = (4, 6)
VIEWS = len(STEM_LENGTHS) + 1  # From the shortest stem to the whole word.
SPELLED_LETTERS = 32
_LEANING = 2  # How many times rarer at the end of a clause a word must be to lean on the next.


def views_of(word: str) -> list[str]:
    """A word's stems, then the word.

    Stems are measured in romanised letters, so that one Chinese character or Korean syllable
    weighs as much as several Latin letters.
    """
    if word.isascii():
        return [*(word[:length] for length in STEM_LENGTHS), word]
    starts = [0, *accumulate(map(_width, word[: 2 * STEM_LENGTHS[-1]]))]
    return [*(word[: bisect_left(starts, length)] for length in STEM_LENGTHS), word]


@cache
def _width(character: str) -> int:
    return len(anyascii(character))


def _spellings(words: Sequence[str]) -> tuple[np.ndarray, ...]:
    """The last four fields of `Sentences`."""
    checksums = [
        any(map(str.isalpha, word)) and crc32(word.lower().encode(errors="replace"))
        for word in words
    ]
    romanised = (word if word.isascii() else anyascii(word) for word in words)
    spelled = np.array([word.lower() for word in romanised], f"S{SPELLED_LETTERS}")
    letters = spelled.view(np.uint8).reshape(-1, SPELLED_LETTERS)
    padded = np.pad(letters, [(0, 0), (1, 1)])
    bigrams = np.zeros(len(words), np.uint64)
    for first, second in zip(padded.T, padded.T[1:], strict=False):
        bit = (first.astype(np.uint64) * 11 + second) % 64
        bigrams |= ((first | second) > 0).astype(np.uint64) << bit
    return (
        np.array(checksums, np.int64),
        letters,
        np.char.str_len(spelled).astype(np.int32),
        bigrams,
    )


class Sentences(NamedTuple):
    """One side of some sentence pairs, as the kernels read it."""

    ids: np.ndarray  # Each token's row in the arrays below.
    offsets: np.ndarray
    entries: np.ndarray  # (words, VIEWS): the vocabulary's entry for each view.
    classes: np.ndarray  # The HMM's class for each word.
    marks: np.ndarray  # Whether each word is punctuation.
    spellings: np.ndarray  # A checksum of each word that has a letter, and 0 for the others.
    letters: np.ndarray  # (words, SPELLED_LETTERS): romanised, as ASCII codes.
    letter_counts: np.ndarray
    bigrams: np.ndarray  # A bit for each pair of adjacent letters, hashed.

    def part(self, start: int, stop: int) -> Sentences:
        """A run of the sentences."""
        offsets = self.offsets[start : stop + 1]
        return self._replace(ids=self.ids[offsets[0] : offsets[-1]], offsets=offsets - offsets[0])


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words and their stems. Each has a numbered *entry*, and a last entry stands for unknowns."""

    forms: list[list[str]]  # For each view, in the order of the entries.
    entries: np.ndarray  # (words, VIEWS)
    counts: np.ndarray  # Of each word.
    leans: np.ndarray  # Whether each word leans on the next, as an article does.

    @classmethod
    def of(cls, text: Text) -> Vocabulary:
        """The vocabulary of a text that uses all of its words and has no empty sentence."""
        views = [views_of(word) for word in text.words]
        forms: list[list[str]] = []
        entries = np.empty((len(views), VIEWS), np.int32)
        for view in range(VIEWS):
            index: dict[str, int] = {}
            entries[:, view] = [index.setdefault(word[view], len(index)) for word in views]
            entries[:, view] += sum(map(len, forms))
            forms.append(list(index))
        return cls(forms, entries, np.bincount(text.ids, minlength=len(views)), _leaning(text))

    @property
    def words(self) -> list[str]:
        """The whole words."""
        return self.forms[-1]

    @property
    def size(self) -> int:
        """The number of entries."""
        return sum(map(len, self.forms)) + 1

    @cached_property
    def _indexes(self) -> list[dict[str, int]]:
        numbers = count()
        return [dict(zip(forms, numbers, strict=False)) for forms in self.forms]

    def by_entry(self, values: np.ndarray) -> np.ndarray:
        """Spread one value for each word over the entries. Stems and unknowns get 0."""
        return np.pad(values, (self.size - len(values) - 1, 1))

    def projection(self, view: int) -> sparse.csr_array:
        """The 0/1 matrix, words by entries, that takes each word to one of its views."""
        words = len(self.words)
        starts = np.arange(words + 1, dtype=np.int32)
        arrays = (np.ones(words, np.float32), self.entries[:, view], starts)
        return sparse.csr_array(arrays, (words, self.size))

    @cached_property
    def rarity(self) -> np.ndarray:
        """One over each entry's relative frequency."""
        counts = np.bincount(self.entries.ravel(), np.repeat(self.counts, VIEWS), self.size)
        return (self.counts.sum() / np.maximum(counts, 1)).astype(np.float32)

    @cached_property
    def _classes(self) -> np.ndarray:
        classes = np.full(self.size, RARE, np.int32)
        common = np.argsort(-self.counts, kind="stable")[:COMMON_WORDS]
        classes[self.entries[common, -1]] = np.arange(len(common))
        return classes

    def look_up(self, words: Sequence[str]) -> np.ndarray:
        """The entries of any words, known or not, in each view."""
        if words == self.words:
            return self.entries
        views, unknown = [views_of(word) for word in words], self.size - 1
        entries = np.empty((len(views), VIEWS), np.int32)
        for view, index in enumerate(self._indexes):
            entries[:, view] = [index.get(word[view], unknown) for word in views]
        return entries

    def encode(self, text: Text) -> Sentences:
        """Look up a text's words."""
        entries = self.look_up(text.words)
        classes, marks = self._classes[entries[:, -1]], _is_mark(text.words)
        return Sentences(text.ids, text.offsets, entries, classes, marks, *_spellings(text.words))

    def frequencies(self, words: Sequence[str]) -> np.ndarray:
        """The share of the training tokens that each of some words had."""
        first, counts = self.size - 1 - len(self.words), np.append(self.counts, 0)
        rows = [self._indexes[-1].get(word, self.size - 1) - first for word in words]
        return counts[rows] / self.counts.sum()


def _is_mark(words: Sequence[str]) -> np.ndarray:
    return np.array([not any(map(str.isalnum, word)) for word in words], bool)


def _leaning(text: Text) -> np.ndarray:
    """Words that close a clause less often than they open one, and less often than by chance."""
    marks = _is_mark(text.words)
    is_mark = marks[text.ids]
    opens, closes = np.roll(is_mark, 1), np.roll(is_mark, -1)
    opens[text.offsets[:-1]] = closes[text.offsets[1:] - 1] = True
    tokens, opened, closed = (
        np.bincount(ids, minlength=len(marks))
        for ids in (text.ids, text.ids[opens], text.ids[closes])
    )
    by_chance = tokens * closed[~marks].sum() / max(tokens[~marks].sum(), 1)
    return ~marks & (closed + 1 < np.minimum(opened, by_chance) / _LEANING)
