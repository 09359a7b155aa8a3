"""Tables, figures and computed sentences for the chapter on the paper's findings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from alignbook.published import FORMATS, METRICS
from alignlib.display import COLOURS, Output, figure, say, subplots, table
from alignlib.experiments import Interval, paired_bootstrap, verdict

type Claim = tuple[str, str]

_GAIN = "gain [95% interval]"
_RECALL = "reaches {reaches:.0%} of the table and finds {finds:.0%}, at a mean of {coefficient:.2f}"
_PRECISION = "has {stray:.0%} stray weight, with the rest at a PT of {PT:.2f}"
_ANATOMY = {
    "recall": _RECALL,
    "precision": _PRECISION,
    "F": f"{_RECALL}, and {_PRECISION}",
    "top3%": "leaves {silent:.0%} of the features silent",
    "sqLoss": "has a surplus of {surplus:.1f} and a shortfall of {shortfall:.1f}",
    "coverage": "reaches {reaches:.0%} of the table",
}


def means(scores: Mapping[str, pd.DataFrame]) -> Output:
    """Each system's mean scores."""
    columns = ["λ or ε", "m", "coverage", *METRICS, "full loss"]
    rows = pd.DataFrame({name: each[columns].mean() for name, each in scores.items()}).T
    caption = (
        f"Means over {len(scores['QP'])} test sentences. QPS and FSRS take the settings of QP and "
        "FSR."
    )
    formats = FORMATS | {"λ or ε": "g", "full loss": ".1f"}
    return table(rows, caption, formats, bars=METRICS[:3], name="findings-means")


def verdicts(rows: pd.DataFrame, sentences: int) -> Output:
    """The table of verdicts, and their count."""
    counts = [f"{n} “{kind}”" for kind, n in rows["verdict"].value_counts().items()]
    caption = (
        f"The paper's conclusions on {sentences} test sentences. A gain is in the unit of the "
        "metric that its claim names, and for “sometimes” it is a share of the sentences. More "
        "instances means n = 4 against n = 1. Selection (iii) is set against the dynamic rule, "
        "both at n = 4."
    )
    return table(rows, caption, name="findings-verdicts") + say(
        f"The first row says that QP's F minus L2's is {rows[_GAIN].iloc[0]:+z.3f}. "
        f"In all, the {len(rows)} verdicts are {', '.join(counts)}."
    )


def beyond(gains: Mapping[Claim, Interval]) -> Output:
    """Verdicts on claims of our own."""
    intervals = pd.Series(gains).rename_axis(["subject", "claim"])
    rows = pd.DataFrame({"verdict": intervals.map(verdict), _GAIN: intervals})
    caption = "Claims that the paper does not make. A gain is in the unit of the metric named."
    return table(rows, caption, name="findings-beyond")


def cause(
    metric: str,
    choice: str,
    strengths: Mapping[str, float],
    anatomies: Mapping[str, pd.Series],
    sweep: Mapping[float, str],
) -> dict[str, str]:
    """What the measurements say of a claim that did not hold under a choice of settings."""
    symbols = {name: "ε" if name.startswith("FSR") else "λ" for name in strengths}
    method = [
        f"{name} ({symbols[name]} = {strengths[name]:g}) {_ANATOMY[metric].format(**anatomy)}."
        for name, anatomy in anatomies.items()
    ]
    holding = ", ".join(f"{s:g}" for s, outcome in sweep.items() if outcome == "holds")
    where = f"{next(iter(symbols.values()))} = {holding}" if holding else "none"
    return {
        "holds at equal strengths": where if sweep else "not comparable",
        "inside H": f"Chosen by “{choice}”: {' '.join(method)}",
    }


def causes(rows: Mapping[Claim, Mapping[str, str]]) -> Output:
    """The table of what `cause` found."""
    index = pd.Index([": ".join(claim) for claim in rows], name="claim", dtype=str)
    caption = (
        "Claims that do not hold under some choice. The strengths at which a claim holds are from "
        "the dev sentences, and the measurements of H are means over the test sentences."
    )
    return table(pd.DataFrame(list(rows.values()), index), caption, name="findings-causes")


def speed(times: pd.DataFrame) -> Output:
    """Solving time against size, and verdicts on it. ``times`` is indexed by row and m."""
    times = times.assign(size=times["size"].clip(lower=1))  # A logarithmic axis has no zero.
    typical = times.groupby("m").median()
    fewest, middle, most = typical.index[[0, len(typical) // 2, -1]]
    fig, ax = subplots(width=4.9)
    labels = {"cvxpy": "QP in cvxpy", "FSR": "FSR", "lasso": "our lasso"}
    for (name, label), marker in zip(labels.items(), "D^o", strict=True):
        ax.plot("size", name, marker, data=times, color=COLOURS[name], alpha=0.3, label="_")
        ax.plot("size", name, data=typical, marker=marker, color=COLOURS[name], label=label)
    ax.set(xscale="log", yscale="log", xlabel="entries in H", ylabel="CPU seconds a sentence")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    fig.legend(loc="outside upper center", ncols=3)
    curves = figure(
        fig,
        f"Time against problem size, from m = {fewest} to {most}, at λ = 8 and ε = 0.05. Pale "
        "marks are single sentences, and lines join the medians.",
        "A log-log plot of solving time against the size of H for cvxpy, FSR and our lasso.",
    )

    logs = times[list(labels)].clip(lower=1e-9).map(np.log)
    mean, cvxpy = logs.groupby("row").mean(), logs["cvxpy"].unstack("m")
    claims = {
        "cvxpy takes over ten times as long as FSR": (mean["cvxpy"] - mean["FSR"], 10),
        "cvxpy's time grows faster than m": (cvxpy[most] - cvxpy[middle], most / middle),
        "our lasso takes over ten times as long as FSR": (mean["lasso"] - mean["FSR"], 10),
    }
    rows = {}
    for claim, (log_ratios, bar) in claims.items():
        gain = paired_bootstrap(log_ratios - np.log(bar))
        ratio = Interval(*bar * np.exp([gain.mean, gain.low, gain.high]))
        rows[claim] = {"verdict": verdict(gain), "ratio of times [95% interval]": ratio, "bar": bar}
    caption = (
        f"The claims about time, on {len(mean)} sentences, with growth from m = {middle} to "
        f"{most}. A claim holds if the whole interval is above its bar."
    )
    seconds = typical.loc[most].map(lambda value: float(f"{value:.2g}"))
    return (
        curves
        + table(pd.DataFrame(rows).T, caption, ",.1f", name="findings-time")
        + say(
            f"At m = {most}, cvxpy needs about {seconds['cvxpy']:,g} s a sentence and our lasso "
            f"{seconds['lasso']:g} s."
        )
    )


def summary(by_choice: Mapping[str, pd.Series]) -> Output:
    """For each finding, which claims hold however the settings are chosen."""
    every = pd.DataFrame(by_choice)
    outcomes = every.iloc[:, 0].where(every.nunique(axis=1) == 1, "depends")
    phrases = {
        "depends": "Depends on the choice",
        "unclear": "Always unclear",
        "doesn't hold": "Always fails",
    }
    lines = {}
    for finding, outcome in outcomes.groupby("finding", sort=False):
        line = f"{sum(outcome == 'holds')} of {len(outcome)} claims hold under every choice."
        for kind, phrase in phrases.items():
            if claims := [f"“{claim}”" for _, claim in outcome.index[outcome == kind]]:
                line += f" {phrase}: {', '.join(claims)}."
        lines[str(finding)] = line
    return say(**lines)
