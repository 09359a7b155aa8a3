"""Och's exact line search, which every tuner that moves along lines uses.

Along ``w + alpha * d`` a hypothesis scores ``intercept + alpha * slope``. A sentence's winner
changes only at the corners of the upper envelope of those lines, so the corpus's translations are
constant on each interval between corners.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.tuning.bleu_score import WIDTH, bleu_of
from alignlib.tuning.tuning_set import TuningSet

# Corners that coincide differ by rounding, and those of parallel lines land far away. No weights
# really reach the intervals that they bound.
_NARROWEST = 1e-9
_FARTHEST = 1e9


@kernel(inline="always")
def _contenders(a: np.ndarray, b: np.ndarray, reach: float, kept: np.ndarray) -> int:
    """List the winner at 0, then the lines that overtake it within ``reach``. Return how many."""
    top, highest = 0, a[0]
    for i in range(len(a)):
        if a[i] > highest:
            top, highest = i, a[i]
    kept[0], slope, count = top, b[top], np.uint64(1)
    for i in range(len(a)):
        kept[count] = i
        count += np.uint64(reach * abs(b[i] - slope) > highest - a[i])
    return int(count)


@kernel
def _envelopes(
    intercepts: np.ndarray,
    slopes: np.ndarray,
    offsets: np.ndarray,
    reach: float,
    first: np.ndarray,
    corners: np.ndarray,
    changes: np.ndarray,
    kept: np.ndarray,
    rivals: np.ndarray,
) -> int:
    """Record each sentence's winner at ``-reach``, and each change of winner up to ``reach``."""
    count = 0
    for s in range(len(first)):
        start = offsets[s]
        a, b = intercepts[start : offsets[s + 1]], slopes[start : offsets[s + 1]]
        contenders = _contenders(a, b, reach, kept)
        # Two more winners are known at once: those at the ends of the range.
        left = middle = right = kept[0]
        lowest = highest = 0.0
        for k in range(1, contenders):
            i = kept[k]
            rise, gap = b[i] - b[middle], (a[i] - a[middle]) / reach
            if gap - rise > lowest or (gap - rise == lowest and a[i] > a[left]):
                left, lowest = i, gap - rise
            if gap + rise > highest or (gap + rise == highest and a[i] > a[right]):
                right, highest = i, gap + rise
        first[s] = start + left
        for winner, last in ((left, middle), (middle, right)):
            if winner == last:
                continue
            # Any other winner between two of them must pass above their crossing. Few lines do,
            # which is why no slopes need sorting.
            alpha = (a[winner] - a[last]) / (b[last] - b[winner])
            height = max(a[winner] + alpha * b[winner], a[last] + alpha * b[last])
            remaining = 0
            for k in range(1, contenders):
                i = rivals[np.uint64(remaining)] = kept[k]
                remaining += a[i] + alpha * b[i] > height
            while winner != last:
                after, alpha = last, (a[winner] - a[last]) / (b[last] - b[winner])
                steeper = 0
                for k in range(remaining):
                    i = rivals[np.uint64(steeper)] = rivals[k]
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

    Interval ``k`` runs from ``edges[k]`` to ``edges[k + 1]``. The outer edges are infinite,
    unless the search had a limited reach.
    """

    edges: np.ndarray
    bleu: np.ndarray  # corpus BLEU on each interval
    first: np.ndarray  # each sentence's row at the far left
    changes: np.ndarray  # (old row, new row) at each corner, in order of alpha
    passed: np.ndarray  # how many corners lie before each interval

    @classmethod
    def of(
        cls, dev: TuningSet, intercepts: np.ndarray, slopes: np.ndarray, reach: float = np.inf
    ) -> Line:
        """Follow the winners of ``intercepts + alpha * slopes`` for ``abs(alpha) < reach``.

        Both arrays have one entry per row. A short reach leaves few contenders, and is quicker.
        """
        rows = len(dev.stats)
        if intercepts.shape != (rows,) or slopes.shape != (rows,):
            raise ValueError(f"intercepts and slopes must each have {rows:,} entries")
        if not reach > _NARROWEST:
            raise ValueError(f"reach must be above {_NARROWEST}, not {reach!r}")
        first, corners = np.empty(len(dev), np.int64), np.empty(rows)
        changes, scratch = np.empty((rows, 2), np.int64), np.empty((2, rows + 1), np.uint32)
        count = _envelopes(
            intercepts, slopes, dev.offsets, float(reach), first, corners, changes, *scratch
        )
        order = corners[:count].argsort()
        corners, changes = corners.take(order), changes.take(order, axis=0)
        bleu = np.empty(count + 1)
        _sweep_bleu(dev.stats, first, changes, np.zeros(WIDTH), bleu)
        far = min(reach, _FARTHEST)
        bounds = np.concatenate([[-far], corners, [far]])
        bounds = np.minimum(np.maximum(bounds, -far), far)
        passed = np.flatnonzero(bounds[1:] - bounds[:-1] > _NARROWEST * (1 + np.abs(bounds[1:])))
        edges = np.concatenate([[-reach], bounds.take(passed[1:]), [reach]])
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
        if np.isinf(self.edges[0]):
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


def line_search(dev: TuningSet, weights: Any, direction: Any, *, reach: float = np.inf) -> Line:
    """Corpus BLEU, exactly, at every point of ``weights + alpha * direction``.

    ``reach`` limits the search to ``abs(alpha) < reach``.

    Returns
    -------
    Line
        ``line.best()`` gives the best ``alpha`` and its BLEU.
    """
    return Line.of(dev, dev.scores(weights), dev.scores(dev.checked("direction", direction)), reach)
