"""How well one word explains another, from counts of their links.

An emission is the ratio p(t | s) / p(t). With c links between s and t, out of n links of s, it is
(c / p(t) + a r) / (n + a), where r is the same ratio for shorter stems of s and t. The shortest
stems fall back on spelling. So a common word speaks for itself, and a rare one borrows.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._kernels import kernel
from alignlib.alignment.spelling import spelling_odds
from alignlib.alignment.vocabulary import VIEWS, Sentences
from alignlib.corpus.links import Links
from alignlib.corpus.text import offsets_of

_BORROWED = (12.0, 6.0, 3.0)  # The a above, for each view.
_DISCOUNT = 0.3  # Counts well below this are ignored, which keeps the table sparse.
_FLOOR = 0.15
_EMPTY = -1

WeightedLinks = tuple[Links, np.ndarray]


class LinkTable(NamedTuple):
    """Counts of links between entries: a small hash table for each source entry."""

    starts: np.ndarray
    keys: np.ndarray
    counts: np.ndarray
    totals: tuple[np.ndarray, np.ndarray]  # For each source entry, and each target entry.
    rarities: tuple[np.ndarray, np.ndarray]

    @classmethod
    def of(cls, counts: sparse.csr_array, rarities: tuple[np.ndarray, np.ndarray]) -> "LinkTable":
        """From a matrix of source by target entries."""
        starts = offsets_of(1 << np.ceil(np.log2(3 * np.diff(counts.indptr) + 1)).astype(np.int64))
        table = cls(
            starts,
            np.full(starts[-1], _EMPTY, np.int32),
            np.zeros(starts[-1], np.float32),
            (counts.sum(1, float).astype(np.float32), counts.sum(0, float).astype(np.float32)),
            rarities,
        )
        _insert(table, counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data)
        return table


@kernel(inline="always")
def _slot(table: LinkTable, source: int, target: int) -> int:
    """Where a pair of entries is kept, or would be."""
    start = table.starts[np.uint64(source)]
    mask = table.starts[np.uint64(source + 1)] - start - 1
    place = (target * 2654435761 >> 11) & mask
    while True:
        slot = np.uint64(start + place)
        if (table.keys[slot] == target) | (table.keys[slot] == _EMPTY):
            return slot  # type: ignore[return-value]
        place = (place + 1) & mask


@kernel(_nrt=False)
def _insert(table: LinkTable, starts: np.ndarray, targets: np.ndarray, counts: np.ndarray) -> None:
    for source in range(len(starts) - 1):
        for n in range(starts[source], starts[source + 1]):
            slot = _slot(table, source, targets[n])
            table.keys[slot], table.counts[slot] = targets[n], counts[n]


class _Side(NamedTuple):
    """Room for one sentence. Each array is tokens by views."""

    entries: np.ndarray
    firsts: np.ndarray  # The first token with the same entry.
    own: np.ndarray  # At that first token: the entry's links in this sentence pair.
    weights: np.ndarray  # What one link in this view adds to the emission.
    rarities: np.ndarray
    borrowed: np.ndarray  # For each token: the share of the emission left to spelling.

    @classmethod
    def for_sentences(cls, sentences: Sentences) -> "_Side":
        shape = (int(np.diff(sentences.offsets).max(initial=0)), VIEWS)
        return cls(
            np.empty(shape, np.int32),
            np.empty(shape, np.uint32),
            np.empty(shape, np.float32),
            np.empty(shape, np.float32),
            np.empty(shape, np.float32),
            np.empty(shape[0], np.float32),
        )


def emissions(
    table: LinkTable, source: Sentences, target: Sentences, own: WeightedLinks
) -> tuple[np.ndarray, np.ndarray]:
    """The emissions of the forward HMM (target by source) and of the reverse one.

    ``own`` gives the links, and their weights, that these very pairs put into the table. They are
    left out, or a word seen once would go on confirming whatever it was first linked to.
    """
    reverse = spelling_odds(source, target)
    forward = np.empty_like(reverse)
    left, right = _Side.for_sentences(source), _Side.for_sentences(target)
    own_counts = np.zeros((len(left.own), len(right.own), VIEWS), np.float32)
    links = (own[0].pairs, own[0].offsets, own[1])
    settings = np.array([*_BORROWED, _DISCOUNT, _FLOOR], np.float32)
    _fill(table, source, target, links, left, right, own_counts, forward, reverse, settings)
    return forward, reverse


@kernel(_nrt=False)
def _prepare(
    words: np.ndarray,
    entries: np.ndarray,
    linked: np.ndarray,
    link_weights: np.ndarray,
    totals: np.ndarray,
    rarities: np.ndarray,
    side: _Side,
    settings,
) -> None:
    for i in range(len(words)):
        for view in range(VIEWS):
            entry = side.entries[i, view] = entries[words[i], view]
            first = side.firsts[i, view - 1] if view else 0
            while side.entries[first, view] != entry:
                first += 1
            side.firsts[i, view], side.own[i, view] = first, 0
            side.rarities[i, view] = rarities[entry]
    for n in range(len(linked)):
        for view in range(VIEWS):
            side.own[side.firsts[linked[n], view], view] += link_weights[n]
    for i in range(len(words)):
        share = 1.0
        for view in range(VIEWS - 1, -1, -1):
            others = totals[side.entries[i, view]] - side.own[side.firsts[i, view], view]
            side.weights[i, view] = share / (max(others, 0) + settings[view])
            share = side.weights[i, view] * settings[view]
        side.borrowed[i] = share


@kernel(_nrt=False, fastmath=True)
def _fill(
    table: LinkTable,
    source: Sentences,
    target: Sentences,
    own: tuple[np.ndarray, np.ndarray, np.ndarray],
    left: _Side,
    right: _Side,
    own_counts: np.ndarray,
    forward: np.ndarray,
    reverse: np.ndarray,
    settings,
) -> None:
    cell = 0
    for pair in range(len(source.offsets) - 1):
        words = source.ids[source.offsets[pair] : source.offsets[pair + 1]]
        others = target.ids[target.offsets[pair] : target.offsets[pair + 1]]
        start, stop = own[1][pair], own[1][pair + 1]
        down, across, weights = own[0][start:stop, 0], own[0][start:stop, 1], own[2][start:stop]
        _prepare(
            words, source.entries, down, weights, table.totals[0], table.rarities[0], left, settings
        )
        _prepare(
            others,
            target.entries,
            across,
            weights,
            table.totals[1],
            table.rarities[1],
            right,
            settings,
        )
        for n in range(len(weights)):
            for view in range(VIEWS):
                i, j = left.firsts[down[n], view], right.firsts[across[n], view]
                own_counts[i, j, view] += weights[n]
        for i in range(len(words)):
            for j in range(len(others)):
                spelling = reverse[np.uint64(cell + i * len(others) + j)]
                ahead, back = spelling * left.borrowed[i], spelling * right.borrowed[j]
                for view in range(VIEWS):
                    count = table.counts[
                        _slot(table, left.entries[i, view], right.entries[j, view])
                    ]
                    if count == 0:  # Then no longer stem has a link either.
                        break
                    count -= own_counts[left.firsts[i, view], right.firsts[j, view], view]
                    count = max(count, np.float32(0))
                    count *= count / (count + settings[VIEWS])
                    ahead += count * left.weights[i, view] * right.rarities[j, view]
                    back += count * right.weights[j, view] * left.rarities[i, view]
                emission = np.sqrt((ahead + settings[VIEWS + 1]) * (back + settings[VIEWS + 1]))
                forward[np.uint64(cell + j * len(words) + i)] = emission
                reverse[np.uint64(cell + i * len(others) + j)] = emission
        for n in range(len(weights)):
            for view in range(VIEWS):
                own_counts[left.firsts[down[n], view], right.firsts[across[n], view], view] = 0
        cell += len(words) * len(others)
