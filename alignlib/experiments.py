"""Running experiments: cached parallel grids, intervals and verdicts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

import joblib
import numba
import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from alignlib import _checks
from alignlib._cache import cached, fingerprint, remembered, result_path, store
from alignlib._kernels import thread_count
from alignlib._progress import progress

__all__ = ["Interval", "cached", "grid", "paired_bootstrap", "remembered", "verdict"]


def _on_one_thread(function: Callable[..., Any], point: dict[str, Any]) -> Any:
    before = thread_count()
    numba.set_num_threads(1)
    try:
        return function(**point)
    finally:
        numba.set_num_threads(before)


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
    results = {path: joblib.load(path) for path in paths if path.exists()}
    missing = {
        path: point for path, point in zip(paths, points, strict=True) if path not in results
    }
    if missing:
        parallel = joblib.Parallel(_job_count(), prefer="threads", return_as="generator")
        label = getattr(function, "__name__", "grid")
        with ThreadpoolController().limit(limits=1, user_api="blas"):
            tasks = (joblib.delayed(_on_one_thread)(function, point) for point in missing.values())
            done = progress(parallel(tasks), label, len(missing))
            for result, path in zip(done, missing, strict=True):
                store(path, result)
                results[path] = result
    return pd.DataFrame(
        {**point, **row}
        for point, path in zip(points, paths, strict=True)
        for row in ([results[path]] if isinstance(results[path], dict) else results[path])
    )


@dataclass(frozen=True)
class Interval:
    """A mean with its confidence interval. ``f"{interval:+.2f}"`` formats all three numbers."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or "+.3f"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def paired_bootstrap(
    a: Any, b: Any = None, *, level: float = 0.95, resamples: int = 2000, seed: int = 0
) -> Interval:
    """The mean of ``a - b`` over paired observations (of ``a``, if alone), with its interval."""
    level = _checks.number("level", level, maximum=1, strict=True)
    resamples = _checks.integer("resamples", resamples)
    a = np.asarray(a, float)
    b = np.zeros_like(a) if b is None else np.asarray(b, float)
    if a.ndim != 1 or a.shape != b.shape or len(a) == 0 or not np.isfinite(a - b).all():
        raise ValueError("a and b must be equally long, non-empty lists of finite numbers")
    differences = a - b
    if len(a) == 1:  # One observation says nothing of the spread.
        return Interval(float(differences[0]), -np.inf, np.inf)
    random = np.random.default_rng(seed)
    means = differences[random.integers(len(a), size=(resamples, len(a)))].mean(axis=1)
    low, high = np.quantile(means, [(1 - level) / 2, (1 + level) / 2])
    return Interval(float(differences.mean()), float(low), float(high))


def verdict(*gains: Interval) -> str:
    """Judge the claim that every gain is above zero: "holds", "doesn't hold" or "unclear"."""
    if not gains:
        raise ValueError("gains must hold at least one interval")
    if any(gain.high < 0 for gain in gains):
        return "doesn't hold"
    return "holds" if all(gain.low > 0 for gain in gains) else "unclear"
