"""Drawings of the ordinary SVM: points in a plane, the street between them, and the hinge loss."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from alignlib.display import INK, PALETTE, subplots

_CLASSES = {1: (PALETTE[0], "o"), -1: (PALETTE[1], "s")}
_SLACK = PALETTE[2]


def _points(ax: Any, X: np.ndarray, y: np.ndarray, names: tuple[str, str], size: float) -> None:
    for (label, (colour, marker)), name in zip(_CLASSES.items(), names, strict=True):
        ax.plot(*X[y == label].T, marker, color=colour, markersize=size, label=name, zorder=3)
    low, high = X.min(axis=0), X.max(axis=0)
    low, high = low - 0.16 * (high - low), high + 0.16 * (high - low)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))


def _street(ax: Any, w: np.ndarray, b: float, filled: bool = True) -> None:
    """The lines on which the score is 0 and ±1, within the axes as they stand."""
    across, up = np.meshgrid(ax.get_xlim(), ax.get_ylim())
    scores = w[0] * across + w[1] * up + b
    levels, styles = ([-1, 0, 1], ["--", "-", "--"]) if filled else ([0], ["-"])
    ax.contour(across, up, scores, levels, colors=INK, linestyles=styles, linewidths=0.9)
    if filled:
        ax.contourf(across, up, scores, [-1, 1], colors=[PALETTE[6]], alpha=0.18)


def _toy(ax: Any, X: np.ndarray, y: np.ndarray) -> None:
    _points(ax, X, y, ("y = +1", "y = −1"), 6)
    for k, point in enumerate(X):
        ax.annotate(
            letter(k), point, (-13, 5) if y[k] < 0 else (7, -11), textcoords="offset points"
        )
    ax.set(xlabel="x₁", ylabel="x₂", aspect=1)


def _ring(ax: Any, X: np.ndarray) -> None:
    ax.plot(*X.T, "o", markersize=11, markerfacecolor="none", color=INK, markeredgewidth=0.7)


def letter(index: int) -> str:
    """What the drawings call a point."""
    return chr(ord("A") + index)


def sentence_plane(
    X: np.ndarray, y: np.ndarray, line: tuple[np.ndarray, float] | None = None
) -> Figure:
    """Real and shuffled sentences by their two surprises, with the street of ``(w, b)``."""
    fig, ax = subplots(width=4.8, height=3.8)
    _points(ax, X, y, ("real (y = +1)", "shuffled (y = −1)"), 3.5)
    if line is not None:
        _street(ax, *line)
    ax.set(xlabel="x₁: surprise of the words alone", ylabel="x₂: surprise in context")
    fig.legend(loc="outside upper center", ncols=2)
    return fig


def street(X: np.ndarray, y: np.ndarray, normal: np.ndarray, middle: float, half: float) -> Figure:
    """The line ``<normal, x> = middle``, with a street that reaches ``half`` to either side."""
    fig, ax = subplots(width=4.4, height=4.0)
    _toy(ax, X, y)
    if half > 1e-9:
        _street(ax, normal / half, -middle / half)
        _ring(ax, X[np.isclose(y * (X @ normal - middle), half)])
    else:
        _street(ax, normal, -middle, filled=False)
    fig.legend(loc="outside upper center", ncols=2)
    return fig


def slacks_and_hinge(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> Figure:
    """Each point's slack twice: as the way back to its kerb, and as a height on the hinge."""
    margins = y * (X @ w + b)
    slacks = np.maximum(0, 1 - margins)
    fig, (left, right) = subplots(1, 2, height=3.6)
    _toy(left, X, y)
    _street(left, w, b)
    _ring(left, X[margins < 1.001])
    kerbs = X + np.outer(y * slacks / max(w @ w, 1e-12), w)
    for point, kerb in zip(X, kerbs, strict=True):
        left.plot(*np.transpose([point, kerb]), color=_SLACK, linewidth=2)
    left.set_title("Slack in the plane")

    low, high = min(-2.5, margins.min() - 0.3), max(4.5, margins.max() + 0.3)
    right.plot([low, 1, high], [1 - low, 0, 0], color=INK, label="hinge loss")
    right.plot([low, 0, 0, high], [1, 1, 0, 0], ":", color=PALETTE[6], label="counting errors")
    right.vlines(margins, 0, slacks, color=_SLACK, linewidth=2, label="slack")
    for label, (colour, marker) in _CLASSES.items():
        right.plot(margins[y == label], slacks[y == label], marker, color=colour, markersize=6)
    for k in np.flatnonzero(slacks > 0.05):
        place = (5, 4) if y[k] > 0 else (-12, -4)
        right.annotate(letter(int(k)), (margins[k], slacks[k]), place, textcoords="offset points")
    right.set(title="Slack as a loss", xlabel="margin", ylabel="loss")
    right.legend(loc="upper right")
    return fig
