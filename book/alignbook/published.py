"""The paper's two tables, and ways to set ours beside them."""

from typing import Any

import numpy as np
import pandas as pd

from alignlib.display import recorded

METRICS = ["precision", "recall", "F", "top3%", "sqLoss"]
FORMATS: dict[Any, str] = {
    **dict.fromkeys([*METRICS[:4], "coverage"], ".3f"),
    **dict.fromkeys(["m", "N_X", "N_Y"], ",.0f"),
    **{"sqLoss": ".1f", "ipf": ".2f", "time": ".4f", ("time", "paper"): ".4g"},
}
# The value of a full bar. It is fixed, so that the paper's bars hold still as sliders move.
BARS = {"precision": 0.35, "recall": 0.35, "F": 0.25, "top3%": 0.5, "sqLoss": 130}


def published_table_1() -> pd.DataFrame:
    """Table 1, by block and method."""
    return recorded("published-table-1").set_index(["block", "method"])


def published_table_2() -> pd.DataFrame:
    """Table 2, by selection and n. Selection (iii) stands under both of our readings of it."""
    rows = recorded("published-table-2")
    again = rows[rows["selection"] == "matching"].assign(selection="common")
    return pd.concat([rows, again]).set_index(["selection", "n"])


def side_by_side(ours: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Each of our columns, followed by the paper's for the same rows."""
    both = pd.concat({"ours": ours, "paper": paper.reindex(ours.index)}, axis=1).swaplevel(axis=1)
    return both[pd.MultiIndex.from_product([ours.columns, ["ours", "paper"]])]


def log_ratios(ours: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """ln(ours / published) for each metric of our rows, or NaN where the paper prints 0."""
    published = paper.loc[ours.index, METRICS].replace(0, np.nan)
    return (ours[METRICS].clip(lower=1e-6) / published).map(np.log)


def distance(ours: pd.DataFrame, paper: pd.DataFrame) -> float:
    """The typical factor between our figures and the published ones: exp(mean |ln ratio|)."""
    return float(np.exp(log_ratios(ours, paper).abs().stack().mean()))
