import numpy as np
import pytest

from alignlib.alignment import Aligner
from alignlib.corpus import Links, ParallelText


@pytest.fixture(scope="session")
def cipher():
    """A made-up language with known links: other words, and some neighbours exchanged."""
    rng = np.random.default_rng(0)
    words = [
        ["".join(rng.choice(list(letters), 7)) for _ in range(150)]
        for letters in ("abcdefghijklm", "nopqrstuvwxyz")
    ]
    frequencies = 1 / np.arange(3, 153)
    pairs, links = [], []
    for length in rng.integers(3, 13, 400):
        ids = rng.choice(150, length, replace=False, p=frequencies / frequencies.sum())
        order = np.argsort(np.arange(length) + 1.5 * (rng.random(length) < 0.2))
        pairs.append(([words[0][i] for i in ids], [words[1][i] for i in ids[order]]))
        links.append([(int(i), j) for j, i in enumerate(order)])
    return ParallelText.from_pairs(pairs), Links.from_lists(links)


@pytest.fixture(scope="session")
def aligner(cipher):
    return Aligner().fit(cipher[0])
