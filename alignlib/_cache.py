"""Keeping results, on disk or in memory, for as long as all that they depend on stands."""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

from alignlib._support.dependencies import Traced, trace
from alignlib._support.digests import digest
from alignlib._support.files import atomic_path, cache_folder
from alignlib._support.fingerprints import fingerprint, library_fingerprint


def _key(*parts: Any) -> str:
    # These choose the corpus of any function that calls `load_corpus` itself.
    return fingerprint([parts, os.environ.get("ALIGNLIB_CORPUS"), os.environ.get("ALIGNLIB_DATA")])


def result_path(key: Any) -> Path:
    """Where the result for a key is kept, under this version of the library."""
    return cache_folder() / "results" / library_fingerprint() / _key(key)


def load(path: Path) -> Traced[Any] | None:
    """A kept result, or None if it is missing, damaged or out of date."""
    with suppress(OSError, ImportError, AttributeError), path.open("rb") as file:
        checksum, pickled = file.readline(), file.read()
        if checksum.strip() == digest(pickled).encode():
            traced: Traced[Any] = pickle.loads(pickled)
            return traced if traced.is_current() else None
    return None


def store(path: Path, traced: Traced[Any]) -> None:
    """Keep a result under a checksum. Where nothing can be written, it is computed each time."""
    pickled = pickle.dumps(traced)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            file.writelines([f"{digest(pickled)}\n".encode(), pickled])


def cached[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Keep a function's results on disk.

    A result is computed afresh after a change to the arguments, the function's code, the global
    values and functions that it uses, the files that it opens, the chosen corpus, or any
    installed library. Only a file that compiled code opens by itself, such as a database, goes
    unseen: pass in what it holds.
    """

    @wraps(function)
    def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        path = result_path([function, args, sorted(kwargs.items())])
        if not (traced := load(path)):
            store(path, traced := trace(function, *args, **kwargs))
        return traced.use()

    return lookup


def remembered[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Keep a function's results in memory, for as long as `cached` would.

    `functools.cache` would go on giving old results after a notebook's earlier cell has changed.
    """
    results: dict[str, Traced[Result]] = {}

    @wraps(function)
    def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = _key(function, args, sorted(kwargs.items()))
        if key not in results or not results[key].is_current():
            results[key] = trace(function, *args, **kwargs)
        return results[key].use()

    return lookup
