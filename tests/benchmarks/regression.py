"""The regressions against their peers: ``python -m tests.benchmarks.regression [--record]``.

Each side gets one thread. A lasso peer runs at the loosest tolerance that comes within a relative
1e-6 of our objective. Peers solve responses one by one, so a slow peer is timed on a random sample
of them (the column "timed on") and scaled up. We are always timed on all, from the raw matrices.
"""

import os
import subprocess
import sys
import tempfile
import time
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

SAMPLES = {50: 100, 100: 100, 500: 60, 2000: 30}  # Instances, and responses given to a peer.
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


def sample_of(Y, count):
    chosen = np.random.default_rng(0).permutation(Y.shape[1])[:count]
    return np.asfortranarray(Y[:, chosen].toarray() if sparse.issparse(Y) else Y[:, chosen])


def objective(X, Y, H, lam):
    H = H.toarray() if sparse.issparse(H) else H
    return np.square(Y - X @ H.T).sum() + lam * abs(H).sum()


def time_to_reach(solve, is_optimal, give_up=np.inf):
    """Seconds for ``solve(tol)`` at the loosest tolerance that is enough."""
    for tol in TOLERANCES:
        started = time.perf_counter()
        solution = solve(tol)
        seconds = time.perf_counter() - started
        if is_optimal(solution):
            return min(seconds, measure(partial(solve, tol), 1)) if seconds < 0.5 else seconds
        if seconds > give_up:
            break
    return np.inf


def fit_peer(peer, X, Y, lam, tol):
    model = peer(alpha=lam / (2 * X.shape[0]), fit_intercept=False, tol=tol)
    if type(model) is linear_model.Lasso:  # The others take one response at a time.
        return model.fit(X, Y).coef_
    return np.array([model.fit(X, y).coef_.copy() for y in Y.T])


def row(task, data, X, Y, setting, ours, peer, theirs, timed_on):
    (m, n_x), n_y = X.shape, Y.shape[1]
    theirs *= n_y / timed_on
    return {
        **{"task": task, "data": data, "m": m, "N_X": n_x, "N_Y": n_y, "setting": setting},
        **{"alignlib s": ours, "peer": peer, "timed on": timed_on, "peer s": theirs},
        "times faster": theirs / ours,
    }


def lasso_row(peers, data, X, Y, lam, count):
    sample = sample_of(Y, count)
    goal = objective(X, sample, regression.lasso(X, sample, lam), lam) * (1 + 1e-6)
    times = {}
    for name, peer in peers.items():
        times[name] = time_to_reach(
            partial(fit_peer, peer, X, sample, lam),
            lambda H: objective(X, sample, H, lam) <= goal,
            give_up=min(times.values(), default=np.inf),
        )
    best = min(times, key=times.get)
    ours = measure(lambda: regression.lasso(X, Y, lam), 1 if X.shape[0] > 1000 else 5)
    return row("lasso", data, X, Y, f"λ = {lam}", ours, best, times[best], sample.shape[1])


def path_row(data, X, Y):
    sample, lams = sample_of(Y, 15), regression.lam_max(X, Y) * np.geomspace(1, 1e-2, 50)

    def total(path):
        return sum(objective(X, sample, H, lam) for H, lam in zip(path, lams, strict=True))

    def solve(tol):
        options = {"alphas": lams / (2 * X.shape[0]), "tol": tol, "max_iter": 10**5}
        return np.array([linear_model.lasso_path(X, y, **options)[1] for y in sample.T])

    goal = total(regression.lasso_path(X, sample, lams)) * (1 + 1e-6)
    theirs = time_to_reach(solve, lambda paths: total(paths.transpose(2, 0, 1)) <= goal)
    ours = measure(lambda: regression.lasso_path(X, Y, lams))
    return row("lasso_path", data, X, Y, "50 points", ours, "scikit-learn", theirs, 15)


def numpy_stagewise(X, Y, eps):
    """All responses step together, and each leaves the arrays when it stops."""
    gram, scores = (X.T @ X).toarray(), (Y.T @ X).toarray()
    norms = np.sqrt(gram.diagonal())
    weights = (1 + 1e-9 * np.asarray(X.sum(axis=0)).ravel()) / norms  # Breaks ties as we do.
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
    started = time.perf_counter()
    H = numpy_stagewise(X, Y, eps)
    theirs = time.perf_counter() - started
    losses = [objective(X, Y.toarray(), h, 0) for h in (H, regression.stagewise(X, Y, eps))]
    assert np.isclose(*losses, rtol=1e-2), losses
    ours = measure(lambda: regression.stagewise(X, Y, eps))
    return row("stagewise", data, X, Y, f"ε = {eps}", ours, "NumPy", theirs, Y.shape[1])


def ridge_row(data, X, Y):
    """Against scikit-learn's exact solver, on whichever of sparse and dense X suits it better."""
    model, full = linear_model.Ridge(10, fit_intercept=False, solver="cholesky"), Y.toarray()
    theirs = min(measure(partial(model.fit, design, full)) for design in (X, X.toarray()))
    assert abs(model.coef_ - regression.ridge(X, Y, 10)).max() < 1e-9
    ours = measure(lambda: regression.ridge(X, Y, 10))
    return row("ridge", data, X, Y, "λ = 10", ours, "scikit-learn", theirs, Y.shape[1])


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

    rows = [
        lasso_row(peers, corpus.name, *real[m], lam, count)
        for m, count in SAMPLES.items()
        for lam in (1, 4, 20)
    ]
    rows += [lasso_row(peers, french.name, *other, lam, 40) for lam in (1, 20)]
    ratios = [result["times faster"] for result in rows]
    synthetic = design_without_duplicates()
    rows += [lasso_row(peers, "random", *synthetic, lam, 40) for lam in (0.5, 2, 8)]
    rows += [lasso_row(peers, "pure noise", *unrelated_responses(), lam, 40) for lam in (0.5, 2)]
    rows += [path_row(corpus.name, *real[m]) for m in (100, 500)]
    rows += [stagewise_row(corpus.name, *real[m], eps) for m in (50, 100) for eps in (0.05, 0.01)]
    rows += [ridge_row(corpus.name, *real[m]) for m in (50, 100, 500)]
    report("regression", pd.DataFrame(rows))
    print(
        f"\nlasso on real selections: {stats.gmean(ratios):.0f} times faster as a geometric mean, "
        f"and {min(ratios):.0f} times at worst"
    )
    report("regression-calls", pd.DataFrame(call_rows(*real[100])))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
