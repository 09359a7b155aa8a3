import sys
import warnings
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.sparse import csr_array, random_array

from alignlib._support import kernels
from alignlib.corpus import read_lines
from alignlib.tuning import (
    SvmObjective,
    TuningSet,
    bleu,
    cross_validate,
    cutting_planes,
    mert,
    mira,
    oracle,
    read_nbest,
    read_weights,
    smoothed_mert,
    structural_svm,
    svm_settings,
)
from alignlib.tuning.climbing import Ray
from alignlib.tuning.error_rate import _expected_log_bleu

needs_cvxpy = pytest.mark.skipif(not find_spec("cvxpy"), reason="needs the cvxpy extra")
PLANES = partial(structural_svm, optimizer="cutting-plane")
TUNERS = {
    "mert": partial(mert, restarts=3),
    "window": partial(mert, restarts=3, window=2),
    "smoothed": smoothed_mert,
    "envelope": partial(structural_svm, lam=1, restarts=3),
    "augmented": partial(structural_svm, optimizer="augmented", restarts=0),
    "cutting-plane": pytest.param(PLANES, marks=needs_cvxpy),
    "mira": mira,
}
every_tuner = pytest.mark.parametrize("tuner", TUNERS.values(), ids=TUNERS)


@every_tuner
def test_tuning_generalises_and_is_repeatable(tuner, dev, held_out, initial):
    given = initial.copy()
    tuned = tuner(dev, initial)
    assert held_out.bleu(tuned.weights) > held_out.bleu(initial) + 15
    assert tuned.bleu == dev.bleu(tuned.weights)
    assert np.array_equal(tuner(dev, initial).weights, tuned.weights)
    assert np.array_equal(initial, given)


@every_tuner
def test_constant_and_repeated_features_do_no_harm(tuner, make_list, initial):
    nbest, references = make_list()
    wider = nbest.with_dense("Id", nbest.row_ids * 0.1).with_dense("Copy", nbest.dense[:, 0])
    dev, start = TuningSet.build(wider, references), [*initial, 0.5, 0]
    assert dev.varies.tolist() == [True] * 4 + [False, True]
    tuned = tuner(dev, start)
    assert tuned.bleu > dev.bleu(start) + 15
    assert 0 < tuned.weights[4] < 1


@every_tuner
def test_one_feature_and_one_sentence_are_enough(tuner, dev):
    tiny = replace(dev, names=("LM0",), columns=dev.columns[:1])[:1]
    assert np.isfinite(tuner(tiny, [1.0]).weights).all()


@every_tuner
def test_nothing_to_tune_is_an_error(tuner, make_list, initial):
    with pytest.raises(ValueError, match="nothing to tune.*LM0"):
        tuner(TuningSet.build(*make_list(size=1)), initial)


@pytest.mark.parametrize(
    ("tuner", "name", "value"),
    [
        (mert, "restarts", -1),
        (mert, "window", 0.5),
        (mert, "seed", -1),
        (mert, "initial", [1, 2]),
        (mira, "initial", [1, 2, 3, np.nan]),
        (mira, "c", 0),
        (mira, "epochs", 0),
        (smoothed_mert, "sharpness", 0),
        (structural_svm, "lam", -1),
        (structural_svm, "q", np.inf),
        (structural_svm, "optimizer", "newton"),
        (structural_svm, "initial", [0, 0, 0, 0]),
        (PLANES, "lam", 0),
    ],
)
def test_bad_arguments_are_named(tuner, name, value, dev, initial):
    with pytest.raises(ValueError, match=f"^{name}"):
        tuner(dev, **{"initial": initial, name: value})


@pytest.mark.parametrize("tuner", [mert, smoothed_mert, mira])
def test_zero_initial_weights_are_a_valid_start(tuner, dev):
    assert tuner(dev, np.zeros(4)).bleu > dev.bleu(np.zeros(4)) + 15


def test_ending_at_zero_is_never_a_success(dev):
    flat = replace(dev, stats=np.tile(dev.stats[0], (len(dev.stats), 1)))
    with pytest.raises(ValueError, match="all-zero weights"):
        mira(flat, np.zeros(4))


def test_mert_finds_the_global_optimum_in_two_dimensions(dev):
    plane = replace(dev, names=dev.names[:2], columns=dev.columns[:2])
    circle = [plane.bleu([np.cos(t), np.sin(t)]) for t in np.linspace(0, 2 * np.pi, 3000)]
    assert mert(plane, [0, 1]).bleu >= max(circle) - 1e-9


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_mert_ignores_the_scale_of_features(scale, dev, initial):
    scaled = replace(dev, columns=dev.columns * np.array([scale, scale, 1, scale])[:, None])
    start = initial / [scale, scale, 1, scale]
    assert mert(scaled, start).bleu == pytest.approx(mert(dev, initial).bleu, abs=0.5)


