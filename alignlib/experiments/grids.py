"""Calling a function over a grid of settings, in parallel, with a disk cache."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import joblib
import pandas as pd
from threadpoolctl import ThreadpoolController

from alignlib._cache import load, result_path, store
from alignlib._support.dependencies import trace
from alignlib._support.fingerprints import fingerprint
from alignlib._support.kernels import on_one_thread, thread_count
from alignlib._support.progress import progress


def _job_count() -> int:
    """The caller's ``n_jobs`` if set, and otherwise all threads or all of a cluster."""
    # Asked with a preference, joblib reports one job whatever was set.
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    _, chosen = joblib.parallel.get_active_backend()
    return chosen or (thread_count() if getattr(backend, "uses_threads", False) else -1)


def grid(function: Callable[..., Any], **axes: Any) -> pd.DataFrame:
    """Call a function at every combination of its arguments, in parallel, with a disk cache.

    Parameters
    ----------
    function
        Returns a dict of results, or a list of such dicts. Each point is kept as by `cached`.
    **axes
        The values of each argument. A string or a number is a single value.

    Returns
    -------
    DataFrame
        A row for each dict, with the arguments as its first columns.

    Notes
    -----
    Points run on threads. ``with joblib.parallel_config(backend="dask")`` sends them to a cluster.
    """
    values = [
        [v] if isinstance(v, str) or not isinstance(v, Iterable) else v for v in axes.values()
    ]
    points = [dict(zip(axes, point, strict=True)) for point in product(*values)]
    code = fingerprint(function)
    paths = [result_path([code, sorted(point.items())]) for point in points]
    results = {path: kept for path in paths if (kept := load(path))}
    missing = {
        path: point for path, point in zip(paths, points, strict=True) if path not in results
    }
    if missing:
        parallel = joblib.Parallel(_job_count(), prefer="threads", return_as="generator")
        label = getattr(function, "__name__", "grid")
        task = joblib.delayed(on_one_thread)
        with ThreadpoolController().limit(limits=1, user_api="blas"):
            tasks = (task(trace, function, **point) for point in missing.values())
            done = progress(parallel(tasks), label, len(missing))
            for traced, path in zip(done, missing, strict=True):
                store(path, traced)
                results[path] = traced
    found = (results[path].use() for path in paths)
    return pd.DataFrame(
        {**point, **row}
        for point, rows in zip(points, found, strict=True)
        for row in ([rows] if isinstance(rows, dict) else rows)
    )
