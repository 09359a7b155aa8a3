"""The lasso kernel: min 1/2 ||y - X h||^2 + mu ||h||_1 over a working set of columns.

Coordinate descent finds which coefficients are non-zero. Conjugate gradients then solve for their
values, which descent alone would take thousands of sweeps to do when mu is small.

The set's *heavy* columns come first. They have so many instances that their products with the
rest of the set are read from X^T X. The *light* ones meet each other through their instances.
"""

from typing import NamedTuple

import numpy as np

from alignlib.regression._design import add_scaled, inner_kernel
from alignlib.regression._ties import Vectors

_REORDER = {"reassoc", "contract", "nsz"}  # Lets sums use vector instructions.
_SWEEPS = 10
_ZEROS = 3  # When so many coefficients have hit zero, a sweep will find the others sooner.


class WorkingSet(NamedTuple):
    """Room for the columns in play. Only the first ``size`` entries of a vector count."""

    members: np.ndarray
    h: np.ndarray
    c: np.ndarray  # X^T (y - X h)
    inverse_squares: np.ndarray
    slack: np.ndarray  # How far from optimal each correlation may stay.
    products: np.ndarray  # A row of ``size`` for each heavy member, end to end.
    fit: np.ndarray  # One entry an instance; zero between uses.
    step: np.ndarray
    gradient: np.ndarray
    direction: np.ndarray
    image: np.ndarray

    @classmethod
    def zeros(cls, instances: int, columns: int, products: int) -> WorkingSet:
        """Room for up to ``columns`` members."""
        h, c, inverse_squares, slack, *spare = np.empty((8, columns))
        members, fit = np.empty(columns, np.uint32), np.zeros(instances)
        return cls(members, h, c, inverse_squares, slack, np.empty(products), fit, *spare)


@inner_kernel(fastmath=_REORDER)
def _dot(a: np.ndarray, b: np.ndarray, count: int) -> float:
    total = 0.0
    for k in range(count):
        total += a[k] * b[k]
    return total


@inner_kernel
def violation(h: float, c: float, mu: float, positive: bool) -> float:
    """How far a coefficient's correlation is from what optimality asks of it."""
    if h != 0:
        return abs(c - np.copysign(mu, h))
    return (c if positive else abs(c)) - mu


@inner_kernel
def _coordinate_minimum(h: float, c: float, inverse: float, mu: float, positive: bool) -> float:
    above = max(h + (c - mu) * inverse, 0.0)
    return above if positive else above + min(h + (c + mu) * inverse, 0.0)


@inner_kernel
def _collect_fit(columns: Vectors, ws: WorkingSet, heavy: int, size: int, out: np.ndarray) -> None:
    """Set the light members' entries of ``out`` to their products with ``fit``, and clear it."""
    starts, rows, values = columns
    entries = 0
    for k in range(heavy, size):
        j, total = ws.members[k], 0.0
        for e in range(starts[j], starts[j + 1]):
            total += values[e] * ws.fit[rows[e]]
        out[k] = total
        entries += starts[j + 1] - starts[j]
    if entries * 4 > len(ws.fit):
        for i in range(len(ws.fit)):
            ws.fit[i] = 0.0
    else:
        for j in ws.members[heavy:size]:
            for e in range(starts[j], starts[j + 1]):
                ws.fit[rows[e]] = 0.0


@inner_kernel
def _multiply(columns: Vectors, ws: WorkingSet, heavy: int, size: int) -> None:
    """image = X^T X direction, within the set."""
    starts, rows, values = columns
    for k in range(heavy, size):
        j, weight = ws.members[k], ws.direction[k]
        for e in range(starts[j], starts[j + 1]):
            ws.fit[rows[e]] += weight * values[e]
    _collect_fit(columns, ws, heavy, size, ws.image)
    for k in range(heavy):
        row = ws.products[k * size :]
        ws.image[k] = _dot(row, ws.direction, size)
        if ws.direction[k] != 0:
            add_scaled(row[heavy:], ws.direction[k], ws.image[heavy:], size - heavy)


