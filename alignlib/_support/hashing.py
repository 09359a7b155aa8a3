"""The one hash table for compiled code: an array of records, searched by linear probing.

A record has an integer field ``key``, which is 0 while its slot is free, and any other fields. So
``np.zeros(size, dtype)`` is an empty table, and so is any slice of one. A slot must stay free.
"""

import numpy as np

from alignlib._support.kernels import kernel

SPREAD = -0x61C8864680B583EB  # 2^64 over the golden ratio, as a signed integer
_NUMBERED = np.dtype([("key", np.int64), ("number", np.int64)])


@kernel(inline="always")
def mix(key: int, value: int) -> int:
    """Fold an integer into a 64-bit hash, which is never zero. Start from `SPREAD`."""
    key = (key ^ value) * SPREAD
    return key ^ (key >> 29) | 1


@kernel(inline="always")
def slot_of(key: int, size: int) -> int:
    """Hash a key into ``range(size)``."""
    return (((key * SPREAD >> 32) & 0x7FFFFFFF) * size) >> 31


@kernel(inline="always")
def probe(table: np.ndarray, key: int) -> int:
    """The slot of a hash table that holds ``key``, or else the free slot where it belongs."""
    slot = slot_of(key, len(table))
    while table[slot].key != key and table[slot].key != 0:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@kernel
def _number(keys: np.ndarray, table: np.ndarray, numbers: np.ndarray, firsts: np.ndarray) -> int:
    distinct = 0
    for n in range(len(keys)):
        entry = table[probe(table, keys[n])]
        if entry.key == 0:
            entry.key, entry.number, firsts[distinct] = keys[n], distinct, n
            distinct += 1
        numbers[n] = entry.number
    return distinct


def number_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number non-zero int64 keys in order of first use, and give where each number first occurs."""
    table = np.zeros(len(keys) * 5 // 4 + 1, _NUMBERED)
    numbers, firsts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    return numbers, firsts[: _number(keys, table, numbers, firsts)]
