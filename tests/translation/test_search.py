import math
from dataclasses import replace

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignlib.corpus import Text
from alignlib.phrases import PhraseTable
from alignlib.translation import System, kneser_ney


def random_system(seed, distortion_limit=6):
    """Few target words, so that many derivations share a translation. "d" has no option alone."""
    random = np.random.default_rng(seed)
    sources = ["a", "b", "c", "a b", "b a", "c d", "a a", "a b c"]
    targets = ["x", "y", "z", "x y", "y x", "z z y x y", "", "new"]
    table = PhraseTable(
        Text.from_sentences(sources),
        Text.from_sentences(targets),
        np.repeat(np.arange(8, dtype=np.int32), 2),
        np.concatenate([random.choice(8, 2, replace=False) for _ in sources]).astype(np.int32),
        random.uniform(0.01, 1, (16, 4)),
        random.choice([0.2, 0.6], (16, 6)),
    )
    text = [random.choice(list("xyz"), random.integers(6)).tolist() for _ in range(15)]
    system = System(table, kneser_ney(text, int(random.integers(1, 5))))
    weights = {label: random.normal(0.2, 0.5, n).tolist() for label, n in system.labels.items()}
    return replace(system, weights=weights, distortion_limit=distortion_limit)


def derivations(system, sentence, steps=()):
    """Every allowed sequence of (start, stop, entry or None for a copied word)."""
    table, limit = system.table, system.distortion_limit
    free = [i for i in range(len(sentence)) if not any(a <= i < b for a, b, _ in steps)]
    if not free:
        yield steps
    for start in free:
        for stop in range(start + 1, len(sentence) + 1):
            jump = abs(start - (steps[-1][1] if steps else 0))
            if stop - 1 not in free or jump > limit or (start > free[0] and stop - free[0] > limit):
                break
            phrases = enumerate(table.source_phrases[table.source])
            entries = [k for k, phrase in phrases if phrase == sentence[start:stop]]
            for entry in entries or [None] * (stop == start + 1):
                yield from derivations(system, sentence, (*steps, (start, stop, entry)))


def scored(system, sentence, steps):
    """A derivation's words, features and total, straight from the definitions."""
    table, words, features = system.table, [], np.zeros(14)
    last_start, last_stop, last_entry = None, 0, None
    for start, stop, entry in steps:
        turn = 0 if start == last_stop else 1 if stop == last_start else 2
        if entry is None:
            words.append(sentence[start])
        else:
            words += table.target_phrases[table.target[entry]]
            features[turn] += math.log(table.reordering[entry, turn])
            features[10:] += np.log(table.scores[entry])
        if last_entry is not None:
            features[3 + turn] += math.log(table.reordering[last_entry, 3 + turn])
        features[6] -= abs(start - last_stop)
        last_start, last_stop, last_entry = start, stop, entry
    features[7:10] = system.language_model.score([words])[0] * math.log(10), -len(words), len(steps)
    copied = sum(entry is None for _, _, entry in steps)
    return words, features, features @ np.concatenate([*system.weights.values()]) - 100 * copied


@settings(max_examples=80)
@given(
    st.integers(0, 999),
    st.lists(st.sampled_from("aabbcd"), min_size=1, max_size=5),
    st.integers(0, 4),
)
def test_agrees_with_exhaustive_search(seed, sentence, limit):
    system = random_system(seed, limit)
    candidates = {}
    for steps in derivations(system, sentence):
        words, features, total = scored(system, sentence, steps)
        candidates.setdefault(tuple(words), []).append([*features, total])
    best = {words: max(row[-1] for row in rows) for words, rows in candidates.items()}
    nbest = system.decode([sentence], n=200, beam=3000)
    assert nbest.totals == pytest.approx(sorted(best.values(), reverse=True)[:200], abs=1e-4)
    assert len(set(map(tuple, nbest.hypotheses))) == len(nbest.totals)
    for words, features, total in zip(nbest.hypotheses, nbest.dense, nbest.totals, strict=True):
        assert total == pytest.approx(best[tuple(words)], abs=1e-4)
        assert np.abs(np.subtract(candidates[tuple(words)], [*features, total])).max(1).min() < 1e-4


@pytest.mark.parametrize(("beam", "limit"), [(1, 6), (3, 40), (50, 0)])
def test_a_very_long_sentence_is_covered_once_and_scored_rightly(beam, limit):
    system = random_system(3, limit)
    sentence = np.random.default_rng(0).choice(list("abc"), 2000).tolist()
    steps, nbest = system.explain(sentence, beam=beam), system.decode([sentence], n=5, beam=beam)
    covered = sorted(i for a, b in zip(steps.start, steps.stop, strict=True) for i in range(a, b))
    assert covered == list(range(2000))
    assert (steps.start - steps.stop.shift(fill_value=0)).abs().max() <= limit
    assert " ".join(steps.target).split() == nbest.hypotheses[0]
    np.testing.assert_allclose(steps[list(nbest.names)].sum(), nbest.dense[0])
    np.testing.assert_allclose(nbest.dense @ nbest.vector(system.weights), nbest.totals)


def test_future_costs_stop_a_narrow_beam_from_taking_the_easy_words_first():
    table = PhraseTable(
        Text.from_sentences(["hard", "easy"]),
        Text.from_sentences(["x", "y"]),
        np.arange(2, dtype=np.int32),
        np.arange(2, dtype=np.int32),
        np.array([[1e-9] * 4, [1.0] * 4]),
    )
    system = System(table, kneser_ney(["x y"], 1))
    assert system.translate(["hard easy"], beam=1)[0] == ["x", "y"]


def test_all_zero_weights_still_give_full_distinct_lists():
    system = random_system(0)
    zero = {label: [0] * n for label, n in system.labels.items()}
    assert len(set(map(tuple, system.decode(["a b c " * 10], zero, 300).hypotheses))) == 300


def test_the_table_limit_keeps_the_best_options():
    system = random_system(1)
    narrow = replace(system, table_limit=1)
    assert len(system.decode(["a"]).totals) == 2
    assert len(narrow.decode(["a"]).totals) == 1


def test_batches_and_threads_change_nothing(monkeypatch):
    system, random = random_system(2), np.random.default_rng(0)
    text = [random.choice([*"abcd", f"q{s}"], random.integers(12)).tolist() for s in range(90)]
    together, threads = system.decode(text), numba.get_num_threads()
    monkeypatch.setattr("alignlib.translation.decoder.BATCH", 7)
    numba.set_num_threads(1)
    try:
        assert system.decode(text).fingerprint == together.fingerprint
    finally:
        numba.set_num_threads(threads)
