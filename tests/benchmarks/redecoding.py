"""The talk's main comparison with real re-decoding: decode, merge, tune, repeat, then translate.

Run ``python -m tests.benchmarks.redecoding --record``. It takes about 25 CPU minutes on Europarl.
Work is kept in the cache folder, so an interrupted run goes on where it stopped.
"""

import argparse

import numpy as np
import pandas as pd

from alignlib._cache import result_path
from alignlib.corpus import load_translation_corpus
from alignlib.experiments import cached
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


def summary(stats, mert_stats):
    """BLEU of each set, and a 95% interval for its lead over MERT by resampling sentences."""
    row = {}
    for name, own in stats.items():
        row[name] = bleu(own.sum(axis=0))
        if mert_stats is not None:
            draws = np.random.default_rng(0).multinomial(len(own), [1 / len(own)] * len(own), 2000)
            leads = bleu(draws @ own) - bleu(draws @ mert_stats[name])
            row[f"{name} low"], row[f"{name} high"] = np.quantile(leads, [0.025, 0.975])
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="write book/recorded/")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--iterations", type=int, default=4)
    arguments = parser.parse_args()
    corpus = load_translation_corpus()
    untuned = summary(translated(corpus, baseline_lists(corpus).weights), None)
    rows = [{"corpus": corpus.name, "method": "untuned", "seed": 0, "rounds": 0, **untuned}]
    for seed in range(arguments.seeds):
        stats = {}
        for method in TUNERS:
            if seed and method == "smoothed MERT":  # It draws no random numbers.
                continue
            rounds, settings = tuned(corpus, method, seed, arguments.iterations)
            stats[method] = translated(corpus, rounds[-1].weights)
            rows.append(
                {
                    "corpus": corpus.name,
                    "method": method,
                    "seed": seed,
                    "rounds": len(rounds),
                    "hypotheses": rounds[-1].hypotheses,
                    "dev": rounds[-1].bleu,
                    **settings,
                    **summary(stats[method], None if method == "MERT" else stats["MERT"]),
                }
            )
            report("redecoding", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
