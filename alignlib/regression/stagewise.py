"""Forward stagewise regression."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib._support.kernels import kernel
from alignlib.regression.gram import Gram, add_gram_row, correlate
from alignlib.regression.inputs import Matrix
from alignlib.regression.responses import append_row, solve_responses
from alignlib.regression.ties import Merged
from alignlib.regression.vectors import Vectors

MAX_STEPS = 10**7
"""The most steps, ``budget / eps``, that a response may be given."""

_TIE = 1e-11  # Scores this close, relatively, differ only by rounding.
_MAX_SCALE_RATIO = 100


def stagewise(
    X: Matrix, Y: Matrix, eps: float, budget: float = 2.5, normalize: bool = False
) -> sparse.csr_array:
    """Forward stagewise regression (FSR), one response at a time.

    Each step adds ``eps`` or ``-eps`` to the coefficient whose column correlates best with the
    residual. A response stops when that step would not lower its squared loss, or when its steps
    times ``eps`` reach ``budget``.

    Ties go to the column with the larger absolute sum, so among multiples of a column only the
    largest moves, as in the lasso. Identical columns share each step equally. The result does not
    depend on the order of the columns.

    Parameters
    ----------
    X : array or sparse matrix of shape (m, N_X)
        One row for each instance.
    Y : array or sparse matrix of shape (m, N_Y) or (m,)
        One column for each response. A vector is one response.
    eps : float
        The size of a step.
    budget : float
        The total length of one response's steps.
    normalize : bool
        Divide each correlation by its column's length when choosing. The step stays ``eps``. By
        default the correlation is the plain inner product, as in Biçici's thesis. Small steps then
        follow the path of `lasso` for as long as no coefficient on it turns back.

    Returns
    -------
    scipy.sparse.csr_array of shape (N_Y, N_X)
        H, which stores only its non-zero coefficients.

    Raises
    ------
    ValueError
        If a column is over 100 times another, and so large that one step on it moves a
        prediction by more than any entry of Y. It would stop the others from being fitted.
    """
    stops = np.array([step_limit(eps, budget)])
    return solve_stagewise(Merged.of(X, Y), eps, stops, normalize)


def step_limit(eps: float, budget: float) -> int:
    """The number of steps at which ``budget`` is reached."""
    steps = checks.number("budget", budget) / checks.number("eps", eps, strict=True)
    if steps > MAX_STEPS:
        raise ValueError(f"budget / eps must be at most {MAX_STEPS:,} steps, not {steps:.3g}")
    return math.ceil(steps * (1 - 1e-12))  # 0.07 / 0.01 is a little over 7.


def solve_stagewise(
    problem: Merged, eps: float, stops: np.ndarray, normalize: bool
) -> sparse.csr_array:
    """One H for each number of steps in ``stops``, stacked."""
    _check_scales(problem, eps)
    gram, Y = Gram.of(problem.features.matrix), Vectors.of(problem.responses.matrix)
    weights = 1 / gram.norms if normalize else None

    def solve(first: int, last: int, out: Vectors) -> None:
        _walk(gram, Y, float(eps), stops, weights, first, last, out)

    return solve_responses(solve, problem, len(stops), 0.5 + stops[-1] / 100, "stagewise")


def _check_scales(problem: Merged, eps: float) -> None:
    peaks, y_peak = problem.features.peaks, problem.responses.peaks.max(initial=0)
    largest, smallest = peaks.max(initial=0), peaks.min(initial=np.inf)
    if largest > _MAX_SCALE_RATIO * smallest and eps * largest > y_peak > 0:
        column = np.argmax(problem.features.groups == peaks.argmax())
        raise ValueError(
            f"column {column} of X is {largest / smallest:.3g} times as large as another, so no "
            f"step of eps = {eps:g} suits both: put the columns on one scale, or use lasso"
        )


@kernel
def _walk(
    gram: Gram,
    Y: Vectors,
    eps: float,
    stops: np.ndarray,
    weights: np.ndarray | None,
    first: int,
    last: int,
    out: Vectors,
) -> None:
    """Write each response's coefficients to ``out`` after each number of steps in ``stops``."""
    count = len(gram.norms)
    c, values = np.empty(count), np.empty(count)
    moved, net_steps = np.empty(count, np.uint32), np.empty(count)
    for response in range(first, last):
        c[:] = 0.0
        correlate(gram.rows, Y, response, 1.0, c)
        size, steps = np.int64(0), 0
        for point, stop in enumerate(stops):
            while steps < stop:
                j = _best_column(c, weights)
                if j < 0 or 2 * abs(c[j]) <= eps * gram.norms[j] ** 2 * (1 + _TIE):
                    steps = MAX_STEPS  # The step would not lower the loss.
                    break
                sign, k = np.sign(c[j]), 0
                while k < size and moved[k] != j:
                    k += 1
                if k == size:
                    moved[k], net_steps[k], size = j, 0.0, size + 1
                net_steps[k] += sign
                values[k] = net_steps[k] * eps
                add_gram_row(gram, j, -sign * eps, c)
                steps += 1
            append_row(out, (response - first) * len(stops) + point, moved, values, size)


@kernel
def _best_column(c: np.ndarray, weights: np.ndarray | None) -> int:
    """The first column with the largest weighted correlation, or -1 if nothing correlates."""
    # Non-negative floats are ordered like their bits, and an integer maximum vectorises.
    bits: Any = 0
    for j in range(len(c)):
        score = abs(c[j]) if weights is None else abs(c[j]) * weights[j]
        bits = max(bits, np.float64(score).view(np.int64))
    tied = np.int64(bits).view(np.float64) * (1 - _TIE)
    for j in range(len(c)):
        if (abs(c[j]) if weights is None else abs(c[j]) * weights[j]) > tied:
            return j
    return -1
