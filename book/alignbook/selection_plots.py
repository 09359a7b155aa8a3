"""Figures and tables for the chapter on instance selection."""

import numpy as np
import pandas as pd

from alignbook.table_plots import SELECTION_STYLES
from alignlib.corpus import ParallelText, Text
from alignlib.display import INK, Output, figure, say, subplots, table
from alignlib.metrics import coverage
from alignlib.problem import TrainingSet
from alignlib.selection import Selection

_LABELS = {
    "sentence": "(i) per sentence",
    "length": "(ii) length",
    "dynamic": "(ii) dynamic",
    "matching": "(iii) matching",
    "common": "(iii) common",
    "decay": "feature decay",
}


def _clipped(tokens: list[str], limit: int = 24) -> str:
    return " ".join(tokens[:limit]) + (" …" if len(tokens) > limit else "")


def neighbours(sentence: list[str], nearest: Text, cosines: np.ndarray) -> Output:
    """The most similar sentences, and the words of ours that they all lack."""
    shared = {word for tokens in nearest for word in tokens}
    missed = [f"“{word}”" for word in dict.fromkeys(sentence) if word not in shared]
    rows = pd.DataFrame({"cosine": cosines, "source": map(_clipped, nearest)})
    return table(rows, "The most similar training sentences.") + say(
        f"None of them contains {' or '.join(missed)}."
        if missed
        else "Between them they contain every word of our sentence."
    )


def parts(bare: ParallelText, widened: ParallelText, caption: str) -> Output:
    """The five longest distinct matches, with the source and target parts that they become."""
    order = np.argsort(-bare.source.lengths, kind="stable")
    texts = {"match": bare.source, "source part": widened.source, "target part": widened.target}
    rows = pd.DataFrame({name: map(_clipped, text[order]) for name, text in texts.items()})
    return table(rows.drop_duplicates("match").head(), caption)


def coverage_curves(curves: pd.DataFrame, training: TrainingSet, sentences: ParallelText) -> Output:
    """Coverage against m for each selection, under the ceiling that the whole corpus sets."""
    holding = training.target.matrix.tocsc()
    first_rows = holding.indices[holding.indptr[:-1]]  # For each feature, a pair that has it.
    ceilings = []
    for x, y in sentences:
        rows = first_rows[training.target.transform([y]).indices]
        ceilings.append(coverage(training.problem(x, y, Selection(rows))))
    ceiling = float(np.mean(ceilings))

    fig, ax = subplots(height=3.7, width=4.9)
    ax.axhline(ceiling, color=INK, lw=0.7, ls=":", label="whole corpus")
    for name, label in _LABELS.items():
        ax.plot("m", "coverage", data=curves.loc[name], label=label, **SELECTION_STYLES[name])
    ax.set(xscale="log", xticks=[15, 30, 60, 120, 240], xlabel="instances, m", ylabel="coverage")
    ax.minorticks_off()
    fig.legend(loc="outside upper center", ncols=3, columnspacing=1, handlelength=1.5)
    m, reached = curves.loc["dynamic"].loc[4, ["m", "coverage"]]
    nearest, decay = (
        np.interp(m, curves.loc[name]["m"], curves.loc[name]["coverage"])
        for name in ("sentence", "decay")
    )
    return figure(
        fig,
        f"Mean coverage over {len(sentences)} dev sentences. Higher and further left is better.",
        "Coverage against the number of instances, with one curve for each of six selections.",
    ) + say(
        f"At n = 4 the dynamic rule takes {m:.0f} instances and covers {reached:.0%} of a "
        f"translation. At that m, the curve of selection (i) is at {nearest:.0%} and that of "
        f"feature decay at {decay:.0%}. All {len(training.pairs):,} pairs would cover "
        f"{ceiling:.0%}."
    )
