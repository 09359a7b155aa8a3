"""A button that uploads a large file, which ipywidgets' own loses without a word."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import anywidget
import traitlets

MAX_BYTES = 1_000_000_000


class Upload(anywidget.AnyWidget):
    """Saves the reader's file in a temporary folder, and calls ``done`` with its path.

    ``started`` is called first, and ``failed`` with the cause in place of ``done``.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    label = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        label: str,
        started: Callable[[], None],
        done: Callable[[Path], None],
        failed: Callable[[str], None],
    ) -> None:
        super().__init__(label=label)
        self._started, self._done, self._failed = started, done, failed
        self._scratch = tempfile.TemporaryDirectory(prefix="alignlib-")
        self.folder = Path(self._scratch.name, "upload")
        self._file: dict[str, Any] = {"id": None}
        self.on_msg(lambda _, message, buffers: self.receive(message, *buffers))

    def receive(self, message: dict[str, Any], piece: bytes | None = None) -> None:
        """Take a file's name and size, or its next piece, and ask the browser for more."""
        if piece is None:
            self._file = message
            self._started()
        elif message["id"] != self._file["id"]:  # Another file has been chosen since.
            return
        name, size = PureWindowsPath(self._file["name"]).name, self._file["size"]
        try:
            if size > MAX_BYTES:
                raise OSError(f"it is over the limit of {MAX_BYTES / 1e6:,.0f} MB")
            if piece is None:
                shutil.rmtree(self.folder, ignore_errors=True)
                self.folder.mkdir()
            elif not piece:
                raise OSError("the browser could not read it")
            with (self.folder / name).open("ab") as file:
                file.write(piece or b"")
                offset = file.tell()
        except OSError as error:
            self.send({"id": message["id"]})
            self._failed(f"{name} was not uploaded: {error}. Type its path instead.")
            return
        self.send({"id": message["id"]} | ({"offset": offset} if offset < size else {}))
        if offset >= size:
            self._done(self.folder / name)
