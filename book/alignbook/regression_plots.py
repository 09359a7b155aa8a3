"""Figures for the chapters on ridge, the lasso and their solvers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from alignbook.examples import OneWord
from alignlib.display import COLOURS, INK, PALETTE, Plot, figure, subplots

GREY = PALETTE[-1]
_ERROR_STYLES = {
    "training": {"color": GREY, "linestyle": "--"},
    "test": {"color": INK},
    "bias² + noise": {"color": PALETTE[4]},
    "variance": {"color": PALETTE[3]},
}


def stems(example: OneWord, h: np.ndarray, method: str, setting: str) -> Plot:
    """One row of H, with a stem for each non-zero coefficient."""
    count, used, best = len(h), np.flatnonzero(h), int(np.argmax(h))
    place = np.argsort(np.argsort(example.names, kind="stable"))
    fig, ax = subplots(height=2.2, width=4.9)
    heights = np.column_stack([0 * used, h[used], np.full(len(used), np.nan)])
    ax.axhline(0, color=INK, linewidth=0.4)
    ax.plot(np.repeat(place[used], 3), heights.ravel(), color=COLOURS[method], linewidth=1.3)
    if h[best] > 0:
        side = ["left", "center", "right"][3 * place[best] // count]
        ax.text(place[best], h[best] + 0.04, example.names[best], ha=side)
    limits = min(-0.2, h.min() - 0.05), max(1.2, h.max() + 0.2)
    ax.set(xlim=(-0.04 * count, 1.04 * count), ylim=limits, xticks=[], ylabel="coefficient")
    ax.set_xlabel(f"the {count:,} source features, in alphabetical order")
    ax.set_title(f"{method.capitalize()} at {setting} uses {len(used):,} of {count:,} features")
    share = "All are zero."
    if len(used):
        share = f"The largest holds {abs(h).max() / abs(h).sum():.0%} of their total size."
    return figure(
        fig,
        f"The coefficients that predict “{example.word}”. {share}",
        f"A stem plot with {len(used)} non-zero coefficients among {count}.",
    )


def balls(toy: pd.DataFrame, solutions: Mapping[str, np.ndarray], lam: float) -> Plot:
    """Where the loss's ellipse touches each penalty's ball. ``toy`` has columns x1, x2 and y."""
    X, y = toy.to_numpy(float)[:, :2], toy.to_numpy(float)[:, 2]
    best, angles = np.linalg.lstsq(X, y)[0], np.linspace(0, 2 * np.pi, 121)
    circle = np.array([np.cos(angles), np.sin(angles)])
    ellipse = circle / np.linalg.norm(X @ circle, axis=0)  # Where the loss is 1 above its least.
    edge = 1.03 * abs(best).sum()
    fig, axes = subplots(1, 2, height=3.6)
    for ax, (method, h), norm in zip(axes, solutions.items(), (2, 1), strict=True):
        ball = circle / np.linalg.norm(circle, norm, axis=0) * np.linalg.norm(h, norm)
        ax.fill(*ball, color=COLOURS[method], alpha=0.3, linewidth=0)
        ax.plot(*ball, color=COLOURS[method], linewidth=1)
        for share, width in (1, 1.3), (2 / 3, 0.5), (1 / 3, 0.5):
            radius = share * np.linalg.norm(X @ (h - best))
            ax.plot(*(best[:, None] + radius * ellipse), color=GREY, linewidth=width)
        ax.axhline(0, color=INK, linewidth=0.4)
        ax.axvline(0, color=INK, linewidth=0.4)
        ax.plot(*best, "+", color=INK, markersize=8)
        ax.plot(*h, "o", color=COLOURS[method], markersize=7, markeredgecolor=INK)
        ax.set(xlim=(-edge, 1.8 * edge), ylim=(-edge, 1.35 * edge), aspect="equal")
        ax.set_xlabel(f"coefficient of “{toy.columns[0]}”")
        ax.set_ylabel(f"coefficient of “{toy.columns[1]}”")
        ax.set_title(f"{method.capitalize()}, L{norm} ball: ({h[0]:z.2f}, {h[1]:z.2f})")
    zeros = [f"“{name}”" for name, h in zip(toy, solutions["lasso"], strict=False) if h == 0]
    verdict = f"has dropped {' and '.join(zeros)}" if zeros else "still uses both words"
    return figure(
        fig,
        f"The cross is least squares, and the dot is the solution at λ = {lam:g}. The lasso "
        f"{verdict}. Move λ: does ridge's dot ever land on an axis?",
        "Ellipses of equal loss touch a disc in the first panel, and a diamond in the second.",
        corpus="",
    )


def thresholding(z: float, lam: float, solutions: pd.DataFrame, h: float) -> Plot:
    """One coefficient's objective with its minimum ``h``, and each method's solution against z."""
    fig, (left, right) = subplots(1, 2, height=2.9)
    grid = np.linspace(-3, 3, 121)
    objective = grid**2 - 2 * z * grid + lam * abs(grid)
    shown = objective <= 8
    left.plot(grid[shown], objective[shown], color=COLOURS["lasso"])
    left.plot(h, h * h - 2 * z * h + lam * abs(h), "o", color=COLOURS["lasso"])
    left.set(xlim=(-3, 3), ylim=(min(-4, objective.min() - 0.3), 8), xlabel="h")
    left.set(ylabel="h² − 2zh + λ|h|", title=f"The minimum is at h = {h:z.2f}")
    left.axvline(0, color=INK, linewidth=0.4)
    for method, curve in solutions.items():
        style = {"color": COLOURS[method]} if method in COLOURS else {"color": GREY, "ls": ":"}
        right.plot(curve, label=method, **style)
    right.plot(z, h, "o", color=COLOURS["lasso"])
    right.axvspan(-lam / 2, lam / 2, color=GREY, alpha=0.15, linewidth=0)
    right.set(xlim=(-3, 3), ylim=(-3, 3), xlabel="z", ylabel="best h", title="Soft thresholding")
    right.legend(loc="upper left")
    return figure(
        fig,
        f"One coefficient, for a column with s = 1, at z = {z:g} and λ = {lam:g}. In the shaded "
        "band |z| is at most λ/2. Move z through it, and watch the minimum stick in the corner.",
        "A parabola with a corner at zero, and a line with a flat stretch around zero.",
        corpus="",
    )


def learning_curves(errors: Mapping[str, pd.DataFrame]) -> Plot:
    """Training and test error against λ, in a panel for each method."""
    fig, axes = subplots(1, 2, height=2.9)
    top = 1.08 * max(found[["training", "test"]].max(axis=None) for found in errors.values())
    for ax, (method, found) in zip(axes, errors.items(), strict=True):
        for name in "test", "training":
            ax.plot(found[name], label=name, **_ERROR_STYLES[name])
        ax.plot(found["test"].idxmin(), found["test"].min(), "o", color=COLOURS[method], ms=7)
        ax.set(xscale="log", ylim=(0, 1.25 * top or 1), xlabel="λ", ylabel="mean squared error")
        ax.set_title(method.capitalize())
        ax.legend(loc="upper left", ncols=2)
    return figure(
        fig,
        "Error on the instances that were fitted, and on others. The dot is the lowest test error.",
        "Training error rises with λ. Test error lies above it, and meets it at the largest λ.",
    )


def bias_and_variance(
    word: str, truth: np.ndarray, predictions: np.ndarray, errors: pd.DataFrame, lam: float
) -> Plot:
    """Each training set's predictions for a few test instances, beside the parts of the error."""
    order = np.argsort(-truth, kind="stable")
    shown = np.concatenate([order[truth[order] > 0][:5], order[truth[order] == 0][:5]])
    places, dots = np.arange(1, len(shown) + 1), predictions[:, shown]
    fig, (left, right) = subplots(1, 2, height=3.1)
    spread = places + np.linspace(-0.25, 0.25, len(dots))[:, None]
    left.plot(spread.ravel(), dots.ravel(), ".", color=COLOURS["lasso"], markersize=3.5)
    left.hlines(truth[shown], places - 0.4, places + 0.4, color=INK, linewidth=1.2)
    limits = min(-0.5, dots.min() - 0.1), max(truth.max() + 0.5, dots.max() + 0.1)
    left.set(ylim=limits, xticks=places, xlabel="test instance", ylabel=f"count of “{word}”")
    left.set_title(f"{len(dots)} lassos (dots) and the truth (bars)")
    for name in "test", "bias² + noise", "variance":
        right.plot(errors[name], label=name, **_ERROR_STYLES[name])
    right.axvline(lam, ymax=0.68, color=INK, linestyle=":", linewidth=1)
    right.set(xscale="log", ylim=(0, 1.5 * errors["test"].max() or 1), xlabel="λ")
    right.set(ylabel="mean squared error", title="The test error of all the words")
    right.legend(loc="upper left")
    return figure(
        fig,
        f"The lasso at λ = {lam:g}, on training sets that differ by chance. Scatter within a "
        "cloud is variance. The distance from a cloud's centre to its bar is bias and noise. "
        "The dotted line marks λ. Raise it: what do the clouds gain, and what do they lose?",
        "Clouds of predictions tighten and sink to zero as λ rises, so variance falls.",
    )
