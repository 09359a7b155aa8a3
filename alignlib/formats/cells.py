"""Cutting TSV and CSV files into rows of cells."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from alignlib.formats.lines import TextFile, line_error

_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]++|"")*+)"(?![^\t\n])')


class Row(NamedTuple):
    """The line where a row starts, its cells, and its text."""

    line: int
    cells: list[str]
    raw: str


def row_reader(file: TextFile, format: str) -> tuple[Callable[[], Iterator[Row]], str]:
    """A function that starts a pass over the rows, and the delimiter between their cells."""
    if format == "tsv":
        quoted = _is_quoted(file)
        return partial(_quoted_rows, file, "\t") if quoted else partial(_plain_rows, file), "\t"
    head = "\n".join(islice(file.lines(), 200))
    hint = re.match("sep=(.)$", head, re.MULTILINE)  # Excel's own, in a first line.
    lines = re.sub(r'"[^"]*"', '""', head).split("\n")

    def evidence(delimiter: str) -> int:
        """The lines that hold it, counted twice where no space follows as it would in prose."""
        tight = re.compile(f"{delimiter}(?! )")
        return sum((delimiter in line) + bool(tight.search(line)) for line in lines)

    delimiter = hint[1] if hint else max("\t;,", key=evidence)

    def rows() -> Iterator[Row]:
        found = _quoted_rows(file, delimiter, skip=bool(hint))
        return (row for row in found if row.raw.strip(" "))

    return rows, delimiter


def _plain_rows(file: TextFile) -> Iterator[Row]:
    return (Row(number, line.split("\t"), line) for number, line in enumerate(file.lines(), 1))


def _quoted_rows(file: TextFile, delimiter: str, skip: int = 0) -> Iterator[Row]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in islice(file.lines(), skip, None):
            taken.append(line)
            yield line.replace("\r", " ") + "\n"

    start = 1 + skip
    try:
        for cells in csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=True):
            yield Row(start, cells, "\n".join(taken))
            start += len(taken)
            taken.clear()
    except csv.Error as error:
        cause = f"a cell is badly quoted or too long ({error})"
        raise line_error(file.path, start, cause) from None


def _is_quoted(file: TextFile) -> bool:
    """Whether a TSV file's quotation marks are a spreadsheet's. Corpus tools write them as text."""
    row, found, spanning, swallowing = "", False, False, False
    for line in file.lines():
        if not row and '"' not in line:
            continue
        row += line + "\n"
        if row.count('"') % 2 and len(row) < csv.field_size_limit():
            continue
        cells, unquoted = _QUOTED_CELL.findall(row), _QUOTED_CELL.sub("", row)
        # A spreadsheet quotes all text, or only the cells that need it.
        needless = not all(re.search('[",;\t\n\r]', cell) for cell in cells)
        if '"' in unquoted or (needless and any(map(str.isalpha, unquoted))):
            return False
        # Tokenised text has spaces inside its quotation marks.
        found |= any('""' in cell or not cell.startswith(" ") for cell in cells)
        spanning |= any("\t" in cell or "\n" in cell for cell in cells)
        swallowing |= any("\t" in cell and "\n" in cell for cell in cells)
        row = ""
    if row or not found or not spanning:
        return found and not row
    # A quotation can open in one row and close in another, so lines that can be rows are rows.
    tabs = {line.count("\t") for line in file.lines() if line.strip()}
    widths = {len(row.cells) for row in _quoted_rows(file, "\t") if row.cells}
    return 0 in tabs or (len(tabs) > 1 and len(widths) == 1 and not swallowing)
