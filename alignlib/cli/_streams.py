"""The files and standard streams that a command reads and writes."""

import argparse
import os
import stat
import sys
from collections.abc import Iterable

from alignlib._support.files import FilePath


class Input(str):
    """The type of an argument that names a file to read, or ``-``."""


class Output(str):
    """The type of an argument that names a file to write, or ``-``."""


def _identity(path: Input | Output) -> object:
    """What is equal for all names of one file. None for a pipe or a device, which keep nothing."""
    stream = sys.stdin if isinstance(path, Input) else sys.stdout
    if path == "-" and stream is None:
        raise ValueError(f"{_described(path)} is closed")
    try:
        status = os.stat(stream.fileno() if path == "-" else path)
    except OSError:
        return None if path == "-" or isinstance(path, Input) else os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _described(path: Input | Output) -> str:
    role = "input" if isinstance(path, Input) else "output"
    return f"standard {role}" if path == "-" else f"the {role} {path}"


def check_files(arguments: argparse.Namespace, more_inputs: Iterable[FilePath] = ()) -> None:
    """Refuse a command that would write over one of its own inputs or results.

    ``more_inputs`` are files that it reads although no argument names them, such as a model's.
    """
    values = [v for a in vars(arguments).values() for v in (a if isinstance(a, list) else [a])]
    inputs = [path for path in values if isinstance(path, Input)]
    inputs += [Input(os.fspath(path)) for path in more_inputs]
    outputs = [path for path in values if isinstance(path, Output)]
    if inputs.count(Input("-")) > 1:
        raise ValueError("only one input can be standard input")
    if outputs.count(Output("-")) > 1:
        raise ValueError("only one result can go to standard output; give -o a file")
    used: dict[object, Input | Output] = {_identity(path): path for path in inputs}
    for path in outputs:
        identity = _identity(path)
        if identity and identity in used:
            raise ValueError(
                f"{_described(path)} is also {_described(used[identity])}; write to another file"
            )
        used[identity] = path


def note(message: str) -> None:
    """Say one line on standard error."""
    print(f"alignlib: {message}", file=sys.stderr)
