"""Sliders from one definition: live widgets under a kernel, stored frames in the built book."""

import base64
import gzip
import inspect
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from itertools import count, product
from numbers import Real
from typing import Any

from alignlib._support.progress import building_book
from alignlib.display.outputs import html_of, styled

MAX_FRAMES = 5000
_SYMBOLS = {"eps": "ε", "lam": "λ", "alpha": "α"}

View = Callable[..., Any]


@dataclass(frozen=True)
class _Control:
    name: str
    label: str
    values: list[Any]
    texts: list[str]
    is_slider: bool
    start: int

    @classmethod
    def of(cls, name: str, label: str, options: Iterable[Any], default: Any) -> _Control:
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise ValueError(f"{name} must be a list of values, not {options!r}")
        named = isinstance(options, Mapping)
        values = list(options.values() if isinstance(options, Mapping) else options)
        if not values:
            raise ValueError(f"{name} must have at least one value")
        is_slider = not named and all(
            isinstance(v, Real) and not isinstance(v, bool) for v in values
        )
        texts = (
            [f"{v:g}" for v in values]
            if is_slider
            else [str(v) for v in (options if named else values)]
        )
        if default is inspect.Parameter.empty:
            start = len(values) // 2 if is_slider else 0
        elif default in values:
            start = values.index(default)
        else:
            raise ValueError(f"{name} starts at {default!r}, which is not among its values")
        return cls(name, label, values, texts, is_slider, start)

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


class Explorer:
    """Views under shared controls. Make one with `explore`."""

    def __init__(self, views: list[tuple[View, list[str]]], controls: dict[str, _Control]) -> None:
        self._views, self._controls = views, controls

    def _draw(self, view: View, position: Mapping[str, int]) -> str:
        return html_of(
            view(**{name: self._controls[name].values[i] for name, i in position.items()})
        )

    def to_html(self) -> str:
        """The controls with every frame. Lines that frames have in common are stored once."""
        lines: dict[str, int] = defaultdict(count().__next__)
        stored, shown = [], []
        for view, names in self._views:
            sizes = [len(self._controls[name].values) for name in names]
            if math.prod(sizes) > MAX_FRAMES:
                raise ValueError(f"{', '.join(names)} have over {MAX_FRAMES:,} combinations")
            start = tuple(self._controls[name].start for name in names)
            frames = {}
            for position in product(*map(range, sizes)):
                html = self._draw(view, dict(zip(names, position, strict=True)))
                frames[",".join(map(str, position))] = [lines[line] for line in html.split("\n")]
                if position == start:
                    shown.append(f'<div class="explorer-view">{html}</div>')
            stored.append({"controls": names, "frames": frames})
        data = json.dumps({"lines": list(lines), "views": stored}, separators=(",", ":"))
        packed = base64.b64encode(gzip.compress(data.encode(), 6, mtime=0)).decode()
        controls = "".join(control.html() for control in self._controls.values())
        return styled(
            f'<div class="explorer"><div class="explorer-controls">{controls}</div>{"".join(shown)}'
            f'<script type="application/gzip">{packed}</script></div>'
        )

    def to_widget(self) -> Any:
        """ipywidgets that compute each position when the reader moves to it."""
        import ipywidgets

        inputs = {}
        for name, control in self._controls.items():
            shared = {
                "options": control.texts,
                "index": control.start,
                "description": control.label,
            }
            inputs[name] = (
                ipywidgets.SelectionSlider(**shared, continuous_update=False)
                if control.is_slider
                else ipywidgets.Dropdown(**shared)
            )
            inputs[name].style.description_width = "initial"
            inputs[name].add_class(f"control-{name}")

        def panel(view: View, names: list[str]) -> Any:
            def current() -> str:
                return styled(self._draw(view, {name: inputs[name].index for name in names}))

            def redraw(_change: Any) -> None:
                box.add_class("explorer-busy")
                try:
                    box.value = current()
                except BaseException as error:  # Old numbers must not stay under a moved slider.
                    box.value = styled(html_of(f"{type(error).__name__}: {error}"))
                    raise
                finally:
                    box.remove_class("explorer-busy")

            box = ipywidgets.HTML(current()).add_class("explorer-view")
            for name in names:
                inputs[name].observe(redraw, "index")
            return box

        bar = ipywidgets.Box(list(inputs.values()), layout={"flex_flow": "row wrap"})
        return ipywidgets.VBox([bar, *(panel(*view) for view in self._views)]).add_class("explorer")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if building_book():
            return {"text/html": self.to_html()}
        return self.to_widget()._repr_mimebundle_(**options)


def explore(*views: View, labels: Mapping[str, str] | None = None, **controls: Any) -> Explorer:
    """Show views under sliders and menus.

    Parameters
    ----------
    *views
        Functions that return a `table`, a `figure`, text, or a list of those. Each takes just the
        controls that it depends on, and its default arguments are their start positions.
    labels
        What to call a control on the page, if not its name.
    **controls
        Numbers make a slider. Strings, or a dict from text to value, make a menu.
    """
    if "q" in controls:  # Sphinx's search script overwrites every input of that name.
        raise ValueError("q cannot name a control; use Q or another name")
    defaults: dict[str, Any] = {}
    uses = []
    for view in views:
        parameters = inspect.signature(view).parameters
        for name, parameter in parameters.items():
            if parameter.default is not parameter.empty:
                defaults.setdefault(name, parameter.default)
            elif name not in controls:
                raise ValueError(f"{name} is an argument of a view but has no values")
        uses.append((view, [name for name in controls if name in parameters]))
    if idle := set(controls).difference(*(names for _, names in uses)):
        raise ValueError(f"{', '.join(sorted(idle))} would move no view")
    shown = _SYMBOLS | dict(labels or {})
    made = {
        name: _Control.of(
            name,
            shown.get(name, name.replace("_", " ")),
            options,
            defaults.get(name, inspect.Parameter.empty),
        )
        for name, options in controls.items()
    }
    return Explorer(uses, made)
