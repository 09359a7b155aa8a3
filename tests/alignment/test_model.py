"""Each kernel against a plain computation of the same thing."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from alignlib.alignment import emissions, hmm, spelling
from alignlib.alignment.model import Batch, Model
from alignlib.alignment.starts import start_scores
from alignlib.alignment.vocabulary import VIEWS, Vocabulary, views_of
from alignlib.corpus import Links, ParallelText


def every_path(emitted, null, given_classes, classes, jumps):
    steps, length = emitted.shape
    posteriors, counts, total = np.zeros(emitted.shape), np.zeros(jumps.shape), 0
    for path in product([None, *range(length)], repeat=steps):
        weight, last, used = 1.0, -1, []
        for j, i in enumerate(path):
            if i is None:
                weight *= null
                continue
            left = given_classes[last] if last >= 0 else hmm.START
            buckets = hmm.bucket_of(np.arange(length) - last)
            taken = [(hmm.LEAVING, left, buckets[i]), (hmm.ARRIVING, classes[j], buckets[i])]
            weight *= emitted[j, i] * jumps[taken[0]] * jumps[taken[1]]
            weight /= jumps[hmm.LEAVING, left, buckets].sum()
            used, last = used + taken, i
        used.append((hmm.ENDING, 0, hmm.bucket_of(length - last)))
        weight *= jumps[used[-1]]
        total += weight
        for cell in used:
            counts[cell] += weight
        for j, i in enumerate(path):
            if i is not None:
                posteriors[j, i] += weight
    return posteriors.ravel() / total, counts / total


@pytest.mark.parametrize("shapes", [[(1, 1)], [(4, 3), (0, 0), (2, 5)], [(2, 40), (3, 2)]])
def test_forward_backward_sums_over_every_path(shapes):
    rng = np.random.default_rng(1)
    jumps = rng.uniform(0.1, 1, hmm.JUMPS_SHAPE).astype(np.float32)
    matrices = [rng.uniform(0.1, 5, shape).astype(np.float32) for shape in shapes]
    classes = [[rng.integers(0, 3, n, np.int32) for n in shape] for shape in shapes]
    generated, given_side = (
        (np.concatenate(side), np.cumsum([0, *map(len, side)]))
        for side in zip(*classes, strict=True)
    )
    flat = np.concatenate([matrix.ravel() for matrix in matrices])
    posteriors, counts = hmm.forward_backward(flat, 0.3, given_side, generated, jumps, beam=0)
    expected = [
        every_path(matrix, 0.3, theirs, ours, jumps)
        for matrix, (ours, theirs) in zip(matrices, classes, strict=True)
        if matrix.size
    ]
    np.testing.assert_allclose(posteriors, np.concatenate([p for p, _ in expected]), rtol=1e-4)
    np.testing.assert_allclose(counts, sum(c for _, c in expected), rtol=1e-4)


def encoded(source, target):
    text = ParallelText.from_sentences(source, target)
    sides = [(Vocabulary.of(side), side) for side in (text.source, text.target)]
    return [v for v, _ in sides], Batch(*(v.encode(side) for v, side in sides))


def common_letters(a, b):
    row = [0] * (len(b) + 1)
    for x in a:
        above = row[:]
        for k, y in enumerate(b):
            row[k + 1] = above[k] + 1 if x == y else max(row[k], above[k + 1])
    return row[-1]


@given(st.text("abc", max_size=29), st.text("abc", max_size=29))
def test_spelling_finds_the_longest_common_subsequence(a, b):
    a, b = "xyz" + a, "xyz" + b
    odds = spelling.spelling_odds(*encoded([a], [b])[1])
    assert odds == spelling._ODDS[common_letters(a, b), len(a + b)]


def test_spelling_crosses_scripts():
    odds = spelling.spelling_odds(*encoded(["parlament"], ["парламент дом"])[1])
    assert odds[0] > 100 and odds[1] == 1


def test_stems_are_measured_in_romanised_letters():
    assert views_of("übersetzung") == ["über", "überse", "übersetzung"]
    assert views_of("中华人民共和国")[:2] == ["中", "中华"]


def test_emissions_follow_their_formula_without_the_pairs_own_links(monkeypatch):
    monkeypatch.setattr(emissions, "_NEGLIGIBLE", 0)
    rng = np.random.default_rng(2)
    words = ["ab", "abcd", "abcde", "abcdefg", "abcdefh", "ijk"], ["uv", "uvwxy", "uvwxz", "z"]
    source, target = ([rng.choice(side, 5).tolist() for _ in range(6)] for side in words)
    (left, right), batch = encoded(source, target)
    links = Links.from_lists([map(tuple, rng.integers(0, 5, (4, 2))) for _ in source])
    weights = rng.random(len(links.pairs)).astype(np.float32)
    listed = list(zip(links.rows, links.pairs, weights, strict=True))
    counts = np.zeros((left.size, right.size), np.float32)
    for n, (i, j), weight in listed:
        counts[left.look_up([source[n][i]]), right.look_up([target[n][j]])] += weight
    model = Model(left, right, sparse.csr_array(counts), None)
    forward, reverse = emissions.emissions(model.table, model.marginals, batch, (links, weights))

    def ratio(pair, sides, given_word, word):
        value = 1.0
        for view, borrowed in zip(range(VIEWS), emissions._BORROWED, strict=True):
            others = Counter()
            for n, link, weight in listed:
                s, t = (views_of((source, target)[k][n][link[k]])[view] for k in sides)
                others[t] += weight * (n != pair and s == views_of(given_word)[view])
            stem, tokens = views_of(word)[view], sum((source, target)[sides[1]], [])
            share = np.mean([views_of(token)[view] == stem for token in tokens])
            count = others[stem] ** 2 / (others[stem] + emissions._DISCOUNT)
            value = (count / share + borrowed * value) / (others.total() + borrowed)
        return value + emissions._FLOOR

    expected = np.sqrt(
        [
            [
                [ratio(n, (0, 1), s, t) * ratio(n, (1, 0), t, s) for t in target[n]]
                for s in source[n]
            ]
            for n in range(6)
        ]
    )
    np.testing.assert_allclose(reverse, expected.ravel(), rtol=1e-4)
    np.testing.assert_allclose(forward, expected.transpose(0, 2, 1).ravel(), rtol=1e-4)


def test_ibm1_matches_plain_em():
    rng = np.random.default_rng(3)
    X, Y = (rng.integers(0, 3, (12, width)).astype(float) for width in (5, 6))

    def em(given_words, generated):
        given_words = np.c_[given_words, np.ones(12)]
        table = np.ones((given_words.shape[1], generated.shape[1]))
        for _ in range(5):
            table *= given_words.T @ (generated / (given_words @ table))
            table /= table.sum(1, keepdims=True)
        return table[:-1]

    scores = start_scores(sparse.csr_array(X), sparse.csr_array(Y), "ibm1", 1).toarray()
    np.testing.assert_allclose(scores, np.sqrt(em(X, Y) * em(Y, X).T), atol=1e-3)
