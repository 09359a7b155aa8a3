"""The talk's main comparison with real re-decoding: decode, merge, tune, repeat, then translate.

Run ``python -m tests.benchmarks.redecoding --record``. It takes about 35 CPU minutes on Europarl.
Work is kept in the cache folder, so an interrupted run goes on where it stopped.
"""

import argparse

import numpy as np
import pandas as pd

from alignlib._support.progress import progress
from alignlib.corpus import load_translation_corpus
from alignlib.experiments import cached
from alignlib.experiments.cache import result_path
from alignlib.translation import baseline_lists, baseline_system
from alignlib.tuning import (
    TuningSet,
    bleu,
    bleu_statistics,
    mert,
    smoothed_mert,
    structural_svm,
    svm_settings,
    tune_system,
)
from tests.benchmarks.common import report

RESAMPLES = 2000
TUNERS = {"MERT": mert, "structural SVM": structural_svm, "smoothed MERT": smoothed_mert}


@cached
def chosen_settings(corpus):
    """λ and Q, cross-validated on the first dev list, which no reference has shaped."""
    lists = baseline_lists(corpus)
    dev = TuningSet.build(lists.dev, corpus.dev.target)
    return svm_settings(dev, lists.dev.vector(lists.weights))


@cached
def translated(corpus, weights):
    """BLEU statistics of each held-out sentence, decoded afresh."""
    system = baseline_system(corpus)
    return {
        name: bleu_statistics(system.translate(part.source, weights), part.target)
        for name, part in [("in domain", corpus.test), ("out of domain", corpus.out_of_domain)]
    }


@cached
def tuned(corpus, method, seed, iterations):
    system, lists = baseline_system(corpus), baseline_lists(corpus)
    settings = chosen_settings(corpus) if method == "structural SVM" else {}

    def decode(weights):  # Every run starts from the same list.
        return lists.dev if weights == lists.weights else system.decode(corpus.dev.source, weights)

    folder = result_path(["redecoding", corpus.fingerprint, method, seed]).with_suffix("")
    rounds = tune_system(
        decode,
        [corpus.dev.target],
        lists.weights,
        TUNERS[method],
        iterations=iterations,
        folder=folder,
        seed=seed,
        **settings,
    )
    return rounds, settings


def compared(runs):
    """Each method's BLEU over its runs, and its lead over MERT.

    ``runs`` maps a method to its statistics by run and sentence. The 95% interval resamples both.
    """
    random, size = np.random.default_rng(0), len(runs["MERT"][0])
    counts = random.multinomial(size, [1 / size] * size, RESAMPLES)
    scores, means = {}, {}
    for method, stats in runs.items():
        scores[method] = np.array([bleu(own.sum(axis=0)) for own in stats])
        resampled = np.array([bleu(counts @ own) for own in stats])
        redrawn = random.integers(len(stats), size=resampled.shape)
        means[method] = np.take_along_axis(resampled, redrawn, axis=0).mean(axis=0)
    for method, own in scores.items():
        low, high = np.quantile(means[method] - means["MERT"], [0.025, 0.975])
        yield {
            **{"method": method, "runs": len(own), "BLEU": own.mean(), "spread": np.ptp(own)},
            **{"lead": own.mean() - scores["MERT"].mean(), "low": low, "high": high},
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="write book/alignbook/recorded/")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--iterations", type=int, default=4)
    arguments = parser.parse_args()
    corpus = load_translation_corpus()
    runs = {"untuned": [translated(corpus, baseline_lists(corpus).weights)]}
    for method in TUNERS:
        seeds = range(1 if method == "smoothed MERT" else arguments.seeds)  # It is not random.
        tunings = (tuned(corpus, method, seed, arguments.iterations)[0] for seed in seeds)
        runs[method] = [
            translated(corpus, rounds[-1].weights)
            for rounds in progress(tunings, method, len(seeds))
        ]
    setting = {"corpus": corpus.name, "rounds": arguments.iterations, **chosen_settings(corpus)}
    rows = [
        {"test set": name, **row, **setting}
        for name in runs["untuned"][0]
        for row in compared({method: [run[name] for run in own] for method, own in runs.items()})
    ]
    report("redecoding", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
