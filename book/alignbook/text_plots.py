"""Drawings for the front page and the chapter on parallel text."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from alignlib.corpus import Corpus, Text
from alignlib.display import INK, PALETTE, subplots
from alignlib.selection import near_length


def legible_pairs(corpus: Corpus, count: int) -> list[tuple[list[str], list[str]]]:
    """Short test pairs with sides of equal length, and long words that the corpus knows well."""
    seen = Counter(word for pair in corpus.train for tokens in pair for word in tokens)

    def legibility(pair: tuple[list[str], list[str]]) -> float:
        words = sorted({*pair[0], *pair[1]})
        worth = [min(len(word), 6) * (1 if seen[word] >= 10 else -1) for word in words]
        return float(np.mean(worth or [0]) - 0.3 * abs(len(pair[0]) - len(pair[1])))

    return sorted(near_length(corpus.test, 10, 100), key=legibility, reverse=True)[:count]


def translation_bars(found: pd.DataFrame, words: list[str]) -> Any:
    """A row of bars for each source word: one for each row of ``found``, blue if ``right``."""
    rows, widths = found["source"].map(words.index), found["coefficient"]
    ends = widths.groupby(rows).cumsum()
    limit = max([1.5, *ends])
    fig, ax = subplots(height=1 + 0.24 * len(words), width=5.6, layout=None)
    fig.subplots_adjust(left=0.2, right=0.97, top=0.99, bottom=0.5 / fig.get_figheight())
    bars = zip(rows, ends - widths, widths, found["target"], found["right"], strict=True)
    for row, left, width, target, right in bars:
        bar = Rectangle((left, row - 0.42), width - 0.004 * limit, 0.84, lw=0)
        ax.add_artist(bar).set_color("#0072b2" if right else "#8a8a8a55")
        if width / limit > 0.017 * len(target) + 0.02:
            ax.text(left + 0.01 * limit, row, target, va="center", color="white" if right else INK)
    ax.set(xlim=(0, limit), ylim=(len(words) - 0.4, -0.6), xticks=np.arange(0, limit + 0.01, 0.5))
    ax.set_yticks(range(len(words)), words, fontweight="bold")
    ax.set_xlabel("coefficients, largest first")
    return fig


def lengths_and_counts(splits: Mapping[str, Text], counts: np.ndarray) -> Any:
    """The sentence lengths of two splits, and falling word ``counts`` against their rank."""
    fig, (left, right) = subplots(1, 2, height=2.7)
    styles = [("-", PALETTE[6]), ("--", PALETTE[3])]
    for (name, text), (style, colour) in zip(splits.items(), styles, strict=True):
        shares = 100 * np.bincount(text.lengths, minlength=61)[1:61] / len(text)
        left.plot(range(1, 61), shares, style, color=colour, label=name)
    left.set(title="Sentence length", xlabel="source tokens", ylabel="sentences (%)")
    left.set_ylim(0)
    left.legend()
    ranks = np.unique(np.geomspace(1, len(counts), 200).round().astype(int))
    right.loglog(ranks, counts[ranks - 1], color=PALETTE[6])
    right.set(title="Word frequency", xlabel="rank of the source word", ylabel="times seen")
    return fig
