"""Where files are kept, and writing them so that no reader sees half of one."""

import errno
import gzip
import io
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import platformdirs

FilePath = str | os.PathLike[str]

_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def cache_folder() -> Path:
    """The folder for results that can be computed again: ALIGNLIB_CACHE, or the user's cache."""
    chosen = os.environ.get("ALIGNLIB_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("alignlib")


@contextmanager
def atomic_path(path: FilePath) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` only if the block succeeds.

    A file that is replaced keeps its permissions, and a read-only one is refused.
    """
    given = Path(path)
    if given.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(given))
    if str(given).startswith(_DESCRIPTORS) or (given.exists() and not given.is_file()):
        yield given  # A pipe, a device or an open stream cannot be replaced.
        return
    final = given.resolve()
    if not final.parent.is_dir():
        raise FileNotFoundError(f"cannot write {given}: its folder does not exist")
    if final.exists() and not os.access(final, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(given))
    # Writers go by the extension, and the name must not outgrow the file system's limit.
    scratch = final.with_name(f".partial-{secrets.token_hex(4)}-{final.name[-40:]}")
    try:
        scratch.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from None
    try:
        if final.exists():
            with suppress(OSError):  # Some file systems have no permissions.
                shutil.copymode(final, scratch)
        yield scratch
        scratch.replace(final)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def write_text(path: FilePath) -> Iterator[TextIO]:
    """A UTF-8 file with LF line ends that appears only when whole. A ``.gz`` name is gzipped."""
    # The scratch file is empty. Appending spares what a stream such as /dev/stdout already holds.
    with atomic_path(path) as scratch, scratch.open("ab") as file:
        zipped = os.fspath(path).lower().endswith(".gz")
        binary: Any = gzip.GzipFile("", "wb", 1, file, mtime=0) if zipped else file
        with io.TextIOWrapper(binary, "utf-8", newline="\n") as stream:
            yield stream


def write_chunks(path: FilePath, chunks: Iterable[bytes]) -> None:
    """As `write_text`, for text that is already encoded."""
    with write_text(path) as stream:
        stream.buffer.writelines(chunks)
