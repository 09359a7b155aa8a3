"""One progress bar for all long work."""

import os
import sys
from collections.abc import Iterable
from html import escape
from typing import Any

from tqdm import tqdm


def building_book() -> bool:
    """Whether this process is a kernel of the book's build, with no reader watching."""
    return "ALIGNLIB_BUILD" in os.environ


class _NotebookLine:
    """An output that is redrawn in place. A notebook would keep standard error, in pink."""

    encoding = "utf-8"
    _handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import HTML, display

        line = text.replace("\x1b[A", "").strip()
        shown = HTML(f"<pre>{escape(line)}</pre>" if line else "<span></span>")
        if self._handle is None and line:
            self._handle = display(shown, display_id=True)
        elif self._handle is not None and text.startswith("\r"):
            self._handle.update(shown)


def progress[Item](items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar once ``items`` has taken two seconds, in a terminal or a notebook only."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    watched = in_notebook or (sys.stderr is not None and sys.stderr.isatty())
    file: Any = _NotebookLine() if in_notebook else sys.stderr
    hidden = building_book() or not watched
    return tqdm(items, label, total, False, file, delay=2, mininterval=0.5, disable=hidden)
