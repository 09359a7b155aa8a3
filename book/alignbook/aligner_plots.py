"""Drawings for the chapter on aligning a whole corpus."""

from typing import Any

import numpy as np
import pandas as pd

from alignlib.alignment import Alignment
from alignlib.display import COLOURS, INK, PALETTE, Output, picture, subplots


def shaded(pair: tuple[list[str], list[str]], matrix: np.ndarray, caption: str) -> Output:
    """A matrix of source by target words, drawn as links of those strengths."""
    cells = np.argwhere(matrix > 0.05)
    strengths = matrix[tuple(cells.T)].clip(max=1).tolist()
    return picture(Alignment(*pair, [(i, j) for i, j in cells.tolist()], strengths), caption)


def stage_lines(record: pd.DataFrame) -> Any:
    """A panel for each gold set, with a line for each start that follows AER through the stages."""
    sets = list(record.groupby("gold set", sort=False))
    fig, axes = subplots(1, len(sets), height=2.9, sharex=True, sharey=True, squeeze=False)
    styles = [(COLOURS["lasso"], "o"), (PALETTE[4], "s"), (COLOURS["baseline"], "^")]
    for ax, (name, rows) in zip(axes[0], sets, strict=True):
        lines = rows.groupby("start", sort=False)
        for (start, line), (colour, marker) in zip(lines, styles, strict=True):
            ax.plot(line["AER"], line["stage"], color=colour, marker=marker, label=start)
        ax.set(title=name, xlabel="AER %", xlim=(0, 1.08 * record["AER"].max()))
        ax.set_ylim(record["stage"].nunique() - 0.5, -0.5)
        ax.grid(axis="x")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def quality_histograms(quality: np.ndarray, kinds: np.ndarray, threshold: float) -> Any:
    """The quality of clean, shifted and truncated pairs, as shares of each kind."""
    fig, ax = subplots(height=2.5, width=5)
    bins = np.linspace(0, 1.4, 29)
    for kind, colour in zip(("clean", "shifted", "truncated"), PALETTE, strict=False):
        values = quality[kinds == kind].clip(max=bins[-1])
        shares = np.histogram(values, bins)[0] * 100 / max(len(values), 1)
        ax.stairs(shares, bins, color=colour, lw=1.8, label=kind)
    ax.axvline(threshold, color=INK, ls=":")
    ax.set(xlabel="quality of the pair", ylabel="% of the kind", xlim=(0, bins[-1]))
    fig.legend(loc="outside upper center", ncols=3)
    return fig
