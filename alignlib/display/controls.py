"""Sliders and menus with the views that they move, whether in a page or under a kernel."""

import inspect
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from numbers import Real
from typing import Any

from alignlib.display.downloads import Origin, drawing
from alignlib.display.outputs import html_of

type View = Callable[..., Any]
type Stops = dict[str, tuple[str, Any]]  # The text and the value at which each control stands.


@dataclass(frozen=True)
class Control:
    """``texts`` are its ``values`` as shown, and ``start`` is the place of the first one drawn."""

    name: str
    label: str
    values: list[Any]
    texts: list[str]
    is_slider: bool
    start: int

    @classmethod
    def of(cls, name: str, label: str, options: Iterable[Any], default: Any) -> Control:
        """A slider if ``options`` are numbers, and otherwise a menu."""
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise ValueError(f"{name} must be a list of values, not {options!r}")
        named = isinstance(options, Mapping)
        values = list(options.values() if isinstance(options, Mapping) else options)
        if not values:
            raise ValueError(f"{name} must have at least one value")
        is_slider = not named and all(
            isinstance(v, Real) and not isinstance(v, bool) for v in values
        )
        texts = [f"{v:zg}" if is_slider else str(v) for v in (options if named else values)]
        if default is inspect.Parameter.empty:
            start = len(values) // 2 if is_slider else 0
        elif default in values:
            start = values.index(default)
        else:
            raise ValueError(f"{name} starts at {default!r}, which is not among its values")
        return cls(name, label, values, texts, is_slider, start)

    def parse(self, text: str) -> float:
        """A typed number. It is positive if all the listed ones are, and whole for ``n``."""
        lowest, whole = min(self.values), self.name == "n"
        try:
            value = float(text.replace("−", "-"))
        except ValueError:
            value = math.nan
        fits = math.isfinite(value) and (value > 0 or lowest < 0 or value == lowest)
        if not fits or (whole and not value.is_integer()):
            bound = " above 0" if lowest > 0 else ", 0 or more" if lowest == 0 else ""
            kind = "a whole number" if whole else "a number"
            raise ValueError(f"{self.label} must be {kind}{bound}, not {text!r}.")
        return int(value) if value.is_integer() and value < 1e15 else value

    def html(self) -> str:
        """The control stays disabled until the page's script can answer it."""
        common = f'name="{self.name}" aria-label="{escape(self.label)}" autocomplete="off" disabled'
        if self.is_slider:
            field = (
                f'<input type="range" {common} min="0" max="{len(self.values) - 1}" '
                f'value="{self.start}" data-values="{" ".join(self.texts)}">'
                f"<output>{self.texts[self.start]}</output>"
            )
        else:
            options = "".join(
                f'<option value="{i}"{" selected" * (i == self.start)}>{escape(text)}</option>'
                for i, text in enumerate(self.texts)
            )
            field = f"<select {common}>{options}</select>"
        return f"<label><span>{escape(self.label)}</span>{field}</label>"


@dataclass(frozen=True, eq=False, repr=False)
class Board:
    """What `explore` was given. Each view and rule comes with the names of its controls."""

    views: list[tuple[View, list[str]]]
    controls: dict[str, Control]
    rules: dict[str, tuple[View, list[str]]]
    presets: dict[str, dict[str, Any]]
    typed: Collection[str]
    corpus: str

    def draw(self, view: View, stops: Stops) -> str:
        """The HTML of one view, given the text and the value of each of its controls."""
        values = {name: value for name, (_, value) in stops.items()}
        shown = {n: values[n] if self.controls[n].is_slider else stops[n][0] for n in stops}
        with drawing(Origin(self.corpus, shown)):
            return html_of(view(**values))