def test_threads_do_not_change_the_result(dev, initial, monkeypatch):
    found = []
    for threads in (1, 3):
        monkeypatch.setattr(kernels, "thread_count", lambda threads=threads: threads)
        found.append(mert(dev, initial).weights)
    assert np.array_equal(*found)


def test_expected_bleu_has_the_right_gradient_and_limit(dev, initial):
    small = dev[:4]
    expected = partial(_expected_log_bleu, small, small.stats.T * 1.0)
    scores = small.scores(initial)
    assert check_grad(lambda s: expected(s)[0], lambda s: expected(s)[1], scores) < 1e-6
    assert 100 * np.exp(expected(1e6 * scores)[0]) == pytest.approx(small.bleu(initial), rel=1e-3)


def all_outputs(dev):
    return np.array(list(product(*(range(a, b) for a, b in pairwise(dev.offsets)))))


def test_oracle_equals_exhaustive_search(dev):
    small = dev[:4]
    best = bleu(small.stats[all_outputs(small)].sum(axis=1)).max()
    assert small.bleu_of_rows(oracle(small)) == pytest.approx(best)


@pytest.mark.parametrize("optimizer", ["envelope", "augmented"])
@pytest.mark.parametrize("lam", [0, 0.5, 50])
def test_svm_step_minimises_the_objective_on_its_line(optimizer, lam, dev, initial):
    objective = SvmObjective(dev, lam, 0.2, optimizer)
    for direction in np.eye(4):
        ray = Ray(initial, direction, dev.scores(initial), dev.scores(direction), np.inf)
        alpha, promised = objective.step(ray)
        assert objective.value(initial + alpha * direction) == pytest.approx(promised)
        samples = [objective.value(initial + step * direction) for step in np.linspace(-3, 3, 200)]
        assert promised >= max(samples) - 0.01


def test_shrinking_the_weights_leaves_merts_objective(dev, initial):
    loss = dev.bleu_of_rows(oracle(dev)) - dev.bleu(initial)
    objective = SvmObjective(dev, 10, 2)
    assert sum(objective.terms(initial)) > 2 * loss + 1
    assert sum(objective.terms(1e-9 * initial)) == pytest.approx(2 * loss)


@pytest.mark.parametrize(
    "optimizer", ["envelope", "augmented", pytest.param("cutting-plane", marks=needs_cvxpy)]
)
def test_svm_keeps_its_scale_and_lam_pulls_towards_initial(optimizer, dev, initial):
    anchor = initial / np.linalg.norm(initial)
    fit = partial(structural_svm, dev, initial, q=1, optimizer=optimizer, restarts=2)
    found = np.array([fit(lam=lam).weights for lam in (0.1, 100, 1e6)])
    assert found @ anchor == pytest.approx(1)
    weak, strong, huge = np.linalg.norm(found - anchor, axis=1)
    assert weak > strong > huge
    assert huge < 1e-3


@needs_cvxpy
@pytest.mark.parametrize("planes", [32, 5])
def test_cutting_planes_match_the_program_with_every_constraint(planes, dev, initial, monkeypatch):
    import cvxpy as cp

    monkeypatch.setattr(cutting_planes, "_PLANES", planes)
    small, lam, q = dev[:3], 2.0, 0.1
    outputs, best = all_outputs(small), oracle(small)
    losses = q * (small.bleu_of_rows(best) - bleu(small.stats[outputs].sum(axis=1)))
    differences = small.columns.T[outputs].mean(axis=1) - small.mean_features(best)
    w = cp.Variable(4)
    objective = lam / 2 * cp.sum_squares(w) + cp.max(losses + differences @ w)
    optimum = cp.Problem(cp.Minimize(objective), [w @ initial == np.linalg.norm(initial)]).solve()
    w.value = PLANES(small, initial, lam=lam, q=q).weights
    assert objective.value == pytest.approx(optimum, rel=0.01)


@needs_cvxpy
@pytest.mark.parametrize("settings", [{"max_iter": 0}, {"solver": "ABSENT"}])
def test_a_program_that_is_not_solved_gives_no_weights(settings, dev, initial, monkeypatch):
    from cvxpy import Problem

    solve = Problem.solve
    monkeypatch.setattr(Problem, "solve", lambda self, **given: solve(self, **given | settings))
    with warnings.catch_warnings(action="ignore"), pytest.raises(ValueError, match="status"):
        PLANES(dev, initial)


