import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib._support import kernels
from alignlib.alignment import (
    HEURISTICS,
    Aligner,
    Alignment,
    hmm_links,
    model,
    score_links,
    starts,
    symmetrize_links,
)
from alignlib.corpus import ParallelText, check_links, read_gold, read_parallel


def same(a, b):
    return list(a.links) == list(b.links) and np.array_equal(a.probabilities, b.probabilities)


@pytest.mark.parametrize("start", starts.STARTS)
def test_every_start_recovers_known_links(cipher, start):
    text, truth = cipher
    aligner = Aligner(start=start).fit(text[:300])
    assert score_links(aligner.align(text[300:]).links, truth[300:]).aer < 0.05
    assert score_links(aligner.word_scores.links(text[:300]), truth[:300]).aer < 0.1


def test_reference_links_use_no_regression(cipher, monkeypatch):
    monkeypatch.delattr(starts, "lasso")
    assert score_links(hmm_links(cipher[0]), cipher[1]).aer < 0.03


def test_czech_is_aligned_well(real_data):
    folder = real_data / "gold" / "en-cs-marecek"
    text = read_parallel(folder / "text.en", folder / "text.cs")
    aligner, gold = Aligner().fit(text), read_gold(folder / "gold.align", text)
    plain, attached = (
        score_links(aligner.align(text, attach=attach).links, *gold).aer for attach in (False, True)
    )
    assert attached < plain < 0.29  # eflomal has about 0.33.


def test_threads_change_nothing(cipher, monkeypatch):
    monkeypatch.setattr(model, "_BATCH_CELLS", 2000)
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(kernels, "thread_count", lambda n=threads: n)
        results.append(Aligner().fit(cipher[0]).align(cipher[0]))
    assert same(*results)


def test_the_run_that_compiles_gives_the_same_bits_as_later_ones(cipher, tmp_path):
    (tmp_path / "pairs").write_text(json.dumps(list(cipher[0])))
    script = (
        "import alignlib, json, sys; sides = list(zip(*json.load(open('pairs'))));"
        "sys.stdout.buffer.write(alignlib.Aligner().fit(*sides).align(*sides).probabilities)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
        for _ in range(2)
    )
    assert first == second != b""


def test_a_pair_aligns_alike_alone_and_in_a_corpus(cipher, aligner):
    source, target = cipher[0][7]
    assert aligner.align([source], [target])[0] == aligner.align(cipher[0])[7]


def test_case_is_ignored_and_kept(cipher, aligner):
    source, target = cipher[0][0]
    shouted = [word.upper() for word in source]
    found = aligner.align([shouted], [target])[0]
    assert (found.source, found.links) == (shouted, cipher[1][0])
    assert Aligner(lowercase=False).fit(["A"], ["B"]).lexicon(0).source.tolist() == ["A"]


def test_unknown_words_are_linked_by_spelling(aligner):
    found = aligner.align(["Zyxwvut 1984"], ["1984 Zyxwvuta"])
    assert found.links[0] == [(0, 1), (1, 0)]


def test_directions_and_heuristics_fit_together(cipher, aligner):
    noisy = ParallelText(cipher[0].source[1:], cipher[0].target[:-1])
    forward, reverse = (
        aligner.align(noisy, heuristic=name, threshold=0.1).links for name in ("forward", "reverse")
    )
    assert list(forward) != list(reverse)
    assert all(len({j for _, j in row}) == len(row) for row in forward)
    assert all(len({i for i, _ in row}) == len(row) for row in reverse)
    for name in HEURISTICS:
        found = aligner.align(noisy, heuristic=name, threshold=0.1)
        assert list(found.links) == list(symmetrize_links(forward, reverse, name))


def test_the_threshold_cuts_the_probabilities(cipher, aligner):
    low, high = (aligner.align(cipher[0], threshold=t).probabilities for t in (0.1, 0.9))
    assert len(high) < len(low) and low.max() <= 1
    np.testing.assert_array_equal(low[low > 0.9], high)


def test_an_article_with_no_counterpart_joins_the_next_word(cipher):
    pairs = [(["the", *s] if n % 2 else s, t) for n, (s, t) in enumerate(cipher[0])]
    text = ParallelText.from_pairs(pairs)
    aligner = Aligner().fit(text)
    plain, attached = (aligner.align(text, attach=attach).links for attach in (False, True))
    added = [(set(b) - set(a), b) for a, b in zip(plain, attached, strict=True) if a != b]
    assert len(added) > 10
    assert all(i == 0 and (1, j) in row for new, row in added for i, j in new)


def test_mismatched_pairs_score_low(cipher, aligner):
    text = cipher[0]
    right, wrong = (
        aligner.align(text).scores,
        aligner.align(text.source[1:], text.target[:-1]).scores,
    )
    assert np.percentile(wrong, 95) < np.percentile(right, 5)


