"""A reader's function or scikit-learn estimator, as a function (X, Y, strength) -> H."""

from functools import partial
from typing import Any

import numpy as np

from alignlib.regression.learners import Solver

_STRENGTHS = ("alpha", "lam", "eps")  # scikit-learn's name for it, then those of our estimators


def as_solver(learner: Any, **options: Any) -> Solver:
    """Bind ``options``, which are a function's keywords or an estimator's parameters."""
    if hasattr(learner, "fit"):
        return partial(_fit, learner() if isinstance(learner, type) else learner, **options)
    if not callable(learner):
        raise ValueError(f"solver must be a name, a function or an estimator, not {learner!r}")
    return partial(learner, **options)


def _fit(estimator: Any, X: Any, Y: Any, strength: Any, /, **options: Any) -> Any:
    """The coefficients of a copy of the estimator. H has no place for an intercept."""
    from sklearn.base import clone
    from sklearn.utils import get_tags

    model, kind = clone(estimator).set_params(**options), type(estimator).__name__
    settings, tags = model.get_params(), get_tags(model)
    if "fit_intercept" in settings:
        model.set_params(fit_intercept=False)
    if strength is not None:
        name = next((name for name in _STRENGTHS if name in settings), None)
        if name is None:
            raise ValueError(f"strength must be None for {kind}, which has no alpha")
        model.set_params(**{name: strength})

    def coefficients(responses: np.ndarray) -> Any:
        if not hasattr(model.fit(X, responses), "coef_"):
            raise ValueError(f"solver must be a linear model with a coef_, which {kind} is not")
        return model.coef_.copy()

    X = X if tags.input_tags.sparse else X.toarray()
    if tags.target_tags.multi_output:
        return coefficients(Y.toarray())
    return np.vstack([coefficients(response) for response in Y.toarray().T])