def test_cutting_planes_name_their_extra(dev, initial, monkeypatch):
    monkeypatch.setitem(sys.modules, "cvxpy", None)
    with pytest.raises(ImportError, match="cvxpy extra"):
        PLANES(dev, initial)


@needs_cvxpy
def test_cutting_planes_warn_if_they_stop_early(dev, initial, monkeypatch):
    monkeypatch.setattr(cutting_planes, "_MAX_ROUNDS", 2)
    with pytest.warns(RuntimeWarning, match="gap"):
        PLANES(dev, initial)


def test_mira_matches_a_plain_loop(dev, initial):
    w, background, seen = initial / np.abs(initial).sum(), np.ones(10), []
    for s in np.random.default_rng(0).permutation(len(dev)):
        features, stats = dev[[s]].columns.T, dev[[s]].stats
        gains = bleu(background + stats) / 100 * (background + stats)[:, 1]
        hope, fear = np.argmax(features @ w + gains), np.argmax(features @ w - gains)
        difference = features[hope] - features[fear]
        if (loss := gains[hope] - gains[fear] - w @ difference) > 0:
            w = w + min(0.05, loss / (difference @ difference)) * difference
        background = 0.999 * background + stats[hope]
        seen.append(w)
    assert mira(dev, initial, c=0.05, epochs=1).weights == pytest.approx(np.mean(seen, axis=0))


@pytest.fixture(scope="module")
def sparse_dev(make_list):
    """Thousands of noise features, and a last one that marks the good hypotheses."""
    nbest, references = make_list(sentences=60)
    stats = TuningSet.build(nbest, references).stats
    noise = random_array((len(stats), 5000), density=0.002, random_state=0)
    nbest = replace(nbest, dense=np.random.default_rng(0).normal(size=nbest.dense.shape))
    nbest = nbest.with_sparse([f"noise_{k}" for k in range(5000)], noise)
    nbest = nbest.with_sparse(["is_good"], csr_array(stats[:, 2:3] >= 10))
    return TuningSet.build(nbest, references)


@pytest.mark.parametrize("tuner", [pytest.param(partial(PLANES, lam=1), marks=needs_cvxpy), mira])
def test_thousands_of_sparse_features(tuner, sparse_dev):
    start = np.pad(np.ones(4), (0, 5001))
    tuned = tuner(sparse_dev, start)
    assert tuned.weights[4:].argmax() == 5000
    assert tuned.bleu > sparse_dev.bleu(start) + 15


def test_line_searches_refuse_thousands_of_features(sparse_dev):
    with pytest.raises(ValueError, match="at most 200; use MIRA"):
        mert(sparse_dev, np.ones(5005))


def test_cross_validation_scores_only_unseen_sentences(dev, initial):
    trained_on = []

    def spy(train, start, seed, flip):
        trained_on.append(set(train.columns[0, train.offsets[:-1]]))
        return replace(mert(train, start, restarts=0), weights=flip * start)

    found = cross_validate(spy, dev, initial, folds=3, flip=[1, -1])
    assert found.scores == pytest.approx([dev.bleu(initial), dev.bleu(-initial)])
    assert [len(seen) for seen in trained_on] == [20] * 6
    assert not set.intersection(*trained_on)


def test_svm_settings_reject_a_lam_that_forbids_learning(dev, initial):
    chosen = svm_settings(dev, initial, lam=[1e9, 1], q=[10], restarts=7)
    assert chosen == {"lam": 1, "q": 10, "restarts": 7}


def test_mert_matches_moses_on_a_real_list(real_data):
    folder = real_data / "nbest-en-sw"
    nbest = read_nbest(folder / "nbest.gz")
    dev = TuningSet.build(nbest, list(read_lines(folder / "reference.sw")))
    initial = nbest.vector(read_weights(folder / "initial.ini"))
    assert dev.bleu(initial) == pytest.approx(30.927, abs=5e-4)
    assert nbest.decoding_weights() == pytest.approx(initial / np.abs(initial).sum(), abs=1e-3)
    assert min(mert(dev, initial, seed=seed).bleu for seed in range(3)) >= 32.6


def test_named_weights_are_not_a_vector(dev):
    with pytest.raises(ValueError, match="initial must be a vector"):
        mert(dev, {"LM0": [1.0]})


def test_one_value_of_a_setting_needs_no_list(dev, initial):
    assert svm_settings(dev, initial, lam=30, q=10) == {"lam": 30, "q": 10}


def test_one_sentence_and_one_weight_need_no_list(make_list):
    nbest = make_list()[0][3]
    assert len(nbest) == 1
    assert nbest.vector({"LM0": 2, "TM0": [0, 0, 1]}).tolist() == [2, 0, 0, 1]
