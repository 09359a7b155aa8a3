"""Files of annotated sentences: CoNLL columns and JSON Lines."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from alignlib._support.files import FilePath
from alignlib.formats.lines import line_error, read_lines
from alignlib.projection.labels import LABEL
from alignlib.projection.spans import Projection, Span

_SPAN_KEYS = ("spans", "entities", "label", "labels")
_STALE_KEYS = ("tokens", "token_start", "token_end")  # They describe the source's tokens.


def read_conll(path: FilePath, encoding: str = "utf-8") -> Iterator[tuple[list[str], list[str]]]:
    """Yield each sentence's tokens and labels: the first and last columns, after any numbering."""
    numbered = enumerate(read_lines(path, encoding), 1)
    for filled, lines in groupby(numbered, lambda item: bool(item[1].strip())):
        rows = []
        for number, line in lines if filled else ():
            cells = line.split()
            if len(cells) > 1 and LABEL.fullmatch(cells[-1]) and not line.startswith("# text"):
                rows.append(cells)
            elif not line.startswith(("#", "-DOCSTART-")):
                cause = f"expected a token, and last a label such as O or B-LOC, not {line[:40]!r}"
                raise line_error(path, number, cause)
        if rows := [row for row in rows if row[0] != "-DOCSTART-"]:
            counted = all(len(row) > 2 and row[0] == str(n) for n, row in enumerate(rows, 1))
            yield [row[counted] for row in rows], [row[-1] for row in rows]


def format_conll(found: Projection) -> str:
    """A token and its label on each line. An empty sentence holds its place as a comment."""
    return "".join(f"{token}\t{label}\n" for token, label in found.labels) or "# empty\n"


@dataclass(frozen=True)
class Annotated:
    """One JSON record. Each span's label is the span as the file has it."""

    fields: dict[str, Any]
    key: str
    spans: list[Span]

    def translated(self, found: Projection) -> str:
        """The record for the translation, with its spans in the same shape."""
        spans = [
            _fresh(item) | {"start": start, "end": end}
            | ({"text": found.text[start:end]} if "text" in item else {})
            if isinstance(item, dict)
            else [start, end, *item[2:]]
            for start, end, item in found.spans
        ]  # fmt: skip
        unplaced = [{"span": span.label, "reason": reason} for span, reason in found.unplaced]
        changed = {"text": found.text, self.key: spans, "unplaced": unplaced}
        return json.dumps(_fresh(self.fields) | changed, ensure_ascii=False)


def _fresh(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in _STALE_KEYS}


def read_annotated(path: FilePath, encoding: str = "utf-8") -> Iterator[Annotated]:
    """Yield the records of a JSON Lines file, each with a ``text`` and a list of spans."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        try:
            if line.strip():
                yield _annotated(json.loads(line))
        except json.JSONDecodeError as error:
            raise line_error(path, number, f"not one JSON record ({error.msg})") from None
        except ValueError as error:
            raise line_error(path, number, str(error)) from None


def _annotated(fields: Any) -> Annotated:
    if not (isinstance(fields, dict) and isinstance(text := fields.get("text"), str)):
        raise ValueError('expected a record with a "text"')
    key = next((key for key in _SPAN_KEYS if isinstance(fields.get(key), list)), "spans")
    spans = []
    for item in fields.get(key) or ():
        match item:
            case {"start": int(start), "end": int(end)} | [int(start), int(end), *_] if (
                0 <= start <= end <= len(text)
            ):
                spans.append(Span(start, end, item))
            case _:
                raise ValueError(f"{json.dumps(item)[:60]} has no start and end inside the text")
        if isinstance(item, dict) and item.get("text", text[start:end]) != text[start:end]:
            raise ValueError(
                f"{start} to {end} is {text[start:end]!r}, not {item['text']!r}; offsets must "
                "count characters from 0, and the end is the first one left out"
            )
    return Annotated(fields, key, spans)
