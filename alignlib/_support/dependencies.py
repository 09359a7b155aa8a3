"""Noting which files a computation reads, so that its result can expire with them."""

import os
import sys
import sysconfig
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from alignlib._support.digests import digest
from alignlib._support.files import cache_folder
from alignlib._support.fingerprints import PACKAGE

_LARGE = 1 << 20  # Bytes. A larger file is known by its size and times, not by its contents.
_WRITTEN = "written by the computation"
_files: ContextVar[dict[str, Any] | None] = ContextVar("files", default=None)


@dataclass(frozen=True)
class Traced[Result]:
    """A result, with the state of each file or folder that it was computed from."""

    result: Result
    files: dict[str, Any]

    def is_current(self) -> bool:
        """Whether all those files are as they were."""
        return all(_state(path) == state for path, state in self.files.items())

    def use(self) -> Result:
        """The result. A traced computation that takes it depends on the same files."""
        if (outer := _files.get()) is not None:
            outer |= self.files | outer
        return self.result


def trace[Result](work: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Traced[Result]:
    """Call ``work``, and note the files that it opens and the folders that it lists."""
    _listen()
    files: dict[str, Any] = {}
    with _files.set(files):
        result = work(*args, **kwargs)
    return Traced(result, {path: state for path, state in files.items() if state is not _WRITTEN})


def depend_on(path: str | os.PathLike[str]) -> None:
    """Note a file or folder, present or not, that decides a result although it is not opened."""
    if (files := _files.get()) is not None and os.fspath(path) not in files:
        files[os.fspath(path)] = _state(os.fspath(path))


def _state(path: str) -> Any:
    with _files.set(None):
        try:
            if os.path.isdir(path):
                return sorted(os.listdir(path))
            status = os.stat(path)
            if not os.path.isfile(path):
                return os.urandom(8)  # A pipe is never the same twice.
            if status.st_size > _LARGE:
                return status.st_size, status.st_mtime_ns, status.st_ctime_ns
            return digest(Path(path).read_bytes())
        except OSError:
            return None


def _is_data(path: str) -> bool:
    """Whether a file is the reader's, rather than code, a cache or part of the system."""
    caches = (cache_folder() / name for name in ("results", "corpora"))
    python = map(sysconfig.get_path, ("stdlib", "purelib"))
    folders: list[Any] = [*python, PACKAGE, *caches, "/proc", "/sys", os.devnull]
    full = Path(os.path.abspath(path))
    is_code = full.suffix in (".py", ".pyc", ".nbi", ".nbc")
    return not is_code and not any(full.is_relative_to(os.path.abspath(f)) for f in folders)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event not in ("open", "os.listdir", "os.scandir") or (files := _files.get()) is None:
        return
    if isinstance(args[0], int):
        return
    path = os.fsdecode(args[0] or ".")
    importing = event != "open" and "importlib" in sys._getframe(1).f_code.co_filename
    if event == "open" and args[2] & (os.O_WRONLY | os.O_CREAT):
        files.setdefault(path, _WRITTEN)
    elif not importing and _is_data(path):
        depend_on(path)


@cache
def _listen() -> None:
    sys.addaudithook(_audit)
