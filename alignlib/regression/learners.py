"""Running anyone's learner, and sharing its coefficients among ties as ours do."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib.regression.inputs import Matrix, by_column, checked, checked_problem
from alignlib.regression.ties import distinct_columns

type Solver = Callable[[sparse.csc_array, sparse.csc_array, Any], Matrix]


class SharedCoefficients(NamedTuple):
    """H without its repeats: ``H[i, j]`` is ``core[rows[i], columns[j]]``, or 0 at index -1."""

    core: np.ndarray | sparse.csr_array
    rows: np.ndarray
    columns: np.ndarray


def solve_with_ties(
    solver: Solver, X: Matrix, Y: Matrix, strength: Any, merge: str = "none"
) -> SharedCoefficients:
    """Call ``solver(X, Y, strength)``, then give identical columns equal shares.

    Most solvers hand the weight of identical columns to whichever comes first. Averaging over them
    leaves the fit as it is and cannot raise a convex penalty, so a minimum stays a minimum.

    Parameters
    ----------
    solver : callable
        Returns H of shape (N_Y, N_X), dense or sparse. It gets copies of X and Y as
        ``scipy.sparse.csc_array`` with 32-bit indices, which scikit-learn accepts.
    X, Y : array or sparse matrix
        As for `lasso`.
    strength
        Passed on as it is.
    merge : {"none", "responses", "all"}
        The repeats to remove beforehand, which saves time. ``"none"`` is right for any learner.
        ``"responses"`` is right for one that fits each response alone, such as an elastic net.
        ``"all"`` merges the columns of X too, and is right only under a pure L1 penalty: any other
        charges less for a coefficient that is spread over copies.

    Returns
    -------
    SharedCoefficients
        Its ``rows`` and ``columns`` are the ``groups`` of `distinct_columns` for Y and X.
    """
    merge = checks.choice("merge", merge, ("none", "responses", "all"))
    X, Y = checked_problem(X, Y)
    features, responses = distinct_columns(X), distinct_columns(Y)
    shape = responses.matrix.shape[1], features.matrix.shape[1]
    if 0 in shape:
        return SharedCoefficients(np.zeros(shape), responses.groups, features.groups)
    X = by_column(features.matrix if merge == "all" else X).copy()
    Y = by_column(Y if merge == "none" else responses.matrix).copy()
    for matrix in X, Y:
        matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    H = solver(X, Y, strength)
    if H is not None and np.ndim(H) == 1 and Y.shape[1] == 1:
        H = np.reshape(H, (1, -1))
    H = checked("the solver's H", H)
    if H.shape != (Y.shape[1], X.shape[1]):
        raise ValueError(
            f"the solver's H must have a row for each column of Y and a column for each column of "
            f"X: shape {(Y.shape[1], X.shape[1])}, not {H.shape}"
        )
    if merge == "none":
        H = _averaging(responses.groups) @ H
    if merge == "all":
        H = H @ sparse.diags_array(1 / np.bincount(features.groups + 1)[1:])
    else:
        H = H @ _averaging(features.groups).T
    core = sparse.csr_array(H) if sparse.issparse(H) else H
    return SharedCoefficients(core, responses.groups, features.groups)


def _averaging(groups: np.ndarray) -> sparse.csr_array:
    """The matrix that takes the mean over each group's members."""
    members = np.flatnonzero(groups >= 0)
    shares = 1 / np.bincount(groups[members])[groups[members]]
    return sparse.csr_array((shares, (groups[members], members)), (groups.max() + 1, len(groups)))
