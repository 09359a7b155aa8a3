"""The lasso as the quadratic program of the paper's equation 5."""

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib._support.extras import require
from alignlib._support.progress import progress
from alignlib.regression.inputs import Matrix, dense
from alignlib.regression.ties import Merged
from alignlib.regression.vectors import Vectors

_ACCURACY = 1e-12


def lasso_qp(X: Matrix, Y: Matrix, lam: float) -> sparse.csr_array:
    """Minimise ``||Y - X H^T||^2 + lam ||H||_1`` as one quadratic program a response, in cvxpy.

    Each row of H is split into non-negative parts, ``h = h+ - h-``, which makes the penalty linear.
    This is equation 5 of Biçici and Yuret, whose λ is ``lam / 2`` because it halves the loss.
    It reaches the same objective as `lasso`, far more slowly, and also gives identical columns
    equal shares. Where the minimum is not unique in other ways the two may return different ones.

    Parameters
    ----------
    X : array or sparse matrix of shape (m, N_X)
        One row for each instance.
    Y : array or sparse matrix of shape (m, N_Y) or (m,)
        One column for each response. A vector is one response.
    lam : float
        The weight of the penalty, as in `lasso`.

    Returns
    -------
    scipy.sparse.csr_array of shape (N_Y, N_X)
        H, which stores only its non-zero coefficients.
    """
    cp = require("cvxpy", "cvxpy", "lasso_qp")

    lam = checks.number("lam", lam)
    problem = Merged.of(X, Y)
    X, Y = problem.features.matrix, problem.responses.matrix
    columns = X.shape[1]
    if X.nnz == 0 or Y.nnz == 0:
        return problem.expand(Vectors.of(sparse.csr_array((Y.shape[1], columns))))

    # The solver's tolerances are absolute, so it is given columns and responses that peak at 1.
    peaks = problem.features.peaks
    X = X @ sparse.diags_array(1 / peaks)
    parts = cp.Variable(2 * columns, nonneg=True)
    y, penalties = cp.Parameter(X.shape[0]), cp.Parameter(2 * columns)
    loss = cp.sum_squares(sparse.hstack([X, -X]) @ parts - y) / 2
    program = cp.Problem(cp.Minimize(loss + penalties @ parts))
    squares = (X * X).sum(axis=0)

    rows = []
    for response, peak in enumerate(progress(problem.responses.peaks, "lasso_qp")):
        y.value = target = dense(Y[:, [response]]).ravel() / peak
        mu, h = lam / 2 / peak / peaks, np.zeros(columns)
        if (abs(X.T @ target) > mu).any():
            penalties.value = np.tile(mu, 2)
            program.solve(
                cp.CLARABEL, tol_gap_abs=_ACCURACY, tol_gap_rel=_ACCURACY, tol_feas=_ACCURACY
            )
            if parts.value is None:
                raise RuntimeError(f"cvxpy could not solve the lasso: {program.status}")
            h = np.subtract(*np.reshape(parts.value, (2, columns)))
            # An interior-point solver never reaches zero. It leaves up to the root of its accuracy.
            h[abs(h) * np.sqrt(squares) < np.minimum(10 * _ACCURACY**0.5, mu / 1e3 + _ACCURACY)] = 0
        rows.append(sparse.csr_array(h[None] * peak / peaks))
    return problem.expand(Vectors.of(sparse.vstack(rows, format="csr")))
