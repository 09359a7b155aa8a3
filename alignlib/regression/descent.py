"""Coordinate descent for the lasso on a few columns: min ||y - X h||^2 + lam ||h||_1.

Each coefficient in turn moves to its own minimum, which is a soft threshold (Friedman et al.,
2010). Throughout, ``c`` holds the correlations X^T (y - X h), ``rates`` the step sizes
1 / ||x_j||^2, and ``threshold`` is lam / 2. The *support* is the non-zero coefficients.

The columns come as their Gram matrix or, where that would be larger, as they are. The other
argument is None, and numba compiles only the branch that is used.
"""

from typing import NamedTuple

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.regression.vectors import Vectors, add_vector, dot_vector


class Columns(NamedTuple):
    """Some columns of a sparse X."""

    X: Vectors
    members: np.ndarray
    fit: np.ndarray  # Room for X times a step. Zero between uses.


@kernel
def soft_threshold(value: float, threshold: float, positive: bool) -> float:
    """Move ``value`` towards zero by ``threshold``, and stop at zero."""
    return max(value - threshold, 0.0) + (0.0 if positive else min(value + threshold, 0.0))


@kernel
def kkt_violation(h: float, c: float, threshold: float, positive: bool) -> float:
    """How far one coefficient is from the optimality (Karush-Kuhn-Tucker) conditions.

    They are c = threshold * sign(h) on the support, and |c| <= threshold off it. Where
    that holds with room to spare, the violation is negative.
    """
    off_support = (c if positive else abs(c)) - threshold
    return abs(c - np.copysign(threshold, h)) if h != 0 else off_support


@kernel(forceinline=True)
def coordinate_descent(
    gram: np.ndarray | None,
    columns: Columns | None,
    rates: np.ndarray,
    h: np.ndarray,
    c: np.ndarray,
    threshold: float,
    positive: bool,
    tolerances: np.ndarray,
    max_epochs: int,
) -> float:
    """Update ``h`` and ``c`` in place. Return the worst KKT violation above its tolerance, or 0."""
    worst = 0.0
    for _ in range(max_epochs):
        for j in range(len(h)):
            correlation = c[j]
            if columns is not None:  # Here c catches up only at the end of the epoch.
                correlation -= dot_vector(columns.X, columns.members[j], columns.fit)
            new = soft_threshold(h[j] + rates[j] * correlation, rates[j] * threshold, positive)
            step, h[j] = new - h[j], new
            if gram is not None and step != 0:
                for k in range(len(c)):
                    c[k] -= step * gram[j, k]
            if columns is not None and step != 0:
                add_vector(columns.X, columns.members[j], step, columns.fit)
        if columns is not None:
            correlate_fit(columns, -1.0, c)
        worst = 0.0
        for j in range(len(h)):
            violation = kkt_violation(h[j], c[j], threshold, positive)
            worst = max(worst, violation if violation > tolerances[j] else 0.0)
        if worst == 0:
            break
    return worst


@kernel
def correlate_fit(columns: Columns, weight: float, to: np.ndarray) -> None:
    """Add ``weight`` times X^T fit, and clear the fit."""
    for j in range(len(to)):
        to[j] += weight * dot_vector(columns.X, columns.members[j], columns.fit)
    for i in range(len(columns.fit)):
        columns.fit[i] = 0.0
