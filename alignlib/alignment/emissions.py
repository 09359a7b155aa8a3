"""How well one word explains another, from counts of their links.

The measure is the ratio p(t | s) / p(t). With c links between s and t, out of n links of s, it is
(c / p(t) + a r) / (n + a), where r is the same ratio for shorter stems of s and t. The shortest
stems fall back on spelling. So a common word speaks for itself, and a rare one borrows. Both HMMs
use the geometric mean of this ratio and the one with s and t exchanged.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel
from alignlib.alignment.spelling import spelling_odds
from alignlib.alignment.vocabulary import VIEWS, Sentences
from alignlib.text.links import Links
from alignlib.text.sentences import offsets_of

_BORROWED = np.array([12, 6, 3], np.float32)  # The a above, for each view.
_DISCOUNT = np.float32(0.3)  # Counts well below this say little, and are shrunk.
_FLOOR = np.float32(0.15)  # Added to every ratio, so that position can overrule the counts.
_NEGLIGIBLE = 0.3  # A count that adds less to both ratios is not worth looking up.
_EMPTY = -1

WeightedLinks = tuple[Links, np.ndarray]


class Marginals(NamedTuple):
    """For each entry of one language."""

    totals: np.ndarray  # Its links.
    rarities: np.ndarray  # One over its relative frequency.


class LinkTable(NamedTuple):
    """Counts of links between entries: a small hash table for each source entry."""

    starts: np.ndarray
    keys: np.ndarray
    counts: np.ndarray
    filters: np.ndarray  # A bit for each key that hashes to this slot. Most misses end here.
    source: Marginals
    target: Marginals

    @classmethod
    def of(
        cls, counts: sparse.csr_array, source_rarities: np.ndarray, target_rarities: np.ndarray
    ) -> LinkTable:
        """From a matrix of source by target entries."""
        source = Marginals(counts.sum(1, float).astype(np.float32), source_rarities)
        target = Marginals(counts.sum(0, float).astype(np.float32), target_rarities)
        cells = counts.tocoo()
        kept = cells.data > _NEGLIGIBLE * np.minimum(
            source.totals[cells.row] / target.rarities[cells.col],
            target.totals[cells.col] / source.rarities[cells.row],
        )
        rows, columns = cells.row[kept].astype(np.int64), cells.col[kept].astype(np.int64)
        room = 2 * np.bincount(rows, minlength=counts.shape[0]) + 1
        starts = offsets_of(1 << np.ceil(np.log2(room)).astype(np.int64))
        keys, values = np.full(starts[-1], _EMPTY, np.int32), np.zeros(starts[-1], np.float32)
        table = cls(starts, keys, values, np.zeros(starts[-1], np.uint8), source, target)
        _insert(table, rows, columns, cells.data[kept])
        return table


@kernel(inline="always")
def _hash(start: int, mask: int, target: int) -> tuple[np.uint64, int]:
    """A key's first slot in a row, and its bit in that slot's filter."""
    mixed = target * 2654435761 >> 11
    return np.uint64(start + (mixed >> 3 & mask)), mixed & 7


@kernel(inline="always")
def _slot(keys: np.ndarray, start: int, mask: int, target: int) -> np.uint64:
    """Where a key is kept, or would be."""
    slot = _hash(start, mask, target)[0]
    while (keys[slot] != target) & (keys[slot] != _EMPTY):
        slot = np.uint64(start + ((np.int64(slot) - start + 1) & mask))
    return slot


@kernel(_nrt=False)
def _insert(table: LinkTable, rows: np.ndarray, columns: np.ndarray, counts: np.ndarray) -> None:
    for n in range(len(rows)):
        start = table.starts[rows[n]]
        mask = table.starts[rows[n] + 1] - start - 1
        first, bit = _hash(start, mask, columns[n])
        table.filters[first] |= 1 << bit
        slot = _slot(table.keys, start, mask, columns[n])
        table.keys[slot], table.counts[slot] = columns[n], counts[n]


class _Side(NamedTuple):
    """Room for one sentence. The matrices are views by tokens."""

    entries: np.ndarray
    firsts: np.ndarray  # The first token with the same entry.
    own: np.ndarray  # At that first token: the entry's links in this sentence pair.
    weights: np.ndarray  # What one link in this view adds to the ratio.
    rarities: np.ndarray
    borrowed: np.ndarray  # The share of each token's ratio that is left to spelling.

    @classmethod
    def for_sentences(cls, sentences: Sentences) -> _Side:
        shape = (VIEWS, int(np.diff(sentences.offsets).max(initial=0)))
        own, weights, rarities, borrowed = np.empty((4, *shape), np.float32)
        entries, firsts = np.empty((2, *shape), np.uint32)
        return cls(entries, firsts, own, weights, rarities, borrowed[0])


class _Work(NamedTuple):
    """Room for one sentence pair."""

    left: _Side
    right: _Side
    own: np.ndarray  # This pair's own links: source tokens by views by target tokens.
    ratios: np.ndarray  # Of one source token with each target token, in both directions.
    found: np.ndarray  # The target tokens that may have links with it.


def emissions(
    table: LinkTable, source: Sentences, target: Sentences, own: WeightedLinks
) -> tuple[np.ndarray, np.ndarray]:
    """The emissions for the forward HMM (target by source), and the same transposed.

    ``own`` gives the links, and their weights, that these very pairs put into the table. They are
    left out, or a word seen once would go on confirming whatever it was first linked to.
    """
    reverse = spelling_odds(source, target)
    forward = np.empty_like(reverse)
    left, right = _Side.for_sentences(source), _Side.for_sentences(target)
    rows, columns = len(left.borrowed), len(right.borrowed)
    work = _Work(
        left,
        right,
        np.zeros((rows, VIEWS, columns), np.float32),
        np.empty((2, columns), np.float32),
        np.empty(columns, np.uint32),
    )
    _fill(table, source, target, own[0].pairs, own[0].offsets, own[1], work, forward, reverse)
    return forward, reverse


@kernel(_nrt=False)
def _prepare(
    words: np.ndarray,
    entries: np.ndarray,
    linked: np.ndarray,
    link_weights: np.ndarray,
    marginals: Marginals,
    side: _Side,
) -> None:
    for view in range(VIEWS):
        for i in range(len(words)):
            entry = side.entries[view, i] = entries[words[i], view]
            first = side.firsts[view - 1, i] if view else 0
            while side.entries[view, first] != entry:
                first += 1
            side.firsts[view, i], side.own[view, i] = first, 0
            side.rarities[view, i] = marginals.rarities[entry]
        for n in range(len(linked)):
            side.own[view, side.firsts[view, linked[n]]] += link_weights[n]
    for i in range(len(words)):
        share = 1.0
        for view in range(VIEWS - 1, -1, -1):
            others = marginals.totals[side.entries[view, i]] - side.own[view, side.firsts[view, i]]
            side.weights[view, i] = share / (max(others, 0) + _BORROWED[view])
            share = side.weights[view, i] * _BORROWED[view]
        side.borrowed[i] = share


@kernel(_nrt=False)
def _fill_row(table: LinkTable, work: _Work, i: int, row: np.ndarray) -> None:
    """Turn the odds of spelling of source token i into emissions."""
    left, right, found = work.left, work.right, work.found
    ahead, back, size = work.ratios[0], work.ratios[1], len(row)
    for j in range(size):
        ahead[j] = _FLOOR + row[j] * left.borrowed[i]
        back[j] = _FLOOR + row[j] * right.borrowed[j]
        found[j] = j
    for view in range(VIEWS):
        start = table.starts[left.entries[view, i]]
        mask = table.starts[left.entries[view, i] + 1] - start - 1
        own, kept = work.own[left.firsts[view, i], view], np.uint64(0)
        # Only a pair whose shorter stems have a link can have one.
        for n in range(size):
            first, bit = _hash(start, mask, right.entries[view, found[n]])
            found[kept] = found[n]
            kept += np.uint64(table.filters[first] >> bit & 1)
        size = int(np.int64(kept))
        for n in range(size):
            j = found[n]
            count = table.counts[_slot(table.keys, start, mask, right.entries[view, j])]
            count = max(count - own[right.firsts[view, j]], np.float32(0))
            count *= count / (count + _DISCOUNT)
            ahead[j] += count * left.weights[view, i] * right.rarities[view, j]
            back[j] += count * right.weights[view, j] * left.rarities[view, i]
    for j in range(len(row)):
        row[j] = np.sqrt(ahead[j] * back[j])


@kernel(_nrt=False)
def _fill(
    table: LinkTable,
    source: Sentences,
    target: Sentences,
    own_pairs: np.ndarray,
    own_offsets: np.ndarray,
    own_weights: np.ndarray,
    work: _Work,
    forward: np.ndarray,
    reverse: np.ndarray,
) -> None:
    cell = 0
    for pair in range(len(source.offsets) - 1):
        words = source.ids[source.offsets[pair] : source.offsets[pair + 1]]
        others = target.ids[target.offsets[pair] : target.offsets[pair + 1]]
        start, stop = own_offsets[pair], own_offsets[pair + 1]
        down, across = own_pairs[start:stop, 0], own_pairs[start:stop, 1]
        weights = own_weights[start:stop]
        _prepare(words, source.entries, down, weights, table.source, work.left)
        _prepare(others, target.entries, across, weights, table.target, work.right)
        for view in range(VIEWS):
            rows, columns = work.left.firsts[view], work.right.firsts[view]
            for n in range(len(weights)):
                work.own[rows[down[n]], view, columns[across[n]]] += weights[n]
        for i in range(len(words)):
            row = reverse[cell + i * len(others) : cell + (i + 1) * len(others)]
            _fill_row(table, work, i, row)
            for j in range(len(others)):
                forward[np.uint64(cell + j * len(words) + i)] = row[j]
        for view in range(VIEWS):
            rows, columns = work.left.firsts[view], work.right.firsts[view]
            for n in range(len(weights)):
                work.own[rows[down[n]], view, columns[across[n]]] = 0
        cell += len(words) * len(others)
