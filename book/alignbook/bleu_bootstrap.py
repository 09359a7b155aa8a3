"""Intervals for BLEU that allow for luck in the tuning runs and in the test sentences."""

from functools import cache
from typing import Any

import numpy as np

from alignlib.experiments import Interval
from alignlib.tuning import TuningSet, bleu

RESAMPLES = 1000


@cache
def _counts(sentences: int) -> np.ndarray:
    """How often each resample takes each sentence. Row 0 is the test set itself."""
    chances = np.full(sentences, 1 / sentences)
    resamples = np.random.default_rng(0).multinomial(sentences, chances, RESAMPLES)
    return np.vstack([np.ones(sentences), resamples])


def resampled_totals(stats: np.ndarray) -> np.ndarray:
    """Sum BLEU statistics, a row for each sentence: first as they are, then for each resample."""
    return _counts(len(stats)) @ stats


def resampled_bleu(test: TuningSet, weights: np.ndarray) -> np.ndarray:
    """BLEU of one run's weights: first on the test set itself, then on each resample of it.

    All runs on one test set get the same resamples, so their scores can be subtracted.
    """
    return bleu(resampled_totals(test.stats[test.best(weights)]))


def bleu_interval(runs: Any) -> Interval:
    """The mean over runs of `resampled_bleu`, or of differences in it, with a 95% interval.

    Each resample of the sentences is averaged over its own resample of the runs.
    """
    scores = np.vstack(list(runs))
    redrawn = np.random.default_rng(0).integers(len(scores), size=(len(scores), RESAMPLES))
    means = np.take_along_axis(scores[:, 1:], redrawn, axis=0).mean(axis=0)
    return Interval(float(scores[:, 0].mean()), *np.quantile(means, [0.025, 0.975]).tolist())
