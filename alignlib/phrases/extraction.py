"""Finding every phrase pair that is consistent with the word links."""

from typing import NamedTuple

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.text.ngrams import ngram_keys, with_breaks
from alignlib.text.sentences import Text, offsets_of

MONOTONE, SWAP, DISCONTINUOUS = range(3)
# The columns of an occurrence: its two spans, and the number of its own side's phrase.
START, LENGTH, OTHER_START, OTHER_LENGTH, NUMBER = range(5)


class Side(NamedTuple):
    """One language's tokens. Token ``p`` has the links from ``first[p]`` up to ``first[p + 1]``.

    The breaks between sentences count as tokens, each linked to the other language's.
    """

    ids: np.ndarray
    first: np.ndarray
    tokens: np.ndarray  # each link's token in this language, ascending
    partners: np.ndarray  # and in the other

    @classmethod
    def of(cls, text: Text, other: Text, pairs: np.ndarray, rows: np.ndarray) -> Side:
        """Index the links ``pairs`` of the sentence pairs ``rows``, with ``text`` as the first."""
        breaks = [side.offsets + np.arange(len(side) + 1) for side in (text, other)]
        ends = (np.append(at, at[rows] + 1 + own) for at, own in zip(breaks, pairs.T, strict=True))
        ids, keys = with_breaks(text), np.sort(ngram_keys(*ends))
        tokens = (keys >> 32).astype(np.int32) - 1
        first = offsets_of(np.bincount(tokens, minlength=len(ids))).astype(np.int32)
        return cls(ids, first, tokens, keys.astype(np.int32))

    def by_word(self, size: int, ranks: np.ndarray | None = None) -> list[np.ndarray]:
        """The tokens in order of their words' ids or ``ranks``, cut between words into groups."""
        tokens = np.flatnonzero(self.ids >= 0)
        words = self.ids[tokens]
        keys = np.sort(ngram_keys(words if ranks is None else ranks[words], tokens))
        cuts = np.unique(keys.searchsorted(keys[::size] >> 32 << 32))
        return np.split(keys.astype(np.int32), cuts[1:])


@kernel
def _extract(
    own: Side, other: Side, starts: np.ndarray, numbers: np.ndarray, found: np.ndarray
) -> int:
    """Count the occurrences, and store those that fit in ``found``."""
    total, longest = 0, len(numbers)
    for k in range(len(starts)):
        start, low, high = starts[k], len(other.ids), -1
        for length in range(1, longest + 1):
            if not numbers[length - 1, k]:
                break
            first, last = own.first[start + length - 1], own.first[start + length]
            if first < last:
                low, high = min(low, own.partners[first]), max(high, own.partners[last - 1])
            if high - low >= longest:
                break
            # The other span holds all this span's links. It may hold no other.
            inside = last - own.first[start]
            if high < 0 or other.first[high + 1] - other.first[low] != inside:
                continue
            for left in range(low, high - longest, -1):
                if other.first[left] != other.first[low]:
                    break  # It grows over unlinked words only.
                for right in range(high + 1, left + longest + 1):
                    if other.first[right] != other.first[high + 1]:
                        break
                    if total < len(found):
                        found[total, START], found[total, LENGTH] = start, length
                        found[total, OTHER_START], found[total, OTHER_LENGTH] = left, right - left
                        found[total, NUMBER] = numbers[length - 1, k]
                    total += 1
    return total


def occurrences(own: Side, other: Side, starts: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """A row for each phrase pair whose own side is a span with a number, as `Ngrams.find` gives."""
    found = np.empty((numbers.size, 5), np.int32)
    while (total := _extract(own, other, starts, numbers, found)) > len(found):
        found = np.empty((total, 5), np.int32)
    return found[:total]


@kernel
def count_orientations(
    target: Side, found: np.ndarray, groups: np.ndarray, counts: np.ndarray
) -> None:
    """Tally Moses' word-based orientations, before and after, for each group of occurrences.

    The target token just outside a pair may be linked to the source token on the same side of the
    pair (monotone) or on the other (swap).
    """
    for g in range(len(counts)):
        for row in range(groups[g], groups[g + 1]):
            beside = found[row, START] - 1, np.int64(found[row, START]) + found[row, LENGTH]
            for after in range(2):
                token = found[row, OTHER_START] + (found[row, OTHER_LENGTH] if after else -1)
                monotone = swap = False
                for link in range(target.first[token], target.first[token + 1]):
                    monotone |= target.partners[link] == beside[after]
                    swap |= target.partners[link] == beside[1 - after]
                turn = DISCONTINUOUS if monotone == swap else MONOTONE if monotone else SWAP
                counts[g, 3 * after + turn] += 1


@kernel
def _copy_links(source: Side, found: np.ndarray, offsets: np.ndarray, pairs: np.ndarray) -> None:
    for row in range(len(found)):
        for k in range(offsets[row], offsets[row + 1]):
            link = source.first[found[row, START]] + k - offsets[row]
            pairs[k, 0] = source.tokens[link] - found[row, START]
            pairs[k, 1] = source.partners[link] - found[row, OTHER_START]


def inner_links(source: Side, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The links inside occurrences, counted from their starts, and how many each has."""
    sizes = source.first[found[:, START] + found[:, LENGTH]] - source.first[found[:, START]]
    pairs = np.empty((sizes.sum(), 2), np.int32)
    _copy_links(source, found, offsets_of(sizes), pairs)
    return pairs, sizes
