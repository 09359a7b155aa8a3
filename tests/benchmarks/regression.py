"""The regressions against their peers: ``python -m tests.benchmarks.regression [--record]``.

Each side gets one thread, and the same matrices: raw, or merged by `distinct_columns`. A lasso
peer runs at the loosest tolerance that comes within a relative 1e-6 of our objective; we run at our
default. Peers solve responses one by one, so they are run on a sample (the column "timed on"),
evenly spaced by size, and their time is scaled up. Their memory is not: it is the peak for that
sample, and ours is the peak for all responses.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from importlib import import_module

import numba
import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn import linear_model
from threadpoolctl import threadpool_limits

from alignlib import regression
from alignlib.corpus import load_corpus, load_translation_corpus
from alignlib.problem import TrainingSet
from alignlib.selection import near_length
from tests.benchmarks.common import measure, report

SAMPLES = {50: 150, 100: 150, 500: 150, 2000: 60}  # Instances, and responses given to a peer.
TOLERANCES = [1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8]


def installed_peers():
    peers = {"scikit-learn": partial(linear_model.Lasso, max_iter=10**5)}
    for name in "celer", "skglm":
        try:
            peers[name] = import_module(name).Lasso
        except ImportError:
            print(f"{name} is not installed, so it is left out", file=sys.stderr)
    return peers


def selections(corpus, sizes):
    """X and Y for each size, each from another test sentence."""
    training, sentences = TrainingSet(corpus.train), near_length(corpus.test, 20, len(sizes))
    problems = (
        training.problem(sentence, selection="sentence", n=m)
        for m, sentence in zip(sizes, sentences.source, strict=True)
    )
    return {m: (for_peers(p.X), for_peers(p.Y)) for m, p in zip(sizes, problems, strict=True)}


def for_peers(matrix):
    """The one sparse format that every peer takes without a copy."""
    matrix = sparse.csc_matrix(matrix)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix


def design_without_duplicates():
    """1,000 by 5,000 at 1% density. Each of 500 noisy responses is made from about 20 columns."""
    rng = np.random.default_rng(0)
    X = for_peers(sparse.random_array((1000, 5000), density=0.01, rng=rng))
    truth = sparse.random_array((5000, 500), density=0.004, rng=rng)
    return X, (X @ truth).toarray() + rng.normal(0, 0.05, (1000, 500))


def unrelated_responses():
    """The hard case: 500 by 3,000 zeros and ones, and 300 responses that owe nothing to them."""
    rng = np.random.default_rng(1)
    X, Y = (sparse.random_array((500, n), density=0.02, rng=rng).sign() for n in (3000, 300))
    return for_peers(X), for_peers(Y)


def merged(X, Y):
    X, Y = regression.distinct_columns(X, largest_only=True), regression.distinct_columns(Y)
    return for_peers(X.matrix), for_peers(Y.matrix)


def sample_of(Y, count):
    by_size = np.argsort(np.ravel(abs(Y).sum(axis=0)), kind="stable")
    count = min(count, len(by_size))
    chosen = by_size[((np.arange(count) + 0.5) * len(by_size) / count).astype(int)]
    return np.asfortranarray(Y[:, chosen].toarray() if sparse.issparse(Y) else Y[:, chosen])


def cpu_seconds(job, repeats=3):
    times = []
    for _ in range(repeats):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def objective(X, Y, H, lam):
    H = H.toarray() if sparse.issparse(H) else H
    return np.square(Y - X @ H.T).sum() + lam * abs(H).sum()


def loosest(solve, is_optimal, give_up=np.inf):
    """Seconds for ``solve(tol)`` at the loosest tolerance that is enough, and that job."""
    for tol in TOLERANCES:
        job, started = partial(solve, tol), time.process_time()
        solution = job()
        seconds = time.process_time() - started
        if is_optimal(solution):
            return (min(seconds, cpu_seconds(job, 1)) if seconds < 0.1 else seconds), job
        if seconds > give_up:
            break
    return np.inf, None


def fit_peer(peer, X, Y, lam, tol):
    model = peer(alpha=lam / (2 * X.shape[0]), fit_intercept=False, tol=tol)
    if type(model) is linear_model.Lasso:  # The others take one response at a time.
        return model.fit(X, Y).coef_
    return np.array([model.fit(X, y).coef_.copy() for y in Y.T])


def row(task, data, X, Y, setting, ours, peers, timed_on, inputs="raw"):
    """``ours`` is a job, and ``peers`` maps names to their seconds and jobs."""
    (m, n_x), n_y = X.shape, Y.shape[1]
    seconds = cpu_seconds(ours, 1 if m > 1000 else 5)
    times = {name: taken * n_y / timed_on for name, (taken, _) in peers.items()}
    best = min(times, key=times.get)
    return {
        **{"task": task, "data": data, "inputs": inputs, "m": m, "N_X": n_x, "N_Y": n_y},
        **{"setting": setting, "alignlib s": seconds, "peer": best, "timed on": timed_on},
        **{"peer s": times[best], "times faster": times[best] / seconds},
        "times scikit-learn": times.get("scikit-learn", np.nan) / seconds,
        **{"alignlib MB": peak_megabytes(ours), "peer MB": peak_megabytes(peers[best][1])},
    }


def lasso_row(peers, data, X, Y, lam, count, inputs="raw"):
    X, Y = merged(X, Y) if inputs == "merged" else (X, Y)
    sample = sample_of(Y, count)
    goal = objective(X, sample, regression.lasso(X, sample, lam), lam) * (1 + 1e-6)
    found = {}
    for name, peer in peers.items():
        found[name] = loosest(
            partial(fit_peer, peer, X, sample, lam),
            lambda H: objective(X, sample, H, lam) <= goal,
            give_up=min((seconds for seconds, _ in found.values()), default=np.inf),
        )
    ours = partial(regression.lasso, X, Y, lam)
    return row("lasso", data, X, Y, f"λ = {lam}", ours, found, sample.shape[1], inputs)


def path_row(data, X, Y):
    sample, lams = sample_of(Y, 15), regression.lam_max(X, Y) * np.geomspace(1, 1e-2, 50)

    def total(path):
        return sum(objective(X, sample, H, lam) for H, lam in zip(path, lams, strict=True))

    def solve(tol):
        options = {"alphas": lams / (2 * X.shape[0]), "tol": tol, "max_iter": 10**5}
        return np.array([linear_model.lasso_path(X, y, **options)[1] for y in sample.T])

    goal = total(regression.lasso_path(X, sample, lams)) * (1 + 1e-6)
    theirs = loosest(solve, lambda paths: total(paths.transpose(2, 0, 1)) <= goal)
    ours = partial(regression.lasso_path, X, Y, lams)
    return row("lasso_path", data, X, Y, "50 points", ours, {"scikit-learn": theirs}, 15)


def numpy_stagewise(X, Y, eps):
    """All responses step together, and each leaves the arrays when it stops."""
    gram, scores = (X.T @ X).toarray(), (Y.T @ X).toarray()
    norms = np.sqrt(gram.diagonal())
    weights = 1 + 1e-9 * np.asarray(X.sum(axis=0)).ravel()  # Breaks ties as we do.
    H, live = np.zeros_like(scores), np.arange(len(scores))
    scores *= weights
    gram *= eps * weights
    for _ in range(round(2.5 / eps)):
        best = abs(scores).argmax(axis=1)
        top = scores[np.arange(len(live)), best] / weights[best]
        going = 2 * abs(top) > eps * norms[best] ** 2 * (1 + 1e-9)
        if not going.all():
            live, scores, best, top = live[going], scores[going], best[going], top[going]
        H[live, best] += eps * np.sign(top)
        scores -= np.sign(top)[:, None] * gram[best]
    return H


def stagewise_row(data, X, Y, eps):
    ours, theirs = partial(regression.stagewise, X, Y, eps), partial(numpy_stagewise, X, Y, eps)
    losses = [objective(X, Y.toarray(), job(), 0) for job in (ours, theirs)]
    assert np.isclose(*losses, rtol=1e-2), losses
    peers = {"NumPy": (cpu_seconds(theirs, 1), theirs)}
    return row("stagewise", data, X, Y, f"ε = {eps}", ours, peers, Y.shape[1])


def ridge_row(data, X, Y):
    """Against scikit-learn's exact solver, on whichever of sparse and dense X suits it better."""
    model, full = linear_model.Ridge(10, fit_intercept=False, solver="cholesky"), Y.toarray()
    jobs = [partial(model.fit, design, full) for design in (X, X.toarray())]
    theirs = min(((cpu_seconds(job, 2), job) for job in jobs), key=lambda timed: timed[0])
    ours = partial(regression.ridge, X, Y, 10)
    assert abs(model.coef_ - ours()).max() < 1e-9
    return row("ridge", data, X, Y, "λ = 10", ours, {"scikit-learn": theirs}, Y.shape[1])


