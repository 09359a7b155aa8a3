"""The tables that ``make record`` kept, drawn as their chapters drew them."""

from typing import Any

import pandas as pd

from alignlib.display import Output, recorded, say, table
from alignlib.experiments import Interval


def recorded_table(chapter: str, name: str, labels: int) -> pd.DataFrame:
    """A table whose first ``labels`` columns are its index, with its intervals in one piece."""
    data = recorded(f"full-scale/{chapter}.{name}")
    for column in list(data):
        ends = [f"{column} low", f"{column} high"]
        if set(ends) <= set(data):
            data[column] = [
                mean if pd.isna(low) else Interval(float(mean), low, high)
                for mean, low, high in data[[column, *ends]].itertuples(index=False)
            ]
            data = data.drop(columns=ends)
    if labels:
        index = data.iloc[:, :labels].astype(object).fillna("")
        names = [None if name.startswith("Unnamed") else name for name in index]
        data = data.iloc[:, labels:].set_axis(pd.MultiIndex.from_frame(index, names=names))
    return data


def _drawn(chapter: str, entry: dict[Any, Any]) -> Output:
    data = recorded_table(chapter, entry["name"], entry["labels"])
    if all(name.endswith((" ours", " paper", " talk")) for name in data):
        data.columns = pd.MultiIndex.from_tuples([name.rsplit(" ", 1) for name in data])
    specs = zip(data, entry["formats"].split("|"), strict=True)
    marks = zip(data.columns.get_level_values(0), entry["bars"].split("|"), strict=True)
    corpus, _, settings = entry["origin"].removeprefix("Corpus: ").partition(" Settings: ")
    return table(
        data,
        f"Recorded. {entry['caption']}" + f" Settings: {settings}" * bool(settings),
        {column: spec for column, spec in specs if spec},
        bars={column for column, mark in marks if mark},
        name=entry["name"],
        corpus=f"{corpus.rstrip('.')}, recorded",
    )


def tables_of(chapter: str) -> Output:
    """All of a chapter's recorded tables, under the name of their corpus."""
    entries = recorded(f"full-scale/{chapter}").fillna("").to_dict("records")
    return sum((_drawn(chapter, entry) for entry in entries), say(entries[0]["source"]))
