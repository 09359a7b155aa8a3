import json
import os
import subprocess
import sys
from itertools import chain
from operator import length_hint

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib._support import kernels
from alignlib.alignment import (
    HEURISTICS,
    Aligner,
    Alignment,
    SmallCorpusWarning,
    hmm_links,
    model,
    score_links,
    starts,
    symmetrize_links,
    training,
)
from alignlib.corpus import Links, ParallelText, check_links, read_gold, read_parallel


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
    assert Aligner(lowercase=False).fit(["A"] * 200, ["B"] * 200).lexicon(0).source.tolist() == [
        "A"
    ]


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


@pytest.mark.filterwarnings("ignore::alignlib.alignment.SmallCorpusWarning")
@given(st.lists(st.tuples(sentences, sentences), max_size=4), st.sampled_from(starts.STARTS))
def test_any_corpus_gives_one_row_for_each_pair(pairs, start):
    text = ParallelText.from_pairs([("one", "eins"), *pairs])
    found = Aligner(start=start).fit(text).align(text)
    check_links(found.links, text)
    assert len(found.scores) == len(text) and ((found.scores >= 0) & (found.scores <= 1)).all()


def test_a_very_long_pair_is_reported_and_harms_no_other(cipher, aligner):
    text = ParallelText.from_pairs([(["w"] * 2000, ["v"] * 2000), ("alone", ""), *cipher[0]])
    with pytest.warns(UserWarning, match="pair 1 .*1,000 tokens"):
        found = Aligner().fit(text).align(text)
    assert list(found.links) == [[], [], *aligner.align(cipher[0]).links]


def test_a_pair_at_the_limit_is_aligned(aligner):
    numbers = [str(n) for n in range(1000)]
    assert aligner.align([numbers], [numbers]).links[0] == [(i, i) for i in range(1000)]


def joined(text, links, count):
    """Runs of ``count`` pairs as one pair each, and their links."""
    pairs, rows = [], []
    for start in range(0, len(text), count):
        source, target, row = [], [], []
        for (s, t), found in zip(
            text[start : start + count], links[start : start + count], strict=True
        ):
            row += [(len(source) + i, len(target) + j) for i, j in found]
            source, target = source + s, target + t
        pairs.append((source, target))
        rows.append(row)
    return ParallelText.from_pairs(pairs), Links.from_lists(rows)


@pytest.mark.filterwarnings("ignore::alignlib.alignment.SmallCorpusWarning")
def test_a_corpus_of_only_long_pairs_gets_its_links(cipher):
    text, truth = joined(*cipher, 115)
    assert 800 < text.source.lengths.max() <= 1000
    assert score_links(Aligner().fit(text).align(text).links, truth).aer < 0.05


def test_a_long_pair_aligns_alike_alone_and_among_short_ones(cipher, aligner):
    pair = joined(*cipher, 40)[0][0]
    text = ParallelText.from_pairs([*cipher[0][:3], pair, *cipher[0][3:6]])
    assert list(aligner.align(text)) == [aligner.align([s], [t])[0] for s, t in text]


def test_pieces_keep_every_token_and_are_never_empty():
    shapes = [(3, 4), (0, 0), (1000, 900), (1, 700), (201, 3)]
    text = ParallelText.from_pairs((["a"] * m, ["b"] * n) for m, n in shapes)
    pieces = training.in_pieces(text)
    assert pieces.source.lengths.tolist() == [3, *[50] * 20, 1, 67, 67, 67]
    assert pieces.target.lengths.tolist() == [4, *[45] * 20, 700, 1, 1, 1]


def test_a_large_corpus_starts_from_a_sample_and_counts_in_parts(cipher, monkeypatch):
    monkeypatch.setattr(training, "_START_TOKENS", 2500)
    monkeypatch.setattr(model, "_BATCH_CELLS", 2000)
    whole = Aligner().fit(cipher[0])
    monkeypatch.setattr(training, "_SUMMED_BATCHES", 3)
    parts = Aligner().fit(cipher[0])
    assert score_links(parts.align(cipher[0]).links, cipher[1]).aer < 0.03
    np.testing.assert_allclose(parts.lexicon(3).links, whole.lexicon(3).links, rtol=1e-3)


def test_a_stream_reads_no_further_than_it_must(cipher, aligner):
    parts = iter([cipher[0][:150], cipher[0][150:]])
    stream = aligner.stream(parts, ["posterior", "forward"])
    first = next(stream)
    assert length_hint(parts) == 1
    for name, runs in zip(["posterior", "forward"], zip(first, *stream, strict=True), strict=True):
        assert list(chain(*runs)) == list(aligner.align(cipher[0], heuristic=name))


def test_a_stream_counts_long_pairs_from_its_start(cipher, aligner):
    long = ParallelText.from_pairs([(["w"] * 1001, ["v"])] * 7)
    with pytest.warns(UserWarning, match="pairs 401-407 "):
        list(aligner.stream([cipher[0], long]))


@pytest.mark.parametrize("pairs", [1, 400])
def test_the_wrong_way_round_is_refused(cipher, aligner, pairs):
    with pytest.raises(ValueError, match="other way round"):
        aligner.align(cipher[0][:pairs].swapped())


def test_copies_and_a_few_swapped_pairs_are_not_the_wrong_way_round(cipher, aligner):
    text = cipher[0]
    mixed = ParallelText.from_pairs([*text[:5].swapped(), *text[:20]])
    assert len(aligner.align(mixed)) == 25 and len(aligner.align(text.target, text.target)) == 400


def test_an_untranslated_copy_scores_lowest(cipher, aligner):
    source, target = max(cipher[0], key=lambda pair: len(pair[0]))
    shouted, named = [word.upper() for word in source], ["Anna", "Berlin", "1984"]
    scores = aligner.align(
        [source, source, source, source + named],
        [source, [*shouted, "!"], [*source[:-1], target[-1]], target + named],
    ).scores
    assert scores[:3].tolist() == [0, 0, 0] and scores[3] > 0.9


def test_too_few_pairs_point_to_the_encoder_and_still_align():
    english = ["the house", "the small house", "a small book", "the book"]
    german = ["das Haus", "das kleine Haus", "ein kleines Buch", "das Buch"]
    with pytest.warns(SmallCorpusWarning, match="4 pairs .* --encoder"):
        aligner = Aligner().fit(english, german)
    assert aligner.align(english, german).links[1] == [(0, 0), (1, 1), (2, 2)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: Aligner(lam=-1), "lam"),
        (lambda a: Aligner(rounds=1.5), "rounds"),
        (lambda a: Aligner(start="ridge"), "start"),
        (lambda a: Aligner().fit([], []), "nothing to learn"),
        (lambda a: Aligner().fit(["a", ""], ["", "b"]), "nothing to learn"),
        (lambda a: Aligner().fit(["open the file"], ["ファイルを開く"]), "tokenize"),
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
