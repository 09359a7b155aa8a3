"""Tuning: the command and each function by CPU time, and every tuner's held-out BLEU.

``--held-out`` runs the last of these instead of the timings. It takes about five CPU minutes.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sacrebleu import BLEU

from alignlib import tuning
from alignlib.corpus import data_folder, load_corpus, read_lines
from alignlib.experiments import paired_bootstrap
from alignlib.translation import baseline_lists
from tests.benchmarks.common import measure, report

SPLITS = 10
TUNERS = {
    "MERT": tuning.mert,
    "window MERT": partial(tuning.mert, window=3),
    "smoothed MERT": tuning.smoothed_mert,
    **{
        f"structural SVM, {optimizer}": partial(tuning.structural_svm, optimizer=optimizer)
        for optimizer in ("envelope", "augmented", "cutting-plane")
    },
    "MIRA": tuning.mira,
}


def input_files(scratch):
    """The name, list, references and weights of a real Moses run, or else of the sample's."""
    folder = data_folder() / "nbest-en-sw"
    if folder.is_dir():
        return folder.name, folder / "nbest.gz", folder / "reference.sw", folder / "initial.ini"
    corpus = load_corpus("sample-fr-en")
    lists = baseline_lists(corpus)
    contents = {
        "nbest": "".join(tuning.format_nbest(lists.dev)),
        "reference": "".join(" ".join(words) + "\n" for words in corpus.dev.target),
        "initial.ini": tuning.format_weights(lists.weights),
    }
    for name, text in contents.items():
        (scratch / name).write_text(text, "utf-8")
    return corpus.name, *(scratch / name for name in contents)


def command_times(nbest, reference, initial, scratch):
    """CPU time of the whole process. The first run compiles into an empty cache."""
    command = [sys.executable, "-m", "alignlib", "tune", nbest, reference, "--initial", initial]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(scratch / "compiled")}
    runs = [("mert", "cold", 0), *(("mert", "warm", seed) for seed in range(10))]
    runs += [("smoothed", "warm", 0), ("mira", "cold", 0), ("mira", "warm", 0), ("ssvm", "warm", 0)]
    rows = []
    for method, cache, seed in runs:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        options = ["--method", method, "--seed", str(seed)]
        done = subprocess.run(
            [*command, *options], env=environment, capture_output=True, text=True, check=True
        )
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        rows.append((method, cache, seconds, float(re.search(r"BLEU ([\d.]+)", done.stderr)[1])))
    frame = pd.DataFrame(rows, columns=["method", "compile cache", "cpu", "bleu"])
    columns = {
        "seeds": ("cpu", "size"),
        "mean CPU s": ("cpu", "mean"),
        "most CPU s": ("cpu", "max"),
        "mean BLEU": ("bleu", "mean"),
        "least BLEU": ("bleu", "min"),
    }
    return frame.groupby(["method", "compile cache"], sort=False, as_index=False).agg(**columns)


def function_times(path, nbest, references, initial):
    """Warm wall time in milliseconds, on a tenth of the list and on all of it."""
    rows = {}
    for part in (nbest[: len(nbest) // 10], nbest):
        dev = tuning.TuningSet.build(part, references)
        tuning.line_search(dev, initial, initial)
        strings = [" ".join(words) for words in part.hypotheses[part.offsets[:-1]]]
        own = [references[s] for s in part.ids]
        jobs = {
            "format_nbest": lambda part=part: list(tuning.format_nbest(part)),
            "NBestList.merge": partial(part.merge, part),
            "TuningSet.build": partial(tuning.TuningSet.build, part, references),
            "corpus_bleu": partial(tuning.corpus_bleu, strings, own),
            "sacrebleu, the same text": partial(
                BLEU(tokenize="none", force=True).corpus_score, strings, [own]
            ),
            "line_search": partial(tuning.line_search, dev, initial, np.eye(len(initial))[0]),
            "oracle": partial(tuning.oracle, dev),
            **{name: partial(tuner, dev, initial) for name, tuner in TUNERS.items()},
        }
        if part is nbest:
            jobs["read_nbest"] = partial(tuning.read_nbest, path)
        rows[f"ms, {len(part)} sentences"] = {k: 1000 * measure(job, 2) for k, job in jobs.items()}
    return pd.DataFrame(rows).rename_axis("function").reset_index()


def held_out(dev, initial):
    """Tune on a random half and score the other. The SVM's λ and Q are chosen within the first."""
    rows = []
    for seed in range(SPLITS):
        halves = np.array_split(np.random.default_rng(seed).permutation(len(dev)), 2)
        train, test = dev[halves[0]], dev[halves[1]]
        rows.append(("untuned", train.bleu(initial), test.bleu(initial), 0))
        for name, tuner in TUNERS.items():
            started, settings = time.process_time(), {}
            if name.startswith("structural"):
                settings = tuning.svm_settings(train, initial, folds=2, seed=seed, **tuner.keywords)
            tuned = tuner(train, initial, seed=seed, **settings)
            rows.append((name, tuned.bleu, test.bleu(tuned.weights), time.process_time() - started))
    frame = pd.DataFrame(rows, columns=["tuner", "tuning BLEU", "held-out BLEU", "CPU s"])
    scores = frame.groupby("tuner", sort=False)["held-out BLEU"]
    leads = [paired_bootstrap(own, scores.get_group("MERT")) for _, own in scores]
    return (
        frame.groupby("tuner", sort=False, as_index=False)
        .mean()
        .assign(low=[lead.low for lead in leads], high=[lead.high for lead in leads], splits=SPLITS)
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        name, *paths = input_files(Path(folder))
        nbest, references = tuning.read_nbest(paths[0]), list(read_lines(paths[1]))
        initial = nbest.vector(tuning.read_weights(paths[2]))
        if "--held-out" in sys.argv:
            dev = tuning.TuningSet.build(nbest, references)
            report("tuning-held-out", held_out(dev, initial).assign(list=name))
            return
        report("tuning-command", command_times(*paths, Path(folder)).assign(list=name))
        report("tuning-functions", function_times(paths[0], nbest, references, initial))


if __name__ == "__main__":
    main()
