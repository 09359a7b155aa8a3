"""The three regressions as scikit-learn estimators, for ``Pipeline`` and ``GridSearchCV``.

They need the ``sklearn`` extra. Like the functions that they wrap, they fit no intercept.
"""

from typing import Any, Self

import numpy as np

from alignlib.regression import lasso, ridge, stagewise
from alignlib.regression.inputs import Matrix, dense
from alignlib.regression.lasso import TOLERANCE

try:
    from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ImportError("the estimators need scikit-learn: install alignlib[sklearn]") from error

__all__ = ["Lasso", "Ridge", "Stagewise"]

_SPARSE = ("csr", "csc")


class _Regression(MultiOutputMixin, RegressorMixin, BaseEstimator):
    def _solve(self, X: Matrix, Y: Matrix) -> Matrix:
        raise NotImplementedError

    def fit(self, X: Matrix, y: Matrix) -> Self:
        """Set ``coef_`` to H, or to a dense vector if ``y`` is a vector."""
        X, y = validate_data(self, X, y, accept_sparse=_SPARSE, multi_output=True, y_numeric=True)
        H = self._solve(X, y)
        self.coef_ = dense(H)[0] if y.ndim == 1 else H
        return self

    def predict(self, X: Matrix) -> np.ndarray:
        """``X @ coef_.T``, as a dense array."""
        check_is_fitted(self)
        return dense(validate_data(self, X, accept_sparse=_SPARSE, reset=False) @ self.coef_.T)

    def score(self, X: Matrix, y: Matrix, sample_weight: Any = None) -> float:
        """R², averaged over responses. Unlike in scikit-learn, ``y`` may be sparse."""
        return float(super().score(X, dense(y), sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Ridge(_Regression):
    """`alignlib.regression.ridge` as an estimator. ``coef_`` is dense."""

    def __init__(self, lam: float = 1.0) -> None:
        self.lam = lam

    def _solve(self, X: Matrix, Y: Matrix) -> Matrix:
        return ridge(X, Y, self.lam)


class Lasso(_Regression):
    """`alignlib.regression.lasso` as an estimator. For a matrix ``y``, ``coef_`` is sparse."""

    def __init__(self, lam: float = 1.0, positive: bool = False, tol: float = TOLERANCE) -> None:
        self.lam = lam
        self.positive = positive
        self.tol = tol

    def _solve(self, X: Matrix, Y: Matrix) -> Matrix:
        return lasso(X, Y, self.lam, self.positive, tol=self.tol)


class Stagewise(_Regression):
    """`alignlib.regression.stagewise` as an estimator. For a matrix ``y``, ``coef_`` is sparse."""

    def __init__(self, eps: float = 0.01, budget: float = 2.5, normalize: bool = False) -> None:
        self.eps = eps
        self.budget = budget
        self.normalize = normalize

    def _solve(self, X: Matrix, Y: Matrix) -> Matrix:
        return stagewise(X, Y, self.eps, self.budget, self.normalize)
