"""Tables as HTML, CSV and LaTeX."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from importlib import resources
from itertools import count, groupby
from numbers import Integral, Real
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from alignlib._support.files import FilePath, atomic_path
from alignlib.display.outputs import Output

Formats = str | Mapping[Any, str] | None

_SHORT = 16  # Characters. A column of cells this short is never wrapped.
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"λ": r"$\lambda$", "ε": r"$\varepsilon$", "α": r"$\alpha$", "Δ": r"$\Delta$"}
    | {"−": "$-$", "→": r"$\to$", "≥": r"$\geq$", "≤": r"$\leq$", "‖": r"$\|$"}
)


def _parts(label: Any) -> tuple[Any, ...]:
    return label if isinstance(label, tuple) else (label,)


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _column_text(values: list[Any], spec: str | None) -> list[str]:
    """Format a column. Without a ``spec``, its largest number decides the decimals."""
    largest = max((abs(v) for v in values if isinstance(v, float) and v == v), default=0)
    decimals = 3 if largest < 10 else 2 if largest < 100 else 1 if largest < 1000 else 0

    def text(value: Any) -> str:
        if _is_missing(value):
            return ""
        if isinstance(value, str | bool):
            return str(value)
        if spec is not None:
            return format(value, spec)
        if isinstance(value, Real):
            return format(value, "," if isinstance(value, Integral) else f",.{decimals}f")
        return format(value)

    return [text(value) for value in values]


def _spreadsheet_cell(value: Any) -> Any:
    if _is_missing(value):
        return ""
    if isinstance(value, Real):
        return value
    # A leading apostrophe keeps a spreadsheet from running the text as a formula.
    text = format(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


class _Cells:
    """A DataFrame laid out as text: header rows, and body rows that start with ``stubs`` labels."""

    def __init__(self, data: pd.DataFrame, formats: Formats) -> None:
        named = any(name is not None for name in data.index.names)
        self.stubs = data.index.nlevels if named or data.index.dtype.kind not in "iu" else 0
        stubs = [data.index.get_level_values(level).tolist() for level in range(self.stubs)]
        columns = [column.tolist() for _, column in data.items()]
        blank = ("",) * (data.columns.nlevels - 1)
        self.headings = [(*blank, name or "") for name in data.index.names[: self.stubs]]
        self.headings += [tuple(map(str, _parts(label))) for label in data.columns]
        self.numeric = [False] * self.stubs
        self.numeric += [not all(isinstance(v, str) or _is_missing(v) for v in c) for c in columns]
        self.values = list(zip(*stubs, *columns, strict=True))

        def spec(label: Any) -> str | None:
            if not isinstance(formats, Mapping):
                return formats
            return next((formats[key] for key in (label, *_parts(label)) if key in formats), None)

        text = [[f"{v:g}" if isinstance(v, float) else str(v) for v in stub] for stub in stubs]
        text += [_column_text(c, spec(label)) for label, c in zip(data, columns, strict=True)]
        self.rows = list(zip(*text, strict=True))
        self.names = [" ".join(filter(None, map(str, heading))) for heading in self.headings]

    def csv(self) -> str:
        buffer = io.StringIO()
        rows = [self.names, *self.values]
        csv.writer(buffer).writerows(map(_spreadsheet_cell, row) for row in rows)
        return buffer.getvalue()

    def latex(self) -> str:
        head, *body = (
            " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
            for row in [self.names, *self.rows]
        )
        layout = "".join("r" if numeric else "l" for numeric in self.numeric)
        lines = [rf"\begin{{tabular}}{{{layout}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", ""])

    def html(self) -> str:
        classes = [
            ("number" if numeric else "text")
            + (" published" if heading[-1] in ("paper", "talk", "published") else "")
            + (" short" if all(len(row[place]) <= _SHORT for row in self.rows) else "")
            for place, numeric, heading in zip(count(), self.numeric, self.headings)
        ]
        lines = ["<table><thead>"]
        for level in range(1, max(map(len, self.headings), default=0)):
            spans = groupby(heading[:level] for heading in self.headings)
            cells = [
                f'<th colspan="{len(list(span))}" class="{"group" if label[-1] else ""}">'
                f"{escape(label[-1])}</th>"
                for label, span in spans
            ]
            lines.append(f"<tr>{''.join(cells)}</tr>")
        cells = [
            f'<th scope="col" class="{kind}">{escape(str(heading[-1]))}</th>'
            for kind, heading in zip(classes, self.headings, strict=True)
        ]
        lines.append(f"<tr>{''.join(cells)}</tr></thead><tbody>")
        for previous, row in zip([(), *self.rows], self.rows, strict=False):
            cells = []
            for place, (kind, text) in enumerate(zip(classes, row, strict=True)):
                if place >= self.stubs:
                    cells.append(f'<td class="{kind}">{escape(text)}</td>')
                    continue
                repeat = place < self.stubs - 1 and row[: place + 1] == previous[: place + 1]
                cells.append(
                    f'<th scope="row" class="{kind}">{"" if repeat else escape(text)}</th>'
                )
            starts_group = self.stubs > 1 and row[:1] != previous[:1]
            lines.append(
                ('<tr class="first">' if starts_group else "<tr>") + "".join(cells) + "</tr>"
            )
        return "\n".join([*lines, "</tbody></table>"])


@dataclass(frozen=True, eq=False, repr=False)
class Table(Output):
    """A table on the page. ``data`` is its DataFrame; ``csv`` and ``latex`` are its exports."""

    data: pd.DataFrame
    csv: str
    latex: str

    def save(self, path: FilePath) -> None:
        """Write the table to a ``.csv`` or ``.tex`` file."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".csv", ".tex"):
            raise ValueError(f"path must end in .csv or .tex, not {str(path)!r}")
        with atomic_path(path) as scratch:
            # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
            scratch.write_bytes(
                self.csv.encode("utf-8-sig") if suffix == ".csv" else self.latex.encode()
            )


def table(data: pd.DataFrame, caption: str, formats: Formats = None) -> Table:
    """Show a DataFrame, with links that save it as CSV or LaTeX.

    ``formats`` is a format spec such as ``".2f"``, or one for each column. An index with names or
    text is shown, and columns headed "paper", "talk" or "published" are set in grey.
    """
    cells = _Cells(data, formats)
    as_csv, as_latex = cells.csv(), cells.latex()
    links = " ".join(
        f'<a download="table.{suffix}" href="data:text/plain;charset=utf-8,{quote(text, ",.")}">'
        f"{name}</a>"
        for name, suffix, text in [("CSV", "csv", "\ufeff" + as_csv), ("LaTeX", "tex", as_latex)]
    )
    html = (
        f'<figure><div class="scroll" tabindex="0">{cells.html()}</div>\n'
        f'<figcaption>{escape(caption)}\n<span class="downloads">{links}</span>'
        "</figcaption></figure>"
    )
    return Table(html, data, as_csv, as_latex)


def recorded(name: str) -> pd.DataFrame:
    """One of the book's recorded tables, which are installed with the package."""
    with (resources.files("alignbook") / "recorded" / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)
