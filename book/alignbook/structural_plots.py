"""Drawings of the structural SVM: the plane of two weights, the collapse, and the effect of λ."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from alignlib.display import COLOURS, INK, PALETTE, subplots

_SVM, _MERT, _GREY = COLOURS["structural SVM"], COLOURS["MERT"], PALETTE[6]
_SECTORS = [PALETTE[4], PALETTE[5], PALETTE[3]]


def weight_plane(
    three: pd.DataFrame, u: np.ndarray, along: pd.DataFrame, best: np.ndarray
) -> Figure:
    """Which translation wins where, the line <w, u> = 1, and the objective along that line.

    ``along`` has a row for each point of the line, indexed by its weights, and a column a term.
    """
    h = three[["fluency", "the rest"]].to_numpy()
    fig, (left, right) = subplots(1, 2, height=3.7)
    angles = np.linspace(0, np.pi / 2, 721)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    winners = (rays @ h.T).argmax(axis=1)
    for k in np.unique(winners):
        first, last = rays[winners == k][[0, -1]]
        middle = (first + last) / np.linalg.norm(first + last)
        corners = np.array([[0, 0], 3 * first, 3 * middle, 3 * last])
        left.fill(*corners.T, color=_SECTORS[k], alpha=0.22, linewidth=0)
        left.text(*1.38 * middle / middle.max(), three.index[k], ha="center", weight="bold")
    points = np.array(along.index.tolist())
    left.plot(*points[[0, -1]].T, color=INK, label="⟨w, u⟩ = 1")
    left.plot(*rays[::12].T, ":", color=_GREY, linewidth=1, label="‖w‖ = 1")
    left.annotate("", tuple(u), (0, 0), arrowprops={"arrowstyle": "->", "color": INK})
    left.annotate("u", tuple(u / 2), (-9, 3), textcoords="offset points")
    left.plot(*np.transpose([u, best]), color=PALETTE[2], linewidth=3, label="w − u")
    left.plot(*best, "o", color=_SVM, markersize=7, clip_on=False, zorder=4)
    left.set(xlim=(0, 1.5), ylim=(0, 1.5), aspect=1, title="The weights")
    left.set(xlabel="weight of fluency", ylabel="weight of the rest")
    left.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3, columnspacing=0.8)

    total, winners = along.sum(axis=1), (points @ h.T).argmax(axis=1)
    for k in np.unique(winners):
        span = points[winners == k, 0][[0, -1]]
        right.axvspan(*span, color=_SECTORS[k], alpha=0.22, linewidth=0)
    right.plot(points[:, 0], along["penalty"], "--", color=PALETTE[2], label="penalty")
    right.plot(points[:, 0], along["slack"], color=INK, linewidth=1, label="slack")
    right.plot(points[:, 0], total, color=_SVM, label="F")
    right.plot(best[0], total.min(), "o", color=_SVM, markersize=7)
    right.set(title="Along the line", xlabel="weight of fluency", ylabel="objective")
    right.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3)
    return fig


def collapse(scales: np.ndarray, values: np.ndarray, best: int, agreement: list[float]) -> Figure:
    """F of some candidates, a column each, as they shrink, and how its ranking follows BLEU's."""
    fig, (left, right) = subplots(1, 2, height=2.8)
    left.plot(scales, values[:, :30], color=_GREY, alpha=0.4, linewidth=0.7)
    left.plot(scales, values[:, best], color=_MERT, label="highest BLEU")
    left.set(title="F as the weights shrink", ylabel="F(c w)", xscale="log", xlabel="scale c")
    left.legend(loc="upper left")
    right.plot(scales, agreement, "o-", color=INK)
    right.set(title="Agreement with BLEU", ylabel="rank correlation")
    right.set(xscale="log", xlabel="scale c")
    return fig


def gains_by_lam(svm: pd.DataFrame, q: float, plain: pd.Series) -> Figure:
    """The SVM's dev and test gains, indexed by Q and λ, at one Q, beside MERT's."""
    fig, ax = subplots(width=5, height=3.3)
    own = svm.loc[q]
    for name, style in [("dev", "--"), ("test", "-")]:
        ax.plot(own.index, own[name], style, marker="o", color=_SVM, label=f"SVM, {name}")
    for name, style in [("dev", "--"), ("test", "-")]:
        ax.axhline(plain[name], color=_MERT, linestyle=style, linewidth=1, label=f"MERT, {name}")
    ax.axhline(0, color=_GREY, linewidth=0.6)
    shown = np.append(svm[["dev", "test"]], [0, plain["dev"], plain["test"]])
    ax.set(xlabel="λ", ylabel="BLEU gained", xscale="log")
    ax.set_ylim(shown.min() - 0.1, shown.max() + 0.1)
    fig.legend(loc="outside upper center", ncols=2)
    return fig
