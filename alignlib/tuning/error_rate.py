"""Minimum error rate training: plain, with Cer's window, and smoothed as Och proposed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from alignlib import _checks
from alignlib.tuning.bleu_score import COUNTS, MATCHES, ORDER
from alignlib.tuning.climbing import climb, spread, whitened_basis
from alignlib.tuning.envelope import Line
from alignlib.tuning.tuning_set import Tuned, TuningSet

MAX_RESTARTS = 10_000


def _with_spread(dev: TuningSet, weights: np.ndarray, wanted: float) -> np.ndarray:
    """Scale the weights that matter. Those of constant features keep their initial values."""
    return np.where(dev.varies, weights * (wanted / (spread(dev, weights) or wanted)), weights)


@dataclass(frozen=True)
class _Bleu:
    dev: TuningSet
    window: int
    scale: float
    tolerance: float = 0.005

    def value(self, weights: np.ndarray) -> float:
        # A window's average exists only along a line, and all-zero weights are no answer.
        return -np.inf if self.window or not spread(self.dev, weights) else self.dev.bleu(weights)

    def step(
        self, weights: np.ndarray, direction: np.ndarray, intercepts: np.ndarray, slopes: np.ndarray
    ) -> tuple[float, float]:
        return Line.of(self.dev, intercepts, slopes).best(self.window)

    def rescaled(self, weights: np.ndarray) -> np.ndarray:
        return _with_spread(self.dev, weights, self.scale)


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
    restarts = _checks.integer("restarts", restarts, minimum=0, maximum=MAX_RESTARTS)
    window = _checks.integer("window", window, minimum=0, maximum=10**9)
    random = np.random.default_rng(_checks.integer("seed", seed, minimum=0))
    scale = spread(dev, initial) or 1.0
    basis = whitened_basis(dev) * scale
    draws = random.normal(size=(restarts, len(basis))) @ basis / np.sqrt(len(basis))
    starts = [initial, *np.where(dev.varies, draws, initial)]
    return Tuned.of(dev, climb(dev, _Bleu(dev, window, scale), starts, basis, random))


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
    dev: TuningSet, initial: Any, *, sharpness: float = 5.0, restarts: int = 0, seed: int = 0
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
    sharpness = _checks.number("sharpness", sharpness, strict=True)
    restarts = _checks.integer("restarts", restarts, minimum=0, maximum=MAX_RESTARTS)
    random = np.random.default_rng(_checks.integer("seed", seed, minimum=0))
    basis = whitened_basis(dev)
    features = dev.centred(np.array([dev.scores(direction) for direction in basis]))
    stats = np.ascontiguousarray(dev.stats.T, np.float64)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        length = np.linalg.norm(point)
        unit = point / length
        value, gradient = _expected_log_bleu(dev, stats, sharpness * unit @ features)
        gradient = features @ gradient * (sharpness / length)
        return -100 * value, -100 * (gradient - unit * (gradient @ unit))

    scale = spread(dev, initial)
    starts = random.normal(size=(restarts + 1, len(basis)))
    if scale:
        starts[0] = features @ dev.scores(initial)
    starts /= np.linalg.norm(starts, axis=1, keepdims=True)
    options = {"ftol": 1e-7, "maxfun": 200}
    fits = [minimize(loss, start, jac=True, method="L-BFGS-B", options=options) for start in starts]
    weights = np.where(dev.varies, min(fits, key=lambda fit: fit.fun).x @ basis, initial)
    return Tuned.of(dev, _with_spread(dev, weights, scale or 1.0))
