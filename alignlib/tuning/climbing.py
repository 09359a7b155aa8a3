"""Climbing an objective by one exact line search after another, from several starts."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from alignlib._support import checks
from alignlib._support.kernels import map_threads
from alignlib._support.progress import progress
from alignlib.tuning.tuning_set import TuningSet

MAX_FEATURES = 200
MAX_RESTARTS = 10_000
_MAX_SWEEPS = 30
_FREE_SWEEPS = 3  # before the worse starts begin to be dropped
_PATIENCE = 2  # sweeps in a row that gain too little
_REACH = 0.3  # of a short search, in standard deviations of the scores


class Objective(Protocol):
    """Something to maximise that is known exactly along any line."""

    @property
    def scale_free(self) -> bool:
        """Whether multiplying the weights changes nothing."""

    @property
    def tolerance(self) -> float:
        """A gain too small to go on for."""

    def value(self, weights: np.ndarray) -> float:
        """The objective at a point."""

    def step(self, ray: Ray) -> tuple[float, float]:
        """The best step along a line, and the objective there."""


class Ray(NamedTuple):
    """The line ``weights + alpha * direction``, every row's score along it, and how far to look."""

    weights: np.ndarray
    direction: np.ndarray
    intercepts: np.ndarray
    slopes: np.ndarray
    reach: float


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


def random_points(basis: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Random combinations of ``basis``, about as long as one of its directions."""
    count = checks.integer("restarts", count, minimum=0, maximum=MAX_RESTARTS)
    return random.normal(size=(count, len(basis))) @ basis / np.sqrt(len(basis) or 1)


def _sweep(
    dev: TuningSet,
    objective: Objective,
    lines: list[tuple[np.ndarray, np.ndarray]],
    start: tuple[float, np.ndarray, bool],
) -> tuple[float, np.ndarray]:
    value, weights, whole_lines = start
    intercepts = dev.scores(weights)
    size = dev.centred(intercepts).std()
    if objective.scale_free and size:
        weights, intercepts, size = weights / size, intercepts / size, 1.0
    reach = np.inf if whole_lines or size < 1e-6 else _REACH * size
    for direction, slopes in lines:
        alpha, reached = objective.step(Ray(weights, direction, intercepts, slopes, reach))
        if reached > value:
            value, weights = reached, weights + alpha * direction
            intercepts += alpha * slopes
    return value, weights


def climb(
    dev: TuningSet,
    objective: Objective,
    starts: Sequence[np.ndarray],
    basis: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """The best point that any start reaches.

    A sweep searches along each direction of a fresh random rotation of ``basis``. All starts share
    its slopes. A start searches whole lines at first and whenever it stalls, and otherwise looks
    nearby. After the first few sweeps, each one drops the worse half of the starts.
    """
    points = [(objective.value(weights), weights) for weights in starts]
    idle = [0] * len(points)
    running = list(range(len(points)))
    for sweep in progress(range(1, _MAX_SWEEPS + 1), "Line searches"):
        rotation = np.linalg.qr(random.normal(size=(len(basis), len(basis))))[0]
        directions = rotation @ basis
        lines = list(zip(directions, dev.many_scores(directions), strict=True))
        tasks = [(*points[k], sweep == 1 or idle[k] > 0) for k in running]
        moved = map_threads(partial(_sweep, dev, objective, lines), tasks)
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
