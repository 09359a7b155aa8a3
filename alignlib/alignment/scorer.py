"""The link scorer: a few passes of logistic regression, each of which sees the one before."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import product, repeat

import numpy as np
from scipy.special import expit, logit

from alignlib.alignment.evidence import Candidates
from alignlib.alignment.heuristics import select
from alignlib.alignment.model import LEAST_PROBABILITY, Posteriors

# A pass holds the weight of each feature. One that gold links taught also weighs the two sides
# apart, as "source: bias", and single words, as "source next: the".
type Pass = Mapping[str, float]

SIDES = ("source", "target")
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
        joins, skips = moved(p, step), moved(p, 2 * step)
        features |= {
            name: joins,
            f"{name} but one": skips,
            f"{name} but one, over a free word": skips * free * moved(free, step),
            f"{name}, free": joins * free,
            f"{name}, free and short": joins * free * short,
            f"{name}, with a rival": joins * free * moved(free[::-1], 0, -step),
            f"{name}, itself short": joins * moved(short, step),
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


def score(found: Candidates, passes: Sequence[Pass]) -> np.ndarray:
    """Each candidate's probability after the passes, which start from the lasso or the HMMs."""
    p = found.evidence["start"][0]
    for weights in passes:
        features, total = link_features(found, p), np.zeros(len(p))
        for name in sorted(weights.keys() & features.keys()):
            total += weights[name] * features[name].mean(axis=0)
        if weights.keys() - features.keys():
            for names, values in personal_features(found, features):
                if isinstance(names, str):
                    total += weights.get(names, 0) * values
                else:
                    total += np.fromiter(map(weights.get, names, repeat(0)), float) * values
        p = expit(total).astype(np.float32)
    return p


def rescored(found: Candidates, passes: Sequence[Pass]) -> Posteriors:
    """The scorer's probabilities, in the place of both HMMs'."""
    p = score(found, passes)
    kept = p > LEAST_PROBABILITY
    return Posteriors(select(found.links, kept), p[kept], p[kept], np.zeros(0))


def personal_features(
    found: Candidates, features: Mapping[str, np.ndarray]
) -> Iterator[tuple[str | list[str], np.ndarray]]:
    """What only gold links can weigh: the name, or each link's own name, and the values."""
    for n, side in enumerate(SIDES):
        for name, values in features.items():
            yield f"{side} {name}", values[n]
        for name in _BY_WORD:
            yield [f"{side} {name}: {word}" for word in found.words[n]], features[name][n]
    yield [f"pair: {s} {t}" for s, t in zip(*found.words, strict=True)], features["bias"][0]