def test_the_lexicon_lists_true_translations(cipher, aligner):
    truth = {s[i]: t[j] for (s, t), row in zip(*cipher, strict=True) for i, j in row}
    best = aligner.lexicon(min_links=3, top=1)
    assert len(best) > 100 and best.source.map(truth).tolist() == best.target.tolist()
    np.testing.assert_allclose(aligner.lexicon(0).groupby("source")["p(target|source)"].sum(), 1)


sentences = st.lists(
    st.sampled_from(["a", "A", ".", "|||", "中文", "\u0301", "😀", "\0", "x" * 99])
)


@given(st.lists(st.tuples(sentences, sentences), max_size=4), st.sampled_from(starts.STARTS))
def test_any_corpus_gives_one_row_for_each_pair(pairs, start):
    text = ParallelText.from_pairs(pairs)
    found = Aligner(start=start).fit(text).align(text)
    check_links(found.links, text)
    assert len(found.scores) == len(pairs) and ((found.scores >= 0) & (found.scores <= 1)).all()


def test_a_very_long_pair_is_reported_and_harms_no_other(cipher, aligner):
    text = ParallelText.from_pairs([(["w"] * 2000, ["v"] * 2000), ("alone", ""), *cipher[0]])
    with pytest.warns(UserWarning, match="pair 1 .*1,000 tokens"):
        found = Aligner().fit(text).align(text)
    assert list(found.links) == [[], [], *aligner.align(cipher[0]).links]


def test_a_pair_at_the_limit_is_aligned(aligner):
    numbers = [str(n) for n in range(1000)]
    assert aligner.align([numbers], [numbers]).links[0] == [(i, i) for i in range(1000)]


def test_a_loaded_model_is_the_same(cipher, aligner, tmp_path):
    aligner.save(tmp_path / "model")
    loaded = Aligner.load(tmp_path / "model")
    assert same(loaded.align(cipher[0]), aligner.align(cipher[0]))
    assert loaded.lexicon().equals(aligner.lexicon())
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_an_empty_model_can_be_saved_and_used(tmp_path):
    Aligner().fit([], []).save(tmp_path / "model")
    loaded = Aligner.load(tmp_path / "model")
    assert len(loaded.align(["a b"], ["a b"])) == 1 and loaded.lexicon().empty


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.999])
def test_a_cut_off_model_is_refused(aligner, tmp_path, kept):
    aligner.save(path := tmp_path / "model")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match="cut off"):
        Aligner.load(path)


def newer(header):
    text = json.dumps(json.loads(header.tobytes()) | {"version": 2})
    return np.frombuffer(text.encode(), np.uint8)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("header", newer, "version 2"),
        ("jumps", lambda jumps: jumps.astype(object), "damaged"),  # Would need pickle.
        ("jumps", lambda jumps: jumps[:1], "damaged"),
        ("indices", lambda indices: indices + 10**6, "damaged"),
        ("source_entries", lambda entries: -entries, "damaged"),
    ],
)
def test_a_changed_model_is_refused(aligner, tmp_path, name, change, message):
    aligner.save(path := tmp_path / "model.npz")
    with np.load(path) as stored:
        arrays = dict(stored)
    np.savez(path, **arrays | {name: change(arrays[name])})
    with pytest.raises(ValueError, match=message):
        Aligner.load(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: Aligner(lam=-1), "lam"),
        (lambda a: Aligner(rounds=1.5), "rounds"),
        (lambda a: Aligner(start="ridge"), "start"),
        (lambda a: Aligner().align(["a"], ["b"]), "fit"),
        (lambda a: a.align(["a"]), "target"),
        (lambda a: a.align(["a"], ["b", "c"]), "1 sentences but target has 2"),
        (lambda a: a.align(["a"], ["b"], threshold=2), "threshold"),
        (lambda a: a.align(["a"], ["b"], heuristic="grow"), "heuristic"),
        (lambda a: a.lexicon(top=0), "top"),
        (lambda a: Alignment("a", "b", []).with_gold([(1, 1)]), "sure"),
    ],
)
def test_bad_arguments_are_named(aligner, call, message):
    with pytest.raises(ValueError, match=message):
        call(aligner)


def test_the_picture_keeps_words_as_text_and_marks_errors():
    alignment = Alignment('<script> 中文 "q"', "$x$ عربي", [(0, 0), (1, 1)], [0.9, 0.6])
    html = alignment._repr_html_()
    assert "<script>" not in html and '"q"' not in html and "gold link" not in html
    assert all(f"<bdi>{word}</bdi>" in html for word in ["&lt;script&gt;", "中文", "$x$", "عربي"])
    assert "not in the gold" in alignment.with_gold([(0, 0)])._repr_html_()
    assert "not in the gold" not in alignment.with_gold([(0, 0)], [(1, 1)])._repr_html_()
