"""Compiling hot loops, and spreading them over threads."""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

Item = TypeVar("Item")
Result = TypeVar("Result")


def _files_used(function: Any, seen: set[Any]) -> set[str]:
    """Source files of a kernel and of every kernel that it calls."""
    seen.add(function)
    files = {inspect.getfile(function)}
    for name in function.__code__.co_names:
        callee = function.__globals__.get(name)
        if is_jitted(callee) and callee.py_func not in seen:
            files |= _files_used(callee.py_func, seen)
    return files


class _CalleeAwareCache(FunctionCache):
    """numba watches only a kernel's own file, and would keep stale code from any other."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        sources = b"".join(Path(f).read_bytes() for f in sorted(_files_used(self._py_func, set())))
        return (*super()._index_key(sig, codegen), hashlib.sha256(sources).hexdigest())


def kernel(function: Any = None, **options: Any) -> Any:
    """Compile with numba, without the GIL, and keep the machine code on disk."""
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # No folder is writable: compile in each process.
        compiled._cache = _CalleeAwareCache(function)
    return compiled


def thread_count() -> int:
    """The number of threads to use: all cores, unless NUMBA_NUM_THREADS says fewer."""
    return int(numba.get_num_threads())


def map_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield ``work(item)`` in order, computed on all threads.

    Ctrl-C takes effect between items, so each should take well under a second.
    """
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads <= 1:
        yield from map(work, items)
        return
    # Workers get one thread each, so that nested calls do not multiply threads.
    with ThreadPoolExecutor(threads, initializer=numba.set_num_threads, initargs=(1,)) as pool:
        yield from pool.map(work, items)


def blocks(count: int, size: int) -> list[tuple[int, int]]:
    """Cut ``range(count)`` into (start, stop) blocks of at most ``size``."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
