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
    sides = ((s.ids, s.offsets, s.letters, s.letter_counts, s.bigrams) for s in (source, target))
    _compare(*sides, _ODDS, np.zeros(128, np.int64), odds)
    return odds


@kernel
def _compare(
    source: tuple[np.ndarray, ...],
    target: tuple[np.ndarray, ...],
    table: np.ndarray,
    places: np.ndarray,
    odds: np.ndarray,
) -> None:
    """Find longest common subsequences with a bit for each letter (Allison and Dix's method)."""
    ids, offsets, letters, lengths, bigrams = source
    other_ids, other_offsets, other_letters, other_lengths, other_bigrams = target
    cell = 0
    for pair in range(len(offsets) - 1):
        for i in range(offsets[pair], offsets[pair + 1]):
            word = ids[i]
            for place in range(lengths[word]):
                places[letters[word, place]] |= 1 << place
            for j in range(other_offsets[pair], other_offsets[pair + 1]):
                # Most words are ruled out at once, for not having two bigrams in common.
                other = np.uint32(other_ids[np.uint64(j)])
                shared = bigrams[word] & other_bigrams[other]
                if shared & (shared - np.uint64(1)):
                    unmatched = -1
                    for place in range(other_lengths[other]):
                        matches = unmatched & places[other_letters[other, place]]
                        unmatched = (unmatched + matches) | (unmatched - matches)
                    matched, common = ~unmatched, 0
                    while matched:
                        matched, common = matched & matched - 1, common + 1
                    odds[cell] = table[common, lengths[word] + other_lengths[other]]
                cell += 1
            for place in range(lengths[word]):
                places[letters[word, place]] = 0
