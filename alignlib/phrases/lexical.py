"""Lexical weights: how well the words inside a phrase pair translate each other."""

import numpy as np

from alignlib._support.hashing import number_keys
from alignlib._support.kernels import kernel
from alignlib.phrases.extraction import LENGTH, OTHER_LENGTH, OTHER_START, START, Side
from alignlib.text.ngrams import BREAK, ngram_keys

DECIMALS = 7  # Moses passes word probabilities through a file with this many.


def _rounded(probabilities: np.ndarray) -> np.ndarray:
    return np.maximum(np.round(probabilities, DECIMALS), 10.0**-DECIMALS)


def token_weights(side: Side, other: Side) -> np.ndarray:
    """For each token, its mean probability given each word linked to it.

    An unlinked token is linked to the empty word. A phrase pair holds all the links of its
    tokens, so its lexical weight is a product of these.
    """
    words, others = side.ids - BREAK, other.ids - BREAK  # Now none is negative.
    degree, given = np.diff(side.first), others[side.partners]
    pair, firsts = number_keys(ngram_keys(given, words[side.tokens]))
    totals = np.bincount(np.append(given, others[np.diff(other.first) == 0]))
    probability = _rounded(np.bincount(pair) / totals[given[firsts]])
    weights = np.bincount(side.tokens, probability[pair], len(degree)) / np.maximum(degree, 1)
    unlinked = words[degree == 0]
    weights[degree == 0] = _rounded(np.bincount(unlinked) / len(unlinked))[unlinked]
    return weights


@kernel
def _compare_links(
    first: np.ndarray, partners: np.ndarray, spans: np.ndarray, a: int, b: int
) -> int:
    """Order two occurrences of one pair by their inner links, as lists of lists of positions."""
    shift = spans[a, OTHER_START] - spans[b, OTHER_START]
    for n in range(spans[a, LENGTH]):
        p, q = spans[a, START] + n, spans[b, START] + n
        size_a, size_b = first[p + 1] - first[p], first[q + 1] - first[q]
        for k in range(min(size_a, size_b)):
            gap = partners[first[p] + k] - partners[first[q] + k] - shift
            if gap:
                return gap
        if size_a != size_b:
            return size_a - size_b
    return 0


@kernel
def _vote(
    side: Side,
    weights: np.ndarray,
    spans: np.ndarray,
    groups: np.ndarray,
    tally: np.ndarray,
    products: np.ndarray,
    chosen: np.ndarray,
) -> None:
    first, partners, kinds, votes = side.first, side.partners, tally[0], tally[1]
    for g in range(len(chosen)):
        best, seen, most = groups[g], 0, 0
        single_words = spans[best, LENGTH] == spans[best, OTHER_LENGTH] == 1  # They have one link.
        for row in range(best, best if single_words else groups[g + 1]):
            k = 0
            while k < seen and _compare_links(first, partners, spans, row, kinds[k]):
                k += 1
            if k == seen:
                kinds[k], votes[k], seen = row, 0, seen + 1
            votes[k] += 1
            if votes[k] > most or (
                votes[k] == most and _compare_links(first, partners, spans, row, best) > 0
            ):
                best, most = row, votes[k]
        chosen[g] = best
        for n in range(spans[best, LENGTH]):
            products[g] *= weights[spans[best, START] + n]


def lexical_weights(
    side: Side, weights: np.ndarray, spans: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's weight under its most frequent inner links, and an occurrence that has them.

    Pair ``g`` occurs in ``spans[groups[g]:groups[g + 1]]``, whose own side is ``side``. As in
    Moses, ties go to the links that sort last.
    """
    products, chosen = np.ones(len(groups) - 1), np.empty(len(groups) - 1, np.int64)
    _vote(side, weights, spans, groups, np.empty((2, len(spans)), np.int64), products, chosen)
    return products, chosen
