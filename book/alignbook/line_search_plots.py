"""Drawings of Och's line search: the envelope, MERT's runs, and smoothed staircases."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from alignlib.display import COLOURS, INK, PALETTE, subplots
from alignlib.tuning import Line

_MERT, _GREY = COLOURS["MERT"], PALETTE[6]


def bleu_along(line: Line, alphas: np.ndarray | float, window: int = 0) -> np.ndarray:
    """The height of a line's staircase at some steps."""
    return line.smoothed(window)[np.searchsorted(line.edges, alphas) - 1]


def envelope(a: np.ndarray, b: np.ndarray, line: Line, alphas: np.ndarray, alpha: float) -> Figure:
    """One sentence's lines ``a + alpha * b`` with their envelope, beside the corpus's staircase."""
    a, b, ends = a - a.mean(), b - b.mean(), np.array([min(alphas), max(alphas)])
    across = np.linspace(ends[0], ends[1], 600)
    top, winner = (a + np.outer(across, b)).max(axis=1), np.argmax(a + alpha * b)
    fig, (left, right) = subplots(1, 2)
    segments = [np.column_stack([ends, a[k] + ends * b[k]]) for k in range(len(a))]
    left.add_collection(LineCollection(segments, color=_GREY, alpha=0.3, linewidth=0.6))
    left.plot(across, top, color=INK)
    left.plot(*segments[winner].T, color=_MERT)
    left.plot(alpha, a[winner] + alpha * b[winner], "o", color=_MERT)
    left.set(title="One sentence", ylabel="model score, less the list's mean")
    left.set_ylim(-0.2 * top.max(), 1.05 * top.max())
    right.plot(across, bleu_along(line, across), color=INK, linewidth=1)
    right.plot(alpha, bleu_along(line, alpha), "o", color=_MERT)
    right.set(title=f"All {len(line.first):,} dev sentences", ylabel="BLEU")
    for ax in (left, right):
        ax.axvline(alpha, color=_MERT, linestyle=":", linewidth=0.8)
        ax.set(xlabel="α", xlim=(ends[0] - 0.04, ends[1] + 0.04))
    return fig


def restarts(runs: pd.DataFrame, untuned: tuple[float, float]) -> Figure:
    """Test against dev BLEU for runs of MERT, hollow where they had no restarts."""
    fig, ax = subplots(width=5)
    for count, own in runs.groupby("restarts"):
        face, label = _MERT if count else "none", f"{count or 'no'} restarts"
        ax.plot(own["dev"], own["test"], "o", color=_MERT, markerfacecolor=face, label=label)
    ax.plot(*untuned, "s", color=COLOURS["baseline"], label="untuned")
    ax.set(xlabel="dev BLEU, which MERT maximises", ylabel="test BLEU")
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def smoothed(curves: pd.DataFrame) -> Figure:
    """The first column in grey under each of the other two, with every peak marked."""
    fig, axes = subplots(1, 2, height=2.7)
    raw, *others = curves
    room = 0.05 * np.ptp(curves.to_numpy()) + 0.01
    for ax, name, method in zip(axes, others, ["window MERT", "smoothed MERT"], strict=True):
        for curve, colour, width in [
            (curves[raw], _GREY, 0.8),
            (curves[name], COLOURS[method], 1.6),
        ]:
            ax.plot(curve.index, curve, color=colour, linewidth=width)
            ax.plot(curve.idxmax(), curve.max(), "o", color=colour)
        ax.set(title=name.capitalize(), xlabel="α", ylabel="BLEU")
        ax.set_ylim(curves.min(axis=None) - room, curves.max(axis=None) + room)
    return fig
