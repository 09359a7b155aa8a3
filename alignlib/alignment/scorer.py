"""The link scorer: a few passes of logistic regression, each of which sees the one before."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import count, product, repeat

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from alignlib.alignment.evidence import Candidates
from alignlib.text.links import Links

# A pass holds the weight of each feature. One that gold links taught also weighs the two sides
# apart, as "source: bias", and single words, as "source next: the".
type Pass = Mapping[str, float]

SIDES = ("source", "target")
# AER is lowest when links are kept from a probability near 0.43. Counting each sure link this
# many times moves that point to the default threshold of 0.5.
SURE_WEIGHT = 1.3
POSSIBLE_WEIGHT = 0.05  # Finding a merely possible link helps AER only a little.
_LAM = 2
_GOLD_PASSES = 2
_BY_WORD = ("bias", "next", "previous")
_NEAR = [step for step in product(range(-3, 4), repeat=2) if step[0]]


def shipped_passes() -> list[Pass]:
    """The weights for an encoder, from ``weights.csv``."""
    lines = files(__package__).joinpath("weights.csv").read_text("utf-8").splitlines()
    (_, *numbers), *rows = csv.reader(line for line in lines if not line.startswith("#"))
    return [{row[0]: float(row[n]) for row in rows if row[n]} for n in range(1, len(numbers) + 1)]


def link_features(found: Candidates, p: np.ndarray) -> dict[str, np.ndarray]:
    """Each feature as the two words of each link see it, given the probabilities so far."""
    evidence, tokens, moved = found.evidence, found.tokens, found.moved
    mark, length = found.traits
    short, common = (1 - mark) / length, evidence["common"]
    total = np.stack([np.bincount(side, p)[side] for side in tokens]).astype(np.float32)
    free = (1 - total + p).clip(0)  # How far the word has no other link.
    place = (found.links.pairs.T + 0.5) / found.sizes
    features = evidence | {
        "bias": np.ones_like(p),
        "log odds": log_odds(p),
        "share": p / (total + 0.02),
        "free": free,
        "both free": free * free[::-1],
        "mark": mark,
        "both marks": mark * mark[::-1],
        "length": np.log(length),
        "both short": short * short[::-1],
        "both common": common * common[::-1],
        "off the diagonal": abs(place - place[::-1]),
        "crossing": moved(p, 1, -1),
        "links nearby": np.log(0.1 + sum(moved(p, a, b) / (abs(a) + abs(b)) for a, b in _NEAR)),
    }
    # A word often joins its neighbour's link, as an article does where the other side has none.
    for name, step in [("next", 1), ("previous", -1)]:
        joins = moved(p, step)
        free_beside = np.stack([moved(free[n], step)[n] for n in (0, 1)])
        features |= {
            name: joins,
            f"{name} but one": moved(p, 2 * step),
            f"{name} but one, over a free word": moved(p, 2 * step) * free * free_beside,
            f"{name}, free": joins * free,
            f"{name}, free and short": joins * free * short,
            f"{name}, with a rival": joins * free * np.stack([moved(free[1 - n], 0, -step)[n] for n in (0, 1)]),
            f"{name}, itself short": joins * np.stack([moved(short[n], step)[n] for n in (0, 1)]),
            f"{name}, mark": joins * mark,
            f"{name}, common": joins * common,
            f"{name}, to a common word": joins * common[::-1],
            f"{name}, to a short word": joins * short[::-1],
            f"{name}, cosine": joins * evidence.get("cosine", 0),
        }
    return {name: np.broadcast_to(values, tokens.shape) for name, values in features.items()}


def log_odds(p: np.ndarray) -> np.ndarray:
    """The logit, kept finite."""
    return logit(p.clip(0, 1) * 0.998 + 0.001)


def score(found: Candidates, passes: Sequence[Pass], p: np.ndarray | None = None) -> np.ndarray:
    """Each candidate's probability after the passes, which start from ``p`` or the evidence."""
    p = found.evidence["start"][0] if p is None else p
    for weights in passes:
        features, total = link_features(found, p), np.zeros(len(p))
        for name in sorted(weights.keys() & features.keys()):
            total += weights[name] * features[name].mean(axis=0)
        if weights.keys() - features.keys():
            for names, values in _personal_features(found, features):
                if isinstance(names, str):
                    total += weights.get(names, 0) * values
                else:
                    total += np.fromiter(map(weights.get, names, repeat(0)), float) * values
        p = expit(total).astype(np.float32)
    return p


