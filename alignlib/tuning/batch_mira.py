"""Batch MIRA on n-best lists, after Cherry and Foster."""

from typing import Any

import numpy as np

from alignlib._support import checks
from alignlib._support.kernels import kernel
from alignlib._support.progress import progress
from alignlib.tuning.bleu_score import WIDTH, bleu_of
from alignlib.tuning.tuning_set import Tuned, TuningSet

_DECAY = 0.999


@kernel
def _epoch(
    order: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    stats: np.ndarray,
    c: float,
    seen: int,
    vectors: np.ndarray,
    background: np.ndarray,
    trial: np.ndarray,
) -> None:
    """One update for each sentence. ``lag`` sums updates times their age, for averaging."""
    weights, lag, difference = vectors[0], vectors[1], vectors[2]
    for s in order:
        hope = fear = offsets[s]
        hope_value = fear_value = -np.inf
        for row in range(offsets[s], offsets[s + 1]):
            score = 0.0
            for k in range(starts[row], starts[row + 1]):
                score += weights[columns[k]] * values[k]
            for n in range(WIDTH):
                trial[n] = background[n] + stats[row, n]
            gain = bleu_of(trial) / 100 * trial[1]
            if score + gain > hope_value:
                hope, hope_value, hope_score, hope_gain = row, score + gain, score, gain
            if score - gain > fear_value:
                fear, fear_value, fear_score, fear_gain = row, score - gain, score, gain
        for row, sign in ((hope, 1.0), (fear, -1.0)):
            for k in range(starts[row], starts[row + 1]):
                difference[columns[k]] += sign * values[k]
        square = 0.0
        for row, sign in ((hope, 1.0), (fear, -1.0)):
            for k in range(starts[row], starts[row + 1]):
                square += sign * values[k] * difference[columns[k]]
        loss = hope_gain - fear_gain - (hope_score - fear_score)
        step = min(c, loss / square) if loss > 0 and square > 1e-12 else 0.0
        for row in (hope, fear):
            for k in range(starts[row], starts[row + 1]):
                weights[columns[k]] += step * difference[columns[k]]
                lag[columns[k]] += seen * step * difference[columns[k]]
                difference[columns[k]] = 0
        for n in range(WIDTH):
            background[n] = _DECAY * background[n] + stats[hope, n]
        seen += 1


def mira(
    dev: TuningSet, initial: Any, *, c: float = 0.01, epochs: int = 30, seed: int = 0
) -> Tuned:
    """Separate each sentence's hope from its fear by a margin of their difference in BLEU.

    The hope maximises score plus BLEU and the fear score minus BLEU, where BLEU is measured against
    a running background of earlier hopes. The result is the running average of the weights, taken
    after the epoch where its BLEU on ``dev`` is highest.

    Parameters
    ----------
    dev : TuningSet
        May have any number of sparse features.
    initial : array of shape (features,)
        Scaled first so that its absolute values sum to 1.
    c : float
        The largest step. Smaller values keep the weights nearer ``initial``.
    epochs, seed : int
        Passes over the sentences, and the seed of their order.
    """
    initial = dev.start(initial)
    c = checks.number("c", c, strict=True)
    epochs = checks.integer("epochs", epochs)
    random = np.random.default_rng(checks.integer("seed", seed, minimum=0))
    matrix = dev.matrix
    rows = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data
    vectors, background, trial = np.zeros((3, len(initial))), np.ones(WIDTH), np.empty(WIDTH)
    vectors[0] = initial / (np.abs(initial).sum() or 1)
    best, best_bleu = vectors[0], -np.inf
    for epoch in progress(range(epochs), "MIRA"):
        order, seen = random.permutation(len(dev)), epoch * len(dev)
        _epoch(order, dev.offsets, *rows, dev.stats, c, seen, vectors, background, trial)
        average = vectors[0] - vectors[1] / (seen + len(dev))
        if (reached := dev.bleu(average)) > best_bleu:
            best, best_bleu = average, reached
    return Tuned.of(dev, best)
