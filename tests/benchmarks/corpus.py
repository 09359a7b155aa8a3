"""Reading, tokenising, loading and writing, and the start-up of the command."""

import csv
import os
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
from sacremoses import MosesTokenizer

from alignlib import corpus as io
from tests.benchmarks.common import measure, report

PEER_LINES = 5_000  # sacremoses is timed on this many random lines, and scaled.


def save_formats(pairs, folder):
    """The same pairs in every format, as arguments for read_parallel."""
    rows = [(" ".join(source), " ".join(target)) for source, target in pairs]
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>\n'
    quoted = [[side.replace("\\", r"\\").replace('"', r"\"") for side in row] for row in rows]
    contents = {
        "a.en": [f"{source}\n" for source, _ in rows],
        "a.de": [f"{target}\n" for _, target in rows],
        "a.txt": [" ||| ".join(side.replace("|", "/") for side in row) + "\n" for row in rows],
        "a.tsv": ["\t".join(row) + "\n" for row in rows],
        "a.tmx": ["<tmx>", *(unit.format(*map(escape, row)) for row in rows), "</tmx>"],
        "a.po": ['msgid "{}"\nmsgstr "{}"\n\n'.format(*row) for row in quoted],
    }
    for name, lines in contents.items():
        (folder / name).write_text("".join(lines), encoding="utf-8")
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    single = {"|||": "txt", "TSV": "tsv", "CSV": "csv", "TMX": "tmx", "PO": "po"}
    files = {label: [folder / f"a.{suffix}"] for label, suffix in single.items()}
    return {"two files": [folder / "a.en", folder / "a.de"], **files}


def reading(corpus, folder):
    pairs = corpus.train
    for label, files in save_formats(pairs, folder).items():
        yield f"read_parallel, {label}", measure(lambda files=files: io.read_parallel(*files), 2)
    yield "read_lines", measure(lambda: list(io.read_lines(folder / "a.de")))
    shorter = np.minimum(pairs.source.lengths, pairs.target.lengths)
    links = corpus.links or io.Links.from_lists([(i, i) for i in range(n)] for n in shorter)
    (path := folder / "a.align").write_text(io.format_links(links))
    yield "format_links", measure(lambda: io.format_links(links))
    yield "read_links", measure(lambda: io.read_links(path))
    yield "read_gold", measure(lambda: io.read_gold(path))
    yield "check_links", measure(lambda: io.check_links(links, pairs))


def tokenising():
    raw = io.data_folder() / "europarl-fr-en" / "train.fr.gz"
    text = io.read_lines(raw) if raw.exists() else io.load_corpus("sample-fr-en").train.source
    lines = [" ".join(io.tokens_of(sentence)) for sentence in text]
    rows = np.random.default_rng(0).permutation(len(lines))[:PEER_LINES]
    moses = MosesTokenizer("fr")
    peer = measure(lambda: [moses.tokenize(lines[row], escape=False) for row in rows], 1)
    return len(lines), measure(lambda: io.tokenize(lines, "fr"), 1), peer * len(lines) / len(rows)


def main():
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        names = ["sample"] + ["news-de-en"] * (io.data_folder() / "news-de-en").is_dir()
        os.environ["ALIGNLIB_DATA"] = str(io.data_folder())
        os.environ["ALIGNLIB_CACHE"] = scratch
        for name in names:
            cold = measure(lambda name=name: io.load_corpus(name), 1)
            warm = measure(lambda name=name: io.load_corpus(name))
            corpus = io.load_corpus(name)
            timings = [("load_corpus, cold", cold), ("load_corpus, cached", warm)]
            timings += reading(corpus, Path(scratch))
            results += [(what, len(corpus.train), seconds) for what, seconds in timings]
        lines, ours, peer = tokenising()
    results += [("tokenize", lines, ours), ("sacremoses line by line, scaled", lines, peer)]
    report("corpus", pd.DataFrame(results, columns=["what", "sentences", "seconds"]))


if __name__ == "__main__":
    main()