def _personal_features(
    found: Candidates, features: Mapping[str, np.ndarray]
) -> Iterator[tuple[str | list[str], np.ndarray]]:
    """What only gold links can weigh: the name, or each link's own name, and the values."""
    for n, side in enumerate(SIDES):
        for name, values in features.items():
            yield f"{side} {name}", values[n]
        for name in _BY_WORD:
            yield [f"{side} {name}: {word}" for word in found.words[n]], features[name][n]
    yield [f"pair: {s} {t}" for s, t in zip(*found.words, strict=True)], features["bias"][0]


def labels(found: Candidates, sure: Links, possible: Links) -> tuple[np.ndarray, np.ndarray]:
    """Whether each candidate is a gold link, and how much it counts in the loss."""
    is_sure, is_possible = found.values_of(sure) > 0, found.values_of(possible) > 0
    weights = np.select([is_sure, is_possible], [SURE_WEIGHT, POSSIBLE_WEIGHT], 1)
    return is_sure | is_possible, weights


def taught(
    runs: Sequence[tuple[Candidates, Links, Links]], passes: Sequence[Pass]
) -> list[Pass]:
    """``passes``, and further ones that correct them towards each run's sure and possible links.

    The corrections have an L1 penalty, so whatever the gold gives no reason to change stays.
    """
    y, counts = map(np.concatenate, zip(*(labels(*run) for run in runs), strict=True))
    passes, candidates = list(passes), [run[0] for run in runs]
    ps = [score(found, passes) for found in candidates]
    for _ in range(_GOLD_PASSES):
        names, X = _design(candidates, ps)
        changes = logistic_lasso(X, y, counts, log_odds(np.concatenate(ps)), _LAM)
        passes.append({"log odds": 1} | {names[n]: float(changes[n]) for n in changes.nonzero()[0]})
        ps = [score(found, passes[-1:], p) for found, p in zip(candidates, ps, strict=True)]
    return passes


def _design(runs: Sequence[Candidates], ps: Sequence[np.ndarray]) -> tuple[list[str], sparse.csr_array]:
    """The names of the personal features, and a matrix of candidates by those."""
    index: dict[str, int] = defaultdict(count().__next__)
    blocks = []
    for found, p in zip(runs, ps, strict=True):
        names, values = zip(*_personal_features(found, link_features(found, p)), strict=True)
        columns = [
            np.full(len(p), index[name]) if isinstance(name, str) else [index[one] for one in name]
            for name in names
        ]
        rows, entries = np.tile(np.arange(len(p)), len(names)), np.concatenate(values)
        used = entries != 0
        blocks.append((len(p), entries[used], rows[used], np.concatenate(columns)[used].astype(int)))
    parts = [sparse.csr_array((v, (i, j)), (size, len(index))) for size, v, i, j in blocks]
    return list(index), sparse.vstack(parts, format="csr", dtype=float)


def logistic_lasso(
    X: sparse.csr_array, y: np.ndarray, counts: np.ndarray, offset: np.ndarray, lam: float
) -> np.ndarray:
    """Minimise the logistic loss of ``offset + X w``, rows weighted by ``counts``, + lam ||w||_1.

    As in the paper's QP, w is split into two non-negative parts, which makes the penalty smooth.
    """
    from scipy.optimize import Bounds, minimize

    # A column this light can never pay for a weight. The rest are scaled to equal curvature.
    kept = np.flatnonzero(counts @ abs(X) > lam)
    p = expit(offset)
    scales = (1 + (counts * p * (1 - p)) @ X[:, kept].power(2)) ** -0.5
    Z, penalties = (X[:, kept] * scales).tocsr(), np.tile(lam * scales, 2)

    def objective(parts: np.ndarray) -> tuple[float, np.ndarray]:
        z = offset + Z @ np.subtract(*np.split(parts, 2))
        gradient = (counts * (expit(z) - y)) @ Z
        loss = counts @ (np.logaddexp(0, z) - y * z)
        return loss + penalties @ parts, np.concatenate([gradient, -gradient]) + penalties

    w = np.zeros(X.shape[1])
    if len(kept):
        start = np.zeros(len(penalties))
        parts = minimize(objective, start, method="L-BFGS-B", jac=True, bounds=Bounds(0), tol=1e-6).x
        w[kept] = scales * np.subtract(*np.split(parts, 2))
    return w
