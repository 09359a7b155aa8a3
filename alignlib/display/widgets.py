"""An explorer under a kernel: ipywidgets that compute each position when the reader moves to it."""

from collections.abc import Collection
from typing import Any

import ipywidgets

from alignlib.display.controls import Board, Control
from alignlib.display.outputs import html_of, styled


class _Input:
    """A control's widgets. A typed number becomes one more stop of its slider."""

    def __init__(self, control: Control, typed: bool) -> None:
        self.control, self.stops = control, list(zip(control.texts, control.values, strict=True))
        kind = ipywidgets.SelectionSlider if control.is_slider else ipywidgets.Dropdown
        self.picker = kind(options=control.texts, index=control.start, description=control.label)
        self.picker.style.description_width = "initial"
        self.box = ipywidgets.HBox([self.picker]).add_class(f"control-{control.name}")
        self.number = ipywidgets.Text(continuous_update=False) if typed else ipywidgets.Label()
        if control.is_slider:
            # The slider's own readout takes any text, and then shows a value that is not drawn.
            self.picker.readout = self.picker.continuous_update = False
            self.picker.layout.width, self.number.layout.width = "auto", "5.5em"
            self.box.children += (self.number,)

    @property
    def stop(self) -> tuple[str, Any]:
        return self.stops[self.picker.index]

    def move_to(self, value: Any) -> None:
        if value not in [known for _, known in self.stops]:
            self.stops = sorted([*self.stops, (f"{value:z.12g}", value)], key=lambda stop: stop[1])
            self.picker.options = [text for text, _ in self.stops]
        self.picker.index = [known for _, known in self.stops].index(value)


class LiveExplorer:
    """Holds the widgets, in ``box``, and keeps them in step."""

    def __init__(self, board: Board) -> None:
        self._board, self._is_moving = board, False
        self._inputs = {
            name: _Input(control, name in board.typed) for name, control in board.controls.items()
        }
        self._buttons = {label: self._button(label) for label in board.presets}
        self._note = ipywidgets.HTML().add_class("explorer-note")
        self._panels = [ipywidgets.HTML().add_class("explorer-view") for _ in board.views]
        items = [*(one.box for one in self._inputs.values()), *self._buttons.values(), self._note]
        bar = ipywidgets.Box(items, layout={"flex_flow": "row wrap"}).add_class("explorer-bar")
        self.box = ipywidgets.VBox([bar, *self._panels]).add_class("explorer")
        self._show_position()
        for panel, (view, names) in zip(self._panels, board.views, strict=True):
            panel.value = styled(board.draw(view, {n: self._inputs[n].stop for n in names}))
        for name, one in self._inputs.items():
            one.picker.observe(lambda _, name=name: self._moved([name]), "index")
            one.number.observe(lambda change, name=name: self._typed(name, change.new), "value")

    def _button(self, label: str) -> Any:
        button = ipywidgets.Button(description=label, layout={"width": "auto"})
        button.on_click(lambda _: self._move(self._board.presets[label]))
        return button

    def _typed(self, name: str, text: str) -> None:
        one = self._inputs[name]
        if text == one.stop[0]:
            return
        try:
            value = one.control.parse(text)
            value = dict(one.stops).get(f"{value:z.12g}", value)  # No two stops may read alike.
        except ValueError as error:
            self._show_position(f"{error} It stays at {one.stop[0]}.")
        else:
            self._move({name: value})

    def _move(self, values: dict[str, Any]) -> None:
        self._is_moving = True  # Draw once, and not at each position on the way.
        for name, value in values.items():
            self._inputs[name].move_to(value)
        self._is_moving = False
        self._moved(values)

    def _show_position(self, note: str = "") -> None:
        values = {name: one.stop[1] for name, one in self._inputs.items()}
        self._note.value = note and styled(html_of(note))
        for one in self._inputs.values():
            one.number.value = one.stop[0]
        for name, (rule, names) in self._board.rules.items():
            box = self._inputs[name].box
            mark = box.remove_class if rule(**{n: values[n] for n in names}) else box.add_class
            mark("explorer-idle")
        for label, button in self._buttons.items():
            is_here = self._board.presets[label].items() <= values.items()
            button.button_style = "primary" if is_here else ""

    def _moved(self, moved: Collection[str]) -> None:
        if self._is_moving:
            return
        self._show_position()
        outdated = [
            (panel.add_class("explorer-busy"), view, names)
            for panel, (view, names) in zip(self._panels, self._board.views, strict=True)
            if set(names) & set(moved)
        ]
        for panel, view, names in outdated:
            try:
                html = self._board.draw(view, {n: self._inputs[n].stop for n in names})
            except ValueError as error:
                html = html_of(f"Nothing can be shown at this position: {error}")
            except (Exception, KeyboardInterrupt) as error:  # Old numbers must not stay.
                html = html_of(f"Nothing can be shown at this position: {error!r}")
            panel.value = styled(html)
            panel.remove_class("explorer-busy")
