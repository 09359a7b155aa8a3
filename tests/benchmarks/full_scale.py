"""Keep the result tables of the book just built, for the page of full-scale results.

A table is kept if its chapter gave it a `name` and computed it on a large corpus. A chapter that
the build left out keeps its earlier record. The argument is the build's html folder.
"""

import io
import re
import sys
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
from bs4 import BeautifulSoup

from tests.benchmarks.common import RECORDED

CHAPTERS = {
    "alignments/table-1": "news-de-en",
    "alignments/table-2": "news-de-en",
    "alignments/findings": "news-de-en",
    "tuning/tables": "europarl-fr-en",
    "tuning/regression-feature": "europarl-fr-en",
}


def spec_of(cells):
    """The format that printed a column, or nothing for text."""
    texts = [cell.text for cell in cells if cell.text and "number" in cell["class"]]
    numbers = [found for text in texts if (found := re.match(r"(\+?)-?[\d,]+\.?(\d*)", text))]
    decimals = {len(number[2]) for number in numbers}
    sign = "+" * any(number[1] for number in numbers)
    return "" if not numbers else f"{sign},.{max(decimals)}f" if len(decimals) == 1 else ".4g"


def tables_in(page, corpus):
    """Each named table at its sliders' start: its data, and its entry in the index."""
    for figure in page.select("figure:has(table):has(a[download$='.csv'])"):
        link, caption = figure.select_one("a[download$='.csv']"), figure.figcaption.span.text
        name, *rest = link["download"].removesuffix(".csv").split("_")
        is_named = not re.search(r"-[0-9a-f]{4}$", name)  # Other names end in a digest.
        if not is_named or rest[:1] != [corpus]:
            continue
        data = pd.read_csv(io.StringIO(unquote(link["href"].partition(",")[2], "utf-8-sig")))
        rows = [row.find_all("td") for row in figure.select("tbody tr")]
        if not rows:
            continue
        columns = list(zip(*rows, strict=True))
        yield (
            data.iloc[:, : data.columns.get_loc("corpus")],
            {
                "name": name,
                "caption": caption,
                "origin": figure.select_one(".downloads")["title"],
                "labels": len(figure.tbody.tr.find_all("th")),
                "formats": "|".join(map(spec_of, columns)),
                "bars": "|".join("bar" * any(c.select(".bar") for c in cells) for cells in columns),
            },
        )


def main(html=RECORDED.parents[2] / "_build" / "html", folder=RECORDED / "full-scale"):
    records = {}
    for chapter, corpus in CHAPTERS.items():
        if (path := Path(html) / "book" / f"{chapter}.html").exists():
            page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
            if not (tables := list(tables_in(page, corpus))):
                raise SystemExit(f"{path} has no named table from {corpus}: run make data first.")
            source = page.select_one(".provenance").text.partition(" Computed")[0]
            records[Path(chapter).name] = source, tables
    if not records:
        raise SystemExit(f"{html} holds none of the chapters: run make book first.")
    for chapter, (source, tables) in records.items():
        for outdated in folder.glob(f"{chapter}.*csv"):
            outdated.unlink()
        for data, entry in tables:
            data.to_csv(folder / f"{chapter}.{entry['name']}.csv", index=False, float_format="%.6g")
        index = pd.DataFrame(entry for _, entry in tables).assign(source=source)
        index.to_csv(folder / f"{chapter}.csv", index=False)
        print(f"{chapter}: recorded {', '.join(index['name'])}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
