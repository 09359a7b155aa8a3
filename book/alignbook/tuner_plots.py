"""Drawings that compare tuners: by dev size, over λ and Q, against the talk, and by features."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from alignlib.display import COLOURS, INK, subplots
from alignlib.experiments import Interval

_SVM, _GREY = COLOURS["structural SVM"], COLOURS["baseline"]


def by_size(sizes: Sequence[int], curves: Mapping[str, Mapping[str, list[Interval]]]) -> Figure:
    """A panel for each test set, with each method's gain at each dev size."""
    fig, axes = subplots(1, len(curves), height=3.2)
    for ax, (name, methods) in zip(axes, curves.items(), strict=True):
        ax.axhline(0, color=_GREY, linewidth=0.8)
        for k, (method, gains) in enumerate(methods.items()):
            mean, low, high = np.array([[gain.mean, gain.low, gain.high] for gain in gains]).T
            x = np.array(sizes) * 1.06 ** (k - 1)
            ax.vlines(x, low, high, color=COLOURS[method], linewidth=0.9)
            ax.plot(x, mean, marker="os^"[k], color=COLOURS[method], label=method)
        ax.set(title=name.capitalize(), xlabel="dev sentences", ylabel="test BLEU gained")
        ax.set(xscale="log", xticks=sizes)
        ax.minorticks_off()
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return fig


def settings_grid(searched: pd.DataFrame) -> Figure:
    """A panel for each dev size: the held-out lead at each pull and Q, with the best boxed."""
    fig, axes = subplots(1, searched["size"].nunique(), height=3.4)
    reach = 1.6 * searched["held out"].abs().max()  # Pale shades keep the figures legible.
    for ax, (size, own) in zip(axes, searched.groupby("size"), strict=True):
        leads = own.pivot(index="pull", columns="q", values="held out")
        for (row, column), lead in np.ndenumerate(leads.to_numpy()):
            colour = _SVM if lead > 0 else COLOURS["MERT"]
            corner = (column - 0.5, row - 0.5)
            ax.add_patch(Rectangle(corner, 1, 1, color=colour, alpha=abs(lead) / reach, lw=0))
            ax.text(
                column, row, f"{lead:+z.2f}".replace("-", "−"), ha="center", va="center", size=8
            )
            if lead == leads.max(axis=None):
                ax.add_patch(Rectangle(corner, 1, 1, fill=False, color=INK, lw=1.5, zorder=3))
        ax.set_xticks(range(leads.shape[1]), [f"{q:g}" for q in leads.columns], size=8)
        ax.set_yticks(range(leads.shape[0]), [f"{pull:g}" for pull in leads.index])
        ax.set(xlim=(-0.5, leads.shape[1] - 0.5), ylim=(-0.5, leads.shape[0] - 0.5))
        ax.set(title=f"{size:,} dev sentences", xlabel="Q", ylabel="pull, λ / Q")
    return fig


def weight_curves(changes: pd.DataFrame, weight: float) -> Figure:
    """The change in dev and test BLEU at each weight of a new feature, evenly spaced."""
    fig, ax = subplots(width=5, height=2.6)
    marked = [changes.index.get_loc(weight)]
    for (name, curve), style in zip(changes.items(), ["--", "-"], strict=True):
        ax.plot(
            list(curve), style, color=COLOURS["lasso"], label=name, marker="o", markevery=marked
        )
    ax.axhline(0, color=INK, linewidth=0.6)
    ax.set_xticks(range(len(changes)), [f"{x:g}" for x in changes.index])
    ax.set(xlabel="weight of the regression score (uneven steps)", ylabel="change in BLEU")
    fig.legend(loc="outside upper center", ncols=2)
    return fig


def by_features(runs: pd.DataFrame) -> Figure:
    """Each run's gain on dev and on test against the number of sparse features, by tuner."""
    fig, axes = subplots(1, 2)
    counts = runs["count"].unique()
    gains = np.append(runs[["dev gain", "test gain"]], 0)
    for ax, name in zip(axes, ["dev gain", "test gain"], strict=True):
        for k, (tuner, own) in enumerate(runs.groupby("tuner", sort=False)):
            values = own.pivot(index="count", columns="repeat", values=name).loc[counts]
            places = np.arange(len(counts)) + 0.08 * k - 0.04
            ax.plot(places, values, ".", color=COLOURS[tuner], alpha=0.35)
            ax.plot(places, values.mean(axis=1), color=COLOURS[tuner], label=tuner)
        ax.axhline(0, color=INK, linewidth=0.6)
        ax.set_xticks(range(len(counts)), [f"{count:,}" for count in counts])
        ax.set(title="Sentences tuned on" if name == "dev gain" else "Test set")
        ax.set(xlabel="sparse features", ylabel="BLEU gained by tuning")
        ax.set_ylim(gains.min() - 0.1, gains.max() + 0.1)
    fig.legend(*axes[1].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return fig
