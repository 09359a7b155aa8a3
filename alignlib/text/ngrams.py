"""The one way to identify an n-gram: by the number of its prefix, and its last word."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.text.sentences import Text, offsets_of

BREAK = -2  # The id between two sentences. No n-gram holds it, or the -1 of an unknown word.
_EMPTY_KEY = 0xFFFFFFFF  # Sorts first, and reads as the word -1.


@kernel(inline="always")
def ngram_key(prefix: int, word: int) -> int:
    """The key of n-gram number ``prefix`` followed by ``word``. It is never zero."""
    return (prefix + 1) << 32 | word


def ngram_keys(prefixes: np.ndarray, words: np.ndarray) -> np.ndarray:
    """`ngram_key` for arrays."""
    return ngram_key.py_func(prefixes.astype(np.int64, copy=False), words)


def with_breaks(text: Text, vocabulary: Text | None = None) -> np.ndarray:
    """A text's ids, among its own words or another text's, with `BREAK` around each sentence."""
    return np.insert(text.ids_in(text if vocabulary is None else vocabulary), text.offsets, BREAK)


def first_tokens(text: Text) -> np.ndarray:
    """Where each sentence starts among the ids `with_breaks`."""
    return text.offsets[:-1] + np.arange(1, len(text) + 1)


def check_size(tokens: int, order: int) -> None:
    """Refuse a text whose n-grams might not all get a 32-bit number."""
    if tokens * order >= 2**31 - 1:
        raise ValueError(
            f"{tokens:,} tokens are too many for n-grams of {order} words: "
            f"the limit is {2**31 // order:,}"
        )


@dataclass(frozen=True, eq=False)
class Ngrams:
    """A set of n-grams, numbered by length and then by word ids. Number 0 is the empty one.

    `of` and `find` read ids `with_breaks`, from some ``starts`` or else from every token. At
    ``[n - 1, k]`` they give the number of the n words from start k on, or 0 if those have none.
    """

    keys: np.ndarray  # ascending, so a key's place is its n-gram's number
    levels: np.ndarray  # n-grams of n words have the numbers from levels[n] up to levels[n + 1]

    @classmethod
    def of(
        cls, ids: np.ndarray, order: int, starts: np.ndarray | None = None, min_count: int = 1
    ) -> tuple[Ngrams, np.ndarray]:
        """The n-grams of up to ``order`` words that occur ``min_count`` times, and where."""
        starts = np.flatnonzero(ids != BREAK) if starts is None else starts
        check_size(len(starts), order)
        found, levels = np.zeros((order, len(starts)), np.int32), [np.array([_EMPTY_KEY])]
        live, numbers = np.arange(len(starts)), np.zeros(len(starts), np.int64)
        for n in range(order):
            keys = ngram_keys(numbers, ids[n:].take(starts.take(live)))
            rising = keys.argsort()
            keys = keys.take(rising)
            runs = runs_of(keys)
            keys, counts = keys.take(runs[:-1]), np.diff(runs)
            kept = (keys > 0) & (counts >= min_count)
            live, first = live.take(rising[kept.repeat(counts)]), sum(map(len, levels))
            levels.append(keys[kept])
            found[n, live] = numbers = np.arange(first, first + kept.sum()).repeat(counts[kept])
        return cls(np.concatenate(levels), offsets_of([*map(len, levels)])), found

    @classmethod
    def of_rows(cls, text: Text) -> tuple[Ngrams, np.ndarray]:
        """A text's sentences and their prefixes, and the number of each sentence."""
        order = int(text.lengths.max(initial=1))
        ngrams, found = cls.of(with_breaks(text), order, first_tokens(text))
        return ngrams, found.max(axis=0)

    def find(self, ids: np.ndarray, starts: np.ndarray | None = None) -> np.ndarray:
        """Look for these n-grams in other ids."""
        starts = np.flatnonzero(ids != BREAK) if starts is None else starts
        found = np.zeros((self.order, len(starts)), np.int32)
        live, numbers = np.arange(len(starts)), np.zeros(len(starts), np.int64)
        for n in range(self.order):
            found[n, live] = numbers = self.extend(numbers, ids[starts[live] + n])
            live, numbers = live[numbers > 0], numbers[numbers > 0]
        return found

    def extend(self, prefixes: np.ndarray, words: np.ndarray) -> np.ndarray:
        """The number of each n-gram in ``prefixes`` with one more word, or 0."""
        keys = ngram_keys(prefixes, words)
        places = self.keys.searchsorted(keys)
        return np.where(self.keys.take(places, mode="clip") == keys, places, 0)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def order(self) -> int:
        """The most words in an n-gram."""
        return len(self.levels) - 2

    def level(self, n: int) -> slice:
        """The numbers of the n-grams of n words."""
        return slice(self.levels[n], self.levels[n + 1])

    @cached_property
    def word(self) -> np.ndarray:
        """Each n-gram's last word."""
        return self.keys.astype(np.int32)

    @cached_property
    def prefix(self) -> np.ndarray:
        """The number of each n-gram without its last word."""
        return np.maximum((self.keys >> 32).astype(np.int32) - 1, 0)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each n-gram's place in the dictionary order of word ids, where a prefix comes first."""
        levels = [self.level(n) for n in range(self.order + 1)]
        sizes = np.ones(len(self), np.int64)  # of each n-gram's family: itself and its extensions
        for level in levels[:0:-1]:
            np.add.at(sizes, self.prefix[level], sizes[level].copy())
        ranks = np.zeros(len(self), np.int32)
        for level in levels[1:]:
            prefix, before = self.prefix[level], offsets_of(sizes[level])[:-1]
            runs = runs_of(prefix)  # It follows its prefix and the families of its elder siblings.
            ranks[level] = ranks[prefix] + 1 + before - before[runs[:-1]].repeat(np.diff(runs))
        return ranks

    def text(self, numbers: np.ndarray, words: Sequence[str]) -> Text:
        """Some n-grams as the sentences of a text."""
        rows = np.empty((len(numbers), self.order), np.int32)
        for column in rows.T[::-1]:
            column[:], numbers = self.word[numbers], self.prefix[numbers]
        return Text(words, rows[rows >= 0], offsets_of((rows >= 0).sum(axis=1)))


def runs_of(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and where the last one ends."""
    edges = np.ones(len(values) + 1, bool)
    edges[1:-1] = values[1:] != values[:-1]
    return np.flatnonzero(edges)
