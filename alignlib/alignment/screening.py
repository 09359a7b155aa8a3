"""Preparing a text for the aligner, and saying what in it cannot be aligned."""

import warnings

import numpy as np

from alignlib._support.kernels import blocks
from alignlib.alignment.hmm import MAX_TOKENS
from alignlib.alignment.model import Model
from alignlib.alignment.vocabulary import Vocabulary
from alignlib.formats.lines import listed
from alignlib.text.sentences import ParallelText, Text, offsets_of

FEW_PAIRS = 200
_TYPICAL = 10  # A word is typical of a language if it is this many times commoner there.
_SAMPLED_PAIRS = 1000


class SmallCorpusWarning(UserWarning):
    """There are too few pairs to learn from."""


def too_long(text: ParallelText) -> np.ndarray:
    """Whether each pair has a side of more than MAX_TOKENS."""
    return np.maximum(text.source.lengths, text.target.lengths) > MAX_TOKENS


def one_sided(text: ParallelText) -> np.ndarray:
    """Whether each pair has an empty side."""
    return np.minimum(text.source.lengths, text.target.lengths) == 0


def normalised(text: ParallelText, lowercase: bool) -> ParallelText:
    """The text as a model reads it. A pair that cannot be aligned becomes empty."""
    kept = ~too_long(text) & ~one_sided(text)

    def side(text: Text) -> Text:
        # In place, and with no array of positions: a large text has room for only one more copy.
        ids, used = text.ids[np.repeat(kept, text.lengths)], np.zeros(len(text.words), bool)
        used[ids] = True
        rows = np.array(sorted(np.flatnonzero(used).tolist(), key=text.words.__getitem__), int)
        words = Text([text.words[row] for row in rows], np.arange(len(rows)), np.zeros(1, int))
        words, numbers = words.lowercased() if lowercase else words, np.empty(len(used), np.int32)
        numbers[rows] = words.ids
        for start, stop in blocks(len(ids), 2**20):
            ids[start:stop] = numbers[ids[start:stop]]
        return Text(words.words, ids, offsets_of(text.lengths * kept))

    return ParallelText(side(text.source), side(text.target))


def warn_of_pairs(chosen: np.ndarray, cause: str, before: int = 0) -> None:
    """Name every ``chosen`` pair. ``before`` pairs of the same text came earlier."""
    if numbers := (np.flatnonzero(chosen) + before + 1).tolist():
        pairs = f"pair{'s' * (len(numbers) > 1)} {listed(numbers)}"
        warnings.warn(f"no links for {pairs} (counted from 1): {cause}", stacklevel=4)


def warn_of_long_pairs(text: ParallelText, before: int = 0) -> None:
    """Name the pairs that are past the limit."""
    warn_of_pairs(too_long(text), f"a side has more than {MAX_TOKENS:,} tokens", before)


def check_size(pairs: int) -> None:
    """Refuse to learn from nothing, and warn of too little."""
    if pairs == 0:
        raise ValueError(
            f"nothing to learn from: no pair has from 1 to {MAX_TOKENS:,} tokens on each side"
        )
    if pairs < FEW_PAIRS:
        warnings.warn(
            f"{pairs} pair{'s are' if pairs > 1 else ' is'} too little to learn from, so expect "
            "wrong and missing links. Add more text, or use a pretrained encoder, which needs "
            "none: --encoder sentence-transformers/LaBSE, or Aligner(encoder=...)",
            SmallCorpusWarning,
            stacklevel=4,
        )


def check_direction(model: Model, text: ParallelText, lowercase: bool) -> None:
    """Refuse a text each of whose sides is written in the model's other language."""
    text = normalised(text[:: len(text) // _SAMPLED_PAIRS + 1], lowercase)

    def is_foreign(side: Text, own: Vocabulary, other: Vocabulary) -> bool:
        here, there = (v.frequencies(side.words)[side.ids] for v in (own, other))
        return bool((there > _TYPICAL * here).sum() > 1 + 2 * (here > _TYPICAL * there).sum())

    source, target = model.source, model.target
    if is_foreign(text.source, source, target) and is_foreign(text.target, target, source):
        raise ValueError(
            "the model was trained the other way round: its source language is this text's "
            "target. Exchange the two sides"
        )
