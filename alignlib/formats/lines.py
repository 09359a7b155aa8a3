"""The one reader that turns a file into lines of text."""

import codecs
import gzip
import os
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from alignlib._support.files import FilePath

MAX_LINE = 1_000_000  # characters
_CHUNK = 1 << 18


def file_name(path: FilePath) -> str:
    """What a message calls the file."""
    return "standard input" if path == "-" else os.fspath(path)


def extension(path: FilePath) -> str:
    """The extension in lower case, without its dot and before any ``.gz``."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix[1:]


def line_error(path: FilePath, line: int, cause: str) -> ValueError:
    """An error that names the file, the line and the cause."""
    return ValueError(f"{file_name(path)}, line {line}: {cause}")


def listed(numbers: Iterable[int], most: int = 100) -> str:
    """Rising numbers for a message, as ``2, 5-9``."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:most])
    return shown + (f" and {sum(map(len, runs[most:])):,} more" if runs[most:] else "")


def read_chunks(path: FilePath) -> Iterator[bytes]:
    """Yield the bytes of a file, a pipe or ``-`` as they arrive, unpacking gzip."""
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        zipped = stream.peek(1).startswith(b"\x1f")
        read = stack.enter_context(gzip.open(stream)).read if zipped else stream.read1
        try:
            yield from iter(lambda: read(_CHUNK), b"")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{file_name(path)}: damaged or cut-off gzip ({error})") from None


class TextFile:
    """A file, a pipe or ``-``, which each method reads from its start.

    What a pipe gives is kept in a temporary file for the next pass, until ``last_pass`` is set.
    """

    def __init__(self, path: FilePath, encoding: str | None, option: str = "--encoding") -> None:
        self.path, self.name, self.option = path, file_name(path), option
        self.encoding, self.last_pass = encoding or "utf-8", False
        self.newline, self.has_bom = "\n", False  # As `blocks` finds them.
        self._pipe = read_chunks(path) if path == "-" or not os.path.isfile(path) else None
        self._kept = tempfile.SpooledTemporaryFile(16 * _CHUNK)  # noqa: SIM115
        weakref.finalize(self, self._kept.close)

    def chunks(self) -> Iterator[bytes]:
        """The bytes."""
        if self._pipe is None:
            yield from read_chunks(self.path)
            return
        self._kept.seek(0)
        yield from iter(partial(self._kept.read, _CHUNK), b"")
        for chunk in self._pipe:
            if not self.last_pass:
                self._kept.write(chunk)
            yield chunk

    def decoded(self) -> Iterator[str]:
        """The characters, in pieces that end anywhere."""
        try:
            "".encode(self.encoding)
        except LookupError:
            cause = f"encoding ({self.option}) {self.encoding!r} is not a known encoding"
            raise ValueError(f"{self.name}: {cause}") from None
        not_text = (
            f"not {self.encoding} text; give its {self.option}, such as utf-8, cp1252 or utf-16 "
            "(NUL characters, binary files, and archives other than gzip are not read)"
        )
        decoder, line = codecs.getincrementaldecoder(self.encoding)(), 1
        for chunk in chain(self.chunks(), [b""]):
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeError as error:
                text = chunk[: getattr(error, "start", 0)].decode(self.encoding, "ignore") + "\0"
            if "\0" in text:
                raise line_error(self.path, line + text.count("\n", 0, text.index("\0")), not_text)
            line += text.count("\n")
            yield text

    def blocks(self) -> Iterator[str]:
        """Many lines in each string, all ending in a line feed alone."""
        done, rest = 0, ""
        for piece in self.decoded():
            text = rest + piece
            if not done:
                self.has_bom |= text.startswith("\ufeff")
                self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
            text = text.replace("\r\n", "\n").replace("\ufeff", "")
            # A piece is shorter than the limit, so only a line begun earlier can pass it.
            if len(text) > MAX_LINE and "\n" not in text[: MAX_LINE + 1]:
                cause = f"longer than the limit of {MAX_LINE:,} characters; "
                raise line_error(self.path, done + 1, cause + "put one sentence on a line")
            if end := text.rfind("\n") + 1:
                yield text[:end]
            done, rest = done + text.count("\n"), text[end:]
        if not done and rest.count("\r") > 1:
            cause = "lines end in CR alone; save the file with LF or CRLF line ends"
            raise line_error(self.path, 1, cause)
        if rest:
            yield rest.removesuffix("\r") + "\n"

    def lines(self) -> Iterator[str]:
        """The lines, without their ends."""
        for block in self.blocks():
            yield from block[:-1].split("\n")


def read_lines(
    path: FilePath, encoding: str | None = "utf-8", *, option: str = "--encoding"
) -> Iterator[str]:
    """Yield the lines of a text file, without their ends.

    Only a line feed ends a line. A byte order mark and the CR of a CRLF are dropped.

    Parameters
    ----------
    path : path
        A file or pipe, plain or gzipped. ``"-"`` is standard input.
    encoding : str
        The file's encoding.
    option : str
        The command-line option that an error advises.

    Raises
    ------
    ValueError
        If the bytes are not text in that encoding, or a line has over 1,000,000 characters.
    """
    for block in read_blocks(path, encoding, option=option):
        yield from block[:-1].split("\n")


def read_blocks(
    path: FilePath, encoding: str | None = "utf-8", *, option: str = "--encoding"
) -> Iterator[str]:
    """As `read_lines`, but yield many lines in one string, each ending in a line feed."""
    file = TextFile(path, encoding, option)
    file.last_pass = True
    return file.blocks()
