"""The cutting-plane method for a 1-slack problem, with its quadratic program in cvxpy."""

import warnings
from collections.abc import Callable

import numpy as np

from alignlib._support.extras import require
from alignlib._support.progress import progress

_PLANES = 32
_MAX_ROUNDS = 1000


def _dual_solver() -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Solves max <heights, a> - a' gram a / 2 over the simplex, for each plane's share a."""
    cp = require("cvxpy", "cvxpy", "The cutting-plane optimiser")
    shares = cp.Variable(_PLANES, nonneg=True)
    gains, root = cp.Parameter(_PLANES), cp.Parameter((_PLANES, _PLANES))
    objective = cp.Maximize(gains @ shares - cp.sum_squares(root @ shares) / 2)
    problem = cp.Problem(objective, [cp.sum(shares) == 1])

    def solve(heights: np.ndarray, gram: np.ndarray) -> np.ndarray:
        scale = max(np.ptp(heights), 1e-6 * gram.max()) or 1.0
        try:
            values, vectors = np.linalg.eigh(gram / scale)
            gains.value = (heights - heights.max()) / scale
            root.value = (vectors * np.sqrt(values.clip(0))).T
            problem.solve(solver="CLARABEL")
            status = problem.status
        except cp.SolverError, ValueError:
            status = cp.SOLVER_ERROR
        # Inaccurate shares only cost rounds: any shares give a true bound for the duality gap.
        if status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
            raise ValueError(
                f"the cutting planes' quadratic program ended with the status {status}; "
                "use a larger lam, features on like scales, or another optimizer"
            )
        found = np.maximum(np.asarray(shares.value), 0)
        return found / found.sum()

    return solve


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
    solve_dual = _dual_solver()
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
        shares = solve_dual(heights, slopes @ slopes.T / lam)
        shift = -(shares @ slopes) / lam
        slack = shares @ (heights + slopes @ shift)
    warnings.warn(
        f"cutting planes stopped after {_MAX_ROUNDS} rounds with a gap of {gap:.3g}, above the "
        f"tolerance of {tolerance:.3g}; a larger lam converges sooner",
        RuntimeWarning,
        stacklevel=3,
    )
    return anchor + shift
