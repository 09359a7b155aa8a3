"""Per-sentence problems and the paper's metrics, on the sample."""

from itertools import count

import numba
import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.tree import DecisionTreeRegressor

import alignlib
from alignlib import metrics
from alignlib.corpus import ParallelText, load_corpus
from alignlib.metrics import Reference, coverage, evaluate, measure
from alignlib.problem import SELECTIONS, TrainingSet
from alignlib.regression import symmetrize
from alignlib.selection import near_length


@pytest.fixture(scope="module")
def corpus():
    return load_corpus("sample")


@pytest.fixture(scope="module")
def training(corpus):
    return TrainingSet(corpus.train)


@pytest.fixture
def reference(corpus, training):
    return Reference.of(corpus, training)


@pytest.fixture(params=range(3))
def problem(request, corpus, training):
    return training.problem(*near_length(corpus.dev, 12, 3)[request.param], "dynamic", 2)


def dense(H):
    return H.toarray() if sparse.issparse(H) else H


@pytest.mark.parametrize(("solver", "strength"), [("ridge", 5), ("stagewise", 0.05), ("lasso", 3)])
def test_solving_distinct_columns_gives_the_plain_solution(problem, solver, strength):
    regress = getattr(alignlib, solver)
    H, R = regress(problem.X, problem.Y, strength), regress(problem.Y, problem.X, strength)
    ours = problem.solve(solver, strength)
    assert np.count_nonzero(ours.toarray()) > 50
    assert np.allclose(ours.toarray(), dense(H), atol=1e-4)
    both = ours.symmetrized(problem.reverse().solve(solver, strength))
    assert np.allclose(both.toarray(), dense(symmetrize(H, R)), atol=1e-3)


@pytest.mark.parametrize("solver", ["ridge", "lasso"])
def test_metrics_follow_equations_6_to_8(problem, reference, solver):
    compact = problem.solve(solver, 2)
    H = compact.toarray()
    PT = reference.weights[problem.source.features][:, problem.target.features].toarray()
    text = f" {' '.join(problem.source.tokens)} "
    S = [i for i, name in enumerate(problem.source.names) if f" {name} " in text]
    T = [j for j in range(len(H)) if any(PT[i, j] > 0 and H[j, i] > 1e-12 for i in S)]
    agreed = sum(max(H[j, i], 0) * PT[i, j] for i in S for j in T)
    precision = agreed / sum(h for j in T for h in H[j] if h > 0)
    recall = agreed / reference.weights[problem.source.features[S]].sum()
    x = problem.source.spectrum.transform([problem.source.tokens]).toarray()[0]
    y = problem.target.spectrum.transform([problem.target.tokens]).toarray()[0]
    loss = np.sum((y[problem.target.features] - H @ x[problem.source.features]) ** 2)

    assert precision > 0
    for over, targets in {"positive": T, "selected": range(len(H))}.items():
        (row,) = measure(problem, reference, solver, 2, symmetrize=False, recall_over=over)
        assert row["recall"] == pytest.approx(agreed / sum(PT[i, j] for i in S for j in targets))
    for form in (compact, H, sparse.csr_array(H)):
        scores = evaluate(form, problem, reference)
        assert scores["precision"] == pytest.approx(precision)
        assert scores["recall"] == pytest.approx(recall)
        assert scores["F"] == pytest.approx(2 / (1 / precision + 1 / recall))
        assert scores["sqLoss"] == pytest.approx(loss)


def test_top3_shares_tied_places_and_coverage_counts_ngrams():
    training = TrainingSet(ParallelText.from_sentences(["a"], ["p q r s t"]), 1, min_count=1)
    problem = training.problem("a", "p q new new")
    reference = Reference(sparse.csr_array([[0.5, 0, 0.2, 0, 0]]), "a toy", "toy")
    H = np.array([[3, 2, 1, 1, -5]]).T
    assert evaluate(H, problem, reference)["top3%"] == pytest.approx(1.5 / 3)
    assert coverage(problem) == pytest.approx(2 / 3)
    assert problem.translations(H, 2)["target"].tolist() == ["p", "q"]


def test_top3_charges_for_a_feature_with_no_target():
    training = TrainingSet(ParallelText.from_sentences(["a b c"], ["p q r"]), 1, min_count=1)
    problem, reference = training.problem("a b c"), Reference(sparse.eye_array(3).tocsr(), "", "")
    H = np.array([[1, 1, 0], [0, 1, 0], [0, 1, 0]])
    assert evaluate(H, problem, reference)["top3%"] == pytest.approx((1 + 1 / 3 + 0) / 3)
    assert evaluate(H, problem, reference, top3_over="links")["top3%"] == pytest.approx(2 / 4)


@pytest.fixture
def small(corpus, training):
    return training.problem(*near_length(corpus.dev, 8, 1)[0], "sentence", 12)


def scores(rows):
    return [[row[key] for key in ("precision", "recall", "F", "top3%", "sqLoss")] for row in rows]


