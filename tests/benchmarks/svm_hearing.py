"""The SVM against MERT at the talk's dev sizes, by reranking, with λ and Q from a wide grid.

Run ``python -m tests.benchmarks.svm_hearing --record``. It takes about 9 CPU minutes on Europarl.
Work is kept in the cache folder, so an interrupted run goes on where it stopped.
"""

from functools import partial

import numpy as np
import pandas as pd

from alignbook.bleu_bootstrap import bleu_interval, resampled_bleu
from alignlib.corpus import load_translation_corpus
from alignlib.experiments import grid
from alignlib.translation import baseline_lists
from alignlib.tuning import TuningSet, mert, mira, smoothed_mert, structural_svm
from tests.benchmarks.common import report

SMALL, FOLDS = 400, 4
PULLS = [0.003, 0.03, 0.1, 0.3, 1, 3, 30]  # λ / Q
QS = [0.1, 1, 10, 100, 1000, 10000]


def drawn(sentences, size, seed):
    """Which dev sentences a run tunes on."""
    return np.sort(np.random.default_rng(seed).permutation(sentences)[:size])


def lead_over(runs, baseline):
    lead = bleu_interval(np.vstack(list(runs)) - np.vstack(list(baseline)))
    return {"lead": lead.mean, "low": lead.low, "high": lead.high}


def search(dev, test, initial, size, splits, pulls, qs):
    """Each setting's lead over MERT on the dev sentences that it was not tuned on, and on test.

    A small draw is judged by the rest of the dev set, and the whole set by cross-validation.
    """

    def trials(split):
        if size < len(dev):
            tuning = np.isin(np.arange(len(dev)), drawn(len(dev), size, split))
        else:
            fold_of = np.random.default_rng(split // FOLDS).permutation(len(dev)) % FOLDS
            tuning = fold_of != split % FOLDS
        part, held = dev[tuning], dev[~tuning]
        plain = mert(part, initial, restarts=2, seed=split).weights
        fits = {
            (pull, q): structural_svm(part, initial, lam=pull * q, q=q, restarts=2, seed=split)
            for pull in pulls
            for q in qs
        }
        return [
            {"pull": pull, "q": q, "held out": held.bleu(fit.weights) - held.bleu(plain)}
            | {"SVM": fit.weights, "MERT": plain}
            for (pull, q), fit in fits.items()
        ]

    found = grid(trials, split=range(splits))
    baseline = scored(test, found.drop_duplicates("split")["MERT"])
    for (pull, q), own in found.groupby(["pull", "q"]):
        yield {"size": size, "splits": splits, "pull": pull, "q": q} | {
            "held out": own["held out"].mean(),
            **lead_over(scored(test, own["SVM"]), baseline),
        }


def widened(search):
    """Search the grid, and go on tenfold past any edge at which the best setting lies."""
    axes = {"pull": list(PULLS), "q": list(QS)}
    found = list(search(*axes.values()))
    while True:
        best = max(found, key=lambda setting: setting["held out"])  # A tie goes to the earlier.
        edges = [name for name, axis in axes.items() if best[name] in (min(axis), max(axis))]
        if not edges:
            return found, best
        name = edges[0]
        beyond = best[name] * (10 if best[name] == max(axes[name]) else 0.1)
        found += search(*(axes | {name: [beyond]}).values())
        axes[name].append(beyond)


def scored(test, runs):
    return [resampled_bleu(test, weights) for weights in runs]


def compare(dev, tests, initial, size, repeats, lam, q):
    """Every tuner's test BLEU and lead over MERT, with the library's 20 restarts."""

    def tune(repeat):
        part = dev[drawn(len(dev), size, repeat)]
        return {
            "untuned": initial,
            "MERT": mert(part, initial, seed=repeat).weights,
            "smoothed MERT": smoothed_mert(part, initial).weights,
            "structural SVM": structural_svm(part, initial, lam=lam, q=q, seed=repeat).weights,
            "MIRA": mira(part, initial, seed=repeat).weights,
        }

    runs = grid(tune, repeat=range(repeats)).drop(columns="repeat")
    for name, test in tests.items():
        scores = {method: np.array(scored(test, own)) for method, own in runs.items()}
        for row in compared(scores):
            yield {"size": size, "test set": name, **row, "lam": lam, "q": q}


def compared(scores):
    """A row for each method, from the `resampled_bleu` of its runs, which pair up with MERT's."""
    for method, own in scores.items():
        yield {
            **{"method": method, "runs": len(own), "BLEU": own[:, 0].mean()},
            **{"spread": np.ptp(own[:, 0]), **lead_over(own, scores["MERT"])},
        }


def main():
    corpus = load_translation_corpus()
    lists = baseline_lists(corpus)
    dev, initial = TuningSet.build(lists.dev, corpus.dev.target), lists.dev.vector(lists.weights)
    tests = {
        "in domain": TuningSet.build(lists.test, corpus.test.target),
        "out of domain": TuningSet.build(lists.out_of_domain, corpus.out_of_domain.target),
    }
    searched, results = [], []
    for size, splits, repeats in [(SMALL, 40, 100), (len(dev), 2 * FOLDS, 10)]:
        settings, best = widened(partial(search, dev, tests["in domain"], initial, size, splits))
        searched += settings
        results += compare(dev, tests, initial, size, repeats, best["pull"] * best["q"], best["q"])
        print(f"{size} sentences: {best}", flush=True)
    report("svm-grid", pd.DataFrame(searched).assign(corpus=corpus.name))
    report("svm-hearing", pd.DataFrame(results).assign(corpus=corpus.name))


if __name__ == "__main__":
    main()
