"""The lasso, for many responses at once."""

import warnings
from functools import partial

import numpy as np
from scipy import sparse

from alignlib import _checks
from alignlib.regression._design import design_of, fill_rows, response_blocks, solve_blocks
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
    lams = np.array([_checks.number("lam", lam)])
    return solve_lasso(Merged.of(X, Y), lams, positive, tol, max_iter)


def solve_lasso(
    problem: Merged, lams: np.ndarray, positive: bool, tol: float, max_iter: int
) -> sparse.csr_array:
    """One H for each of ``lams``, stacked, each started from the one before."""
    tol = _checks.number("tol", tol, maximum=1e-3)
    max_iter = _checks.integer("max_iter", max_iter, maximum=2**62)
    settings = Settings(lams / 2, bool(positive), tol, max_iter)
    design, Y = design_of(problem.features), problem.responses.matrix
    responses, points, columns = Vectors.of(Y), len(lams), len(design.squares)
    misses = np.zeros(Y.shape[1] * points)

    def solve(block: tuple[int, int]) -> list[Vectors]:
        scratch, state = Scratch.for_design(design), np.zeros(2, np.int64)
        fill = partial(solve_rows, design, responses, settings, scratch, state, misses)
        return fill_rows(fill, block[0] * points, block[1] * points, columns)

    coefficients = solve_blocks(solve, response_blocks(Y, points**0.5), columns, "lasso")
    if misses.any():
        warnings.warn(
            f"the lasso did not converge in max_iter={max_iter} passes: an optimality condition "
            f"is off by {2 * misses.max():.2g}, where tol * lam is "
            f"{tol * lams[misses.argmax() % points]:.2g}",
            ConvergenceWarning,
            stacklevel=3,
        )
    return problem.expand(coefficients, points)
