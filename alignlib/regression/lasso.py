"""The lasso, for many responses at once.

Read on in `descent`, which solves one response on a few columns, and then in `working_set`, which
chooses those columns. `ties` merges repeated columns first.
"""

import warnings

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib._support.kernels import kernel
from alignlib.regression.descent import coordinate_descent
from alignlib.regression.gram import MAX_STORED, Gram
from alignlib.regression.inputs import Matrix
from alignlib.regression.responses import solve_responses
from alignlib.regression.ties import Merged
from alignlib.regression.vectors import Vectors
from alignlib.regression.working_set import Settings, State, solve_on_candidates, solve_paths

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
        Stop when every column meets its optimality (KKT) condition to within ``tol * lam``. That
        bounds each response's duality gap by about ``2 tol`` times its objective.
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
    count = 0 if candidates is None else checks.integer("candidates", candidates, maximum=2**62)
    settings = Settings(lams / 2, bool(positive), tol, max_iter, count)
    X, Y, points = problem.features.matrix, problem.responses.matrix, len(lams)
    # Candidates need only a few entries of each stored row, so fewer rows are worth their memory.
    gram = Gram.of(X, MAX_STORED // 4 if count else MAX_STORED)
    solver = solve_on_candidates if count else solve_paths
    responses, violations = Vectors.of(Y), np.zeros((Y.shape[1], points))

    def solve(first: int, last: int, out: Vectors) -> None:
        solver(gram, responses, settings, violations, State.zeros(*X.shape), first, last, out)

    stack = solve_responses(solve, problem, points, points**0.5, "lasso")
    if violations.any():
        warnings.warn(
            f"the lasso did not converge in max_iter={max_iter} passes: a KKT condition is off by "
            f"{2 * violations.max():.2g}, where tol * lam is "
            f"{tol * lams[violations.argmax() % points]:.2g}",
            ConvergenceWarning,
            stacklevel=3,
        )
    return stack


def gram_lasso(
    gram: np.ndarray, correlations: np.ndarray, lam: float, positive: bool = True, tol: float = 1e-6
) -> np.ndarray:
    """`lasso` for a small dense problem, from ``gram`` = X^T X and ``correlations`` = Y^T X.

    Nothing is checked or merged, so a call takes microseconds. ``lam`` must be above zero.
    """
    c, gram = np.array(correlations, float, order="C"), np.array(gram, float, order="C")
    H, tolerances = np.zeros_like(c), np.full(len(gram), tol * lam / 2)
    rates = 1 / np.where(gram.diagonal(), gram.diagonal(), np.inf)
    _descend_rows(gram, rates, H, c, lam / 2, positive, tolerances, MAX_ITER)
    return H


@kernel
def _descend_rows(
    gram: np.ndarray,
    rates: np.ndarray,
    H: np.ndarray,
    c: np.ndarray,
    threshold: float,
    positive: bool,
    tolerances: np.ndarray,
    max_iter: int,
) -> None:
    for row in range(len(H)):
        coordinate_descent(
            gram, None, rates, H[row], c[row], threshold, positive, tolerances, max_iter
        )
