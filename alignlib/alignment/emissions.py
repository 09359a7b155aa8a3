"""How well one word explains another, from counts of their links.

The measure is the ratio p(t | s) / p(t). With c links between s and t, out of n links of s, it is
(c / p(t) + a r) / (n + a), where r is the same ratio for shorter stems of s and t. The shortest
stems fall back on spelling. So a common word speaks for itself, and a rare one borrows. Both HMMs
use the geometric mean of this ratio and the one with s and t exchanged.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64
from scipy import sparse

from alignlib._support.hashing import probe
from alignlib._support.kernels import kernel
from alignlib.alignment.spelling import spelling_odds
from alignlib.alignment.vocabulary import VIEWS, Sentences
from alignlib.text.links import Links
from alignlib.text.sentences import offsets_of

_BORROWED = np.array([12, 6, 3], np.float32)  # The a above, for each view.
_DISCOUNT = np.float32(0.3)  # Counts well below this say little, and are shrunk.
_FLOOR = np.float32(0.15)  # Added to every ratio, so that position can overrule the counts.
_NEGLIGIBLE = 0.3  # A count that adds less to both ratios is not worth looking up.
_SLOT = np.dtype([("key", np.int32), ("count", np.float32)])  # The key is a target entry plus 1.

WeightedLinks = tuple[Links, np.ndarray]


class Marginals(NamedTuple):
    """For each entry of one language."""

    totals: np.ndarray  # Its links.
    rarities: np.ndarray  # One over its relative frequency.


class LinkTable(NamedTuple):
    """Counts of links between entries: a small hash table for each source entry."""

    starts: np.ndarray
    slots: np.ndarray
    filters: np.ndarray  # A Bloom filter of each table's keys, a byte a slot. Most misses end here.

    @classmethod
    def of(cls, counts: sparse.csr_array, source: Marginals, target: Marginals) -> LinkTable:
        """From a matrix of source by target entries."""
        sizes, columns = np.diff(counts.indptr), counts.indices
        least = np.repeat(source.totals, sizes) / target.rarities[columns]
        np.minimum(least, target.totals[columns] / np.repeat(source.rarities, sizes), out=least)
        kept = counts.data > _NEGLIGIBLE * least
        rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[kept]
        room = 2 * np.bincount(rows, minlength=len(sizes)) + 1
        starts = offsets_of(1 << np.ceil(np.log2(room)).astype(np.int64))
        table = cls(starts, np.zeros(starts[-1], _SLOT), np.zeros(starts[-1], np.uint8))
        _insert(table, rows, columns[kept].astype(np.int32), counts.data[kept])
        return table


@kernel
def _bit(target: int, size: int) -> int:
    """An entry's place in a filter of ``size`` bytes. Saved models' links depend on this hash."""
    return target * 2654435761 >> 11 & 8 * size - 1


@kernel
def _insert(table: LinkTable, rows: np.ndarray, columns: np.ndarray, counts: np.ndarray) -> None:
    for n in range(len(rows)):
        start, target = table.starts[rows[n]], np.int64(columns[n])
        slots = table.slots[start : table.starts[rows[n] + 1]]
        bit, slot = _bit(target, len(slots)), slots[probe(slots, target + 1)]
        table.filters[start + (bit >> 3)] |= 1 << (bit & 7)
        slot.key, slot.count = target + 1, counts[n]


class _Side(NamedTuple):
    """The tokens of one language. The matrices are views by tokens."""

    offsets: np.ndarray
    entries: np.ndarray
    firsts: np.ndarray  # The position of the sentence's first token with the same entry.
    weights: np.ndarray  # What one link in this view adds to the ratio. A last row for spelling.
    rarities: np.ndarray

    @classmethod
    def of(cls, text: Sentences, marginals: Marginals, own: WeightedLinks, axis: int) -> _Side:
        entries = np.take(text.entries.T, text.ids, axis=1)
        firsts, weights = (
            np.empty(entries.shape, np.uint16),
            np.zeros((VIEWS + 1, len(text.ids)), np.float32),
        )
        side = cls(text.offsets, entries, firsts, weights, marginals.rarities.take(entries))
        positions = own[0].pairs[:, axis].astype(np.uint16)
        _weigh(side, marginals.totals.take(entries), positions, own[0].offsets, own[1])
        return side


@kernel
def _weigh(
    side: _Side, totals: np.ndarray, positions: np.ndarray, offsets: np.ndarray, own: np.ndarray
) -> None:
    """Fill in a side's firsts and weights, from its entries' links in the other pairs."""
    for pair in range(len(offsets) - 1):
        start, stop = uint64(side.offsets[pair]), uint64(side.offsets[pair + 1])
        for view in range(VIEWS):
            for i in range(start, stop):
                first = start + side.firsts[view - 1, i] if view else start
                while side.entries[view, first] != side.entries[view, i]:
                    first += uint64(1)
                side.firsts[view, i] = first - start
            for n in range(offsets[pair], offsets[pair + 1]):
                totals[view, start + side.firsts[view, start + positions[n]]] -= own[n]
        for i in range(start, stop):
            share = 1.0
            for view in range(VIEWS - 1, -1, -1):
                others = totals[view, start + side.firsts[view, i]]
                side.weights[view, i] = share / ((others if others > 0 else 0.0) + _BORROWED[view])
                share = side.weights[VIEWS, i] = side.weights[view, i] * _BORROWED[view]


def emissions(
    table: LinkTable,
    marginals: Sequence[Marginals],
    sides: Sequence[Sentences],
    own: WeightedLinks,
) -> tuple[np.ndarray, np.ndarray]:
    """The emissions for the forward HMM (target by source), and the same transposed.

    ``own`` gives the links, and their weights, that these very pairs put into the table. They are
    left out, or a word seen once would go on confirming whatever it was first linked to.
    """
    reverse = spelling_odds(*sides)
    forward = np.empty_like(reverse)
    left, right = (_Side.of(sides[axis], marginals[axis], own, axis) for axis in (0, 1))
    rows, columns = (np.diff(side.offsets).max(initial=0) for side in sides)
    held_out = np.zeros((rows, VIEWS, columns), np.float32)
    work = held_out, np.empty((2, columns), np.float32), np.empty(columns, np.uint32)
    links = own[0].pairs.astype(np.uint16, copy=False), own[0].offsets, own[1]
    _fill(table, left, right, links, work, forward, reverse)
    return forward, reverse


@kernel
def _fill(
    table: LinkTable,
    left: _Side,
    right: _Side,
    own: tuple[np.ndarray, np.ndarray, np.ndarray],
    work: tuple[np.ndarray, np.ndarray, np.ndarray],
    forward: np.ndarray,
    reverse: np.ndarray,
) -> None:
    """Turn the odds of spelling in ``reverse`` into emissions, one source token at a time."""
    positions, offsets, weights = own
    held_out, ratios, found = work  # `found` lists the target tokens that may have a count.
    cell = 0
    for pair in range(len(offsets) - 1):
        top, edge = left.offsets[pair], right.offsets[pair]
        rows, columns = left.offsets[pair + 1] - top, right.offsets[pair + 1] - edge
        for n in range(offsets[pair], offsets[pair + 1]):
            for view in range(VIEWS):
                row = left.firsts[view, top + positions[n, 0]]
                held_out[row, view, right.firsts[view, edge + positions[n, 1]]] += weights[n]
        for i in range(rows):
            s, size = uint64(top + i), columns
            for j in range(columns):
                odds = reverse[uint64(cell + i * columns + j)]
                ratios[0, j] = _FLOOR + odds * left.weights[VIEWS, s]
                ratios[1, j] = _FLOOR + odds * right.weights[VIEWS, uint64(edge + j)]
                found[j] = j
            for view in range(VIEWS):
                start = table.starts[left.entries[view, s]]
                slots, kept = table.slots[start : table.starts[left.entries[view, s] + 1]], 0
                # Only a pair whose shorter stems have a link can have one.
                for n in range(size):
                    bit = _bit(np.int64(right.entries[view, uint64(edge + found[n])]), len(slots))
                    found[uint64(kept)] = found[n]
                    kept += np.int64(table.filters[uint64(start + (bit >> 3))]) >> (bit & 7) & 1
                size = kept
                for n in range(size):
                    t = uint64(edge + found[n])
                    count = slots[probe(slots, right.entries[view, t] + 1)].count
                    count -= held_out[left.firsts[view, s], view, right.firsts[view, t]]
                    count = count if count > 0 else np.float32(0)
                    count *= count / (count + _DISCOUNT)
                    ratios[0, found[n]] += count * left.weights[view, s] * right.rarities[view, t]
                    ratios[1, found[n]] += count * right.weights[view, t] * left.rarities[view, s]
            for j in range(columns):
                mean = math.sqrt(ratios[0, j] * ratios[1, j])
                reverse[uint64(cell + i * columns + j)] = forward[uint64(cell + j * rows + i)] = (
                    mean
                )
        for n in range(offsets[pair], offsets[pair + 1]):
            for view in range(VIEWS):
                row = left.firsts[view, top + positions[n, 0]]
                held_out[row, view, right.firsts[view, edge + positions[n, 1]]] = 0
        cell += rows * columns
