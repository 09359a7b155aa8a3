"""Printing millions of lines of words and numbers without a Python string for each.

A column is one byte string a row, stored end to end. Every item in it ends with a space.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.text.sentences import offsets_of

ROWS_AT_A_TIME = 50_000
_ZERO, _POINT, _MINUS, _PLUS, _E, _SPACE = b"0.-+e "
_POWERS = 10.0 ** np.arange(-200, 200)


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
        ends = offsets_of(self.offsets[rows + 1] - starts)
        data = np.empty(ends[-1], np.uint8)
        _copy(self.data, starts, ends, data)
        return Column(data, ends[offsets])


@kernel(_nrt=False)
def _copy(data: np.ndarray, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    for piece in range(len(starts)):
        start, at = starts[piece], ends[piece]
        for k in range(ends[piece + 1] - at):
            out[at + k] = data[start + k]


@kernel(_nrt=False)
def _put_digits(out: np.ndarray, at: int, value: int, width: int, point: int) -> int:
    """Write ``width`` digits, with a point after the first ``point`` unless that is all."""
    for k in range(width - 1, -1, -1):
        out[at + k + (k >= point)] = _ZERO + value % 10
        value //= 10
    if point < width:
        out[at + point] = _POINT
    return at + width + (point < width)


@kernel(_nrt=False)
def _print(values: np.ndarray, precision: int, out: np.ndarray, ends: np.ndarray) -> None:
    """C's ``%g``."""
    at, overflow = 0, int(_POWERS[200 + precision])
    for n in range(len(values)):
        size, exponent, digits = abs(values[n]), 0, 0
        if values[n] < 0:
            out[at] = _MINUS
            at += 1
        if 1e-180 < size < 1e180:
            exponent = math.floor(math.log10(size))
            digits = int(np.rint(size * _POWERS[199 + precision - exponent]))
            if digits >= overflow:
                digits, exponent = digits // 10, exponent + 1
        fixed = -4 <= exponent < precision
        point = max(exponent, 0) + 1 if fixed else 1
        width = precision - min(exponent, 0) if fixed else precision
        while width > point and digits % 10 == 0:
            digits, width = digits // 10, width - 1
        at = _put_digits(out, at, digits, width, point)
        if not fixed:
            out[at], out[at + 1] = _E, _MINUS if exponent < 0 else _PLUS
            width = 2 if abs(exponent) < 100 else 3
            at = _put_digits(out, at + 2, abs(exponent), width, width)
        out[at] = _SPACE
        at += 1
        ends[n + 1] = at


def numbers(values: np.ndarray, precision: int = 6) -> Column:
    """The rows of a matrix, with ``precision`` significant digits."""
    data = np.empty(values.size * (precision + 8), np.uint8)
    ends = np.zeros(values.size + 1, np.int64)
    _print(np.array(values, np.float64).ravel(), precision, data, ends)
    return Column(data[: ends[-1]], ends[:: values.shape[1]])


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
    ends = offsets_of(sizes.ravel())
    out = np.empty(ends[-1], np.uint8)
    _copy(np.concatenate([column.data for column in pool]), starts.ravel(), ends, out)
    return out.tobytes()
