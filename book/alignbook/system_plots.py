"""Drawings of a translation system: a derivation, a language model's surprise, and the beam."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from alignlib.display import INK, PALETTE, subplots


def derivation(steps: pd.DataFrame) -> Figure:
    """The source phrases of `System.explain` in a row, each joined to its translation below."""
    fig, ax = subplots(height=1.5)
    box = {"boxstyle": "round", "facecolor": PALETTE[0], "alpha": 0.15, "linewidth": 0}
    centres = {}
    for y, side, rows in [(1, "source", steps.sort_values("start")), (0, "target", steps)]:
        widths = rows[side].str.len() + 3
        centres[side] = (widths.cumsum() - widths / 2) / widths.sum()
        size = min(10, 820 / widths.sum())
        for k, text in rows[side].items():
            ax.text(centres[side][k], y, text, ha="center", va="center", size=size, bbox=box)
    for k in steps.index:
        ax.plot([centres["source"][k], centres["target"][k]], [0.82, 0.18], color=PALETTE[0])
    ax.set(xlim=(0, 1), ylim=(-0.25, 1.25))
    ax.axis("off")
    return fig


def surprises(sentences: Mapping[str, Sequence[str]], scores: np.ndarray) -> Figure:
    """A bar for each word of equally long sentences, marked where it differs from the first's."""
    fig, axes = subplots(len(sentences), height=3.8, sharey=True)
    for ax, (title, words), own in zip(axes, sentences.items(), scores, strict=True):
        colours = [PALETTE[int(changed)] for changed in ~np.isclose(own, scores[0])]
        ax.bar(range(len(own)), -own, color=colours)
        ax.set_xticks(range(len(own)), [*words, "(end)"], rotation=30, ha="right")
        ax.set(title=f"{title}: {-own.sum():.1f} in all", ylabel="surprise")
    return fig


def beams(runs: pd.DataFrame, default: int) -> Figure:
    """Search errors and BLEU against the width of the beam."""
    fig, (left, right) = subplots(1, 2, height=2.6)
    left.plot(runs.index, runs["errors"], "o-")
    right.plot(runs.index, runs["BLEU"], "o-")
    left.set(title="Search errors", ylabel="% of sentences")
    right.set(title="Quality", ylabel="BLEU", ylim=(runs["BLEU"].min() - 1, runs["BLEU"].max() + 1))
    for ax in (left, right):
        ax.axvline(default, color=INK, linestyle=":", linewidth=0.8)
        ax.set(xlabel="beam", xscale="log")
    return fig
