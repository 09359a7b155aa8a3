"""Coordinate descent for the lasso on a few columns: min ||y - X h||^2 + lam ||h||_1.

Each coefficient in turn moves to its own minimum, which is a soft threshold (Friedman et al.,
2010). Throughout, ``c`` holds the correlations X^T (y - X h), ``squares`` the columns' squared
lengths, and ``threshold`` is lam / 2. The *support* is the coefficients that are not zero.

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
    if value > threshold:
        return value - threshold
    if value < -threshold and not positive:
        return value + threshold
    return 0.0


@kernel
def kkt_violation(h: float, c: float, threshold: float, positive: bool) -> float:
    """How far one coefficient is from the optimality (Karush-Kuhn-Tucker) conditions.

    They are c = threshold * sign(h) on the support, and |c| <= threshold off it.
    """
    if h != 0:
        return abs(c - threshold if h > 0 else c + threshold)
    return abs(soft_threshold(c, threshold, positive))


@kernel
def coordinate_descent(
    gram: np.ndarray | None,
    columns: Columns | None,
    squares: np.ndarray,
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
            new = soft_threshold(correlation + squares[j] * h[j], threshold, positive) / squares[j]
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
            worst = violation if violation > tolerances[j] and violation > worst else worst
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
