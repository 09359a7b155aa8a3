"""The book's intervals for BLEU."""

import numpy as np
import pytest
from scipy.stats import bootstrap

from alignbook.bleu_bootstrap import RESAMPLES, bleu_interval, resampled_bleu
from alignlib.tuning import bleu


def test_one_run_has_scipys_interval_over_sentences(dev, initial):
    stats = dev.stats[dev.best(initial)]
    theirs = bootstrap(
        [np.arange(len(stats))],
        lambda rows: bleu(stats[rows].sum(axis=0)),
        n_resamples=2000,
        method="percentile",
        rng=1,
    ).confidence_interval
    ours = bleu_interval([resampled_bleu(dev, initial)])
    assert ours.mean == pytest.approx(dev.bleu(initial))
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.1 * (theirs.high - theirs.low))


def test_runs_share_their_resamples(dev, initial):
    lead = bleu_interval([resampled_bleu(dev, initial) - resampled_bleu(dev, 2 * initial)])
    assert (lead.mean, lead.low, lead.high) == (0, 0, 0)


def test_luck_in_the_runs_widens_the_interval():
    means = np.random.default_rng(0).normal(size=100)
    found = bleu_interval(np.repeat(means[:, None], 1 + RESAMPLES, axis=1))
    assert found.high - found.low == pytest.approx(2 * 1.96 * means.std() / 10, rel=0.1)
