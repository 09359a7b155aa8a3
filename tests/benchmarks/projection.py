"""Spans carried by our links, against the same spans carried by gold links.

    python -m tests.benchmarks.projection [--encoder NAME] [--record]

The spans are all stretches of one to four source words whose sure gold links land on one stretch
that no other word links into. The first 100 odd-numbered pairs, counted from 0, are scored, since
the aligner's settings were chosen on the even ones. Aligners learn from the gold set's own text,
and also from news-de-en where that fits.
"""

import argparse
from collections import Counter
from itertools import accumulate

import pandas as pd

from alignlib.alignment import Aligner
from alignlib.corpus import ParallelText, data_folder, load_corpus, read_gold, read_parallel
from alignlib.projection import project
from tests.benchmarks.common import report

SETS = ["de-en-rwth", "en-fr-wpt03", "en-cs-marecek", "en-es-xlwa", "zh-en-tsinghua"]


def offsets(tokens, first, last):
    ends = [*accumulate(len(token) + 1 for token in tokens)]
    return ends[first] - len(tokens[first]) - 1, ends[last] - 1


def gold_spans(source, target, sure):
    """Each span's offsets in the source, and in the target."""
    linked = {i for i, _ in sure if any(map(str.isalnum, source[i]))}
    for first in sorted(linked):
        for last in sorted(linked & set(range(first, first + 4))):
            image = [j for i, j in sure if first <= i <= last]
            if all(first <= i <= last for i, j in sure if min(image) <= j <= max(image)):
                yield offsets(source, first, last), offsets(target, min(image), max(image))


def outcomes(text, sure, links):
    """The per cent of spans that land exactly, overlap, miss, or are reported."""
    cases = [
        (" ".join(source), " ".join(target), [span], found, wanted)
        for (source, target), gold, found in zip(text, sure, links, strict=True)
        for span, wanted in gold_spans(source, target, gold)
    ]
    *arguments, wanted = zip(*cases, strict=True)
    counts = Counter(dict.fromkeys(["exact", "overlapping", "elsewhere", "reported"], 0))
    for result, (start, end) in zip(project(*arguments), wanted, strict=True):
        counts["reported"] += len(result.unplaced)
        for a, b, _ in result.spans:
            near = "overlapping" if a < end and start < b else "elsewhere"
            counts["exact" if (a, b) == (start, end) else near] += 1
    return {"spans": len(cases)} | {f"{k} %": 100 * n / len(cases) for k, n in counts.items()}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--encoder")
    parser.add_argument("--record", action="store_true")
    encoder, rows, scored = parser.parse_args().encoder, [], slice(1, 200, 2)
    for name in SETS:
        folder = data_folder() / "gold" / name
        if not folder.is_dir():
            continue
        text = read_parallel(*(folder / f"text.{code}" for code in name.split("-")[:2]))
        sure, _ = read_gold(folder / "gold.align", text)
        more = load_corpus("news-de-en").train.swapped() if name.startswith("de-en") else []
        corpus = ParallelText.from_pairs([*text, *more])
        aligners = {f"{len(corpus):,} pairs": Aligner().fit(corpus)}
        if encoder:
            aligners["encoder alone"] = Aligner(encoder=encoder)
        for label, aligner in aligners.items():
            found = outcomes(text[scored], sure[scored], aligner.align(text[scored]).links)
            rows.append({"gold set": name, "links from": label} | found)
    if rows:
        report("projection", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
