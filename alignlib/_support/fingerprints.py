"""Digests of values and of code, for the keys of caches."""

import dis
import hashlib
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from alignlib._support.digests import digest

PACKAGE = Path(__file__).parents[1]


def fingerprint(thing: Any) -> str:
    """A digest of a value. An object can offer its own as a ``fingerprint`` attribute."""
    pickler = _KeyPickler()
    pickler.dump(thing)
    return pickler.total.hexdigest()


def files_fingerprint(paths: Iterable[Path]) -> str:
    """A digest of some files' names and contents."""
    return digest(*(part for path in sorted(paths) for part in (path.name, path.read_bytes())))


@cache
def library_fingerprint() -> str:
    """A digest of the algorithms' source, and of the version of everything that is installed."""
    files = (path for path in PACKAGE.rglob("*.*") if path.is_file())
    sources = [p for p in files if p.parent.name not in ("display", "cli", "__pycache__")]
    installed = {found.name for folder in sys.path for found in Path(folder).glob("*.dist-info")}
    return digest(files_fingerprint(sources), *sorted(installed), sys.version)[:16]


def _is_covered(module: str | None, file: str | None = None) -> bool:
    """Whether `library_fingerprint` covers a module. The reader's own and the book's it cannot."""
    file = file or getattr(sys.modules.get(module or ""), "__file__", None) or ""
    package = (module or "").partition(".")[0]
    return package in ("alignlib", *sys.stdlib_module_names) or (
        package not in ("__main__", "alignbook") and "-packages" in file
    )


def code_in(code: CodeType) -> Iterator[CodeType]:
    """A code object, and those of the functions and classes inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_in(constant)


@cache
def _imported_files(code: CodeType) -> list[Path]:
    """The reader's modules that a function imports in its body."""
    files = []
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError, ValueError):
                found = find_spec(step.argval)
                if found and found.origin and not _is_covered(found.name, found.origin):
                    files.append(Path(found.origin))
    return files


def _used_by(function: FunctionType) -> list[Any]:
    """The globals, modules' members and environment variables that a function names."""
    codes = list(code_in(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    spaces, used = [function.__globals__], []
    for space in spaces:  # It grows by each module of the reader's that is named.
        for name in filter(space.__contains__, names):
            used.append([name, value := space[name]])
            own = isinstance(value, ModuleType) and not _is_covered(value.__name__)
            if own and all(vars(value) is not known for known in spaces):
                spaces.append(vars(value))
    if {"environ", "getenv"}.intersection(names):
        strings = (c for code in codes for c in code.co_consts if isinstance(c, str))
        used.append([os.environ.get(name) for name in strings if name.isidentifier()])
    return [used, files_fingerprint(path for code in codes for path in _imported_files(code))]


def _members_of(owner: type) -> Iterator[Any]:
    """The methods and constants that the author of a class wrote."""
    for name, member in vars(owner).items():
        for wrapped in ("fget", "func", "__func__"):  # Properties, class and static methods.
            member = getattr(member, wrapped, member)
        reserved = name.startswith(("__", "_abc")) or name.endswith("_")
        if not reserved or (isinstance(member, FunctionType) and "annotate" not in name):
            yield [name, member]


class _KeyPickler(pickle.Pickler):
    """Pickles into a digest. The reader's functions count with all that they refer to."""

    def __init__(self) -> None:
        self.total = hashlib.sha256()
        super().__init__(self, protocol=5)
        self.fast = True  # No memo: equal values must give equal bytes.
        self._seen: list[Any] = []

    def write(self, data: Any) -> None:
        self.total.update(data.raw() if isinstance(data, pickle.PickleBuffer) else data)

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            return [thing.__name__]
        if isinstance(thing, CodeType):
            names = [thing.co_names, thing.co_varnames]
            return [thing.co_code, *names, thing.co_consts, thing.co_exceptiontable]
        if isinstance(thing, set | frozenset):
            return sorted(map(fingerprint, thing))
        if isinstance(thing, FunctionType | type):
            return self._describe(thing)
        if hasattr(thing, "__wrapped__"):  # functools.cache and the like
            return [thing.__wrapped__]
        known = getattr(thing, "fingerprint", None)
        return [type(thing).__name__, known] if isinstance(known, str) else None

    def _describe(self, thing: Any) -> list[Any]:
        name, covered = [thing.__module__, thing.__qualname__], _is_covered(thing.__module__)
        if covered and (isinstance(thing, type) or "<" not in thing.__qualname__):
            return name
        if thing in self._seen:
            return [*name, self._seen.index(thing)]
        self._seen.append(thing)
        if isinstance(thing, type):
            return [*name, thing.__bases__, list(_members_of(thing))]
        # A library's wrapper has state, such as a memo, that says nothing of the result.
        if hasattr(thing, "__wrapped__") and thing.__globals__["__name__"] == "alignlib._cache":
            return [thing.__wrapped__]
        used = [] if covered or _is_covered(thing.__globals__.get("__name__")) else _used_by(thing)
        enclosed = [cell.cell_contents for cell in thing.__closure__ or ()]
        return [*name, thing.__code__, thing.__defaults__, thing.__kwdefaults__, used, enclosed]
