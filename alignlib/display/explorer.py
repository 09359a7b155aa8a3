"""Sliders from one definition: live widgets under a kernel, stored frames in the built book."""

import base64
import gzip
import inspect
import json
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from html import escape
from itertools import count, product
from typing import Any

from alignlib._support.progress import building_book
from alignlib.display.controls import Board, Control, Stops, View
from alignlib.display.downloads import origin_of
from alignlib.display.outputs import styled
from alignlib.display.snapshots import Snapshot

MAX_FRAMES = 5000
_SYMBOLS = {"eps": "ε", "lam": "λ", "alpha": "α"}


class Explorer(Board):
    """Views under shared controls. Make one with `explore`."""

    def _positions(self, names: list[str]) -> Iterator[tuple[str, Stops]]:
        controls = [self.controls[name] for name in names]
        if math.prod(len(control.values) for control in controls) > MAX_FRAMES:
            raise ValueError(f"{', '.join(names)} have over {MAX_FRAMES:,} combinations")
        for places in product(*(range(len(control.values)) for control in controls)):
            pairs = zip(controls, places, strict=True)
            yield ",".join(map(str, places)), {c.name: (c.texts[i], c.values[i]) for c, i in pairs}

    def to_html(self) -> str:
        """The controls with every frame. Lines that frames have in common are stored once."""
        lines: dict[str, int] = defaultdict(count().__next__)
        views, rules, shown = [], {}, ""
        for view, names in self.views:
            frames = {}
            for key, stops in self._positions(names):
                html = self.draw(view, stops)
                frames[key] = [lines[line] for line in html.split("\n")]
                if key == ",".join(str(self.controls[name].start) for name in names):
                    shown += f'<div class="explorer-view">{html}</div>'
            views.append({"controls": names, "frames": frames})
        for name, (rule, names) in self.rules.items():
            acts = {
                key: bool(rule(**{n: value for n, (_, value) in stops.items()}))
                for key, stops in self._positions(names)
            }
            rules[name] = {"controls": names, "frames": acts}
        stored = {"lines": list(lines), "views": views, "rules": rules}
        packed = gzip.compress(json.dumps(stored, separators=(",", ":")).encode(), 6, mtime=0)
        bar = "".join(control.html() for control in self.controls.values())
        buttons = ""
        for label, values in self.presets.items():
            places = json.dumps({n: self.controls[n].values.index(v) for n, v in values.items()})
            buttons += f'<button data-places="{escape(places)}" disabled>{escape(label)}</button>'
        bar += buttons and f'<div class="explorer-presets">{buttons}</div>'
        return styled(
            f'<div class="explorer"><div class="explorer-controls">{bar}</div>{shown}'
            f'<script type="application/gzip">{base64.b64encode(packed).decode()}</script></div>'
        )

    def to_widget(self) -> Any:
        """ipywidgets that compute each position when the reader moves to it."""
        from alignlib.display.widgets import LiveExplorer

        return LiveExplorer(self).box

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if building_book():
            return {"text/html": self.to_html()}
        return self.to_widget()._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    def __repr__(self) -> str:
        return "These sliders need a kernel: choose Run > Run All Cells."


def explore(
    *views: View,
    labels: Mapping[str, str] | None = None,
    presets: Mapping[str, Mapping[str, Any]] | None = None,
    active: Mapping[str, Callable[..., Any]] | None = None,
    typed: Collection[str] = ("eps", "lam", "n"),
    **controls: Any,
) -> Explorer:
    """Show views under sliders and menus.

    The views see the notebook's variables as they are now. Run the cell again to show later ones.

    Parameters
    ----------
    *views
        Functions that return a `table`, a `figure`, text, or a list of those. Each takes just the
        controls that it depends on, and its default arguments are their start positions.
    labels
        What to call a control on the page, if not its name.
    presets
        A button for each label, which moves some controls to values among their own.
    active
        For a control, a function of other controls. The control is dimmed while that is false.
    typed
        The sliders whose views take any number, which can then be typed under a kernel.
    **controls
        Numbers make a slider. Strings, or a dict from text to value, make a menu.
    """
    if "q" in controls:  # Sphinx's search script overwrites every input of that name.
        raise ValueError("q cannot name a control; use Q or another name")
    snapshot = Snapshot()
    defaults: dict[str, Any] = {}

    def bound(function: View) -> tuple[View, list[str]]:
        parameters = inspect.signature(function).parameters
        for name, parameter in parameters.items():
            if parameter.default is not parameter.empty:
                defaults.setdefault(name, parameter.default)
            elif name not in controls:
                raise ValueError(f"{name} is an argument of a view but has no values")
        return snapshot(function), [name for name in controls if name in parameters]

    uses = [bound(view) for view in views]
    if idle := set(controls).difference(*(names for _, names in uses)):
        raise ValueError(f"{', '.join(sorted(idle))} would move no view")
    shown = {name: name.replace("_", " ") for name in controls} | _SYMBOLS | dict(labels or {})
    made = {
        name: Control.of(name, shown[name], options, defaults.get(name, inspect.Parameter.empty))
        for name, options in controls.items()
    }
    for control in made.values():
        control.values[:] = map(snapshot, control.values)
    positions = {label: dict(values) for label, values in (presets or {}).items()}
    for label, values in positions.items():
        for name, value in values.items():
            if name not in made or value not in made[name].values:
                raise ValueError(f"{label!r} sets {name} to {value!r}, which no control offers")
    rules = {name: bound(rule) for name, rule in (active or {}).items()}
    if unknown := rules.keys() - made.keys():
        raise ValueError(f"active names {', '.join(sorted(unknown))}, which is not a control")
    sliders = [name for name in typed if name in made and made[name].is_slider]
    return Explorer(uses, made, rules, positions, sliders, origin_of().corpus)
