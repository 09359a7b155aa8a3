"""Finding every phrase pair that is consistent with the word links."""

from typing import NamedTuple

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.text.sentences import Text, offsets_of

MONOTONE, SWAP, DISCONTINUOUS = range(3)
# The columns of an occurrence. Starts count tokens from the beginning of the corpus.
SOURCE_START, TARGET_START, SOURCE_LENGTH, TARGET_LENGTH, BEFORE, AFTER = range(6)


class Side(NamedTuple):
    """One language's tokens. Token ``p`` is linked to ``partners[first[p]:first[p + 1]]``."""

    sentences: np.ndarray  # where each sentence starts
    first: np.ndarray
    partners: np.ndarray  # tokens of the other language, ascending

    @classmethod
    def of(cls, text: Text, own: np.ndarray, other: np.ndarray) -> Side:
        """Index links that join tokens ``own`` of ``text`` to tokens ``other``."""
        first = offsets_of(np.bincount(own, minlength=len(text.ids)))
        partners = other[np.argsort(own, kind="stable")]
        return cls(text.offsets, first.astype(np.int32), partners.astype(np.int32))


@kernel(_nrt=False)
def _orientation(source: Side, target: Side, s: int, j: int, straight: int, crossed: int) -> int:
    """Moses' word-based orientation: whether target token ``j``, just outside a phrase pair, is
    linked to the source token on the same side of it (``straight``) or on the other."""
    if j < target.sentences[s] or j >= target.sentences[s + 1]:  # The sentences' edges are linked.
        outside = straight < source.sentences[s] or straight >= source.sentences[s + 1]
        return MONOTONE if outside else DISCONTINUOUS
    monotone = swap = False
    for link in range(target.first[j], target.first[j + 1]):
        monotone |= target.partners[link] == straight
        swap |= target.partners[link] == crossed
    return DISCONTINUOUS if monotone == swap else MONOTONE if monotone else SWAP


@kernel(_nrt=False)
def _extract(
    source: Side, target: Side, start: int, stop: int, longest: int, found: np.ndarray
) -> int:
    """Count the occurrences in some sentences, and store those that fit in ``found``."""
    total = 0
    for s in range(start, stop):
        for j0 in range(target.sentences[s], target.sentences[s + 1]):
            low, high = source.sentences[s + 1], -1
            for j1 in range(j0, min(j0 + longest, target.sentences[s + 1])):
                if target.first[j1] < target.first[j1 + 1]:
                    low = min(low, target.partners[target.first[j1]])
                    high = max(high, target.partners[target.first[j1 + 1] - 1])
                if high < 0:
                    continue
                if high - low >= longest:
                    break
                # The source span holds all the target span's links. It may hold no other.
                inside = target.first[j1 + 1] - target.first[j0]
                if source.first[high + 1] - source.first[low] != inside:
                    continue
                for i0 in range(low, max(high - longest, source.sentences[s] - 1), -1):
                    for i1 in range(high, min(i0 + longest, source.sentences[s + 1])):
                        if source.first[i1 + 1] - source.first[i0] != inside:
                            break  # The span grows over unlinked words only.
                        if total < len(found):
                            row = found[total]
                            row[SOURCE_START], row[SOURCE_LENGTH] = i0, i1 - i0 + 1
                            row[TARGET_START], row[TARGET_LENGTH] = j0, j1 - j0 + 1
                            row[BEFORE] = _orientation(source, target, s, j0 - 1, i0 - 1, i1 + 1)
                            row[AFTER] = _orientation(source, target, s, j1 + 1, i1 + 1, i0 - 1)
                        total += 1
    return total


def occurrences(source: Side, target: Side, start: int, stop: int, longest: int) -> np.ndarray:
    """One row for each phrase pair in the sentence pairs from ``start`` up to ``stop``."""
    total = _extract(source, target, start, stop, longest, np.empty((0, 6), np.int32))
    found = np.empty((total, 6), np.int32)
    _extract(source, target, start, stop, longest, found)
    return found
