"""Coefficients as a function of how strongly they are regularized."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib.regression.inputs import Matrix, check_dense_size
from alignlib.regression.lasso import MAX_ITER, TOLERANCE, solve_lasso
from alignlib.regression.stagewise import solve_stagewise, step_limit
from alignlib.regression.ties import Merged

_BATCH_ENTRIES = 2**22  # Of X^T Y, held at once while looking for its largest.


@dataclass(frozen=True, eq=False)
class CoefficientPath:
    """A sequence of coefficient matrices. ``path[k]`` is H at the k-th point.

    Attributes
    ----------
    positions : numpy.ndarray of shape (points,)
        λ for the lasso, and steps times ε for stagewise regression.
    stack : scipy.sparse.csr_array of shape (points * N_Y, N_X)
        Every H, one under another.
    """

    positions: np.ndarray
    stack: sparse.csr_array

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, point: int) -> sparse.csr_array:
        start = range(len(self))[point] * self._responses
        return self.stack[start : start + self._responses]

    @property
    def _responses(self) -> int:
        return int(self.stack.shape[0]) // len(self)

    @property
    def l1_norms(self) -> np.ndarray:
        """The L1 norm of each response's coefficients, of shape (points, N_Y)."""
        return abs(self.stack).sum(axis=1).reshape(len(self), self._responses)

    def coefficients(self, response: int = 0) -> np.ndarray:
        """One response's curves, as a dense array of shape (points, N_X)."""
        response = checks.integer("response", response, minimum=0, maximum=self._responses - 1)
        check_dense_size("the curves", len(self), self.stack.shape[1], "ask for fewer points")
        return self.stack[response :: self._responses].toarray()


def lam_max(X: Matrix, Y: Matrix, positive: bool = False) -> float:
    """The smallest λ at which `lasso` returns all zeros: ``2 max |X^T Y|``.

    With ``positive``, only positive correlations count.
    """
    return _lam_max(Merged.of(X, Y), positive)


def _lam_max(problem: Merged, positive: bool) -> float:
    X, Y = problem.features.matrix.tocsr(), problem.responses
    # No correlation passes a response's sum times X's peak, and the sums fall.
    peak, largest = problem.features.peaks.max(initial=0), 0.0
    start, batch = 0, 1
    while start < len(Y.sums) and Y.sums[start] * peak > largest:
        products = (Y.matrix[:, start : start + batch].T @ X).data
        largest = max(largest, (products if positive else abs(products)).max(initial=0))
        start, batch = start + batch, min(8 * batch, _BATCH_ENTRIES // X.shape[1] + 1)
    return 2 * float(largest)


def lasso_path(
    X: Matrix,
    Y: Matrix,
    lams: Any = None,
    positive: bool = False,
    *,
    points: int = 50,
    ratio: float = 1e-3,
    tol: float = TOLERANCE,
    max_iter: int = MAX_ITER,
) -> CoefficientPath:
    """The lasso at many values of λ, each solve starting from the one at the next larger value.

    Every point is solved to the tolerance of `lasso`, so the path stays optimal where columns tie
    and least-angle regression does not.

    Parameters
    ----------
    X, Y, positive, tol, max_iter
        As for `lasso`. Pass one column of Y for the path of one response.
    lams : sequence of float, optional
        The values of λ, in any order. The path keeps that order.
    points, ratio : int, float
        Without ``lams``, take this many values, falling geometrically from `lam_max` to ``ratio``
        times it.

    Returns
    -------
    CoefficientPath
        Its ``positions`` are the values of λ.
    """
    points = checks.integer("points", points)
    ratio = checks.number("ratio", ratio, maximum=1, strict=True)
    if lams is not None and (np.ndim(lams) != 1 or len(lams) == 0):
        raise ValueError(f"lams must be a sequence of at least one number, not {lams!r}")
    problem = Merged.of(X, Y)
    responses = len(problem.responses.groups)
    _check_points(points if lams is None else len(lams), responses)
    if lams is None:
        lams = _lam_max(problem, positive) * np.geomspace(1, ratio, points)
    lams = np.array([checks.number("lams", lam) for lam in lams])
    order = np.argsort(-lams, kind="stable")
    stack = solve_lasso(problem, lams[order], positive, tol, max_iter)
    if (np.diff(order) < 0).any():
        stack = stack[(np.argsort(order)[:, None] * responses + np.arange(responses)).ravel()]
    return CoefficientPath(lams, stack)


def stagewise_path(
    X: Matrix,
    Y: Matrix,
    eps: float,
    budget: float = 2.5,
    normalize: bool = False,
    *,
    points: int | None = None,
) -> CoefficientPath:
    """The coefficients of `stagewise` before its first step and after each one.

    A response that stops early keeps its last coefficients to the end of the path.

    Parameters
    ----------
    X, Y, eps, budget, normalize
        As for `stagewise`. Pass one column of Y for the path of one response.
    points : int, optional
        Keep at most this many evenly spaced points, the first and last among them.

    Returns
    -------
    CoefficientPath
        Its ``positions`` are the budget spent: steps times ``eps``.
    """
    steps = step_limit(eps, budget)
    points = steps + 1 if points is None else checks.integer("points", points, minimum=2)
    problem = Merged.of(X, Y)
    _check_points(min(points, steps + 1), len(problem.responses.groups))
    stops = np.linspace(0, steps, min(points, steps + 1)).round().astype(np.int64)
    return CoefficientPath(stops * float(eps), solve_stagewise(problem, eps, stops, normalize))


def _check_points(points: int, responses: int) -> None:
    # Even an empty row of the stack takes several numbers while it is being assembled.
    advice = "ask for fewer points, or pass fewer columns of Y"
    check_dense_size("the path's index", points, 8 * max(responses, 1), advice)
