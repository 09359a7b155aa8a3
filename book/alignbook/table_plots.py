"""Figures and computed sentences for the chapters on Tables 1 and 2."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from alignbook.published import FORMATS, METRICS, distance, log_ratios
from alignlib.display import COLOURS, INK, PALETTE, Output, figure, say, subplots, table

SELECTION_STYLES: dict[str, dict[str, Any]] = {
    "sentence": {"marker": "o", "color": INK},
    "length": {"marker": "s", "color": PALETTE[3]},
    "dynamic": {"marker": "D", "color": PALETTE[4]},
    "matching": {"marker": "^", "color": PALETTE[5]},
    "common": {"marker": "v", "color": PALETTE[2]},
    "bare match": {"marker": "o", "color": PALETTE[1]},
    "decay": {"marker": "X", "color": PALETTE[0]},
}


def _as_printed(rows: pd.DataFrame, metric: str) -> pd.Series:
    return rows[metric].map(lambda value: float(format(value, FORMATS[metric])))


def _position(setting: Mapping[str, float]) -> str:
    return f"ε = {setting['eps']:g}, λ = {setting['lam']:g}, n = {setting['n']}"


def wins(ours: pd.DataFrame) -> Output:
    """Who beats whom on F in Table 1. Figures that print alike are ties."""
    F = _as_printed(ours, "F").unstack()

    def count(first: list[str], second: list[str]) -> str:
        lead = F[first].to_numpy() - F[second].to_numpy()
        ties = f" (and ties in {np.sum(lead == 0)})" if (lead == 0).any() else ""
        return f"{np.sum(lead > 0)} of {lead.size}{ties}"

    return say(
        f"At these settings an L1 method beats ridge on F in {count(['QP', 'FSR'], ['L2', 'L2'])} "
        "comparisons, and symmetrizing raises an L1 method's F in "
        f"{count(['QPS', 'FSRS'], ['QP', 'FSR'])}. QP beats FSR in {count(['QP'], ['FSR'])} blocks."
    )


def ratios(ours: pd.DataFrame, paper: pd.DataFrame, setting: Mapping[str, float]) -> Output:
    """Each figure of Table 1 over its published twin, by metric and method."""
    logs = log_ratios(ours, paper)
    fig, ax = subplots(height=3.4, width=4.9)
    for place, (method, rows) in enumerate(logs.groupby("method", sort=False)):
        name = str(method)
        colour, marker = COLOURS[name], {"L": "s", "Q": "o", "F": "^"}[name[0]]
        x = np.tile(np.arange(len(METRICS)) + (place - 2.5) / 8, len(rows))
        fill = colour if name.endswith("S") else "none"
        ax.plot(x, np.exp(rows.to_numpy()).ravel(), marker, color=colour, mfc=fill, label=name)
    ax.axhline(1, color=COLOURS["published"], lw=0.8)
    ax.set_yscale("log", base=2)
    ax.set(xticks=range(len(METRICS)), xticklabels=METRICS, ylabel="ours ÷ published")
    ax.yaxis.set_major_formatter(lambda y, _: f"{y:g}" if y >= 1 else f"1/{1 / y:g}")
    fig.legend(loc="outside upper center", ncols=3)
    typical = logs.groupby("method").mean().stack()
    method, metric = typical.abs().idxmax()
    ridge = ours.index.get_level_values("method").str.startswith("L2")
    return figure(
        fig,
        f"Our figures over the published ones, at {_position(setting)}. Each method has a mark "
        "for each block. On the grey line they would be equal.",
        "The ratio of our figure to the paper's, for five metrics and six methods.",
        settings=setting,
    ) + say(
        f"The distance is {distance(ours[~ridge], paper):.2f} for the L1 rows and "
        f"{distance(ours[ridge], paper):.2f} for ridge's. Furthest off is {method}'s {metric}, at "
        f"{np.exp(typical[method, metric]):.2f} times the published figure."
    )


def distances(
    tables: Mapping[str, pd.DataFrame], paper: pd.DataFrame, setting: Mapping[str, float]
) -> Output:
    """The distance of each version of Table 1, whole and by metric."""
    rows = {
        name: {"whole table": distance(ours, paper), **np.exp(log_ratios(ours, paper).abs().mean())}
        for name, ours in tables.items()
    }
    frame = pd.DataFrame(rows).T.rename_axis("reading")
    caption = f"The distance from the published table under each reading, at {_position(setting)}."
    return table(frame, caption, ".2f", name="table-1-readings", settings=setting)


def sizes(found: pd.DataFrame, paper: pd.DataFrame) -> Output:
    """N_X and N_Y against m, for each reading of selection (iii)."""
    fig, axes = subplots(1, 2, height=3.1, sharey=True)
    for ax, column, title in zip(axes, ["N_X", "N_Y"], ["Source", "Target"], strict=True):
        for reading, rows in found.groupby("reading"):
            ax.plot("m", column, data=rows, label=reading, **SELECTION_STYLES[str(reading)])
        ax.plot("m", column, ":", data=paper, color=COLOURS["published"], lw=2.2, label="published")
        ax.set(title=f"{title} features, {column}", xlabel="instances, m")
        ax.tick_params(labelleft=True)
    axes[0].set_ylim(bottom=0)
    axes[0].legend()
    spans = [
        f"from {rows['N_X'].iloc[0]:,.0f} to {rows['N_X'].iloc[-1]:,.0f} for “{name}”"
        for name, rows in [*found.groupby("reading"), ("published", paper)]
    ]
    return figure(
        fig,
        "The size of the problem under selection (iii), as n goes from 2 to 10. The bare match has "
        "the same targets as “matching”, whose curve covers it on the target side.",
        "Two panels of the number of features against m, for three readings and the paper.",
    ) + say(f"N_X goes {', '.join(spans[:-1])}, and {spans[-1]}.")


def changes(ours: pd.DataFrame) -> Output:
    """How precision and sqLoss move from the first row of each selection to its last."""
    lines = {}
    for selection, rows in ours.groupby("selection", sort=False):
        n, moves = rows.index.get_level_values("n"), []
        for metric in "precision", "sqLoss":
            first, last = _as_printed(rows, metric).iloc[[0, -1]]
            verb = "rises to" if last > first else "falls to" if last < first else "stays at"
            moves.append(f"{metric} {verb} {last:{FORMATS[metric]}}")
        if len(rows) > 1:
            lines[str(selection)] = f"From n = {n[0]} to {n[-1]}, {' and '.join(moves)}."
    return say(**lines)


def trends(
    ours: pd.DataFrame, paper: pd.DataFrame, others: list[pd.DataFrame], lam: float
) -> Output:
    """Six metrics against n, on axes that would hold the ``others`` too."""
    fig, axes = subplots(2, 3, height=5.2)
    tops = pd.concat([ours, paper, *others]).max(numeric_only=True)
    for ax, metric in zip(axes.flat, [*METRICS, "coverage"], strict=True):
        for selection in ours.index.unique("selection"):
            style = SELECTION_STYLES[selection]
            ax.plot(ours.loc[selection][metric], ms=3.5, label=selection, **style)
            if selection != "common":
                ax.plot(paper.loc[selection][metric], ls=":", color=style["color"])
        ax.set(title=metric, xticks=[1, 4, 7, 10], xlabel="n", ylim=(0, 1.06 * tops[metric]))
    fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure(
        fig,
        f"QP at λ = {lam:g} against n. Solid lines are ours, and dotted lines are published, with "
        "selection (iii) in the colour of “matching”. Which curves keep their direction as "
        "λ moves?",
        "Six panels, one for each metric, with a curve against n for each of four selections.",
    )
