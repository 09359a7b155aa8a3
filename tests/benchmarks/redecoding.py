"""The talk's comparison with real re-decoding: decode, merge, tune, repeat, then translate.

Run ``python -m tests.benchmarks.redecoding --size N --seeds N --lam X --q X --record``. On Europarl
a run takes about 15 CPU s with 400 dev sentences and a beam of 20, and 100 with all 2,000.
Work is kept in the cache folder, so an interrupted job goes on where it stopped.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

from alignbook.bleu_bootstrap import resampled_totals
from alignlib.corpus import load_translation_corpus
from alignlib.experiments import cached, grid
from alignlib.translation import baseline_system
from alignlib.tuning import bleu, bleu_statistics, mert, smoothed_mert, structural_svm, tune_system
from tests.benchmarks.common import report
from tests.benchmarks.svm_hearing import compared, drawn


@cached
def translated(system, part, weights, beam):
    """BLEU statistics of each held-out sentence, decoded afresh."""
    return bleu_statistics(system.translate(part.source, weights, beam=beam), part.target)


@cached
def tuned(system, dev, tuner, seed, rounds, beam):
    decode = partial(system.decode, dev.source, beam=beam)
    passes = tune_system(decode, [dev.target], system.weights, tuner, iterations=rounds, seed=seed)
    return passes[-1].weights


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="write book/alignbook/recorded/")
    parser.add_argument("--size", type=int, required=True, help="dev sentences")
    parser.add_argument("--seeds", type=int, required=True)
    parser.add_argument("--lam", type=float, required=True)
    parser.add_argument("--q", type=float, required=True)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--beam", type=int, default=100)
    arguments = parser.parse_args()
    size, rounds, lam, q = arguments.size, arguments.rounds, arguments.lam, arguments.q
    corpus = load_translation_corpus()
    system, whole = baseline_system(corpus), size >= len(corpus.dev)
    # The talk tests its small dev sets in domain only.
    tests = {"in domain": corpus.test} | ({"out of domain": corpus.out_of_domain} if whole else {})

    def scores(tuner, seed):
        dev = corpus.dev[drawn(len(corpus.dev), size, seed)]
        weights = (
            tuned(system, dev, tuner, seed, rounds, arguments.beam) if tuner else system.weights
        )
        return {
            name: bleu(resampled_totals(translated(system, part, weights, arguments.beam)))
            for name, part in tests.items()
        }

    tuners = {"MERT": mert, "structural SVM": partial(structural_svm, lam=lam, q=q)}
    both = grid(
        lambda seed, method: scores(tuners[method], seed),
        seed=range(arguments.seeds),
        method=tuners,
    )
    runs = {"untuned": pd.DataFrame([scores(None, 0)]), **dict(list(both.groupby("method")))}
    if whole:  # It is not random, so one run stands for all.
        runs["smoothed MERT"] = pd.DataFrame([scores(smoothed_mert, 0)])
    setting = {"corpus": corpus.name, "rounds": rounds, "lam": lam, "q": q, "beam": arguments.beam}
    rows = [
        {"test set": name, **row, **setting}
        for name in tests
        for row in compared({method: np.stack(own[name]) for method, own in runs.items()})
    ]
    report("redecoding" if whole else f"redecoding-{size}", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
