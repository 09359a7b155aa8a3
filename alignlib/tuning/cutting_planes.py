"""The cutting-plane method for a 1-slack problem, with its quadratic program in cvxpy."""

import warnings
from collections.abc import Callable

import numpy as np

from alignlib._support.extras import require
from alignlib._support.progress import progress

_PLANES = 32
_MAX_ROUNDS = 1000


class _Dual:
    """max <heights, a> - a' gram a / 2 over the simplex. Its size does not grow with features."""

    def __init__(self) -> None:
        cp = require("cvxpy", "cvxpy", "The cutting-plane optimiser")

        self.shares = cp.Variable(_PLANES, nonneg=True)
        self.heights, self.root = cp.Parameter(_PLANES), cp.Parameter((_PLANES, _PLANES))
        gain = self.heights @ self.shares - cp.sum_squares(self.root @ self.shares) / 2
        self.problem = cp.Problem(cp.Maximize(gain), [cp.sum(self.shares) == 1])

    def solve(self, heights: np.ndarray, gram: np.ndarray) -> np.ndarray:
        """Each plane's share of the solution."""
        scale = max(np.ptp(heights), 1e-6 * gram.max()) or 1.0
        values, vectors = np.linalg.eigh(gram / scale)
        self.heights.value = (heights - heights.max()) / scale
        self.root.value = (vectors * np.sqrt(values.clip(0))).T
        self.problem.solve(solver="CLARABEL")
        shares = np.maximum(np.asarray(self.shares.value), 0)
        return shares / shares.sum()


def minimize_with_planes(
    constraint: Callable[[np.ndarray], tuple[float, np.ndarray]],
    anchor: np.ndarray,
    lam: float,
    tolerance: float,
) -> np.ndarray:
    """Minimise ``lam / 2 ||w||^2 + slack`` subject to ``<w, anchor> = 1``, for a unit ``anchor``.

    ``constraint(w)`` gives the most violated ``slack >= loss + <w, difference>`` as that pair.
    The search stops once the duality gap is within ``tolerance``.
    """
    dual = _Dual()
    # With w = anchor + shift, a plane is height + <slope, shift>. Plane 0 stays slack >= 0.
    heights, slopes = np.zeros(_PLANES), np.zeros((_PLANES, len(anchor)))
    shares, shift, slack = np.eye(_PLANES)[0], np.zeros(len(anchor)), 0.0
    idle = np.zeros(_PLANES)
    for _ in progress(range(_MAX_ROUNDS), "Cutting planes"):
        loss, difference = constraint(anchor + shift)
        gap = loss + difference @ (anchor + shift) - slack
        if gap <= tolerance:
            return anchor + shift
        # The plane longest out of use makes room. Its share folds into the next, so that the
        # last solution stays feasible and the lower bound never falls.
        idle = np.where(shares > 1e-6, 0, idle + 1)
        free, kept = 1 + np.lexsort((shares[1:], -idle[1:]))[:2]
        if not idle[free]:
            part = shares[free] / (shares[free] + shares[kept])
            heights[kept] += part * (heights[free] - heights[kept])
            slopes[kept] += part * (slopes[free] - slopes[kept])
        along = difference @ anchor
        heights[free], slopes[free], idle[free] = loss + along, difference - along * anchor, 0
        shares = dual.solve(heights, slopes @ slopes.T / lam)
        shift = -(shares @ slopes) / lam
        slack = shares @ (heights + slopes @ shift)
    warnings.warn(
        f"cutting planes stopped after {_MAX_ROUNDS} rounds with a gap of {gap:.3g}, above the "
        f"tolerance of {tolerance:.3g}; a larger lam converges sooner",
        RuntimeWarning,
        stacklevel=3,
    )
    return anchor + shift
