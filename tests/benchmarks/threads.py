"""Two threads against one, on a large job of each kind."""

import os
import tempfile
from functools import partial

import numba
import pandas as pd
from threadpoolctl import threadpool_limits

from alignlib import Aligner, phrases, regression, translation, tuning
from alignlib.corpus import data_folder, load_corpus, load_translation_corpus
from alignlib.experiments import grid
from alignlib.metrics import Reference
from alignlib.metrics import measure as score
from alignlib.problem import TrainingSet
from alignlib.selection import near_length
from tests.benchmarks.common import measure, report


def regressions(corpus):
    training, sentences = TrainingSet(corpus.train), near_length(corpus.test, 20, 40)
    reference = Reference.of(corpus, training)
    large, middling = (training.problem(*sentences[0], "sentence", m) for m in (2000, 1000))
    X, Y = large.X, large.Y
    yield "lasso", "2,000 instances", partial(regression.lasso, X, Y, 4)
    yield "stagewise", "2,000 instances", partial(regression.stagewise, X, Y, 0.01)
    yield "ridge", "1,000 instances", partial(middling.solve, "ridge", 10)

    def point(row):
        return score(training.problem(*sentences[row], "sentence", 400), reference, "lasso", 4)

    def uncached():
        with tempfile.TemporaryDirectory() as os.environ["ALIGNLIB_CACHE"]:
            grid(point, row=range(len(sentences)))

    yield "grid", f"{len(sentences)} sentences, 400 instances", uncached


def aligning(pairs):
    def align():
        return Aligner().fit(pairs).align(pairs).links

    size = f"{len(pairs):,} pairs"
    yield "Aligner.fit and align", size, align
    yield "phrase_table", size, partial(phrases.phrase_table, pairs, align(), 3)


def translating(corpus):
    dev = corpus.dev[:1000]
    system = translation.System.train(corpus.train[:20_000], only=dev.source)
    size = f"{len(dev):,} sentences"
    yield "System.decode", size, partial(system.decode, dev.source)
    nbest = system.decode(dev.source)
    lists, weights = tuning.TuningSet.build(nbest, dev.target), nbest.vector(system.weights)
    for tuner in tuning.mert, tuning.structural_svm:
        yield tuner.__name__, size, partial(tuner, lists, weights)


def row(job, size, run):
    seconds = {}
    for threads in 2, 1:
        numba.set_num_threads(threads)
        with threadpool_limits(threads):
            seconds[threads] = measure(run)
    times = {"one thread s": seconds[1], "two threads s": seconds[2]}
    return {"job": job, "size": size, **times, "times faster": seconds[1] / seconds[2]}


def main():
    if numba.config.NUMBA_NUM_THREADS < 2:
        print("There is one thread, so there is nothing to compare.")
        return
    corpus, french = load_corpus(), load_translation_corpus()
    # The data folder lies in the cache folder by default, and must stay where it is.
    os.environ["ALIGNLIB_DATA"] = str(data_folder())
    jobs = [*regressions(corpus), *aligning(corpus.train), *translating(french)]
    report("threads", pd.DataFrame(row(*job) for job in jobs))


if __name__ == "__main__":
    main()