@inner_kernel
def _sweep(
    columns: Vectors, ws: WorkingSet, heavy: int, size: int, mu: float, positive: bool
) -> None:
    """Minimise over each coefficient in turn, until no sign changes or a few times over."""
    starts, rows, values = columns
    h, c = ws.h, ws.c
    for _ in range(_SWEEPS):
        changes = 0
        for k in range(heavy, size):
            j, correlation = ws.members[k], c[k]
            for e in range(starts[j], starts[j + 1]):
                correlation -= values[e] * ws.fit[rows[e]]
            new = _coordinate_minimum(h[k], correlation, ws.inverse_squares[k], mu, positive)
            step = ws.step[k] = new - h[k]
            changes += (new == 0) != (h[k] == 0)
            h[k] = new
            for e in range(starts[j], starts[j + 1]):
                ws.fit[rows[e]] += step * values[e]
        for k in range(heavy):
            row = ws.products[k * size :]
            c[k] -= _dot(row[heavy:], ws.step[heavy:], size - heavy)
            new = _coordinate_minimum(h[k], c[k], ws.inverse_squares[k], mu, positive)
            if new != h[k]:
                add_scaled(row, h[k] - new, c, size)
                changes += (new == 0) != (h[k] == 0)
                h[k] = new
        if changes == 0:
            break
    _collect_fit(columns, ws, heavy, size, ws.image)
    for k in range(heavy, size):
        c[k] -= ws.image[k]


@inner_kernel(fastmath=_REORDER)
def _conjugate_gradients(
    columns: Vectors, ws: WorkingSet, heavy: int, size: int, mu: float, loose: float
) -> int:
    """Minimise over the non-zero coefficients, keeping their signs. Return the steps taken.

    A coefficient that reaches zero stays there, and the others carry on.
    """
    h, c, gradient, direction, image = ws.h, ws.c, ws.gradient, ws.direction, ws.image
    for k in range(size):
        direction[k] = 0.0
    previous, zeros = np.inf, 0
    limit = 100 + 4 * size  # Rounding keeps an ill-conditioned solve from ending in `size` steps.
    for steps in range(limit):
        length, unsettled = 0.0, 0
        for k in range(size):
            gradient[k] = c[k] - np.copysign(mu, h[k]) if h[k] != 0 else 0.0
            length += gradient[k] * (gradient[k] * ws.inverse_squares[k])
            unsettled += abs(gradient[k]) > 0.5 * max(ws.slack[k], loose)
        if unsettled == 0:
            return steps
        momentum, slope = length / previous, 0.0
        for k in range(size):
            onward = gradient[k] * ws.inverse_squares[k] + momentum * direction[k]
            direction[k] = onward if h[k] != 0 else 0.0
            slope += gradient[k] * direction[k]
        _multiply(columns, ws, heavy, size)
        curvature = _dot(direction, image, size)
        # Dependent columns give directions with no curvature, which end where a sign would change.
        distance = slope / curvature if curvature > 0 else np.inf
        blocker = -1
        for k in range(size):
            if h[k] * (h[k] + distance * direction[k]) < 0:
                distance, blocker = -h[k] / direction[k], k
        if not 0 < distance < np.inf:
            return steps
        add_scaled(direction, distance, h, size)
        add_scaled(image, -distance, c, size)
        previous = length
        if blocker >= 0:
            h[blocker], previous = 0.0, np.inf
            zeros += 1
            if zeros == _ZEROS:
                return steps + 1
    return limit


@inner_kernel
def descend(
    columns: Vectors,
    ws: WorkingSet,
    heavy: int,
    size: int,
    mu: float,
    positive: bool,
    loose: float,
    limit: int,
) -> int:
    """Improve ``ws.h`` until no violation is above both its slack and ``loose``.

    Return the number of passes over the set, which stops soon after ``limit``.
    """
    passes = 0
    while passes < limit:
        _sweep(columns, ws, heavy, size, mu, positive)
        passes += _SWEEPS + _conjugate_gradients(columns, ws, heavy, size, mu, loose)
        unsettled = 0
        for k in range(size):
            unsettled += violation(ws.h[k], ws.c[k], mu, positive) > max(ws.slack[k], loose)
        if unsettled == 0:
            break
    return passes
