"""Printing millions of lines of words and numbers without a Python string for each.

A column is one byte string a row, stored end to end. Every item in it ends with a space.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from alignlib.text.joining import joined_spans
from alignlib.text.sentences import offsets_of

ROWS_AT_A_TIME = 10_000


class Column(NamedTuple):
    """Row ``r`` is ``data[offsets[r]:offsets[r + 1]]``."""

    data: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, items: Iterable[str]) -> Column:
        """One item a row."""
        encoded = [f"{item} ".encode() for item in items]
        return cls(
            np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of([*map(len, encoded)])
        )

    def join(self, rows: np.ndarray, offsets: np.ndarray) -> Column:
        """A column whose row ``r`` strings together ``rows[offsets[r]:offsets[r + 1]]``."""
        starts = self.offsets[rows]
        data, ends = joined_spans(self.data, starts, self.offsets[rows + 1] - starts)
        return Column(data, ends[offsets])


def numbers(values: np.ndarray, precision: int = 6) -> Column:
    """The rows of a matrix, with ``precision`` significant digits. Each value is printed once."""
    distinct, which = np.unique(values.ravel(), return_inverse=True)
    printed = f"%.{precision}g " * len(distinct) % tuple(distinct.tolist())
    data = np.frombuffer(bytearray(printed, "ascii"), np.uint8)
    column = Column(data, np.append(0, np.flatnonzero(data == ord(" ")) + 1))
    return column.join(which, np.arange(0, values.size + 1, values.shape[1]))


def lines(columns: Sequence[Column], separator: str, ending: str = "\n") -> bytes:
    """Columns side by side. What follows each row replaces its last space."""
    count = len(columns[0].offsets) - 1
    marks = Column.of([separator, ending])
    pool = [marks, *columns]
    bases = offsets_of([len(column.data) for column in pool])
    starts, sizes = np.empty((2, count, 2 * len(columns)), np.int64)
    for n, column in enumerate(columns):
        starts[:, 2 * n] = column.offsets[:-1] + bases[n + 1]
        sizes[:, 2 * n] = np.maximum(np.diff(column.offsets) - 1, 0)
    starts[:, 1::2], sizes[:, 1::2] = 0, len(separator)
    starts[:, -1], sizes[:, -1] = marks.offsets[1], len(ending)
    data = np.concatenate([column.data for column in pool])
    return joined_spans(data, starts.ravel(), sizes.ravel())[0].tobytes()
