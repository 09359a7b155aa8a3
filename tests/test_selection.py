import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib import selection
from alignlib.corpus import ParallelText
from alignlib.features import Spectrum
from alignlib.selection import Index, near_length

sentence = st.lists(st.sampled_from("abcdef"), max_size=7)
corpora = st.lists(sentence, min_size=1, max_size=14)


def index_of(corpus):
    return Index(Spectrum.fit(corpus, min_count=1))


def ngrams(tokens):
    return {tuple(tokens[i:j]) for j in range(len(tokens) + 1) for i in range(max(j - 3, 0), j)}


def idf(word, corpus):
    frequency = sum(word in tokens for tokens in corpus)
    return math.log(len(corpus) / frequency) if frequency else 0


def ranking(query, corpus):
    def vector(tokens):
        values = np.array([tokens.count(word) * idf(word, corpus) for word in "abcdef"])
        return values / (np.linalg.norm(values) or 1)

    return sorted(range(len(corpus)), key=lambda r: -round(vector(query) @ vector(corpus[r]), 10))


@given(corpora, sentence, st.integers(1, 20))
def test_per_sentence_ranks_by_cosine_then_corpus_order(corpus, query, n):
    assert index_of(corpus).per_sentence(query, n).rows.tolist() == ranking(query, corpus)[:n]


@given(corpora, sentence, st.integers(1, 3), st.sampled_from(selection.QUOTAS), st.booleans())
def test_per_feature_matches_brute_force(corpus, query, n, rule, floor):
    expected = set()
    for gram in ngrams(query):
        score = sum(idf(word, corpus) for word in gram) or 1e-9
        quota = {
            "length": n * len(gram),
            "dynamic": math.ceil(n / math.log(1 + 9 / score)),
            "printed": math.ceil(n / math.log(1 + score / 9)),
        }[rule]
        quota = max(quota, 3) if floor else quota
        expected.update([r for r in ranking(query, corpus) if gram in ngrams(corpus[r])][:quota])
    index = Index(Spectrum.fit(corpus, min_count=1), 3) if floor else index_of(corpus)
    assert sorted(index.per_feature(query, n, rule).rows) == sorted(expected)


def test_matching_parts_cut_both_sides():
    corpus = ParallelText.from_sentences(["x x a b c x x x", "y d"], ["1 2 3 4 5 6 7 8", "9 10"])
    chosen = index_of(corpus.source).matching_parts("a b c new d", 1)
    assert list(chosen.instances(corpus)) == [
        (list("xxabcxx"), list("1234567")),
        (["y", "d"], ["9", "10"]),
    ]
    for bare in chosen.instances(corpus, None), chosen.instances(corpus, source_margin=0):
        assert list(bare.source) == [["a", "b", "c"], ["d"]]
    assert list(chosen.instances(corpus, None).target) == list(corpus.target)
    assert list(chosen.instances(corpus, 0).target) == [["3", "4", "5"], ["10"]]
    assert list(chosen.instances(corpus, 1).target) == [list("23456"), ["9", "10"]]


def test_common_parts_keep_what_instances_share_with_the_nearest():
    corpus = ParallelText.from_sentences(["x a b", "y y y a b z", "c"], ["1 2 3", "4 2 3 1", "5"])
    chosen = Index(Spectrum.fit(corpus.source, min_count=1), 2).common_parts("a", 1, corpus.target)
    assert list(chosen.instances(corpus)) == [corpus[0], (["a", "b"], ["2", "3"])]
    assert chosen.ipf == 2


@given(corpora, sentence)
def test_more_common_parts_bring_no_new_ngram(corpus, query):
    pairs = ParallelText.from_sentences(corpus, corpus[::-1])
    index = index_of(pairs.source)
    few, many = (index.common_parts(query, n, pairs.target).instances(pairs) for n in (1, 9))
    for small, large in (few.source, many.source), (few.target, many.target):
        assert set().union(*map(ngrams, small)) == set().union(*map(ngrams, large))


@given(corpora, sentence)
def test_matching_parts_are_maximal_matches(corpus, query):
    chosen, text = index_of(corpus).matching_parts(query, 2), " ".join(query)
    covered = set()
    for row, (start, stop) in zip(chosen.rows, chosen.spans, strict=True):
        assert " ".join(corpus[row][start:stop]) in text
        covered |= ngrams(corpus[row][start:stop])
    assert covered == ngrams(query) & set().union(*map(ngrams, corpus))


@given(corpora, sentence, st.integers(1, 16), st.sampled_from([2, 1000]))
def test_feature_decay_is_greedy(corpus, query, n, pool):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selection, "_DECAY_POOL", pool)
        chosen = index_of(corpus).feature_decay(query, n).rows.tolist()
    shared = {r: ngrams(query) & ngrams(tokens) for r, tokens in enumerate(corpus)}
    shared = {r: grams for r, grams in shared.items() if grams}
    assert len(chosen) == min(n, len(shared))
    counts = {gram: sum(gram in grams for grams in shared.values()) for gram in ngrams(query)}
    value = {gram: math.log1p(len(corpus) / count) for gram, count in counts.items() if count}
    for row in chosen:
        scores = {r: sum(map(value.get, grams)) / len(corpus[r]) for r, grams in shared.items()}
        assert scores[row] == pytest.approx(max(scores.values()))
        for gram in shared.pop(row):
            value[gram] /= 2


def test_near_length_prefers_exact_lengths_in_order():
    text = ["a", "b b b", "c c", "d d", "e e e e"]
    assert [
        s[0] for s in near_length(ParallelText.from_sentences(text, text), 2, 3).source
    ] == list("cda")


def test_bad_arguments_are_named():
    index = index_of(["a"])
    with pytest.raises(ValueError, match="^n "):
        index.per_sentence("a", 0)
    with pytest.raises(ValueError, match="^rule "):
        index.per_feature("a", 1, "static")
    with pytest.raises(ValueError, match="^decay "):
        index.feature_decay("a", 1, decay=0)
