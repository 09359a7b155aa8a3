"""Ridge, lasso and forward stagewise regression for many responses at once.

Rows of X and Y are instances, as in scikit-learn. H has one row for each column of Y, as in the
paper, so the fit is ``X @ H.T``. Nothing is centred and there is no intercept.
"""

from alignlib.regression.lasso import ConvergenceWarning, lasso
from alignlib.regression.learners import solve_with_ties
from alignlib.regression.paths import CoefficientPath, lam_max, lasso_path, stagewise_path
from alignlib.regression.qp import lasso_qp
from alignlib.regression.ridge import ridge
from alignlib.regression.stagewise import stagewise
from alignlib.regression.symmetrize import symmetrize
from alignlib.regression.ties import distinct_columns

__all__ = [
    "CoefficientPath",
    "ConvergenceWarning",
    "distinct_columns",
    "lam_max",
    "lasso",
    "lasso_path",
    "lasso_qp",
    "ridge",
    "solve_with_ties",
    "stagewise",
    "stagewise_path",
    "symmetrize",
]
