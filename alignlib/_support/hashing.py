"""Open hash tables for compiled code: arrays of records whose ``key`` is 0 where they are free."""

import numpy as np

from alignlib._support.kernels import kernel

SPREAD = -0x61C8864680B583EB  # 2^64 over the golden ratio, as a signed integer
_NUMBERED = np.dtype([("key", np.int64), ("number", np.int64)])


@kernel(_nrt=False)
def slot_of(key: int, size: int) -> int:
    """Hash a key into ``range(size)``."""
    return (((key * SPREAD >> 32) & 0x7FFFFFFF) * size) >> 31


@kernel(_nrt=False)
def probe(table: np.ndarray, key: int) -> int:
    """The slot of a hash table that holds ``key``, or else the free slot where it belongs."""
    slot = slot_of(key, len(table))
    while table[slot].key != key and table[slot].key != 0:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@kernel(_nrt=False)
def _number(
    symbols: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    table: np.ndarray,
    numbers: np.ndarray,
    firsts: np.ndarray,
) -> int:
    for span in range(len(starts)):  # Hashing in a loop of its own lets the look-ups overlap.
        key = 0
        for position in range(starts[span], stops[span]):
            key = (key + symbols[position] + 1) * SPREAD
            key ^= (key >> 32) & 0xFFFFFFFF
        numbers[span] = key or 1
    distinct = 0
    for span in range(len(starts)):
        entry = table[probe(table, numbers[span])]
        if entry.key == 0:
            entry.key, entry.number, firsts[distinct] = numbers[span], distinct, span
            distinct += 1
        numbers[span] = entry.number
    return distinct


def number_spans(
    symbols: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Number spans of ``symbols`` in order of first use, and give the first span of each number.

    Spans count as equal if their 64-bit hashes are.
    """
    table = np.zeros(len(starts) * 5 // 4 + 1, _NUMBERED)
    numbers, firsts = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    return numbers, firsts[: _number(symbols, starts, stops, table, numbers, firsts)]
