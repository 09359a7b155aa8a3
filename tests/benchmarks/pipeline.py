"""Features, selection, metrics, start-up, and the live sliders.

Sliders are timed in the chapters on the paper's method and tables, or with --all in every chapter.
"""

import contextlib
import io
import os
import resource
import subprocess
import sys
import tempfile
import time

import nbformat
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from alignlib.corpus import data_folder, load_corpus, load_translation_corpus
from alignlib.display import Explorer
from alignlib.features import Spectrum
from alignlib.metrics import Reference, evaluate
from alignlib.problem import SELECTIONS, TrainingSet
from alignlib.selection import Index, near_length
from tests.benchmarks.common import RECORDED, measure, report

BOOK = RECORDED.parents[1]
FIRST = "alignments/table-1"  # It runs before the others, so that its peak memory can be read.


def features(corpus):
    """From lines of text to a matrix and an index. Both keep n-grams seen about three times."""
    lines = [" ".join(tokens) for tokens in corpus.train.source[:75_000]]
    peer = CountVectorizer(ngram_range=(1, 3), tokenizer=str.split, token_pattern=None, min_df=3)
    ours = measure(lambda: Index(Spectrum.fit(lines)), 2)
    theirs = measure(lambda: peer.fit_transform(lines), 2)
    row = {"corpus": corpus.name, "sentences": len(lines), "alignlib s": ours}
    return row | {"CountVectorizer s": theirs, "ratio": theirs / ours}


def steps(corpus):
    training = TrainingSet(corpus.train)
    reference, sentences = Reference.of(corpus, training), near_length(corpus.dev, 30, 20)
    for selection in SELECTIONS:
        n = 100 if selection in ("sentence", "decay") else 4
        seconds = measure(lambda s=selection, n=n: [training.problem(*p, s, n) for p in sentences])
        yield {
            "step": f"select and pose: {selection}, n = {n}",
            "ms": 1e3 * seconds / len(sentences),
        }
    problems = [training.problem(*pair) for pair in sentences]
    solved = [(p.solve("lasso", 8), p, reference) for p in problems]
    seconds = measure(lambda: [evaluate(*each) for each in solved])
    yield {"step": "evaluate a lasso solution", "ms": 1e3 * seconds / len(sentences)}


def explorers(chapter):
    """Run a chapter's cells in this process, and yield the explorers that they end in."""
    namespace = {"__name__": "__main__"}
    for cell in nbformat.read(BOOK / f"{chapter}.ipynb", 4).cells:
        if cell.cell_type == "code":
            before, explore, call = f"\n{cell.source}".rpartition("\nexplore(")
            with contextlib.redirect_stdout(io.StringIO()):
                exec(before if explore else call, namespace)
            if explore and isinstance(found := eval(explore + call, namespace), Explorer):
                yield found


def sliders(chapter):
    """Move each control to both of its ends, with nothing in the result cache at the start."""
    times = []
    for explorer in explorers(chapter):
        bar = explorer.to_widget().children[0]
        for control in [box.children[0] for box in bar.children[: len(explorer.controls)]]:
            start = control.index
            for index in {0, len(control.options) - 1} - {start}:
                started = time.perf_counter()
                control.index = index
                times.append(time.perf_counter() - started)
            control.index = start
    times = pd.Series(times)
    return {
        "chapter": chapter,
        "moves": len(times),
        "median s": times.median(),
        "worst s": times.max(),
    }


def main():
    corpus = load_corpus()
    commands = {
        "import alignlib": ["-c", "import alignlib"],
        "alignlib --help": ["-m", "alignlib", "--help"],
    }
    start_up = [
        {
            "command": name,
            "seconds": measure(lambda a=words: subprocess.check_output([sys.executable, *a])),
        }
        for name, words in commands.items()
    ]
    report("start-up", pd.DataFrame(start_up))
    corpora = [corpus, load_translation_corpus()]
    notebooks = [*BOOK.glob("*.ipynb"), *BOOK.glob("[a-z]*/*.ipynb")]
    with_sliders = (p for p in notebooks if '"explore(' in p.read_text("utf-8"))
    chapters = {path.relative_to(BOOK).with_suffix("").as_posix() for path in with_sliders}
    if "--all" not in sys.argv:
        chapters = {name for name in chapters if name.startswith("alignments/")}
        chapters.discard("alignments/findings")  # Its menu only redraws what loading computed.
    with tempfile.TemporaryDirectory() as empty:
        # The data folder lies in the cache folder by default, and must stay where it is.
        os.environ.update(ALIGNLIB_DATA=str(data_folder()), ALIGNLIB_CACHE=empty)
        rows = []
        for chapter in [FIRST, *sorted(chapters - {FIRST})]:
            rows.append({"corpus": corpora[chapter.startswith("tuning")].name} | sliders(chapter))
            if chapter == FIRST:
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
                gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
                print(f"Peak memory with Table 1: {gigabytes:.2f} GB")
        report("sliders", pd.DataFrame(rows))
        report("steps", pd.DataFrame(steps(corpus)))
    report("features", pd.DataFrame(map(features, corpora)))


if __name__ == "__main__":
    main()
