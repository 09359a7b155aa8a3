"""A disk cache whose keys cover everything that a result depends on."""

import hashlib
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar

import joblib

from alignlib._support.files import atomic_path, cache_folder

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

PACKAGE = Path(__file__).parents[1]


def digest_files(paths: Iterable[Path]) -> str:
    """A digest of some files' names and contents."""
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


@cache
def library_fingerprint() -> str:
    """A digest of the algorithms' source and of the numerical libraries' versions."""
    sources = [p for p in PACKAGE.rglob("*.py") if p.parent.name not in ("display", "cli")]
    versions = [version(name) for name in ("numpy", "scipy", "numba", "pandas")]
    return joblib.hash([digest_files(sources), versions, sys.version])[:16]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_installed(thing: Any) -> bool:
    """Whether a function or class belongs to a package, rather than to the reader."""
    module = thing.__module__ or ""
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    package = module.partition(".")[0]
    return package in ("alignlib", *sys.stdlib_module_names) or (
        package != "__main__" and "site-packages" in file
    )


class _KeyPickler(pickle.Pickler):
    """Pickles into a digest. The reader's functions count with all that they refer to."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        super().__init__(self, protocol=5)
        self.fast = True  # No memo: equal values must give equal bytes.
        self._seen: list[Any] = []

    def write(self, data: Any) -> None:
        self.digest.update(data.raw() if isinstance(data, pickle.PickleBuffer) else data)

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            return [thing.__name__, getattr(thing, "__version__", "")]
        if isinstance(thing, CodeType):
            return [thing.co_code, thing.co_names, thing.co_varnames, thing.co_consts]
        if isinstance(thing, set | frozenset):
            return sorted(map(fingerprint, thing))
        if isinstance(thing, FunctionType | type):
            return self._describe(thing)
        if hasattr(thing, "__wrapped__"):  # functools.cache and the like
            return [thing.__wrapped__]
        known = getattr(thing, "fingerprint", None)
        return [type(thing).__name__, known] if isinstance(known, str) else None

    def _describe(self, thing: Any) -> list[Any]:
        name = [thing.__module__, thing.__qualname__]
        if thing in self._seen:
            return [*name, self._seen.index(thing)]
        self._seen.append(thing)
        if isinstance(thing, type):
            members = {} if _is_installed(thing) else vars(thing)
            methods = [getattr(member, "fget", member) for member in members.values()]
            return [*name, [m for m in methods if isinstance(m, FunctionType | int | float | str)]]
        if _is_installed(thing) and "<" not in thing.__qualname__:
            return name
        # A wrapper's own state, such as a lock or a memo, says nothing of the result.
        if hasattr(thing, "__wrapped__") and thing.__globals__ is globals():
            return [thing.__wrapped__]
        names = [] if _is_installed(thing) else sorted(set(_names_in(thing.__code__)))
        used = {name: thing.__globals__[name] for name in names if name in thing.__globals__}
        enclosed = [cell.cell_contents for cell in thing.__closure__ or ()]
        return [*name, thing.__code__, thing.__defaults__, thing.__kwdefaults__, used, enclosed]


def fingerprint(thing: Any) -> str:
    """A digest of a value. An object can offer its own as a ``fingerprint`` attribute."""
    pickler = _KeyPickler()
    pickler.dump(thing)
    return pickler.digest.hexdigest()


def result_path(key: Any) -> Path:
    """Where the result for a key is kept, under this version of the library."""
    return cache_folder() / "results" / library_fingerprint() / fingerprint(key)


def store(path: Path, result: Any) -> None:
    """Keep a result. An interrupted write leaves no file at ``path``."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with atomic_path(path) as scratch:
        joblib.dump(result, scratch)


def cached[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Keep a function's results on disk.

    The key covers the arguments, the function's code, the global values and functions that it
    uses, and the library's source, so a change to any of them computes afresh. It cannot cover a
    file that the function reads: pass in what the file holds.
    """

    @wraps(function)
    def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        path = result_path([function, args, sorted(kwargs.items())])
        if path.exists():
            return joblib.load(path)
        result = function(*args, **kwargs)
        store(path, result)
        return result

    return lookup


def remembered[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Keep a function's results in memory, under the keys of `cached`.

    `functools.cache` would go on giving old results after a notebook's earlier cell has changed.
    """
    results: dict[str, Result] = {}

    @wraps(function)
    def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = fingerprint([function, args, sorted(kwargs.items())])
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]

    return lookup
