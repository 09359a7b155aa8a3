"""Fitting the link scorer's weights to public gold links, for the encoder's benchmark."""

from importlib.resources import files

import numpy as np
import pandas as pd
from scipy.special import expit

from alignlib.alignment.gold import labels
from alignlib.alignment.scorer import link_features

PASSES, KEPT = 3, 20
_RIDGE = 1
_CREDIT = """\
# The link scorer's weights for each pass, written by
#   python -m tests.benchmarks.encoder --parts weights --record
# Fitted with sentence-transformers/LaBSE to word links made by RWTH Aachen and by Ergun Biçici
# (German), Och and Ney (French), David Mareček (Czech; CC BY-SA 4.0), Martelli et al. (XL-WA:
# Bulgarian, Spanish, Hungarian; CC BY-NC-SA 4.0), and Yang Liu and Maosong Sun (Chinese).
"""


def logistic(X, y, counts, w):
    """Newton's method from w. Return the weights and the Hessian."""
    for _ in range(30):
        p = expit(X @ w.astype(np.float32))
        scaled = X * np.sqrt(counts * p * (1 - p))[:, None]
        hessian = scaled.T @ scaled + _RIDGE * np.eye(len(w))
        step = np.linalg.solve(hessian, (counts * (y - p)) @ X - _RIDGE * w)
        w = w + step
        if step @ hessian @ step < 1:
            return w, hessian
    raise RuntimeError("the weights did not converge")


def sparse_logistic(X, y, counts):
    """Fit all columns, and drop those whose loss costs least, until KEPT are left."""
    w, hessian = logistic(X, y, counts, np.zeros(X.shape[1]))
    kept = np.arange(len(w))
    while len(kept) > KEPT:
        inverse = np.linalg.inv(hessian[np.ix_(kept, kept)])
        least = np.argmin(w**2 / inverse.diagonal())
        w = np.delete(w - w[least] / inverse[least, least] * inverse[least], least)
        kept = np.delete(kept, least)
    return kept, logistic(X[:, kept], y, counts, w)[0].round(3)


def fit_passes(groups, without=None):
    """Passes for groups of runs of (candidates, sure, possible). Each group counts the same."""
    sizes = np.array([sum(len(sure.pairs) for _, sure, _ in group) for group in groups])
    shares = np.repeat(sizes.mean() / sizes, [*map(len, groups)])
    runs = [run for group in groups for run in group]
    linked, weights = zip(*(labels(*run) for run in runs), strict=True)
    y = np.concatenate(linked)
    counts = np.concatenate([*map(np.multiply, weights, shares, strict=True)], dtype=np.float32)
    ps, passes = [found.evidence["start"][0] for found, *_ in runs], []
    for _ in range(PASSES):
        blocks = []
        for (found, *_), p in zip(runs, ps, strict=True):
            features = link_features(found, p)
            names = [name for name in features if not (without and without in name)]
            blocks.append(np.array([np.add(*features[name]) / 2 for name in names], np.float32).T)
        kept, w = sparse_logistic(np.concatenate(blocks), y, counts)
        passes.append({names[n]: float(weight) for n, weight in zip(kept, w, strict=True)})
        ps = [expit(block[:, kept] @ w).astype(np.float32) for block in blocks]
    return passes


def ship(passes, record):
    """Print the weights and, with ``record``, make them the library's."""
    table = pd.DataFrame({f"pass {n}": weights for n, weights in enumerate(passes, 1)})
    text = table.sort_index().to_csv(index_label="feature", lineterminator="\n")
    print(text, flush=True)
    if record:
        files("alignlib.alignment").joinpath("weights.csv").write_text(_CREDIT + text, "utf-8")
