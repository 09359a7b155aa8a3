"""Keep the result tables of the book just built, for the page of full-scale results."""

import re
import shutil
from html import unescape
from urllib.parse import unquote

import pandas as pd

from alignlib.corpus import load_corpus, load_translation_corpus
from tests.benchmarks.common import RECORDED

PAGES = RECORDED.parents[1] / "_build" / "html" / "book"
# Which tables of each chapter to keep. The others quote the corpus, or are recorded already.
CHAPTERS = {
    "alignments/table-1": [1],
    "alignments/table-2": [1, 2, 3],
    "alignments/findings": [1, 2, 3, 4, 5, 6, 7],
    "tuning/tables": [1, 2, 3, 4],
    "tuning/regression-feature": [2, 3, 4],
}
TABLE = re.compile(
    r"<tbody>\n(?P<first_row>.*)\n(?s:.*?)<figcaption>(?P<caption>.*)\n"
    r'.*?download="table.csv" href="[^,]*,(?P<csv>[^"]*)"'
)


def main():
    if load_corpus().name != "news-de-en" or load_translation_corpus().is_sample:
        raise SystemExit("Recording needs news-de-en and europarl-fr-en: run make data first.")
    folder = RECORDED / "full-scale"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    index = []
    for chapter, wanted in CHAPTERS.items():
        html = (PAGES / f"{chapter}.html").read_text(encoding="utf-8")
        source = re.sub("<.*?>", "", re.search('<p class="provenance">(.*?) Computed', html)[1])
        tables = list(TABLE.finditer(html))
        for number in wanted:
            table = tables[number - 1]
            caption, name = unescape(table["caption"]), f"{chapter.partition('/')[2]}-{number}"
            csv = unquote(table["csv"], "utf-8-sig").replace("\r\n", "\n")
            (folder / f"{name}.csv").write_text(csv, encoding="utf-8")
            labels = table["first_row"].count('scope="row"')
            index.append([chapter, unescape(source), name, labels, caption])
    columns = ["chapter", "source", "name", "labels", "caption"]
    pd.DataFrame(index, columns=columns).to_csv(folder / "index.csv", index=False)
    print(f"Recorded {len(index)} tables.")


if __name__ == "__main__":
    main()
