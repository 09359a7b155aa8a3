"""Tokenised text as flat integer arrays."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, overload

import numpy as np

Sentence = str | Sequence[str]


def tokens_of(sentence: Sentence) -> list[str]:
    """The token rule: split at any run of Unicode white space, and compose accents (NFC)."""
    if isinstance(sentence, str):
        return unicodedata.normalize("NFC", sentence).split()
    return [unicodedata.normalize("NFC", token) for token in sentence]


def offsets_of(lengths: Any) -> np.ndarray:
    """Where each row starts in a flat array, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def take_rows(offsets: np.ndarray, rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """The flat positions of some rows of a ragged array, and those rows' new offsets."""
    starts = offsets[:-1][rows]
    lengths = offsets[1:][rows] - starts
    taken = offsets_of(lengths)
    return np.arange(taken[-1]) + np.repeat(starts - taken[:-1], lengths), taken


@dataclass(frozen=True, eq=False, repr=False)
class Text:
    """Sentences of one language. Sentence ``s`` is ``ids[offsets[s]:offsets[s + 1]]``.

    ``text[s]`` is a list of tokens. A slice or an index array gives a `Text` with the same words.
    """

    words: Sequence[str]
    ids: np.ndarray  # int32, indices into words
    offsets: np.ndarray  # int64

    @classmethod
    def from_sentences(cls, sentences: "Iterable[Sentence] | Text") -> "Text":
        """Encode sentences, each a string of space-separated tokens or a list of tokens."""
        if isinstance(sentences, Text):
            return sentences
        if isinstance(sentences, str):
            raise ValueError("sentences must be a list of sentences, not one string")
        index: dict[str, int] = defaultdict(count().__next__)
        ids: list[int] = []
        ends = [0]
        for sentence in sentences:
            ids.extend(map(index.__getitem__, tokens_of(sentence)))
            ends.append(len(ids))
        return cls(list(index), np.array(ids, np.int32), np.array(ends, np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, rows: int) -> list[str]: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | np.ndarray) -> "Text": ...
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

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the contents, for cache keys."""
        digest = hashlib.sha256("\n".join(self.words).encode())
        digest.update(self.ids.tobytes())
        digest.update(self.offsets.tobytes())
        return digest.hexdigest()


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
    ) -> "ParallelText":
        """Encode two equally long lists of sentences."""
        return cls(Text.from_sentences(source), Text.from_sentences(target))

    def __len__(self) -> int:
        return len(self.source)

    @overload
    def __getitem__(self, rows: int) -> tuple[list[str], list[str]]: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | np.ndarray) -> "ParallelText": ...
    def __getitem__(self, rows: Any) -> Any:
        source, target = self.source[rows], self.target[rows]
        return ParallelText(source, target) if isinstance(source, Text) else (source, target)

    def __iter__(self) -> Iterator[tuple[list[str], list[str]]]:
        return zip(self.source, self.target, strict=True)

    def swapped(self) -> "ParallelText":
        """The same pairs with source and target exchanged."""
        return ParallelText(self.target, self.source)
