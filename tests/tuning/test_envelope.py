from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignlib.tuning import Line, line_search


def brute_force(dev, intercepts, slopes, reach):
    """A point between every two crossings of any two lines, with the winners there."""
    crossings = {
        round((intercepts[i] - intercepts[j]) / (slopes[j] - slopes[i]), 10)
        for start, stop in pairwise(dev.offsets)
        for i, j in combinations(range(start, stop), 2)
        if slopes[i] != slopes[j]
    }
    far = min(reach, 1e6)
    edges = [-far, *sorted(alpha for alpha in crossings if abs(alpha) < far), far]
    for low, high in pairwise(edges):
        scores = intercepts + (low + high) / 2 * slopes
        yield (low + high) / 2, [a + scores[a:b].argmax() for a, b in pairwise(dev.offsets)]


@settings(max_examples=120)
@given(st.integers(0, 10**6), st.sampled_from([np.inf, 1.0, 0.3]), st.sampled_from([0, 2, 5]))
def test_every_interval_matches_brute_force(dev, seed, reach, levels):
    # Few levels give parallel lines, identical lines and corners that coincide.
    random, small = np.random.default_rng(seed), dev[:3]
    shape = (2, len(small.stats))
    a, b = random.integers(-levels, levels, shape) * 1.0 if levels else random.normal(size=shape)
    line = Line.of(small, a, b, reach)
    labels = random.normal(size=len(a))
    sums, seen = line.sums(labels), set()
    for alpha, rows in brute_force(small, a, b, reach):
        interval = np.searchsorted(line.edges, alpha) - 1
        assert line.bleu[interval] == pytest.approx(small.bleu_of_rows(rows))
        assert sums[interval] == pytest.approx(labels[rows].sum())
        seen.add(tuple(rows))
    assert len(seen) == len(line.bleu)


def test_the_best_step_gives_the_promised_bleu(dev, initial):
    for direction in [*np.eye(4), initial, np.zeros(4)]:
        alpha, promised = line_search(dev, initial, direction).best()
        assert dev.bleu(initial + alpha * direction) == pytest.approx(promised)
        samples = [dev.bleu(initial + step * direction) for step in np.linspace(-5, 5, 100)]
        assert promised >= max(samples) - 1e-9


def test_window_averages_neighbouring_intervals(dev, initial):
    line = line_search(dev, initial, np.eye(4)[0])
    expected = [line.bleu[max(k - 2, 0) : k + 3].mean() for k in range(len(line.bleu))]
    assert line.smoothed(2) == pytest.approx(expected)


def test_window_prefers_a_plateau_to_a_spike(dev, initial):
    line = line_search(dev, initial, np.eye(4)[0])
    line = replace(line, edges=np.arange(9.0), bleu=np.array([1, 1, 9, 1, 6, 7, 6, 1.0]))
    assert line.best() == (2.5, 9)
    assert line.best(window=1)[0] == 5.5


def test_a_bad_direction_is_named(dev, initial):
    with pytest.raises(ValueError, match="direction"):
        line_search(dev, initial, [1, np.nan, 0, 0])
