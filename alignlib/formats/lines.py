"""The one reader that turns a file into lines of text."""

import codecs
import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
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


def read_lines(
    path: FilePath, encoding: str = "utf-8", *, option: str = "--encoding"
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
    path: FilePath, encoding: str = "utf-8", *, option: str = "--encoding"
) -> Iterator[str]:
    """As `read_lines`, but yield many lines in one string, each ending in a line feed."""
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"encoding ({option}) {encoding!r} is not a known encoding") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    not_text = (
        f"not {encoding} text; give its {option}, such as cp1252 or utf-16 "
        "(binary files, and archives other than gzip, are not read)"
    )
    done, rest = 0, ""
    chunks = read_chunks(path)
    while True:
        chunk = next(chunks, b"")
        try:
            text = rest + decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            before = chunk[: getattr(error, "start", 0)].decode(encoding, "ignore")
            raise line_error(path, done + before.count("\n") + 1, not_text) from None
        if "\0" in text:
            raise line_error(path, done + text.count("\n", 0, text.index("\0")) + 1, not_text)
        text = text.replace("\r\n", "\n").replace("\ufeff", "")
        # A chunk is shorter than the limit, so only a line begun in an earlier one can pass it.
        if len(text) > MAX_LINE and "\n" not in text[: MAX_LINE + 1]:
            cause = f"longer than the limit of {MAX_LINE:,} characters; put one sentence on a line"
            raise line_error(path, done + 1, cause)
        end = text.rfind("\n") + 1
        if end:
            yield text[:end]
        done, rest = done + text.count("\n"), text[end:]
        if not chunk:
            break
    if not done and rest.count("\r") > 1:
        raise line_error(path, 1, "lines end in CR alone; save the file with LF or CRLF line ends")
    if rest:
        yield rest.removesuffix("\r") + "\n"
