"""Lexical weights: how well the words inside a phrase pair translate each other."""

import numpy as np

from alignlib._support.kernels import blocks, kernel, map_threads
from alignlib.phrases.extraction import Side
from alignlib.text.sentences import Text

DECIMALS = 7  # Moses passes word probabilities through a file with this many.


def token_weights(text: Text, other: Text, own: np.ndarray, partner: np.ndarray) -> np.ndarray:
    """For each token of ``text``, its mean probability given each word linked to it.

    An unlinked token is linked to the empty word. A phrase pair holds all the links of its
    tokens, so its lexical weight is a product of these.
    """
    degree = np.bincount(own, minlength=len(text.ids))
    unlinked = np.flatnonzero(degree == 0)
    tokens = np.concatenate([own, unlinked])
    given = np.concatenate([other.ids[partner], np.full(len(unlinked), len(other.words))])
    pairs, pair, counts = np.unique(
        given * len(text.words) + text.ids[tokens], return_inverse=True, return_counts=True
    )
    totals = np.bincount(given, minlength=len(other.words) + 1)
    totals[:-1] += np.bincount(np.delete(other.ids, partner), minlength=len(other.words))
    rounded = np.round(counts / totals[pairs // len(text.words)], DECIMALS)
    probability = np.maximum(rounded, 10.0**-DECIMALS)[pair]
    return np.bincount(tokens, probability, len(text.ids)) / np.maximum(degree, 1)


@kernel(_nrt=False)
def _compare_links(side: Side, found: np.ndarray, column: int, a: int, b: int) -> int:
    """Order two occurrences of one pair by their inner links, as lists of lists of positions."""
    shift = found[a, 1 - column] - found[b, 1 - column]
    for n in range(found[a, 2 + column]):
        p, q = found[a, column] + n, found[b, column] + n
        size_a, size_b = side.first[p + 1] - side.first[p], side.first[q + 1] - side.first[q]
        for k in range(min(size_a, size_b)):
            gap = side.partners[side.first[p] + k] - side.partners[side.first[q] + k] - shift
            if gap:
                return gap
        if size_a != size_b:
            return size_a - size_b
    return 0


@kernel(_nrt=False)
def _vote(
    side: Side,
    weights: np.ndarray,
    found: np.ndarray,
    column: int,
    groups: np.ndarray,
    kinds: np.ndarray,
    votes: np.ndarray,
    chosen: np.ndarray,
    result: np.ndarray,
) -> None:
    for g in range(len(groups) - 1):
        best, seen = groups[g], 0
        if found[best, 2] * found[best, 3] > 1:
            for row in range(groups[g], groups[g + 1]):
                k = 0
                while k < seen and _compare_links(side, found, column, row, kinds[k]):
                    k += 1
                if k == seen:
                    kinds[k], votes[k] = row, 0
                    seen += 1
                votes[k] += 1
            most = votes[0]
            for k in range(1, seen):
                if votes[k] > most or (
                    votes[k] == most and _compare_links(side, found, column, kinds[k], best) > 0
                ):
                    best, most = kinds[k], votes[k]
        chosen[g], result[g] = best, 1.0
        for n in range(found[best, 2 + column]):
            result[g] *= weights[found[best, column] + n]


def lexical_weights(
    side: Side, weights: np.ndarray, found: np.ndarray, column: int, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's weight under its most frequent inner links, and an occurrence that has them.

    Pair ``g`` occurs in ``found[groups[g]:groups[g + 1]]``, and ``column`` holds the starts on
    ``side``. Ties go to the links that sort last, as in Moses.
    """
    result, chosen = np.empty(len(groups) - 1), np.empty(len(groups) - 1, np.int64)

    def vote(block: tuple[int, int]) -> None:
        start, stop = block
        own = groups[start : stop + 1]
        kinds, votes = np.empty((2, np.diff(own).max()), np.int64)
        _vote(side, weights, found, column, own, kinds, votes, chosen[start:], result[start:])

    list(map_threads(vote, blocks(len(result), 200_000)))
    return result, chosen
