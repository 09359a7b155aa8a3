"""Likeness of spelling, which links names, numbers and cognates that are too rare to learn."""

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.alignment.vocabulary import SPELLED_LETTERS, Sentences

_SAME = 300  # How much likelier a word is beside its own spelling than beside another word.
# Likeness counts from this share of the letters in common, and this number of them.
_LEAST_SHARE, _LEAST_LETTERS = 0.35, 3


def _odds_table() -> np.ndarray:
    """The odds for each number of letters in common, and each total of two words' lengths."""
    common, total = np.ogrid[: SPELLED_LETTERS + 1, : 2 * SPELLED_LETTERS + 1]
    share = 2 * common / np.maximum(total, 1)
    excess = np.clip((share - _LEAST_SHARE) / (1 - _LEAST_SHARE), 0, 1)
    return (1 + _SAME * excess**3 * ((common >= _LEAST_LETTERS) | (share == 1))).astype(np.float32)


_ODDS = _odds_table()


def spelling_odds(source: Sentences, target: Sentences) -> np.ndarray:
    """For each pair, the flattened matrix of source by target words. Unlike words get 1."""
    odds = np.ones(np.diff(source.offsets) @ np.diff(target.offsets), np.float32)
    _compare(source, target, _ODDS, np.zeros(128, np.uint32), odds)
    return odds


@kernel(inline="always")
def _count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@kernel(_nrt=False)
def _compare(
    source: Sentences, target: Sentences, table: np.ndarray, places: np.ndarray, odds: np.ndarray
) -> None:
    """Find longest common subsequences with a bit for each letter (Allison and Dix's method)."""
    cell = 0
    for pair in range(len(source.offsets) - 1):
        others = target.ids[target.offsets[pair] : target.offsets[pair + 1]]
        for word in source.ids[source.offsets[pair] : source.offsets[pair + 1]]:
            length = source.letter_counts[word]
            for place in range(length):
                places[source.letters[word, place]] |= 1 << place
            bigrams = source.bigrams[word]
            for other in others:
                # Most words are ruled out at once, for not having two bigrams in common.
                shared = bigrams & target.bigrams[np.uint32(other)]
                if shared & (shared - np.uint64(1)):
                    letters, unmatched = target.letters[other], -1
                    for place in range(target.letter_counts[other]):
                        matches = unmatched & places[letters[place]]
                        unmatched = (unmatched + matches) | (unmatched - matches)
                    common = _count_bits(~unmatched)
                    odds[cell] = table[common, length + target.letter_counts[other]]
                cell += 1
            for place in range(length):
                places[source.letters[word, place]] = 0
