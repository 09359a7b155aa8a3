"""Figures and tables for the chapter on feature mapping."""

import numpy as np
import pandas as pd

from alignlib.display import INK, PALETTE, Output, figure, say, subplots, table
from alignlib.features import Spectrum


def kept_shares(shares: pd.DataFrame) -> Output:
    """The share of n-grams kept, with a row for each threshold and a column for each order."""
    fig, ax = subplots(height=2.7, width=4.9)
    names = ["words", "bigrams", "trigrams"]
    for order, name, marker, colour in zip(shares, names, "os^", PALETTE[3:], strict=False):
        ax.plot(100 * shares[order], marker=marker, color=colour, label=name, clip_on=False)
    ax.axvline(3, color=INK, lw=0.7, ls=":")
    ax.set(xscale="log", xticks=shares.index, xlabel="threshold")
    ax.set(ylim=(0, 100), ylabel="n-grams kept (%)")
    ax.minorticks_off()
    fig.legend(loc="outside upper center", ncols=3)
    words, bigrams, trigrams = shares.loc[3]
    return figure(
        fig,
        "The share of the test sentences' n-grams that are features. Even a threshold of 1 loses "
        "those that training never saw. The dotted line is the paper's threshold.",
        "Three curves, one for each order, of the share of n-grams kept against the threshold.",
    ) + say(
        f"At the paper's threshold, the test set keeps {words:.0%} of its words, "
        f"{bigrams:.0%} of its bigrams and {trigrams:.0%} of its trigrams."
    )


def corner(spectrum: Spectrum, sentence: list[str]) -> Output:
    """A few of the sentence's columns of X, and for each the shortest row that has it."""
    features = np.sort(spectrum.transform([sentence]).indices)
    features = features[np.linspace(0, len(features) - 1, min(5, len(features)), dtype=int)]
    columns, lengths = spectrum.matrix[:, features].toarray(), spectrum.text.lengths
    rows = list(dict.fromkeys(np.where(columns, lengths[:, None], np.inf).argmin(axis=0).tolist()))
    frame = pd.DataFrame(columns[rows], columns=spectrum.names(features))
    frame["training sentence"] = [" ".join(spectrum.text[row]) for row in rows]
    return table(frame, "A few rows of X, under some of our sentence's features.", "g")
