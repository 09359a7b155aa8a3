"""The lasso, for many responses at once."""

import warnings
from functools import partial

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib.regression._design import design_of, solve_responses
from alignlib.regression._inputs import Matrix
from alignlib.regression._ties import Merged, Vectors
from alignlib.regression._working_set import Scratch, Settings, solve_rows

TOLERANCE = 1e-8
MAX_ITER = 200_000


class ConvergenceWarning(UserWarning):
    """The lasso ran out of iterations before it met its tolerance."""


def lasso(
    X: Matrix,
    Y: Matrix,
    lam: float,
    positive: bool = False,
    *,
    candidates: int | None = None,
    tol: float = TOLERANCE,
    max_iter: int = MAX_ITER,
) -> sparse.csr_array:
    """Minimise ``||Y - X H^T||^2 + lam ||H||_1``, with no intercept.

    Identical columns of X get equal shares of their coefficient. Among columns that are positive
    multiples of each other only the largest is used. Reordering the columns of X or Y reorders H
    and changes nothing else, even where the minimum is not unique.

    Parameters
    ----------
    X : array or sparse matrix of shape (m, N_X)
        One row for each instance.
    Y : array or sparse matrix of shape (m, N_Y) or (m,)
        One column for each response. A vector is one response.
    lam : float
        The weight of the penalty. scikit-learn's ``alpha`` is ``lam / (2 m)``.
    positive : bool
        Allow no negative coefficient.
    candidates : int, optional
        Solve each response on only this many columns: those that would lower its objective most if
        used alone, with any that tie for the last place. This is an approximation, which is far
        quicker on a whole corpus. By default every column may be used.
    tol : float
        Stop when every column meets its optimality condition to within ``tol * lam``. That bounds
        each response's duality gap by about ``2 tol`` times its objective.
    max_iter : int
        The most passes over one response's working set. Reaching it gives a `ConvergenceWarning`.

    Returns
    -------
    scipy.sparse.csr_array of shape (N_Y, N_X)
        H, which stores only its non-zero coefficients.
    """
    lams = np.array([checks.number("lam", lam)])
    return solve_lasso(Merged.of(X, Y), lams, positive, tol, max_iter, candidates)


def solve_lasso(
    problem: Merged,
    lams: np.ndarray,
    positive: bool,
    tol: float,
    max_iter: int,
    candidates: int | None = None,
) -> sparse.csr_array:
    """One H for each of ``lams``, stacked, each started from the one before."""
    tol = checks.number("tol", tol, maximum=0.5)
    max_iter = checks.integer("max_iter", max_iter, maximum=2**62)
    screen = 0 if candidates is None else checks.integer("candidates", candidates, maximum=2**62)
    settings = Settings(lams / 2, bool(positive), tol, max_iter, screen)
    design, Y, points = design_of(problem.features), problem.responses.matrix, len(lams)
    misses = np.zeros(Y.shape[1] * points)
    fill = partial(solve_rows, design, Vectors.of(Y), settings, misses)
    stack = solve_responses(
        fill, partial(Scratch.for_design, design), problem, points, points**0.5, "lasso"
    )
    if misses.any():
        warnings.warn(
            f"the lasso did not converge in max_iter={max_iter} passes: an optimality condition "
            f"is off by {2 * misses.max():.2g}, where tol * lam is "
            f"{tol * lams[misses.argmax() % points]:.2g}",
            ConvergenceWarning,
            stacklevel=3,
        )
    return stack
