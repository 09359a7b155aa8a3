"""Phrase tables, the language model and the decoder.

The default run times every step, and trains on at most 20,000 pairs. With --full it only trains on
the whole corpus and decodes the whole test set, at the default beam and at ten times its width.
With --memory it measures the peak of `alignlib phrases`, which does not depend on load.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numba
import pandas as pd

from alignlib import Aligner, phrases, translation
from alignlib.corpus import format_links, load_corpus, load_translation_corpus
from alignlib.translation.system import BEAM
from alignlib.tuning import corpus_bleu
from tests.benchmarks.common import report
from tests.benchmarks.kenlm_peer import kenlm_scores, peer_python

# A process starts from the peak of its parent, so a small one stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
rows = []


def cpu_seconds():
    return sum(os.times()[:4])


@contextmanager
def timed(step, size):
    cpu, wall = cpu_seconds(), time.perf_counter()
    yield
    spent = {"CPU s": cpu_seconds() - cpu, "wall s": time.perf_counter() - wall}
    rows.append({"step": step, "size": size, **spent})


def command(*arguments, **environment):
    line = [sys.executable, "-m", "alignlib", *map(str, arguments)]
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)


def write_text(path, text):
    path.write_text("".join(" ".join(words) + "\n" for words in text), "utf-8")
    return path


def warm_up(folder):
    """Both commands on a tiny input, with and without compiled code."""
    pairs = load_translation_corpus().train[:200]
    links = Aligner().fit(pairs).align(pairs).links
    system = translation.System.train(pairs, links)
    system.save(folder / "tiny")
    system.decode(pairs.source[:5])
    files = write_corpus(folder, pairs, links)
    for state in ("cold", "warm"):
        cache = {"NUMBA_CACHE_DIR": str(folder / "numba")}
        with timed(f"alignlib phrases, {state}", "200 pairs"):
            command("phrases", *files, **cache)
        with timed(f"alignlib translate, {state}", "200 sentences"):
            command("translate", "-f", folder / "tiny", files[0], **cache)


def write_corpus(folder, pairs, links):
    (folder / "links").write_text(format_links(links))
    sides = write_text(folder / "source", pairs.source), write_text(folder / "target", pairs.target)
    return *sides, folder / "links"


def phrase_tables(folder):
    corpus = load_corpus()
    pairs, size = corpus.train, f"{len(corpus.train):,} pairs"
    links = corpus.links or Aligner().fit(pairs).align(pairs).links
    with timed("phrase_table, length 3", size):
        phrases.phrase_table(pairs, links, 3)
    line = [
        "phrases",
        *write_corpus(folder, pairs, links),
        "--max-length",
        3,
        "-o",
        folder / "table",
    ]
    with timed("alignlib phrases, length 3", size):
        command(*line)
    with timed("alignlib phrases, length 3, with reordering", size):
        command(*line, "--reordering", folder / "reordering")


def language_model(folder, text):
    size = f"{len(text.ids):,} tokens"
    with timed("kneser_ney, order 4", size):
        model = translation.kneser_ney(text)
    ngrams = f"{sum(model.counts):,} n-grams"
    with timed("write_arpa", ngrams):
        translation.write_arpa(model, folder / "arpa")
    with timed("read_arpa, ready to score", ngrams):
        model = translation.read_arpa(folder / "arpa")
        model.score([""])
    with timed("LanguageModel.score", size):
        ours = model.score(text)
    if peer_python():
        peer = kenlm_scores(folder / "arpa", [*map(" ".join, text)])
        rows.append({"step": "kenlm: read the same file", "size": ngrams, **peer["reading"]})
        rows.append({"step": "kenlm: score the same text", "size": size, **peer["scoring"]})
        assert (abs(ours / peer["scores"] - 1) < 1e-5).all()


def decoder(system, test):
    """100-best lists at several beams. Search errors are counted against the widest."""
    results, widest = [], None
    for beam in (10 * BEAM, BEAM, BEAM // 5):
        with timed(f"System.decode, 100-best, beam {beam}", f"{len(test):,} sentences"):
            nbest = system.decode(test.source, beam=beam)
        best = nbest.offsets[:-1]
        widest = nbest.totals[best] if widest is None else widest
        results.append(
            {
                "beam": beam,
                "sentences": len(test),
                "BLEU": corpus_bleu(nbest.hypotheses[best], test.target),
                "search errors %": 100 * (nbest.totals[best] < widest - 1e-4).mean(),
                "CPU s": rows[-1]["CPU s"],
            }
        )
    return pd.DataFrame(results)


def trained(pairs, sentences):
    with timed("System.train, alignment included", f"{len(pairs):,} pairs"):
        system = translation.System.train(pairs, only=sentences)
        system.translate([""])
    return system


def full_scale(corpus):
    held_out = [*corpus.dev.source, *corpus.test.source, *corpus.out_of_domain.source]
    system = trained(corpus.train, held_out)
    training = rows[-1]["CPU s"]
    beams = decoder(system, corpus.test)
    beams["training pairs"], beams["training CPU s"] = len(corpus.train), training
    beams["peak GB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    report("translation-full", beams.assign(corpus=corpus.name, threads=numba.get_num_threads()))


def phrases_memory(corpus, folder):
    """Both tables at length 7. The first run also compiles."""
    pairs, table = corpus.train[:20_000], folder / "table"
    files = write_corpus(folder, pairs, Aligner().fit(pairs).align(pairs).links)
    line = ["-m", "alignlib", "phrases", *files, "-o", table, "--reordering", os.devnull]
    environment, results = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}, []
    for state in ("cold", "warm"):
        kilobytes = subprocess.check_output([sys.executable, "-c", PEAK, *line], env=environment)
        with table.open("rb") as file:
            size = {"pairs": len(pairs), "entries": sum(1 for _ in file)}
        results.append({"compile cache": state, **size, "peak MB": int(kilobytes) / 1024})
    report("phrases-memory", pd.DataFrame(results).assign(corpus=corpus.name))


def every_step(corpus, folder):
    train, test = corpus.train[:20_000], corpus.test[:300]
    warm_up(folder)
    phrase_tables(folder)
    language_model(folder, train.target)
    system = trained(train, test.source)
    decoder(system, test)
    with timed("System.explain", "1 sentence"):
        system.explain(test.source[0])
    with timed("System.save", f"{len(system.table):,} entries"):
        system.save(folder / "model")
    with timed("System.load", f"{len(system.table):,} entries"):
        translation.System.load(folder / "model")
    report("translation", pd.DataFrame(rows).assign(threads=numba.get_num_threads()))


if __name__ == "__main__":
    if "--full" in sys.argv:
        full_scale(load_translation_corpus())
    else:
        with tempfile.TemporaryDirectory() as scratch:
            run = phrases_memory if "--memory" in sys.argv else every_step
            run(load_translation_corpus(), Path(scratch))
