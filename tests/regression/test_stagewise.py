import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.regression import lasso_path, stagewise, stagewise_path

seeds = st.integers(0, 2**32 - 1)


def plain_loop(X, y, eps, budget, normalize):
    h, steps = np.zeros(X.shape[1]), 0
    scale = np.linalg.norm(X, axis=0).clip(1e-300) if normalize else 1
    while steps * eps < budget - 1e-12:
        c = X.T @ (y - X @ h)
        j = np.argmax(abs(c) / scale)
        moved = h.copy()
        moved[j] += eps * np.sign(c[j])
        if np.sum((y - X @ moved) ** 2) >= np.sum((y - X @ h) ** 2):
            break
        h, steps = moved, steps + 1
    return h


def assert_every_step_is_greedy(X, y, curves, eps, normalize):
    """Whichever way its ties were broken."""
    scale = np.linalg.norm(X, axis=0).clip(1e-300) if normalize else 1
    for before, after in zip(curves, curves[1:], strict=False):
        c, step = X.T @ (y - X @ before), after - before
        scores, moved = abs(c) / scale, np.flatnonzero(step)
        if len(moved) == 0:
            best = np.isclose(scores, scores.max())
            assert (2 * abs(c) <= eps * (X**2).sum(axis=0) + 1e-9)[best].any()
            return
        assert scores[moved] == pytest.approx(scores.max())
        assert step[moved] == pytest.approx(eps * np.sign(c[moved]) / len(moved))
        assert np.sum((y - X @ after) ** 2) < np.sum((y - X @ before) ** 2)


@given(seeds, st.sampled_from([0.3, 0.07, 0.01]), st.booleans(), st.sampled_from([0.03, 0.3, 1]))
def test_matches_a_plain_loop(seed, eps, normalize, density):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 60)) * (rng.random((80, 60)) < density)
    X = X[:, (X != 0).sum(axis=0) > 1]  # Columns with one instance tie once they are normalized.
    Y = rng.normal(size=(80, 4)) * (rng.random((80, 4)) < [1, 0.3, 0.05, 0.05])
    expected = np.array([plain_loop(X, y, eps, 2.5, normalize) for y in Y.T])
    H = stagewise(X, Y, eps, normalize=normalize)
    assert H.toarray() == pytest.approx(expected, abs=1e-12)
    assert H.data.all()


@given(seeds, st.booleans())
def test_steps_are_greedy_under_ties(seed, normalize):
    rng = np.random.default_rng(seed)
    X = (rng.random((8, 60)) < 0.2) * rng.integers(1, 4, 60).astype(float)
    Y = (rng.random((8, 3)) < 0.5) * 2.0
    path = stagewise_path(X, Y, 0.05, normalize=normalize)
    assert len(path) == 51 and path[0].nnz == 0
    assert (path[-1] != stagewise(X, Y, 0.05, normalize=normalize)).nnz == 0
    for response, y in enumerate(Y.T):
        assert_every_step_is_greedy(X, y, path.coefficients(response), 0.05, normalize)


def test_steps_are_greedy_on_a_real_selection(selection):
    X, Y = selection(100)
    path, X, Y = stagewise_path(X, Y, 0.05), X.toarray(), Y.toarray()
    for response in np.argsort(-Y.sum(axis=0))[np.r_[:5, 10:1000:50]]:
        assert_every_step_is_greedy(X, Y[:, response], path.coefficients(response), 0.05, False)


def test_equal_columns_share_each_step():
    assert stagewise([[1, 2, 2]], [4], 0.5).toarray().tolist() == [[0, 1, 1]]


@pytest.mark.parametrize(("budget", "reached"), [(0, 0), (0.07, 0.07), (0.075, 0.08)])
def test_stops_when_the_budget_is_reached(budget, reached):
    assert stagewise([[1]], [9], 0.01, budget)[0, 0] == pytest.approx(reached)


def test_does_not_cycle_when_a_step_leaves_the_loss_unchanged():
    assert stagewise([[1]], [0.75], 0.5, budget=1e6)[0, 0] == 0.5


def test_fewer_points_are_a_subset_of_the_path():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 9)), rng.normal(size=20)
    whole, part = stagewise_path(X, y, 0.01, 1), stagewise_path(X, y, 0.01, 1, points=5)
    assert part.positions == pytest.approx([0, 0.25, 0.5, 0.75, 1])
    assert np.array_equal(part.coefficients(), whole.coefficients()[::25])


def test_small_steps_follow_a_monotone_lasso_path():
    rng = np.random.default_rng(1)
    X, y = np.eye(30)[:, :6] + 0.03 * rng.normal(size=(30, 6)), rng.normal(size=30)
    exact = lasso_path(X, y, points=20, ratio=0.1).coefficients()
    assert (np.diff(abs(exact), axis=0) >= 0).all()
    for h in exact[1:]:
        steps = stagewise(X, y, 1e-4, abs(h).sum())
        assert steps.toarray()[0] == pytest.approx(h, abs=3e-4)
