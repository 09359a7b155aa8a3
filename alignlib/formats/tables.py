"""Sentence pairs in columns: ``|||`` lines, TSV and CSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from alignlib._support.files import FilePath
from alignlib.formats.lines import line_error
from alignlib.text.languages import language_code

Pair = tuple[str, str]
Row = tuple[int, list[str]]  # The line where it starts, and its cells.

_SOURCE_WORDS = {"source", "src", "original"}
_TARGET_WORDS = {"target", "tgt", "trg", "translation", "translated", "reference"}
_NOUNS = {"text", "sentence", "sentences", "segment", "language", "lang", "term", "string"}
_REGION = (
    r"(?<=(?<![a-z])[a-z]{2})[-_](?!text)[a-z]{2,4}\b|(?<=[a-z]) \(..\)"  # en-US, English (UK)
)
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]++|"")*+)"(?![^\t\n])')


def separated_pairs(path: FilePath, lines: Iterable[str]) -> Iterator[Pair]:
    """Pairs from ``source ||| target`` lines. A blank line is an empty pair."""
    for number, line in enumerate(lines, 1):
        source, separator, target = line.partition("|||")
        if "|||" in target or (not separator and line.strip()):
            cause = f"expected one ||| separator, found {line.count('|||')}"
            if number == 1 and not separator:
                cause += "; give the translations as a second file, or this file's --format"
            raise line_error(path, number, cause)
        yield source, target


def tsv_rows(path: FilePath, lines: Iterable[str]) -> Iterator[Row]:
    """Rows of tab-separated cells.

    Spreadsheets quote cells and corpus tools don't. So quotation marks are text, unless every
    one in the file is where a spreadsheet would put it. Tokenised text has spaces inside them.
    """
    lines = list(lines)
    text = "\n".join(line for line in lines if '"' in line)
    cells = _QUOTED_CELL.findall(text)
    quoted = '"' not in _QUOTED_CELL.sub("", text) and any(
        '""' in cell or not cell.startswith(" ") for cell in cells
    )
    if quoted:
        return _quoted_rows(path, lines, "\t")
    return enumerate((line.split("\t") for line in lines), 1)


def csv_rows(path: FilePath, lines: Iterable[str]) -> Iterator[Row]:
    """Rows of cells separated by commas, or by the semicolons or tabs that spreadsheets use."""
    lines = iter(lines)
    head = list(islice(lines, 200))
    if head and re.fullmatch("sep=.", head[0]):
        delimiter, head[0] = head[0][-1], ""
    else:
        delimiter = max(",;\t", key=lambda candidate: _regularity(head, candidate))
    rows = _quoted_rows(path, chain(head, lines), delimiter)
    return ((line, cells) for line, cells in rows if delimiter.join(cells).strip(" "))


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows the delimiter cuts into equally many cells. Fewer cells break a tie."""
    rows = csv.reader((line[:10_000].replace("\r", " ") for line in lines), delimiter=delimiter)
    try:
        widths = Counter(len(row) for row in rows if len(row) > 1)
    except csv.Error:
        return 0, 0
    return max(((count, -width) for width, count in widths.items()), default=(0, 0))


def _quoted_rows(path: FilePath, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    whole_lines = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(whole_lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        cause = f"a cell is badly quoted or too long ({error})"
        raise line_error(path, start, cause) from None


def _heading(cell: str) -> tuple[str | None, int] | None:
    """If the cell names a column of text: its language, and -1 for source or 1 for target."""
    label = re.sub(_REGION, "", cell[:100].lower())
    words = set(re.findall(r"[^\W\d_]+", label))
    languages = {language_code(word) for word in words - _SOURCE_WORDS - _TARGET_WORDS - _NOUNS}
    if not words or None in languages or len(languages) > 1 or re.search("[.!?]", cell):
        return None
    side = bool(words & _TARGET_WORDS) - bool(words & _SOURCE_WORDS)
    return next(iter(languages), None), side


def _text_columns(cells: list[str], languages: Sequence[str] | None = None) -> list[int]:
    """The columns that a header names as text, source first. Empty if the row is no header."""
    # "id" is Indonesian only where it cannot be a key beside two other columns.
    headings = {
        column: heading
        for column, cell in enumerate(cells)
        if (heading := _heading(cell)) and not (len(cells) > 2 and cell.strip().lower() == "id")
    }
    if len(set(headings.values())) < 2:  # One language twice is a word and its translation.
        return []
    by_language = {language: column for column, (language, _) in headings.items() if language}
    wanted = [by_language.get(language_code(code) or "", -1) for code in languages or ()]
    if wanted and min(wanted) >= 0:
        return wanted
    return sorted(headings, key=lambda column: headings[column][1])


def _find_column(path: FilePath, line: int, cells: list[str], column: str | int) -> int:
    names = [cell.strip().lower() for cell in cells]
    wanted = str(column).strip().lower()
    if wanted.isdecimal() and 1 <= int(wanted) <= len(cells):
        return int(wanted) - 1
    if wanted in names:
        return names.index(wanted)
    cause = f"no column {column!r} among the {len(cells)} here; give --columns by name or from 1"
    raise line_error(path, line, cause)


def table_pairs(
    path: FilePath,
    rows: Iterator[Row],
    columns: Sequence[str | int] | None,
    header: bool | None,
    languages: Sequence[str] | None,
) -> tuple[Iterator[Pair], list[str | None]]:
    """The pairs in two columns of a table, and the languages that its header names."""
    head = []
    for row in rows:  # As far as the first row with two cells of text, which may be a header.
        head.append(row)
        if sum(bool(cell.strip()) for cell in row[1]) > 1:
            break
    filled = [row for row in head if "".join(row[1]).strip()]
    if not filled:
        return iter([("", "")] * len(head)), [None, None]
    line, first = filled[-1]
    named = _text_columns(first, languages)
    if header is None:
        header = bool(named) or not all(str(column).isdecimal() for column in columns or [])
    width = max(2, len(first) if columns or header else 2)
    if columns:
        chosen = [_find_column(path, line, first, column) for column in columns]
    elif header and len(named) == 2:
        chosen = named
    elif "".join(first[2:]).strip():
        raise line_error(path, line, f"found {len(first)} columns; choose two with --columns")
    else:
        chosen = [0, 1]
    headings = [_heading(first[c]) if header and c < len(first) else None for c in chosen]
    body = rows if header else chain(head, rows)  # Any title above a header goes with it.
    return _cells(path, body, chosen, width), [heading and heading[0] for heading in headings]


def _cells(path: FilePath, rows: Iterable[Row], chosen: list[int], width: int) -> Iterator[Pair]:
    source, target = chosen
    needed = max(chosen) + 1
    for line, cells in rows:
        if len(cells) >= needed and not "".join(cells[width:]).strip():
            yield cells[source], cells[target]
        elif "".join(cells).strip():
            raise line_error(path, line, f"expected {width} columns, found {len(cells)}")
        else:
            yield "", ""
