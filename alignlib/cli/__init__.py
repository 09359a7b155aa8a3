"""The ``alignlib`` command.

Each command is a module with ``add_arguments`` and ``run``. Its docstring is its help, and it
imports the algorithms inside ``run`` so that ``--help`` is instant.
"""

import argparse
import gc
import os
import pkgutil
import signal
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from alignlib import __version__
from alignlib._support.extras import MissingExtra
from alignlib.cli._streams import check_files


def build_parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The top parser, and each command's."""
    parser = argparse.ArgumentParser(
        prog="alignlib", description="Word alignment, phrase tables, translation and tuning."
    )
    parser.add_argument("--version", action="version", version=f"alignlib {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(__path__):
        if found.name.startswith("_"):
            continue
        module = import_module(f"{__name__}.{found.name}")
        about = module.__doc__ or ""
        command = commands.add_parser(found.name, help=about.partition("\n")[0], description=about)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser, dict(commands.choices)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser, commands = build_parsers()
    if argv and argv[0] in commands:  # Lets an option stand between two file names.
        return commands[argv[0]].parse_intermixed_args(argv[1:])
    return parser.parse_args(argv)


def _show_warning(shown: set[str], message: Warning | str, *_: object, **__: object) -> None:
    if str(message) not in shown:
        shown.add(str(message))
        print(f"alignlib: warning: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and turn bad input into a one-line message."""
    try:
        arguments = _parse(sys.argv[1:] if argv is None else argv)
        check_files(arguments)
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = partial(_show_warning, set())
            arguments.run(arguments)
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as head, has left. Keep the flush at exit from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, MissingExtra) as error:
        named = isinstance(error, OSError) and error.filename
        cause = f"{named}: {getattr(error, 'strerror', '')}" if named else error
        print(f"alignlib: error: {cause}", file=sys.stderr)
        return 1
    except (MemoryError, RuntimeError) as error:
        # A thread cannot start when there is no room for its stack.
        if isinstance(error, RuntimeError) and "start new thread" not in str(error):
            raise
        print("alignlib: error: not enough memory for this input", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("alignlib: interrupted", file=sys.stderr)
        return 130
    return 0


def program() -> int:
    """`main`, in a process of its own."""
    # Commands spread their own work over threads, beside which BLAS's would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes many objects and no garbage, and nothing needs collecting at exit.
    gc.set_threshold(100_000)
    # Leaving by an exception removes unfinished output files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    status = main()
    gc.freeze()
    return status
