"""Figures and tables for the chapter on symmetrization and evaluation."""

from typing import Any

import numpy as np
import pandas as pd

from alignbook.published import FORMATS
from alignlib.alignment import HEURISTICS, symmetrize_links
from alignlib.display import INK, PALETTE, Output, figure, say, subplots, table
from alignlib.metrics import Reference
from alignlib.problem import Problem
from alignlib.text.links import Links


def votes(problem: Problem, H: Any, R: Any, both: Any) -> Output:
    """The entries of H, R and their symmetrized form, for the strongest source features."""
    found = problem.translations(H, top=3)
    strongest = found.groupby("source")["coefficient"].sum().nlargest(4).index
    rows = []
    for source, target, _ in found[found["source"].isin(strongest)].itertuples(index=False):
        i, j = problem.source.names.index(source), problem.target.names.index(target)
        rows.append([source, target, H[j, i], R[i, j], both[j, i]])
    columns = ["source", "target", "forward", "reverse", "both"]
    return table(
        pd.DataFrame(rows, columns=columns).set_index(["source", "target"]),
        "The best candidates for some features of our sentence: their entries in H, in R, and in "
        "the symmetrized matrix.",
        ".2f",
    )


def heuristics(forward: list[tuple[int, int]], reverse: list[tuple[int, int]]) -> Output:
    """Two directions' links for one pair, and what each heuristic makes of them."""
    directions = Links.from_lists([forward]), Links.from_lists([reverse])
    panels = {"forward": directions[0][0], "reverse": directions[1][0]}
    panels |= {name: symmetrize_links(*directions, name)[0] for name in HEURISTICS}
    agreed = set(forward) & set(reverse)
    rows, columns = np.max(forward + reverse, axis=0) + 1

    fig, ax = subplots(height=2.6, width=4.9, layout=None)
    fig.subplots_adjust(0, 0, 1, 1)
    for place, (name, links) in enumerate(panels.items()):
        left, top = (columns + 2) * (place % 4), (rows + 3) * (place // 4)
        ax.text(left, top - 0.5, name)
        ax.hlines(top + np.arange(rows + 1), left, left + columns, INK, lw=0.5, alpha=0.3)
        ax.vlines(left + np.arange(columns + 1), top, top + rows, INK, lw=0.5, alpha=0.3)
        for i, j in links:
            fill = PALETTE[0] if (i, j) in agreed else "none"
            ax.plot(left + j + 0.5, top + i + 0.5, "s", ms=7, color=PALETTE[0], mfc=fill)
    ax.set(xlim=(-0.5, 4 * columns + 7), ylim=(2 * rows + 4, -2.3))
    ax.axis("off")
    return figure(
        fig,
        "Made-up links from two directions, and five ways to join them. Rows are source tokens, "
        "and columns target tokens. Filled links were found in both directions.",
        "Seven grids of links: " + ", ".join(f"{name} has {len(x)}" for name, x in panels.items()),
        corpus="",
    )


def entries(problem: Problem, reference: Reference) -> Output:
    """The reference's best targets for the first features of the sentence."""
    rows = []
    for column in problem.source.present[:8]:
        row = reference.weights[[problem.source.features[column]]]
        best = np.argsort(-row.data)[:3]
        pairs = zip(problem.target.spectrum.names(row.indices[best]), row.data[best], strict=True)
        listed = " | ".join(f"{target} ({weight:.3f})" for target, weight in pairs)
        rows.append([problem.source.names[column], row.nnz, listed])
    frame = pd.DataFrame(rows, columns=["source", "entries", "the three largest PT"])
    return table(frame, "What the reference says about some features of our sentence.")


def leaders(scores: pd.DataFrame, nothing: float) -> Output:
    """The best methods by F and by sqLoss. Figures that print alike are ties."""

    def best(metric: str, value: float) -> str:
        printed = scores[metric].map(lambda each: format(each, FORMATS[metric]))
        return " and ".join(scores.index[printed == format(value, FORMATS[metric])])

    first = scores.iloc[0]
    return say(
        f"F is highest for {best('F', scores['F'].max())}. sqLoss is lowest for "
        f"{best('sqLoss', scores['sqLoss'].min())}, and H = 0 would have {nothing:.1f}. "
        f"Coverage is {first['coverage']:.0%} with m = {first['m']:.0f}."
    )
