"""Settling the values of the lasso's non-zero coefficients by conjugate gradients.

Coordinate descent soon finds the support, but where columns are correlated it can take thousands
of epochs to converge on it. This is the subspace step of FPC_AS (Wen et al., 2010). Names are as
in `descent`.
"""

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.regression.descent import Columns, correlate_fit
from alignlib.regression.vectors import add_vector

_DROPS = 3  # When so many coefficients have hit zero, an epoch will find the others sooner.
_REORDER = {"reassoc", "contract", "nsz"}  # Lets sums use vector instructions.


@kernel(fastmath=_REORDER, forceinline=True)
def subspace_step(
    gram: np.ndarray | None,
    columns: Columns | None,
    rates: np.ndarray,
    h: np.ndarray,
    c: np.ndarray,
    threshold: float,
    tolerances: np.ndarray,
) -> int:
    """Minimise over the support with its signs fixed, where the objective is a quadratic.

    This is conjugate gradients, preconditioned by ``rates``. A coefficient that reaches zero
    leaves the support. Return the number of iterations.
    """
    size = len(h)
    work = np.empty((3, size))
    downhill, direction, product = work[0], work[1], work[2]
    previous_norm, drops = 0.0, 0
    limit = 100 + 4 * size  # Rounding keeps an ill-conditioned solve from ending in `size` steps.
    for iteration in range(limit):
        # 1. The negative gradient, which is also the KKT violation.
        norm, violations = 0.0, 0
        for j in range(size):
            downhill[j] = c[j] - np.copysign(threshold, h[j]) if h[j] != 0 else 0.0
            norm += downhill[j] * (downhill[j] * rates[j])
            violations += abs(downhill[j]) > tolerances[j] / 2
        if violations == 0 or drops == _DROPS:
            return iteration
        # 2. A direction that is conjugate to those before it.
        momentum, slope = norm / previous_norm, 0.0
        for j in range(size):
            onward = momentum * direction[j] if previous_norm > 0 else 0.0
            direction[j] = downhill[j] * rates[j] + onward
            slope += downhill[j] * direction[j]
        # 3. The minimum along it, or the first change of sign. Dependent columns give no curvature.
        curvature = _multiply(gram, columns, direction, product)
        step, dropped = slope / curvature if curvature > 0 else np.inf, -1
        for j in range(size):
            if h[j] * (h[j] + step * direction[j]) < 0:
                step, dropped = -h[j] / direction[j], j
        if not 0 < step < np.inf:
            return iteration
        for j in range(size):
            h[j] += step * direction[j]
            c[j] -= step * product[j]
        previous_norm = norm
        if dropped >= 0:
            h[dropped], previous_norm, drops = 0.0, 0.0, drops + 1
    return limit


@kernel(fastmath=_REORDER, forceinline=True)
def _multiply(
    gram: np.ndarray | None, columns: Columns | None, vector: np.ndarray, product: np.ndarray
) -> float:
    """Set ``product`` to X^T X ``vector``, and return its inner product with ``vector``."""
    for j in range(len(vector)):
        product[j] = 0.0
    for j in range(len(vector)):
        weight = vector[j]
        if gram is not None and weight != 0:
            for k in range(len(vector)):
                product[k] += weight * gram[j, k]
        if columns is not None and weight != 0:
            add_vector(columns.X, columns.members[j], weight, columns.fit)
    if columns is not None:
        correlate_fit(columns, 1.0, product)
    curvature = 0.0
    for j in range(len(vector)):
        curvature += vector[j] * product[j]
    return curvature
