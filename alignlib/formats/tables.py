"""Finding a table's header, and its two columns of text.

The rule: a header names two languages, or the source and the target. A first row that does
neither is a pair. Where it could be either, the reader asks.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from statistics import median_low
from typing import NamedTuple

from alignlib.formats.cells import Row, row_reader
from alignlib.formats.lines import TextFile, line_error, listed
from alignlib.formats.records import Contents, Record
from alignlib.text.languages import choose_languages, direction, language_tag, matching_tags

_SOURCE = r"source|src|original|msgid"
_TARGET = r"target|tgt|trg|translation|translated|reference|msgstr"
_FILLERS = r"text|sentences?|segment|term|string"
# These are Indonesian, Norwegian or South Ndebele only if --languages says so.
_KEYS = ("id", "in", "no", "nr")
_TITLE_ROWS = 10


class _Heading(NamedTuple):
    language: str  # A tag, or "".
    side: int  # -1 for the source, 1 for the target, or 0.


def _heading(cell: str, languages: Sequence[str] | None) -> _Heading:
    """What a cell such as ``de-CH``, ``Source text`` or ``Target (German)`` names."""
    label, side = " ".join(cell.lower().split()), 0
    if len(label) > 60 or re.search("[!?]|[.]$", label):
        return _Heading("", 0)
    for words, meaning in ((_SOURCE, -1), (_TARGET, 1), (_FILLERS, 0)):
        label, count = re.subn(rf"(?<![^\W_])(?:{words})(?![^\W_])", "", label)
        side += meaning * bool(count)
    label = re.sub(r"^[(\[](.*)[)\]]$", r"\1", label.strip(" _-:."))
    tag = language_tag(label) or ""
    if label in _KEYS and not any(matching_tags(wanted, [tag]) for wanted in languages or ()):
        tag = ""
    return _Heading(tag, side if tag or not label else 0)


def _named_columns(headings: list[_Heading]) -> list[int]:
    """The columns that a row names as text, source first. Empty if it is no header."""
    columns = [column for column, heading in enumerate(headings) if heading.language]
    if len({headings[column] for column in columns}) < 2:  # English,Englisch is a pair.
        sided = [column for column, heading in enumerate(headings) if heading.side]
        if len(headings) == 2 and columns and len({*columns, *sided}) == 2:  # English,Translation
            return [0, 1] if headings[0].side < headings[1].side else []
        named_both = {headings[column].side for column in sided} == {-1, 1}
        columns = sided if named_both and set(columns) <= set(sided) else []
    return sorted(columns, key=lambda column: headings[column].side)


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row.cells if cell.strip()]


def _likeness(row: Row) -> int:
    """How like headings a row looks: 0 for text, 1 for single words, 2 for capitalised labels."""
    if _filled(row)[:2] == ["0", "1"]:  # pandas' headings for columns that have none.
        return 2
    cells = [cell for cell in _filled(row) if any(map(str.isalpha, cell))]
    prose = [
        len(cell.split()) > 3 or re.search(r"[!?。？！…]|(\w{3}|\s)\.$", cell) for cell in cells
    ]
    if any(prose) or all(cell.endswith(".") for cell in cells):
        return 0
    if all(cell[0].isupper() for cell in cells):
        return 2
    return int(all(len(cell.split()) == 1 for cell in cells))


def _find_header(
    file: TextFile, rows: list[Row], header: bool | None, languages: Sequence[str] | None
) -> Row | None:
    """The header among some first rows of two or more cells, if there is one."""
    headings = [[_heading(cell, languages) for cell in row.cells] for row in rows[:_TITLE_ROWS]]
    usual = median_low(map(_likeness, rows[1:] or rows))

    def may_be_words(index: int) -> bool:
        """In a word list, ``it,es`` and ``to,zu`` are words as likely as codes."""
        codes = all(re.fullmatch("[A-Za-z]{2,3}", cell) for cell in _filled(rows[index]))
        known = any(heading.language == "en" or heading.side for heading in headings[index])
        return codes and not known and bool(index or (usual and not languages))

    def is_naming(index: int) -> bool:
        """Some corpora give the two languages on every row."""
        columns, here = _named_columns(headings[index]), rows[index].cells
        alike = sum(all(row.cells[c : c + 1] == [here[c]] for c in columns) for row in rows)
        return bool(columns) and alike <= max(len(rows) // 2, 1)

    naming = list(filter(is_naming, range(len(headings))))
    found = next((index for index in naming if not may_be_words(index)), None)
    if header or found == 0:
        return rows[found or 0]
    named = {h for h, cell in zip(headings[0], rows[0].cells, strict=True) if len(cell) > 3}
    looks = 0 if len(set(headings[0])) == 1 and any(headings[0][0]) else _likeness(rows[0])
    if found or 0 in naming or looks > usual or (looks and any(map(any, named))):
        row = rows[found or 0]
        cause = f"cannot tell whether {row.raw[:60]!r} is a header; give --header or --no-header"
        raise line_error(file.path, row.line, cause + " (and --columns, if there are over two)")
    return None


def _column(cells: list[str], column: str | int) -> int | None:
    names, wanted = [cell.strip().lower() for cell in cells], str(column).strip().lower()
    if wanted.isdecimal() and 1 <= int(wanted) <= len(cells):
        return int(wanted) - 1
    return names.index(wanted) if names.count(wanted) == 1 else None


def _choose_columns(
    file: TextFile, rows: list[Row], headings: list[_Heading], languages: Sequence[str] | None
) -> list[int]:
    """The two columns of text in the rows under a header, or of a table with no headings."""
    named, tags = _named_columns(headings), [heading.language for heading in headings]
    if languages and sum(map(bool, tags)) >= 2:
        return choose_languages(languages, tags, file.name)
    # A further column that only some rows fill holds notes.
    width = min(max(c for c, cell in enumerate(row.cells, 1) if cell.strip()) for row in rows)
    if len(named) > 2 or (not named and width > 2):
        cure = "--languages or --columns" if named else "--columns"
        cause = f"found {len(named) or width} columns; choose two with {cure}"
        raise line_error(file.path, rows[0].line, cause)
    chosen = named or [0, 1]
    for column in chosen:
        cells = [cell for row in rows for cell in row.cells[column : column + 1] if cell.strip()]
        if cells and all(re.fullmatch(r"[\d\s.,:/-]+", cell) for cell in cells):
            cause = f"column {column + 1} holds numbers; choose two of text with --columns"
            raise line_error(file.path, rows[0].line, cause)
    return chosen


def read_table(
    file: TextFile,
    format: str,
    languages: Sequence[str] | None,
    columns: Sequence[str | int] | None,
    header: bool | None,
) -> Contents:
    """The pairs in two columns of a TSV or CSV file."""
    rows, delimiter = row_reader(file, format)
    first_rows = list(islice(rows(), 200))
    full = [row for row in first_rows if len(_filled(row)) > 1]
    top = None
    if not all(str(column).isdecimal() for column in columns or ()):
        has_names = (r for r in full if None not in [_column(r.cells, c) for c in columns or ()])
        top = next(has_names, full[0] if full else None)
    elif full and header is not False:
        top = _find_header(file, full, header, languages)
    start = top.line if top else 0
    headings = [_heading(cell, languages) for cell in top.cells] if top else []
    sample = [row for row in full if row.line > start] or full
    chosen = [0, 1]
    if columns:
        model = top or max(first_rows, key=lambda row: len(row.cells), default=Row(1, [], ""))
        chosen = [_required_column(file, model, column) for column in columns]
    elif sample:
        chosen = _choose_columns(file, sample, headings, languages)
    tags = [headings[column].language or None if headings else None for column in chosen]
    if languages:
        step = direction(languages, tags, file.name)
        if columns and step < 0:
            raise ValueError(f"{file.name}: give --columns and --languages in the same order")
        chosen, tags = chosen[::step], tags[::step]

    names = [f"{c + 1} ({top.cells[c].strip()})" if top else str(c + 1) for c in chosen]
    note = f"the header is line {start}" if top else "no header"
    if titles := [row.line for row in first_rows if row.line < start and _filled(row)]:
        note += f", under a title (line {listed(titles)})"
    note = " ".join(f"{note}; source is column {names[0]}, target is column {names[1]}".split())
    hint = f"sep={delimiter}\n" if next(file.lines(), "") == f"sep={delimiter}" else ""
    head = hint + "".join(row.raw + "\n" for row in first_rows if row.line <= start)
    narrowest = min((len(row.cells) for row in full if row.line >= start), default=2)

    def records() -> Iterator[Record]:
        body = dropwhile(lambda row: row.line <= start, rows())
        return _records(file, body, chosen, delimiter, narrowest)

    return Contents(records, tags, [note], head)


def _required_column(file: TextFile, row: Row, column: str | int) -> int:
    found = _column(row.cells, column)
    if found is None:
        cause = f"no column {column!r}, or several, among the {len(row.cells)} here"
        raise line_error(file.path, row.line, f"{cause}; give --columns by name or from 1")
    return found


def _records(
    file: TextFile, rows: Iterator[Row], chosen: list[int], delimiter: str, narrowest: int
) -> Iterator[Record]:
    (source, target), needed = chosen, max(chosen) + 1
    in_prose = re.compile(rf"{re.escape(delimiter)} |\d,\d{{3}}\b")
    for line, cells, raw in rows:
        # A further cell is a note, unless an unquoted comma or semicolon may have cut a sentence.
        if len(cells) > narrowest and delimiter != "\t":
            upto = delimiter.join(re.sub(r'"[^"]*"', '""', raw).split(delimiter)[: needed + 1])
            if in_prose.search(upto):
                cause = f"expected {narrowest} columns, found {len(cells)}"
                raise line_error(file.path, line, f"{cause}; quote text that holds {delimiter!r}")
        if len(cells) >= needed:
            yield Record(line, cells[source], cells[target], raw)
        elif "".join(cells).strip():
            cause = f"expected {needed} columns, found {len(cells)}, with {delimiter!r} between"
            raise line_error(file.path, line, cause)
        else:
            yield Record(line, "", "", raw)
