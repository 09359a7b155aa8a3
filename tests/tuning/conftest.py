import numpy as np
import pytest

from alignlib.tuning import NBestList, TuningSet

TRUE_WEIGHTS = np.array([1.0, 0.5, 0.0, -0.5])


def damaged_copies(sentences=30, size=12, seed=0):
    """Hypotheses are references with words spoiled. TRUE_WEIGHTS noisily measure the damage."""
    random = np.random.default_rng(seed)
    references = [[f"w{k}" for k in random.integers(30, size=12)] for _ in range(sentences)]
    hypotheses, dense = [], []
    for reference in references:
        for _ in range(size):
            spoiled = random.random(12) < random.uniform(0, 0.6)
            words = np.where(spoiled, "x", reference)[: random.integers(10, 13)]
            hypotheses.append(" ".join(words))
            features = random.normal(size=4)
            features[0] = random.normal(-spoiled.sum() / 2, 0.3) - features[1:] @ TRUE_WEIGHTS[1:]
            dense.append(3 * features)
    ids = np.repeat(np.arange(sentences), size)
    return NBestList.build(ids, hypotheses, dense, {"LM0": 1, "TM0": 3}), references


@pytest.fixture(scope="session")
def make_list():
    return damaged_copies


@pytest.fixture(scope="session")
def dev():
    return TuningSet.build(*damaged_copies())


@pytest.fixture(scope="session")
def held_out():
    return TuningSet.build(*damaged_copies(sentences=100, seed=1))


@pytest.fixture
def initial():
    return np.array([0.3, -0.2, 0.5, 0.3])
