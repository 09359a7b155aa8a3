"""Minimum error rate training: plain, with Cer's window, and smoothed as Och proposed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from alignlib._support import checks
from alignlib.tuning.bleu_score import COUNTS, MATCHES, ORDER
from alignlib.tuning.climbing import Ray, climb, random_points, spread, whitened_basis
from alignlib.tuning.envelope import Line
from alignlib.tuning.tuning_set import Tuned, TuningSet


def _finish(dev: TuningSet, weights: np.ndarray, initial: np.ndarray) -> Tuned:
    """Return to the scale of ``initial``, where constant features keep their weights."""
    scale = (spread(dev, initial) or 1.0) / (spread(dev, weights) or 1.0)
    return Tuned.of(dev, np.where(dev.varies, weights * scale, initial))


@dataclass(frozen=True)
class _Bleu:
    dev: TuningSet
    window: int
    scale_free: bool = True
    tolerance: float = 0.005

    def value(self, weights: np.ndarray) -> float:
        # A window's average exists only along a line, and all-zero weights are no answer.
        return -np.inf if self.window or not weights.any() else self.dev.bleu(weights)

    def step(self, ray: Ray) -> tuple[float, float]:
        return Line.of(self.dev, ray.intercepts, ray.slopes, ray.reach).best(self.window)


def mert(
    dev: TuningSet, initial: Any, *, restarts: int = 20, window: int = 0, seed: int = 0
) -> Tuned:
    """Maximise corpus BLEU by Och's line search.

    Parameters
    ----------
    dev : TuningSet
    initial : array of shape (features,)
        The first start.
    restarts : int
        How many random starts to add.
    window : int
        Cer's smoothing: judge an interval by the mean BLEU of itself and this many intervals on
        either side.
    seed : int
        Fixes the random starts and directions.
    """
    initial = dev.start(initial)
    window = checks.integer("window", window, minimum=0, maximum=10**9)
    random = np.random.default_rng(checks.integer("seed", seed, minimum=0))
    basis = whitened_basis(dev)
    starts = [initial * dev.varies, *random_points(basis, restarts, random)]
    return _finish(dev, climb(dev, _Bleu(dev, window), starts, basis, random), initial)


def _expected_log_bleu(
    dev: TuningSet, stats: np.ndarray, scores: np.ndarray
) -> tuple[float, np.ndarray]:
    """Log BLEU of the statistics expected under a softmax, and its gradient in the scores."""
    starts, sizes = dev.offsets[:-1], np.diff(dev.offsets)
    chances = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    chances /= np.repeat(np.add.reduceat(chances, starts), sizes)
    total = stats @ chances + 1e-3  # An order with no match must not give log 0.
    value = np.log(total[MATCHES:COUNTS] / total[COUNTS:]).mean()
    slope = np.concatenate([[0, 0], 1 / total[MATCHES:COUNTS], -1 / total[COUNTS:]]) / ORDER
    if total[0] < total[1]:
        value += 1 - total[1] / total[0]
        slope[:2] = total[1] / total[0] ** 2, -1 / total[0]
    gains = chances * (slope @ stats)
    return value, gains - chances * np.repeat(np.add.reduceat(gains, starts), sizes)


def smoothed_mert(
    dev: TuningSet, initial: Any, *, sharpness: float = 3.0, restarts: int = 0, seed: int = 0
) -> Tuned:
    """Maximise the BLEU of the statistics expected under a softmax of the scores, by L-BFGS.

    Parameters
    ----------
    dev : TuningSet
    initial : array of shape (features,)
    sharpness : float
        The standard deviation, within sentences, of the scores that enter the softmax. Fixing it
        stops the weights from growing until the softmax is a plain maximum.
    restarts, seed : int
        Random starts to add, and their seed.
    """
    from scipy.optimize import minimize

    initial = dev.start(initial)
    sharpness = checks.number("sharpness", sharpness, strict=True)
    random = np.random.default_rng(checks.integer("seed", seed, minimum=0))
    basis = whitened_basis(dev)
    features = dev.centred(dev.many_scores(basis))
    stats = np.ascontiguousarray(dev.stats.T, np.float64)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        length = np.linalg.norm(point)
        unit = point / length
        value, gradient = _expected_log_bleu(dev, stats, sharpness * unit @ features)
        gradient = features @ gradient * (sharpness / length)
        return -100 * value, -100 * (gradient - unit * (gradient @ unit))

    axes = np.eye(len(basis))
    first = features @ dev.scores(initial) if spread(dev, initial) else axes[0]
    starts = np.vstack([first, random_points(axes, restarts, random)])
    starts /= np.linalg.norm(starts, axis=1, keepdims=True)
    options = {"ftol": 1e-7, "maxfun": 200}
    fits = [minimize(loss, start, jac=True, method="L-BFGS-B", options=options) for start in starts]
    return _finish(dev, min(fits, key=lambda fit: fit.fun).x @ basis, initial)
