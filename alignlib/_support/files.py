"""Where files are kept, and writing them so that no reader sees half of one."""

import errno
import gzip
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TextIO

import platformdirs

FilePath = str | os.PathLike[str]

_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def cache_folder() -> Path:
    """The folder for results that can be computed again: ALIGNLIB_CACHE, or the user's cache."""
    chosen = os.environ.get("ALIGNLIB_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("alignlib")


class Outputs:
    """Files that are all replaced when the ``with`` block succeeds, and otherwise none is.

    A file that is replaced keeps its permissions, and a read-only one is refused. A pipe, a
    device or an open stream cannot be replaced, so it is written at once.
    """

    def __init__(self) -> None:
        self._streams = ExitStack()
        self._scratch_for: dict[Path, Path] = {}

    def path(self, path: FilePath) -> Path:
        """An empty scratch file, which will replace ``path``."""
        given = Path(path)
        if given.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(given))
        if str(given).startswith(_DESCRIPTORS) or (given.exists() and not given.is_file()):
            return given
        final = given.resolve()
        if final in self._scratch_for:
            raise ValueError(f"two outputs are both {given}; write to another file")
        if not final.parent.is_dir():
            raise FileNotFoundError(f"cannot write {given}: its folder does not exist")
        if final.exists() and not os.access(final, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(given))
        scratch = self._scratch_for[final] = _beside(final)
        try:
            scratch.touch()
        except OSError as error:
            del self._scratch_for[final]
            raise OSError(error.errno, error.strerror, str(given)) from None
        with suppress(OSError):  # The file may be new, or its file system without permissions.
            shutil.copymode(final, scratch)
        return scratch

    def text(self, path: FilePath) -> TextIO:
        """A UTF-8 stream, gzipped for a ``.gz`` name. ``"-"`` is standard output."""
        if path == "-":
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", newline="\n")
            self._streams.callback(sys.stdout.flush)
            return sys.stdout
        # Appending spares what a stream such as /dev/stdout already holds.
        binary: Any = self._streams.enter_context(self.path(path).open("ab"))
        if os.fspath(path).lower().endswith(".gz"):
            binary = gzip.GzipFile("", "wb", 1, binary, mtime=0)
        return self._streams.enter_context(io.TextIOWrapper(binary, "utf-8", newline="\n"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        try:
            self._streams.__exit__(*failure)  # A full disk often shows only on closing.
            if failure[0] is None:
                self._replace()
        finally:
            for scratch in self._scratch_for.values():
                scratch.unlink(missing_ok=True)

    def _replace(self) -> None:
        """Set each old file aside until the last new one is in place."""
        moves = list(self._scratch_for.items())
        old = {final: _beside(final) for final, _ in moves[:-1] if final.exists()}
        with ExitStack() as undo:
            for final, scratch in moves:
                if final in old:
                    undo.callback(final.rename(old[final]).replace, final)
                scratch.replace(final)
                if final != moves[-1][0]:
                    undo.callback(final.unlink)
            undo.pop_all()
        for path in old.values():
            path.unlink()


def _beside(path: Path) -> Path:
    # Writers go by the extension, and the name must not outgrow the file system's limit.
    return path.with_name(f".partial-{secrets.token_hex(4)}-{path.name[-40:]}")


@contextmanager
def atomic_path(path: FilePath) -> Iterator[Path]:
    """`Outputs.path`, for a file on its own."""
    with Outputs() as outputs:
        yield outputs.path(path)


@contextmanager
def write_text(path: FilePath) -> Iterator[TextIO]:
    """`Outputs.text`, for a file on its own."""
    with Outputs() as outputs:
        yield outputs.text(path)


def write_chunks(path: FilePath, chunks: Iterable[bytes]) -> None:
    """As `write_text`, for text that is already encoded."""
    with write_text(path) as stream:
        stream.buffer.writelines(chunks)
