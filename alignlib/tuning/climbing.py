"""Climbing an objective by one exact line search after another, from several starts."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np

from alignlib._kernels import map_threads
from alignlib._progress import progress
from alignlib.tuning.tuning_set import TuningSet

MAX_FEATURES = 200
_MAX_SWEEPS = 30
_FREE_SWEEPS = 3  # before the worse starts begin to be dropped
_PATIENCE = 2  # sweeps in a row that gain too little


class Objective(Protocol):
    """Something to maximise that is known exactly along any line."""

    tolerance: float

    def value(self, weights: np.ndarray) -> float:
        """The objective at a point."""

    def step(
        self, weights: np.ndarray, direction: np.ndarray, intercepts: np.ndarray, slopes: np.ndarray
    ) -> tuple[float, float]:
        """The best step along a line, and the objective there."""

    def rescaled(self, weights: np.ndarray) -> np.ndarray:
        """The point that stands for ``weights`` between sweeps."""


def whitened_basis(dev: TuningSet) -> np.ndarray:
    """Directions, as rows, whose scores are uncorrelated and of variance 1 within sentences.

    Translation features are so correlated that a search along their own axes soon stalls.
    Constant and redundant features add no direction.
    """
    varying = np.flatnonzero(dev.varies)
    if len(varying) > MAX_FEATURES:
        raise ValueError(
            f"dev has {len(varying):,} features that vary, and this method takes at most "
            f"{MAX_FEATURES}; use MIRA or the structural SVM with cutting planes"
        )
    dense = len(dev.columns)
    columns = dev.columns[varying[varying < dense]]
    if varying[-1] >= dense:
        columns = np.vstack([columns, dev.sparse[:, varying[varying >= dense] - dense].T.toarray()])
    centred = dev.centred(columns)
    covariance = np.einsum("ir,jr->ij", centred, centred) / centred.shape[1]
    scales = np.sqrt(covariance.diagonal())
    variances, axes = np.linalg.eigh(covariance / np.outer(scales, scales))
    kept = variances > 1e-8
    basis = np.zeros((kept.sum(), len(dev.names)))
    basis[:, varying] = (axes[:, kept] / np.sqrt(variances[kept])).T / scales
    return basis


def spread(dev: TuningSet, weights: np.ndarray) -> float:
    """The standard deviation of model scores within sentences."""
    return float(dev.centred(dev.scores(weights * dev.varies)).std())


def _sweep(
    dev: TuningSet,
    objective: Objective,
    lines: list[tuple[np.ndarray, np.ndarray]],
    point: tuple[float, np.ndarray],
) -> tuple[float, np.ndarray]:
    value, weights = point
    intercepts = dev.scores(weights)
    for direction, slopes in lines:
        alpha, reached = objective.step(weights, direction, intercepts, slopes)
        if reached > value:
            value, weights = reached, weights + alpha * direction
            intercepts += alpha * slopes
    return value, objective.rescaled(weights)


def climb(
    dev: TuningSet,
    objective: Objective,
    starts: Sequence[np.ndarray],
    basis: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """The best point that any start reaches.

    A sweep searches along each direction of a fresh random rotation of ``basis``. All starts share
    its slopes. After the first few sweeps, each one drops the worse half of the starts.
    """
    points = [(objective.value(weights), weights) for weights in starts]
    idle = [0] * len(points)
    running = list(range(len(points)))
    for sweep in progress(range(1, _MAX_SWEEPS + 1), "Line searches"):
        rotation = np.linalg.qr(random.normal(size=(len(basis), len(basis))))[0]
        lines = [(direction, dev.scores(direction)) for direction in rotation @ basis]
        moved = map_threads(partial(_sweep, dev, objective, lines), [points[k] for k in running])
        for k, point in zip(running, moved, strict=True):
            idle[k] = idle[k] + 1 if point[0] - points[k][0] <= objective.tolerance else 0
            points[k] = point
        running.sort(key=lambda k: -points[k][0])
        if sweep >= _FREE_SWEEPS:
            running = running[: (len(running) + 1) // 2]
        running = [k for k in running if idle[k] < _PATIENCE]
        if not running:
            break
    return max(points, key=lambda point: point[0])[1]
