"""Writing tables that `csv` and pandas read back, and in which text stays text."""

import csv
import io
import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, TextIO

from alignlib._support.files import FilePath
from alignlib.formats.lines import extension

_FORMULA_STARTS = ("=", "+", "-", "@")


def _cell(value: Any) -> Any:
    if isinstance(value, Real):
        return "" if math.isnan(value) else value
    text = "" if value is None else str(value)
    # A spreadsheet would run it. A sign on its own is no formula.
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) and len(text) > 1 else text


def write_rows(stream: TextIO, rows: Iterable[Iterable[Any]], delimiter: str = "\t") -> None:
    """Write rows with a spreadsheet's quoting. Text that would be a formula gets a ``'`` first."""
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_cell, row) for row in rows)


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    """Rows as CSV. To save it for Excel, put a byte order mark first."""
    stream = io.StringIO()
    write_rows(stream, rows, ",")
    return stream.getvalue()


def start_table(stream: TextIO, path: FilePath, header: Iterable[str]) -> str:
    """Write a header as CSV if ``path`` ends in .csv, or else as TSV. Return the delimiter."""
    delimiter = "," if extension(path) == "csv" else "\t"
    if delimiter == ",":  # Excel reads CSV as UTF-8 only after a byte order mark.
        stream.write("\ufeff")
    write_rows(stream, [header], delimiter)
    return delimiter
