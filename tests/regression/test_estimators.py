import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from alignlib.regression import lasso, ridge, stagewise
from alignlib.regression.estimators import Lasso, Ridge, Stagewise


@parametrize_with_checks([Ridge(), Lasso(), Stagewise()])
def test_sklearn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "solve", "setting"),
    [(Ridge, ridge, "lam"), (Lasso, lasso, "lam"), (Stagewise, stagewise, "eps")],
)
def test_grid_search_over_a_text_pipeline_with_sparse_targets(estimator, solve, setting):
    rng = np.random.default_rng(0)
    source = [" ".join(rng.choice(["red", "green", "house", "tree"], 3)) for _ in range(60)]
    X = CountVectorizer().fit_transform(source)
    Y = sparse.csr_array(X[:, ::-1])
    pipeline = Pipeline([("count", CountVectorizer()), ("map", estimator())])
    search = GridSearchCV(pipeline, {f"map__{setting}": [100, 0.1]}, cv=3, error_score="raise")
    search.fit(source, Y)
    assert search.best_params_ == {f"map__{setting}": 0.1} and search.best_score_ > 0.99
    assert abs(search.best_estimator_["map"].coef_ - solve(X, Y, 0.1)).max() == 0
    assert search.predict(["red house"])[0] == pytest.approx([0, 1, 1, 0], abs=0.02)
