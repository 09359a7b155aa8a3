"""Compiling hot loops, and spreading them over threads."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted

from alignlib._support.digests import digest

_in_worker = ContextVar("in_worker", default=False)


def kernel(function: Any = None, **options: Any) -> Any:
    """Compile with numba, without the GIL, and keep the machine code on disk."""
    if function is None:
        return partial(kernel, **options)
    # numba watches only a kernel's own file, and would keep stale code from any other. It files
    # machine code under the kernel's name, so the name carries a digest of the imported kernels.
    imported = [
        (value.py_func.__qualname__, Path(inspect.getfile(value.py_func)).read_bytes())
        for value in function.__globals__.values()
        if is_jitted(value) and value.__module__ != function.__module__
    ]
    if imported:
        function.__qualname__ += "_" + digest(*(part for pair in imported for part in pair))[:8]
    compiled = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        return compiled(cache=True)
    except RuntimeError:  # No folder is writable: compile in each process.
        return compiled()


def thread_count() -> int:
    """The number of threads to use: all cores, unless NUMBA_NUM_THREADS says fewer."""
    if _in_worker.get():
        return 1
    try:
        numba.threading_layer()
    except ValueError:
        # `get_num_threads` would start OpenMP, which then kills any forked child that uses it.
        return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    return int(numba.get_num_threads())


def on_one_thread[Result](work: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
    """Call ``work`` as one worker among several, so that nested calls do not multiply threads."""
    with _in_worker.set(True):
        return work(*args, **kwargs)


def map_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Yield ``work(item)`` in order, computed on all threads and only a few items ahead.

    Ctrl-C takes effect between items, so each should take well under a second.
    """
    threads = thread_count()
    if threads == 1 or (isinstance(items, list) and len(items) < 2):
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(partial(on_one_thread, work), items, buffersize=4 * threads)


def blocks(count: int, size: int) -> list[tuple[int, int]]:
    """Cut ``range(count)`` into (start, stop) blocks of at most ``size``."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
