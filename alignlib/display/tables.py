"""Tables as HTML, CSV and LaTeX."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from html import escape
from importlib import resources
from itertools import groupby
from numbers import Integral, Real
from typing import Any

import pandas as pd

from alignlib._support.files import FilePath
from alignlib.display import downloads
from alignlib.display.latex import latex_table
from alignlib.display.outputs import Output
from alignlib.experiments.intervals import Interval
from alignlib.formats.spreadsheets import csv_text

type Formats = str | Mapping[Any, str] | None

# In characters: cells that never wrap, row labels that stay in view, and cells that are prose.
_SHORT, _PINNED, _PROSE = 16, 24, 40


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _size(value: Any) -> float:
    """How long a value's bar is."""
    value = value.mean if isinstance(value, Interval) else value
    return abs(float(value)) if isinstance(value, Real) and math.isfinite(value) else 0.0


def _column_text(values: list[Any], spec: str | None) -> list[str]:
    """Format a column. Without a ``spec``, its largest number decides the decimals."""
    largest = max((_size(v) for v in values if isinstance(v, float)), default=0)
    decimals = 3 if largest < 10 else 2 if largest < 100 else 1 if largest < 1000 else 0

    def text(value: Any) -> str:
        if _is_missing(value):
            return ""
        if isinstance(value, Integral) and not isinstance(value, bool):
            return format(value, spec or ",")
        if isinstance(value, bool) or not isinstance(value, Real | Interval):
            return format(value, "" if isinstance(value, str | bool) else spec or "")
        chosen = spec or ("+.3f" if isinstance(value, Interval) else f",.{decimals}f")
        # With the z option, a number that rounds to zero loses its minus sign.
        return format(value, re.sub(r"^((?:.?[<>=^])?[-+ ]?)z?", r"\1z", chosen))

    return [text(value) for value in values]


@dataclass
class _Column:
    """``heading`` has a part for each header row. A full bar stands for ``scale``."""

    heading: tuple[str, ...]
    values: list[Any]
    texts: list[str]
    is_label: bool = False
    scale: float = 0.0

    def __post_init__(self) -> None:
        self.name = " ".join(filter(None, self.heading))
        self.width = max(map(len, self.texts), default=0)
        self.is_numeric = not self.is_label and not all(
            isinstance(value, str) or _is_missing(value) for value in self.values
        )
        self.is_prose = not self.is_numeric and self.width > _PROSE

    def classes(self) -> str:
        kind = "number" if self.is_numeric else "prose" if self.is_prose else "text"
        published = self.heading[-1] in ("paper", "talk", "published")
        wordy, short = len(self.heading[-1]) > _SHORT, self.width <= _SHORT
        return kind + " published" * published + " short" * short + " wordy" * wordy


def _columns(data: pd.DataFrame, formats: Formats, bars: Collection[Any]) -> list[_Column]:
    """The index, if it has names or text, and then the data."""
    columns = []
    if any(name is not None for name in data.index.names) or data.index.dtype.kind not in "iu":
        for level, name in enumerate(data.index.names):
            values = data.index.get_level_values(level).tolist()
            texts = [f"{v:zg}" if isinstance(v, float) else str(v) for v in values]
            heading = ("",) * (data.columns.nlevels - 1) + (str(name or ""),)
            columns.append(_Column(heading, values, texts, is_label=True))
    barred: dict[Any, list[_Column]] = {key: [] for key in bars}
    for label, series in data.items():
        parts, values = label if isinstance(label, tuple) else (label,), series.tolist()
        specs = formats if isinstance(formats, Mapping) else {label: formats}
        spec = next((specs[key] for key in (label, *parts) if key in specs), None)
        columns.append(_Column(tuple(map(str, parts)), values, _column_text(values, spec)))
        for key in barred.keys() & {label, *parts}:
            barred[key].append(columns[-1])
    for key, group in barred.items():
        if not group:
            raise ValueError(f"bars names {key!r}, which is not a column")
        largest = max((_size(value) for column in group for value in column.values), default=0)
        for column in group:
            column.scale = (bars[key] if isinstance(bars, Mapping) else None) or largest
    return columns


