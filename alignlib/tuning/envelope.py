"""Och's exact line search, which every tuner that moves along lines uses.

Along ``w + alpha * d`` a hypothesis scores ``intercept + alpha * slope``. A sentence's winner
changes only at the corners of the upper envelope of those lines, so the corpus's translations are
constant on each interval between corners.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from alignlib._kernels import kernel
from alignlib.tuning.bleu_score import WIDTH, bleu_of
from alignlib.tuning.tuning_set import TuningSet

# Corners that coincide differ by rounding, and those of parallel lines land far away. No weights
# really reach the intervals that they bound.
_NARROWEST = 1e-9
_FARTHEST = 1e9


@kernel
def _envelopes(
    intercepts: np.ndarray,
    slopes: np.ndarray,
    offsets: np.ndarray,
    first: np.ndarray,
    corners: np.ndarray,
    changes: np.ndarray,
    rivals: np.ndarray,
) -> int:
    """Record each sentence's winner at minus infinity, and each change of winner after that."""
    count = 0
    for s in range(len(first)):
        start = offsets[s]
        a, b = intercepts[start : offsets[s + 1]], slopes[start : offsets[s + 1]]
        # Three winners are known at once: the least slope, the highest intercept, the most slope.
        low, top, high = b[0], a[0], b[0]
        for i in range(len(a)):
            low, top, high = min(low, b[i]), max(top, a[i]), max(high, b[i])
        left = middle = right = -1
        for i in range(len(a)):
            if b[i] == low and (left < 0 or a[i] > a[left]):
                left = i
            if a[i] == top and middle < 0:
                middle = i
            if b[i] == high and (right < 0 or a[i] > a[right]):
                right = i
        first[s] = start + left
        for winner, last in ((left, middle), (middle, right)):
            if b[last] <= b[winner]:
                continue
            # Any other winner between two of them must pass above their crossing. Few lines do,
            # which is why no slopes need sorting.
            alpha = (a[winner] - a[last]) / (b[last] - b[winner])
            height = max(a[winner] + alpha * b[winner], a[last] + alpha * b[last])
            remaining = 0
            for i in range(len(a)):
                rivals[remaining] = i
                remaining += a[i] + alpha * b[i] > height
            while winner != last:
                after, alpha = last, (a[winner] - a[last]) / (b[last] - b[winner])
                steeper = 0
                for k in range(remaining):
                    i = rivals[k]
                    rivals[steeper] = i
                    steeper += (b[i] > b[winner]) & (b[i] < b[last])
                remaining = steeper
                for k in range(remaining):
                    i = rivals[k]
                    crossing = (a[winner] - a[i]) / (b[i] - b[winner])
                    if crossing < alpha:
                        after, alpha = i, crossing
                corners[count] = alpha
                changes[count, 0], changes[count, 1] = start + winner, start + after
                count += 1
                winner = after
    return count


@kernel
def _sweep_bleu(
    stats: np.ndarray, first: np.ndarray, changes: np.ndarray, total: np.ndarray, bleu: np.ndarray
) -> None:
    for row in first:
        for n in range(WIDTH):
            total[n] += stats[row, n]
    bleu[0] = bleu_of(total)
    for k in range(len(changes)):
        for n in range(WIDTH):
            total[n] += stats[changes[k, 1], n] - stats[changes[k, 0], n]
        bleu[k + 1] = bleu_of(total)


@dataclass(frozen=True, eq=False)
class Line:
    """The intervals of a line on which no sentence changes its translation.

    Interval ``k`` runs from ``edges[k]`` to ``edges[k + 1]``. The first and last are unbounded.
    """

    edges: np.ndarray
    bleu: np.ndarray  # corpus BLEU on each interval
    first: np.ndarray  # each sentence's row at minus infinity
    changes: np.ndarray  # (old row, new row) at each corner, in order of alpha
    passed: np.ndarray  # how many corners lie before each interval

    @classmethod
    def of(cls, dev: TuningSet, intercepts: np.ndarray, slopes: np.ndarray) -> "Line":
        """Follow the winners of ``intercepts + alpha * slopes``, which have one entry per row."""
        rows = len(dev.stats)
        if intercepts.shape != (rows,) or slopes.shape != (rows,):
            raise ValueError(f"intercepts and slopes must each have {rows:,} entries")
        first, corners = np.empty(len(dev), np.int64), np.empty(rows)
        changes, rivals = np.empty((rows, 2), np.int64), np.empty(rows, np.uint32)
        count = _envelopes(intercepts, slopes, dev.offsets, first, corners, changes, rivals)
        order = corners[:count].argsort()
        corners, changes = corners.take(order), changes.take(order, axis=0)
        bleu = np.empty(count + 1)
        _sweep_bleu(dev.stats, first, changes, np.zeros(WIDTH), bleu)
        bounds = np.concatenate([[-_FARTHEST], corners, [_FARTHEST]]).clip(-_FARTHEST, _FARTHEST)
        passed = np.flatnonzero(bounds[1:] - bounds[:-1] > _NARROWEST * (1 + np.abs(bounds[1:])))
        edges = np.concatenate([[-np.inf], bounds.take(passed[1:]), [np.inf]])
        return cls(edges, bleu.take(passed), first, changes, passed)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each interval, the sum of a per-row quantity over the winning rows."""
        steps = values.take(self.changes[:, 1]) - values.take(self.changes[:, 0])
        return np.concatenate([[values.take(self.first).sum()], steps]).cumsum().take(self.passed)

    @cached_property
    def middles(self) -> np.ndarray:
        """A point well inside each interval: its middle, or a little past the outermost corner."""
        if len(self.bleu) == 1:
            return np.zeros(1)
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        middles[0] = self.edges[1] - 0.1 * (1 + abs(self.edges[1]))
        middles[-1] = self.edges[-2] + 0.1 * (1 + abs(self.edges[-2]))
        return middles

    def smoothed(self, window: int) -> np.ndarray:
        """BLEU averaged with that of ``window`` intervals on either side, as Cer et al. do."""
        if window == 0:
            return self.bleu
        centres = np.arange(len(self.bleu))
        low, high = np.maximum(centres - window, 0), np.minimum(centres + window + 1, len(centres))
        running = np.concatenate([[0], self.bleu.cumsum()])
        return (running[high] - running[low]) / (high - low)

    def best(self, window: int = 0) -> tuple[float, float]:
        """The step with the highest BLEU, the shortest if several tie, and that BLEU."""
        values = self.smoothed(window)
        highest = values.max()
        steps = self.middles[values == highest]
        return float(steps[np.abs(steps).argmin()]), float(highest)


def line_search(dev: TuningSet, weights: Any, direction: Any) -> Line:
    """Corpus BLEU, exactly, at every point of ``weights + alpha * direction``.

    Returns
    -------
    Line
        ``line.best()`` gives the best ``alpha`` and its BLEU.
    """
    return Line.of(dev, dev.scores(weights), dev.scores(dev.checked("direction", direction)))
