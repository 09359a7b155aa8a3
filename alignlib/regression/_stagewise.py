"""Forward stagewise regression."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib.regression._design import (
    Correlations,
    Design,
    add_row,
    add_scaled,
    design_of,
    inner_kernel,
    plain_kernel,
    solve_responses,
)
from alignlib.regression._inputs import Matrix
from alignlib.regression._ties import Merged, Vectors

MAX_STEPS = 10**7
"""The most steps, ``budget / eps``, that a response may be given."""

_SCAN_ALL = 4  # Scanning every column beats a list that holds one in so many.
_TIE = 1e-11  # Scores this close, relatively, differ only by rounding.


class _Settings(NamedTuple):
    eps: float
    stops: np.ndarray  # Record the coefficients after these numbers of steps.
    weights: np.ndarray  # Turn correlations into scores.


class _Walk(NamedTuple):
    """One response's progress."""

    correlations: Correlations
    net_steps: np.ndarray
    moved: np.ndarray  # The columns that have taken a step.
    has_moved: np.ndarray
    scores: np.ndarray
    counts: np.ndarray  # Of columns reached, columns moved and steps taken.

    @classmethod
    def zeros(cls, columns: int) -> _Walk:
        return cls(
            Correlations.zeros(columns),
            np.zeros(columns, np.int64),
            np.empty(columns, np.uint32),
            np.zeros(columns, np.uint8),
            np.empty(columns),
            np.zeros(3, np.int64),
        )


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
    design = design_of(problem.features)
    weights = 1 / design.norms if normalize else np.ones(len(design.norms))
    settings = _Settings(float(eps), stops, weights)
    fill = partial(_walk_rows, design, Vectors.of(problem.responses.matrix), settings)
    make_walk, effort = partial(_Walk.zeros, len(weights)), 0.5 + stops[-1] / 100
    return solve_responses(fill, make_walk, problem, len(stops), effort, "stagewise")


@inner_kernel
def _add_products(
    rows: Vectors, vectors: Vectors, j: int, weight: float, to: Correlations, reached: int
) -> int:
    """Add ``weight`` times X^T (vector j). Return the number of columns reached."""
    for e in range(vectors.starts[j], vectors.starts[j + 1]):
        reached = add_row(rows, vectors.indices[e], weight * vectors.values[e], to, reached)
    return reached


@inner_kernel
def _best_column(walk: _Walk, weights: np.ndarray, reached: int, everywhere: bool) -> int:
    """The first column with the top score, or -1 if nothing correlates."""
    c, scores = walk.correlations.values, walk.scores
    count = len(c) if everywhere else reached
    if everywhere:
        for n in range(count):
            scores[n] = abs(c[n]) * weights[n]
    else:
        for n in range(count):
            j = walk.correlations.reached[n]
            scores[n] = abs(c[j]) * weights[j]
    # Non-negative floats are ordered like their bits, and an integer maximum vectorises.
    bits, top = scores.view(np.int64), 0
    for n in range(count):
        top = max(top, bits[n])
    if top == 0:
        return -1
    tied, best = np.int64(top).view(np.float64) * (1 - _TIE), len(c)
    for n in range(count):
        if scores[n] >= tied:
            if everywhere:
                return n
            best = min(best, int(walk.correlations.reached[n]))
    return best


@inner_kernel
def _advance(design: Design, settings: _Settings, walk: _Walk, stop: int) -> None:
    """Take steps until there have been ``stop``, or the next would not lower the loss."""
    c, eps = walk.correlations.values, settings.eps
    reached, moved, steps = walk.counts[0], walk.counts[1], walk.counts[2]
    while steps < stop:
        everywhere = reached * _SCAN_ALL > len(c)
        j = _best_column(walk, settings.weights, reached, everywhere)
        if j < 0 or 2 * abs(c[j]) <= eps * design.squares[j] * (1 + _TIE):
            steps = MAX_STEPS
            break
        sign = 1 if c[j] > 0 else -1
        walk.net_steps[j] += sign
        if not walk.has_moved[j]:
            walk.has_moved[j], walk.moved[moved] = 1, j
            moved += 1
        if design.gram_row[j] >= 0:
            add_scaled(design.gram[design.gram_row[j]], -sign * eps, c, len(c))
            reached = len(c)
        else:
            # Once every column is scanned anyway, the list of them is only a place to scribble.
            listed = 0 if everywhere else reached
            listed = _add_products(
                design.rows, design.columns, j, -sign * eps, walk.correlations, listed
            )
            reached = max(reached, listed)
        steps += 1
    walk.counts[0], walk.counts[1], walk.counts[2] = reached, moved, steps


@inner_kernel
def _restart(walk: _Walk) -> None:
    c = walk.correlations
    if walk.counts[0] * _SCAN_ALL > len(c.values):
        for n in range(len(c.values)):
            c.values[n], c.is_reached[n] = 0.0, 0
    else:
        for j in c.reached[: walk.counts[0]]:
            c.values[j], c.is_reached[j] = 0.0, 0
    for j in walk.moved[: walk.counts[1]]:
        walk.net_steps[j], walk.has_moved[j] = 0, 0
    walk.counts[1] = walk.counts[2] = 0


@plain_kernel
def _walk_rows(
    design: Design, responses: Vectors, settings: _Settings, walk: _Walk, first: int, out: Vectors
) -> int:
    """Write a row of coefficients for each response and each stop, from row ``first`` on."""
    written, width = 0, len(walk.moved)
    while written + 1 < len(out.starts) and out.starts[written] + width <= len(out.values):
        response, point = divmod(first + written, len(settings.stops))
        if point == 0:
            _restart(walk)
            walk.counts[0] = _add_products(
                design.rows, responses, response, 1.0, walk.correlations, np.int64(0)
            )
        _advance(design, settings, walk, settings.stops[point])
        end = np.int64(out.starts[written])
        for j in walk.moved[: walk.counts[1]]:
            if walk.net_steps[j] != 0:
                out.indices[end], out.values[end] = j, walk.net_steps[j] * settings.eps
                end += 1
        written += 1
        out.starts[written] = end
    return written
