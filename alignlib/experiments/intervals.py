"""Confidence intervals, and the verdicts that rest on them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from alignlib._support import checks


@dataclass(frozen=True)
class Interval:
    """A mean with its confidence interval. ``f"{interval:+.2f}"`` formats all three numbers."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = re.sub(r"^([-+ ]?)z?", r"\1z", spec or "+.3f")  # Never -0.000.
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def paired_bootstrap(
    a: Any, b: Any = None, *, level: float = 0.95, resamples: int = 2000, seed: int = 0
) -> Interval:
    """The mean of ``a - b`` over paired observations (of ``a``, if alone), with its interval."""
    level = checks.number("level", level, maximum=1, strict=True)
    resamples = checks.integer("resamples", resamples)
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
