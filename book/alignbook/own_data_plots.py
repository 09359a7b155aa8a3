"""Tables and figures of the chapter "Your own data"."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from alignlib.display import COLOURS, PALETTE, Output, figure, say, subplots, table
from alignlib.display.own_data import download

_DASHES = ("-", "--", "-.", ":")


def translation_table(found: pd.DataFrame) -> Output:
    """The translations with the largest coefficients."""
    if found.empty:
        return say("The corpus has too little evidence to translate any word of this sentence.")
    shown = found.head(25)
    caption = f"The best translations of {len(shown)} n-grams of the sentence, largest first."
    return table(shown, caption, bars=["coefficient"], name="translations")


def path_figure(word: str, curves: Mapping[str, np.ndarray], names: Sequence[str]) -> Output:
    """Each method's coefficients for one target word, with the lasso's four highest in colour."""
    peaks = curves["lasso"].max(axis=0)
    leaders = [column for column in np.argsort(-peaks, kind="stable")[:4] if peaks[column] > 0]
    fig, axes = subplots(1, 2, sharex=True, sharey=True)
    for ax, (method, curve) in zip(axes, curves.items(), strict=True):
        norm = np.abs(curve).sum(axis=1)
        others = np.setdiff1d(np.flatnonzero(curve.any(axis=0)), leaders)[:60]
        ax.plot(norm, curve[:, others], color=COLOURS["baseline"], lw=0.5, alpha=0.5)
        for column, colour, dashes in zip(leaders, PALETTE[2:], _DASHES, strict=False):
            ax.plot(norm, curve[:, column], dashes, color=colour)
        ax.set(title=method, xlabel="L1 norm of the coefficients", ylabel="coefficient")
        ax.locator_params("x", nbins=4)
    labels = [names[column] for column in leaders]
    fig.legend(ax.lines[len(others) :], labels, loc="outside lower center", ncols=2)
    caption = (
        f"The source n-grams that predict “{word}”, before symmetrizing. The penalty weakens along "
        "each horizontal axis, and stagewise stops when its budget of steps is spent. The lasso's "
        "highest paths are in colour, and the others in grey."
    )
    return figure(fig, caption, f"Coefficient paths for {word}.", name="paths")


def glossary_table(entries: pd.DataFrame) -> Output:
    """A few entries from all parts of a glossary, and a link that saves them all."""
    if entries.empty:
        return say("No pair of words is linked often enough, so there is no glossary yet.")
    rows = np.unique(np.geomspace(1, len(entries), 12).astype(int)) - 1
    caption = f"A spread of the {len(entries):,} entries, from the commonest to the rarest."
    label = f"Download all {len(entries):,} entries as CSV"
    shown = table(entries.iloc[rows], caption, formats={"links": ",.0f"}, name="glossary-excerpt")
    return shown + download(table(entries, "", corpus=""), "glossary.csv", label)
