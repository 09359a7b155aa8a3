"""Tokenised text as flat integer arrays."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import Any, overload

import numpy as np

from alignlib._support.digests import digest

Sentence = str | Sequence[str]

_composed = partial(unicodedata.normalize, "NFC")


def tokens_of(sentence: Sentence) -> list[str]:
    """The token rule: split at any run of Unicode white space, and compose accents (NFC)."""
    return _composed(sentence).split() if isinstance(sentence, str) else [*map(_composed, sentence)]


def offsets_of(lengths: Any) -> np.ndarray:
    """Where each row starts in a flat array, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def span_positions(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions that some spans cover, end to end, and where each span starts among them."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths), offsets


def take_rows(offsets: np.ndarray, rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """The flat positions of some rows of a ragged array, and those rows' new offsets."""
    starts = offsets[:-1][rows]
    return span_positions(starts, offsets[1:][rows] - starts)


@dataclass(frozen=True, eq=False, repr=False)
class Text:
    """Sentences of one language. Sentence ``s`` is ``ids[offsets[s]:offsets[s + 1]]``.

    ``text[s]`` is a list of tokens. A slice or an index array gives a `Text` with the same words.
    """

    words: Sequence[str]
    ids: np.ndarray  # int32, indices into words
    offsets: np.ndarray  # int64

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence] | Text) -> Text:
        """Encode sentences, each a string of space-separated tokens or a list of tokens."""
        if isinstance(sentences, Text):
            return sentences
        if isinstance(sentences, str):
            raise ValueError("sentences must be a list of sentences, not one string")
        if hasattr(sentences, "columns"):  # Iterating over a DataFrame gives its headings.
            raise ValueError("sentences must be a list or one column, not a whole table")
        encoder = Encoder()
        try:
            for sentence in sentences:
                encoder.add(sentence)
            return encoder.text()
        except TypeError as error:  # Such as the NaN that pandas makes of an empty cell.
            raise ValueError(f"sentences must be strings or lists of strings ({error})") from error

    def respelled(self, respell: Callable[[str], str]) -> Text:
        """The same tokens with each word rewritten. Words that come out alike become one."""
        index: dict[str, int] = {}
        merged = [index.setdefault(respell(word), len(index)) for word in self.words]
        ids = self.ids if len(index) == len(merged) else np.array(merged, np.int32)[self.ids]
        return Text(list(index), ids, self.offsets)

    def check_words(self, name: str) -> None:
        """Raise a ValueError, naming ``name``, if a word would not survive the token rule."""
        for word in self.words:
            if word.split() != [word]:
                raise ValueError(
                    f"{name} has the token {word[:40]!r}, which is empty or holds white space; "
                    "a sentence is one string, or a list of single tokens"
                )

    def lowercased(self) -> Text:
        """The same tokens in lower case."""
        return self.respelled(lambda word: _composed(word.lower()))

    def compacted(self) -> Text:
        """The same sentences, with only the words that they use, in order of first use."""
        encoder = Encoder()
        encoder.extend(self)
        return encoder.text()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, rows: int) -> list[str]: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | np.ndarray) -> Text: ...
    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            row = range(len(self))[rows]
            ids = self.ids[self.offsets[row] : self.offsets[row + 1]]
            return [self.words[i] for i in ids.tolist()]
        positions, offsets = take_rows(self.offsets, rows)
        return Text(self.words, self.ids[positions], offsets)

    def __iter__(self) -> Iterator[list[str]]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<Text: {len(self):,} sentences, {len(self.ids):,} tokens>"

    @cached_property
    def lengths(self) -> np.ndarray:
        """Tokens in each sentence."""
        return np.diff(self.offsets)

    @cached_property
    def word_ids(self) -> dict[str, int]:
        """The id of each word."""
        return {word: i for i, word in enumerate(self.words)}

    def ids_in(self, other: Text) -> np.ndarray:
        """This text's tokens as indices into another text's words, with -1 for unknown ones."""
        if self.words is other.words:
            return self.ids
        used = np.flatnonzero(np.bincount(self.ids))
        known = np.empty(len(self.words), np.int32)
        known[used] = [other.word_ids.get(self.words[i], -1) for i in used.tolist()]
        return known[self.ids]

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the contents, for cache keys."""
        return digest("\n".join(self.words), self.ids, self.offsets)


class Encoder:
    """Builds a `Text` a sentence at a time, so that no file is held in memory as strings."""

    def __init__(self) -> None:
        self._index: dict[str, int] = defaultdict(count().__next__)
        self._pending: list[int] = []
        self._ids = array("i")  # It grows in place, where joining arrays would copy them all.
        self._lengths: list[int] = []

    def add(self, sentence: Sentence) -> None:
        """Append one sentence."""
        tokens = sentence.split() if isinstance(sentence, str) else list(sentence)
        self._pending += map(self._index.__getitem__, tokens)
        self._lengths.append(len(tokens))
        if len(self._pending) > 1 << 16:
            self._flush()

    def extend(self, text: Text) -> None:
        """Append sentences that are already encoded. New words are numbered as they first occur."""
        self._flush()
        for start in range(0, len(text.ids), 1 << 20):
            ids = text.ids[start : start + (1 << 20)]
            first = np.full(len(text.words), len(ids))
            np.minimum.at(first, ids, np.arange(len(ids)))
            used = ids[np.sort(first[first < len(ids)])]
            renumbered = np.empty(len(text.words), np.int32)
            renumbered[used] = [self._index[text.words[i]] for i in used.tolist()]
            self._ids.frombytes(renumbered[ids].tobytes())
        self._lengths += text.lengths.tolist()

    def _flush(self) -> None:
        self._ids.frombytes(np.fromiter(self._pending, np.int32, len(self._pending)).tobytes())
        self._pending.clear()

    def text(self) -> Text:
        """The sentences, after the last is added. Accents are composed here, once for each word."""
        self._flush()
        ids = np.frombuffer(self._ids, np.int32)
        return Text(list(self._index), ids, offsets_of(self._lengths)).respelled(_composed)


@dataclass(frozen=True, eq=False)
class ParallelText:
    """Sentences and their translations, row by row."""

    source: Text
    target: Text

    def __post_init__(self) -> None:
        if len(self.source) != len(self.target):
            raise ValueError(
                f"source has {len(self.source):,} sentences but target has {len(self.target):,}"
            )

    @classmethod
    def from_sentences(
        cls, source: Iterable[Sentence] | Text, target: Iterable[Sentence] | Text
    ) -> ParallelText:
        """Encode two equally long lists of sentences."""
        return cls(Text.from_sentences(source), Text.from_sentences(target))

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[Sentence, Sentence]]) -> ParallelText:
        """Encode (source, target) pairs."""
        source, target = Encoder(), Encoder()
        for sentence, translation in pairs:
            source.add(sentence)
            target.add(translation)
        return cls(source.text(), target.text())

    def __len__(self) -> int:
        return len(self.source)

    @overload
    def __getitem__(self, rows: int) -> tuple[list[str], list[str]]: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | np.ndarray) -> ParallelText: ...
    def __getitem__(self, rows: Any) -> Any:
        source, target = self.source[rows], self.target[rows]
        return ParallelText(source, target) if isinstance(source, Text) else (source, target)

    def __iter__(self) -> Iterator[tuple[list[str], list[str]]]:
        return zip(self.source, self.target, strict=True)

    def swapped(self) -> ParallelText:
        """The same pairs with source and target exchanged."""
        return ParallelText(self.target, self.source)

    def lowercased(self) -> ParallelText:
        """The same pairs in lower case."""
        return ParallelText(self.source.lowercased(), self.target.lowercased())

    def compacted(self) -> ParallelText:
        """The same pairs, with only the words that they use."""
        return ParallelText(self.source.compacted(), self.target.compacted())

    @property
    def fingerprint(self) -> str:
        """A digest of the contents, for cache keys."""
        return digest(self.source.fingerprint, self.target.fingerprint)