@pytest.mark.parametrize(
    ("learner", "strength", "ours"),
    [
        (lambda X, Y, lam: alignlib.ridge(X, Y, lam), 3, "ridge"),
        (alignlib.lasso, 3, "lasso"),
        (linear_model.Ridge(tol=1e-12), 3, "ridge"),
        (linear_model.Ridge(3, tol=1e-12), None, "ridge"),
    ],
)
def test_a_learner_of_ones_own_scores_as_ours_does(small, reference, learner, strength, ours):
    theirs = measure(small, reference, learner, strength, "mine")
    assert [row["method"] for row in theirs] == ["mine", "mineS"]
    assert theirs[0]["F"] > 0
    assert np.allclose(scores(theirs), scores(measure(small, reference, ours, 3)), atol=1e-3)
    assert not hasattr(learner, "coef_")


def test_scikit_learns_lasso_has_its_ties_shared(small, reference):
    peer = linear_model.Lasso(tol=1e-10, max_iter=10**5, fit_intercept=False)
    assert measure(small, reference, peer, 3 / 24)[0]["method"] == "Lasso"
    H, ours = small.solve(peer, 3 / 24).toarray(), small.solve("lasso", 3).toarray()
    # Distinct columns can be dependent, so two minima need share only their fit and their norm.
    assert np.allclose(small.X @ H.T, small.X @ ours.T, atol=1e-3)
    assert abs(H).sum() == pytest.approx(abs(ours).sum(), rel=1e-3)
    _, first, groups = np.unique(small.X.toarray(), True, True, axis=1)
    assert len(first) < H.shape[1] and np.allclose(H, H[:, first[groups]])
    assert peer.fit(small.X, small.Y.toarray()).coef_.shape == H.shape  # 32-bit indices


def test_an_estimator_of_one_dense_response_is_fitted_to_each(small):
    H = small.solve(linear_model.BayesianRidge(), None, merge="responses").toarray()
    alone = linear_model.BayesianRidge(fit_intercept=False)
    assert np.allclose(H[0], alone.fit(small.X.toarray(), small.Y.toarray()[:, 0]).coef_)


def test_compiling_is_not_solver_time(small, reference, monkeypatch):
    double, calls = numba.njit(lambda value: 2 * value), count()
    clock = [0.0]

    def learner(X, Y, strength):
        clock[0] += 1 if next(calls) else 100
        return np.full((Y.shape[1], X.shape[1]), double(strength))

    monkeypatch.setattr(metrics.time, "thread_time", lambda: clock[0])
    assert [row["time"] for row in measure(small, reference, learner, 0.5)] == [1, 2]


def test_the_threshold_can_apply_within_the_selection(corpus, training):
    sentence = near_length(corpus.dev, 12, 1).source[0]
    problem = training.problem(sentence, min_selected=3)
    alone = TrainingSet(problem.selection.instances(corpus.train)).target
    assert sorted(problem.target.names) == sorted(alone.names(range(len(alone))))


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("sentence", ["", "qqqq zzzz"])
def test_a_sentence_of_unknown_words_scores_zero(training, reference, selection, sentence):
    problem = training.problem(sentence, selection=selection)
    for solver in ("ridge", "lasso", "stagewise"):
        H = problem.solve(solver, 1).symmetrized(problem.reverse().solve(solver, 1))
        assert set(evaluate(H, problem, reference).values()) == {0}
        assert problem.translations(H).empty


def test_bad_arguments_are_named(training, problem, reference):
    with pytest.raises(ValueError, match="^selection "):
        training.problem("a", selection="best")
    with pytest.raises(ValueError, match="^solver "):
        problem.solve("lars", 1)
    with pytest.raises(ValueError, match="^solver .* coef_"):
        problem.solve(DecisionTreeRegressor(max_depth=1), None)
    with pytest.raises(ValueError, match="^strength must be None"):
        problem.solve(linear_model.LinearRegression(), 1)
    with pytest.raises(ValueError, match="^solver "):
        problem.solve(3, 1)
    with pytest.raises(ValueError, match="^H "):
        evaluate(np.zeros((2, 2)), problem, reference)


def test_a_plain_string_is_read_as_the_corpus_was(training):
    typed = training.problem("Please, enter your Password.", "Bitte Passwort eingeben!")
    assert typed.source.tokens == ["please", ",", "enter", "your", "password", "."]
    assert typed.target.tokens == ["bitte", "passwort", "eingeben", "!"]
    assert (typed.X != training.problem(typed.source.tokens).X).nnz == 0
    cased = TrainingSet(ParallelText.from_sentences(["US us etc."], ["x"]))
    assert cased.tokens("US, Us etc.") == ["US", ",", "us", "etc."]


def test_a_word_that_is_no_feature_lists_those_that_are(training):
    source = training.problem("your qqqq password").source
    assert source.names[source.column("Password")] == "password"
    with pytest.raises(ValueError, match="^'qqqq' is not a feature.*are: .*'password'"):
        source.column("qqqq")