def call_rows(X, Y):
    """What has no peer, and the first call in a process with and without compiled kernels."""
    H, R, few = regression.lasso(X, Y, 4), regression.lasso(Y, X, 4), sample_of(Y, 20)
    for call, job in {
        "symmetrize, sparse": lambda: regression.symmetrize(H, R),
        "lam_max": lambda: regression.lam_max(X, Y),
        "stagewise_path, ε = 0.05": lambda: regression.stagewise_path(X, Y, 0.05),
        "lasso_qp, 20 responses": lambda: regression.lasso_qp(X, few, 4),
    }.items():
        yield {"call": f"{call}, m = {X.shape[0]}", "seconds": measure(job)}
    script = "import alignlib as a; a.lasso([[1]], [1], 1); a.stagewise([[1]], [1], 1)"
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        run = partial(subprocess.run, [sys.executable, "-c", script], env=environment, check=True)
        for state in "cold", "warm":
            yield {"call": f"new process, lasso and stagewise, {state}", "seconds": measure(run, 1)}


def main():
    warnings.simplefilter("ignore")  # Peers warn at the tolerances that turn out too loose.
    numba.set_num_threads(1)
    peers, corpus, french = installed_peers(), load_corpus(), load_translation_corpus()
    real = selections(corpus, list(SAMPLES))
    other = selections(french, [250])[250]
    for peer in peers.values():  # Compile everything before any clock starts.
        fit_peer(peer, real[50][0], sample_of(real[50][1], 5), 1, 1e-4)
    regression.lasso(*real[50], 1), regression.stagewise(*real[50], 1)

    cases = [(corpus.name, *real[m], lam, SAMPLES[m]) for m in SAMPLES for lam in (1, 4, 20)]
    cases += [(french.name, *other, lam, 150) for lam in (1, 20)]
    rows = [lasso_row(peers, *case, inputs) for inputs in ("raw", "merged") for case in cases]
    ratios = pd.DataFrame(rows).groupby("inputs")[["times faster", "times scikit-learn"]]
    synthetic = design_without_duplicates()
    rows += [lasso_row(peers, "random", *synthetic, lam, 40) for lam in (0.5, 2, 8)]
    rows += [lasso_row(peers, "pure noise", *unrelated_responses(), lam, 40) for lam in (0.5, 2)]
    rows += [path_row(corpus.name, *real[m]) for m in (100, 500)]
    rows += [stagewise_row(corpus.name, *real[m], eps) for m in (50, 100) for eps in (0.05, 0.01)]
    rows += [ridge_row(corpus.name, *real[m]) for m in (50, 100, 500)]
    report("regression", pd.DataFrame(rows))
    print("\nThe lasso on real selections:", ratios.agg([stats.gmean, "min"]).round(), sep="\n")
    report("regression-calls", pd.DataFrame(call_rows(*real[100])))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
