"""The talk's published figures, and tables that set ours beside them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from alignlib.experiments import Interval, verdict

PUBLISHED = pd.DataFrame(
    [[32.36, 13.81, 31.24], [31.96, 13.76, 31.06], [32.42, 14.13, 31.76]],
    ["MERT", "smoothed MERT", "structural SVM"],
    ["in domain", "out of domain", "small dev set"],
)
LEADS = (PUBLISHED.drop("MERT") - PUBLISHED.loc["MERT"]).round(2)
FORMATS = {"BLEU": ".2f", "lead over MERT, in BLEU": "+.2f"}


def beside_the_talk(results: Mapping[tuple[str, str], tuple[float, Interval]]) -> pd.DataFrame:
    """Our BLEU and lead over MERT for each setting and method, each next to the published one."""
    rows = [
        [
            *(score, PUBLISHED[setting].get(method)),
            *(None if method == "MERT" else lead, LEADS[setting].get(method)),
        ]
        for (setting, method), (score, lead) in results.items()
    ]
    index = pd.MultiIndex.from_tuples(results, names=["setting", "method"])
    return pd.DataFrame(rows, index, pd.MultiIndex.from_product([FORMATS, ["ours", "talk"]]))


def recorded_results(rows: pd.DataFrame) -> dict[tuple[str, str], tuple[float, Interval]]:
    """The rows of a record that the talk has too. It tests its small dev sets in domain only."""
    rows = rows[(rows["size"] == rows["size"].max()) | (rows["test set"] == "in domain")]
    settings = rows["test set"].where(rows["size"] == rows["size"].max(), "small dev set")
    return {
        (setting, row["method"]): (row["BLEU"], Interval(row["lead"], row["low"], row["high"]))
        for setting, (_, row) in zip(settings, rows.iterrows(), strict=True)
    }


def judged(claims: Mapping[Any, tuple[Interval, float]]) -> pd.DataFrame:
    """For each claim: our lead, its verdict, the talk's lead, and whether ours allows it."""
    rows = [
        [
            *(ours, verdict(ours), talk),
            "within ours" if round(ours.low, 2) <= talk <= round(ours.high, 2) else "ruled out",
        ]
        for ours, talk in claims.values()
    ]
    columns = ["our lead, in BLEU", "verdict", "talk", "the talk's lead is"]
    return pd.DataFrame(rows, pd.Index(list(claims)), columns)
