"""Numbering the n-grams of a text by sorting them, which needs no hash table."""

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.text.sentences import Text, span_positions


@kernel(_nrt=False)
def _sort_by_symbol(
    symbols: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    depth: int,
    end: int,
    rows: np.ndarray,
    keys: np.ndarray,
    tally: np.ndarray,
    result: np.ndarray,
) -> None:
    """One pass of a radix sort: reorder ``rows`` stably by their symbol at ``depth``."""
    for row in range(len(rows)):
        keys[row] = symbols[starts[row] + depth] if depth < lengths[row] else end
        tally[keys[row] + 1] += 1
    for symbol in range(1, len(tally)):
        tally[symbol] += tally[symbol - 1]
    for row in rows:
        result[tally[keys[row]]] = row
        tally[keys[row]] += 1


def sort_spans(
    symbols: np.ndarray, starts: np.ndarray, lengths: np.ndarray, end: int
) -> np.ndarray:
    """The dictionary order of spans of ``symbols``, where a span's end ranks as symbol ``end``."""
    symbols, starts, lengths = (np.asarray(a, np.int32) for a in (symbols, starts, lengths))
    rows = np.arange(len(starts), dtype=np.int32)
    keys, spare = np.empty_like(rows), np.empty_like(rows)
    size = int(symbols.max(initial=end)) + 2
    for depth in reversed(range(lengths.max(initial=0))):
        tally = np.zeros(size, np.int64)
        _sort_by_symbol(symbols, starts, lengths, depth, end, rows, keys, tally, spare)
        rows, spare = spare, rows
    return rows


@kernel(_nrt=False)
def _number(ids: np.ndarray, room: np.ndarray, order: np.ndarray, numbers: np.ndarray) -> None:
    """In sorted order, a position inherits the numbers of the prefix it shares with the last."""
    total, last = 0, -1
    for position in order:
        same = last >= 0
        for n in range(room[position]):
            same = same and n < room[last] and ids[position + n] == ids[last + n]
            if same:
                numbers[position, n] = numbers[last, n]
            else:
                numbers[position, n] = total
                total += 1
        last = position


def number_ngrams(text: Text, longest: int) -> np.ndarray:
    """Give each distinct n-gram a number, in dictionary order of word ids.

    Entry ``[p, n - 1]`` is the number of the n words from ``text.ids[p]`` on, or -1 where they
    would pass the sentence's end.
    """
    if len(text.ids) * longest >= 2**31:
        raise ValueError(
            f"{len(text.ids):,} tokens are too many for n-grams of {longest} words: "
            f"the limit is {2**31 // longest:,}"
        )
    positions = np.arange(len(text.ids), dtype=np.int32)
    room = np.repeat(text.offsets[1:], text.lengths) - positions
    room = np.minimum(room, longest).astype(np.int32)
    numbers = np.full((len(positions), longest), -1, np.int32)
    _number(text.ids, room, sort_spans(text.ids + 1, positions, room, 0), numbers)
    return numbers


def cut_spans(text: Text, starts: np.ndarray, lengths: np.ndarray) -> Text:
    """Spans of ``text.ids`` as the rows of a new text."""
    positions, offsets = span_positions(starts, lengths)
    return Text(text.words, text.ids[positions], offsets)