def _html(columns: list[_Column]) -> str:
    labels = sum(column.is_label for column in columns)
    words = [column.width for column in columns if not column.is_numeric]
    has_prose = sum(words) > _PROSE and (max(words) > _PROSE or 2 * len(words) > len(columns))
    attributes, left = [], 0
    for place, column in enumerate(columns):
        width = max(column.width, len(column.name)) + 2
        names_rows = column.is_label or (place == 0 and not column.is_numeric)
        if names_rows and not has_prose and (place == 0 or left + width <= _PINNED):
            style = f"--left:{left}ch" + f";min-width:{width}ch" * (place < labels - 1)
            attributes.append(f'class="{column.classes()} pinned" style="{style}"')
        else:
            # On a phone a table of prose becomes a card for each row, whose cells name themselves.
            name = f' data-name="{escape(column.name)}"' * has_prose
            attributes.append(f'class="{column.classes()}"{name}')
        left += width

    lines = [f"<table{' class=cards' * has_prose}><thead>"]
    for level in range(1, max((len(column.heading) for column in columns), default=0)):
        cells = [
            f'<th colspan="{len(list(span))}" class="{"group" if label[-1] else ""}">'
            f"{escape(label[-1])}</th>"
            for label, span in groupby(column.heading[:level] for column in columns)
        ]
        lines.append(f"<tr>{''.join(cells)}</tr>")
    cells = [
        f'<th scope="col" {attribute}>{escape(column.heading[-1])}</th>'
        for attribute, column in zip(attributes, columns, strict=True)
    ]
    lines.append(f"<tr>{''.join(cells)}</tr></thead><tbody>")
    rows = list(zip(*(column.texts for column in columns), strict=True))
    for number, (previous, row) in enumerate(zip([(), *rows], rows, strict=False)):
        cells = []
        for place, (attribute, column) in enumerate(zip(attributes, columns, strict=True)):
            text = escape(row[place])
            if column.is_label:
                repeat = place < labels - 1 and row[: place + 1] == previous[: place + 1]
                cells.append(f'<th scope="row" {attribute}>{"" if repeat else text}</th>')
                continue
            if column.scale and text:
                share = min(_size(column.values[number]) / column.scale, 1)
                kind = "bar negative" if text.startswith("-") else "bar"
                text = f'<span class="{kind}" style="--bar:{share:.0%}">{text}</span>'
            cells.append(f"<td {attribute}>{text}</td>")
        starts_group = labels > 1 and row[:1] != previous[:1]
        lines.append(('<tr class="first">' if starts_group else "<tr>") + "".join(cells) + "</tr>")
    return "\n".join([*lines, "</tbody></table>"])


def _csv(columns: list[_Column], origin: downloads.Origin, caption: str) -> str:
    """The origin takes columns of its own, because a comment line would upset most readers."""
    named: list[list[Any]] = []
    for column in columns:
        means = [
            v.mean if isinstance(v, Interval) else None if _is_missing(v) else v
            for v in column.values
        ]
        named.append([column.name, *means])
        if any(isinstance(value, Interval) for value in column.values):
            for end in ("low", "high"):
                named.append(
                    [f"{column.name} {end}", *(getattr(v, end, None) for v in column.values)]
                )
    length, taken = max(map(len, named), default=1) - 1, {column.name for column in columns}
    facts = {"corpus": origin.corpus} if origin.corpus else {}
    for name, value in (facts | dict(origin.settings)).items():
        named.append([f"{name} (setting)" if name in taken else name, *[value] * length])
    if str(origin):
        named.append(["caption", caption, *[None] * length][: length + 1])
    return csv_text(zip(*named, strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Table(Output):
    """A table on the page. ``data`` is its DataFrame; ``csv`` and ``latex`` are its exports."""

    data: pd.DataFrame
    csv: str
    latex: str

    def save(self, path: FilePath) -> None:
        """Write the table to a ``.csv`` or ``.tex`` file."""
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        downloads.save(
            path, {"csv": lambda: self.csv.encode("utf-8-sig"), "tex": self.latex.encode}
        )


def table(
    data: pd.DataFrame,
    caption: str,
    formats: Formats = None,
    *,
    bars: Collection[Any] = (),
    name: str | None = None,
    corpus: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Table:
    """Show a DataFrame, with links that save it as CSV or LaTeX.

    An index with names or text is shown, and columns headed "paper", "talk" or "published" are set
    in grey. In CSV an `Interval` takes three columns.

    Parameters
    ----------
    formats
        A format spec such as ``".2f"``, or one for each column.
    bars
        The columns to draw bars in, or a dict from each to the value of a full bar. A name may be
        one level of several columns' labels, which then share a scale.
    name
        The start of the downloads' file names. The default comes from the caption.
    corpus
        What the downloads name as their corpus, if not that of the last `provenance`.
    settings
        What they name as their settings, besides the position of any sliders.
    """
    columns, origin = _columns(data, formats, bars), downloads.origin_of(corpus, settings)
    as_csv = _csv(columns, origin, caption)
    as_latex = latex_table(
        list(zip(*([column.name, *column.texts] for column in columns), strict=True)) or [[""]],
        "".join("r" if c.is_numeric else "p{5cm}" if c.is_prose else "l" for c in columns) or "l",
        f"{caption} {origin}".strip(),
    )
    files = {"csv": as_csv.encode("utf-8-sig"), "tex": as_latex.encode()}
    below = downloads.caption_html(caption, name, origin, files)
    html = f'<figure><div class="scroll" tabindex="0">{_html(columns)}</div>\n{below}</figure>'
    return Table(html, data, as_csv, as_latex)


def recorded(name: str) -> pd.DataFrame:
    """One of the book's recorded tables, which are installed with the package."""
    with (resources.files("alignbook") / "recorded" / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)
