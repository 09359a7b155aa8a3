import math
from collections import Counter, defaultdict
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignlib.corpus import Links, ParallelText, Text, read_links, read_parallel
from alignlib.phrases import phrase_table


@st.composite
def aligned_corpora(draw):
    pairs = draw(
        st.lists(
            st.tuples(*(st.lists(st.sampled_from(words), max_size=6) for words in ("abc", "xyz"))),
            max_size=8,
        )
    )
    cells = [list(product(range(len(f)), range(len(e)))) for f, e in pairs]
    links = [draw(st.sets(st.sampled_from(own), max_size=6)) if own else set() for own in cells]
    return pairs, links


def build(pairs, links, *arguments, **options):
    text = ParallelText.from_sentences([f for f, _ in pairs], [e for _, e in pairs])
    return phrase_table(text, Links.from_lists(links), *arguments, **options)


def entries(table):
    sources = map(tuple, table.source_phrases[table.source])
    targets = map(tuple, table.target_phrases[table.target])
    return {pair: k for k, pair in enumerate(zip(sources, targets, strict=True))}


def by_definition(pairs, links, longest):
    """For each phrase pair, the inner links and two orientations of each of its occurrences."""
    found = defaultdict(list)
    for (f, e), own in zip(pairs, links, strict=True):
        edged = own | {(-1, -1), (len(f), len(e))}
        spans = (combinations_with_replacement(range(len(side)), 2) for side in (f, e))
        for (a, b), (c, d) in product(*spans):
            inner = sorted((i - a, j - c) for i, j in own if a <= i <= b)
            consistent = all((a <= i <= b) == (c <= j <= d) for i, j in own)
            if inner and consistent and max(b - a, d - c) < longest:
                turns = [
                    {(True, False): 0, (False, True): 1}.get((same in edged, other in edged), 2)
                    for same, other in (
                        ((a - 1, c - 1), (b + 1, c - 1)),
                        ((b + 1, d + 1), (a - 1, d + 1)),
                    )
                ]
                found[tuple(f[a : b + 1]), tuple(e[c : d + 1])].append((tuple(inner), *turns))
    return found


def lexical_weight(pairs, links, f, e, inner):
    counts = Counter()
    for (source, target), own in zip(pairs, links, strict=True):
        counts.update((source[i], target[j]) for i, j in own)
        counts.update((w, None) for i, w in enumerate(source) if all(i != k for k, _ in own))
        counts.update((None, w) for j, w in enumerate(target) if all(j != k for _, k in own))

    def probability(word, cause):
        return counts[cause, word] / sum(n for (other, _), n in counts.items() if other == cause)

    return math.prod(
        np.mean(
            [probability(word, cause) for cause in [f[i] for i, k in inner if k == j] or [None]]
        )
        for j, word in enumerate(e)
    )


@settings(max_examples=100)
@given(aligned_corpora(), st.integers(1, 5))
def test_matches_the_definition(corpus, longest):
    table, expected = build(*corpus, longest, True), by_definition(*corpus, longest)
    assert len(table) == len(expected)
    assert (np.diff(table.source) >= 0).all()
    for (f, e), k in entries(table).items():
        seen = expected[f, e]
        of_e, of_f = (
            sum(len(own) for pair, own in expected.items() if pair[side] == phrase)
            for side, phrase in ((1, e), (0, f))
        )
        assert table.counts[k].tolist() == [of_e, of_f, len(seen)]
        assert table.scores[k, ::2] == pytest.approx([len(seen) / of_e, len(seen) / of_f])
        votes = Counter(inner for inner, _, _ in seen)
        assert votes[tuple(table.links[k])] == max(votes.values())
        weight = lexical_weight(*corpus, f, e, table.links[k])
        assert table.scores[k, 3] == pytest.approx(weight, rel=1e-4)
        turns = [sum(one[side] == turn for one in seen) for side in (1, 2) for turn in range(3)]
        assert table.reordering[k] == pytest.approx((np.array(turns) + 0.5) / (len(seen) + 1.5))


@given(aligned_corpora())
def test_swapping_the_languages_swaps_the_scores(corpus):
    pairs, links = corpus
    table = build(pairs, links)
    mirror = build([(e, f) for f, e in pairs], [{(j, i) for i, j in own} for own in links])
    rows = entries(mirror)
    order = [rows[e, f] for f, e in entries(table)]
    np.testing.assert_allclose(mirror.scores[order][:, [2, 3, 0, 1]], table.scores)


@given(aligned_corpora(), st.lists(st.lists(st.sampled_from("abcq"), max_size=5), max_size=3))
def test_only_filters_and_find_looks_up(corpus, sentences):
    whole, part = build(*corpus), build(*corpus, only=sentences)
    spans = {tuple(s[i:j]) for s in sentences for i in range(6) for j in range(6)}
    expected = {pair: k for pair, k in entries(whole).items() if pair[0] in spans}
    assert list(entries(part)) == list(expected)
    np.testing.assert_array_equal(part.scores, whole.scores[list(expected.values())])
    rows = whole.find(Text.from_sentences(sentences))
    assert set(map(tuple, whole.source_phrases[rows[rows >= 0]])) == {f for f, _ in expected}


@given(aligned_corpora())
def test_the_size_of_the_parts_changes_nothing(corpus):
    whole = build(*corpus, 3, True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("alignlib.phrases.scoring._SPANS_AT_A_TIME", 3)
        parts = build(*corpus, 3, True)
    assert entries(parts) == entries(whole)
    np.testing.assert_array_equal(parts.scores, whole.scores)


def test_translations_and_best():
    table = build([("a", "x"), ("a", "y"), ("a", "y"), ("b", "x")], [{(0, 0)}] * 4)
    assert table.translations("a")["target"].tolist() == ["y", "x"]
    assert table.translations("a")["p(e|f)"].tolist() == pytest.approx([2 / 3, 1 / 3])
    assert all(table.translations(phrase).empty for phrase in ("", "q", "a b"))
    assert set(entries(table.best(1))) == {(("a",), ("y",)), (("b",), ("x",))}


def test_a_very_long_pair_is_extracted():
    words = [f"w{i}" for i in range(2000)]
    table = build([(words, words)], [{(i, i) for i in range(2000)}], 3)
    assert len(table) == 2000 + 1999 + 1998


@pytest.mark.parametrize("length", [0, 21, 2.5])
def test_a_bad_length_is_named(length):
    with pytest.raises(ValueError, match="max_length"):
        build([("a", "x")], [{(0, 0)}], length)


@pytest.mark.parametrize("links", [[{(0, 1)}], [{(-1, 0)}], []])
def test_links_that_do_not_fit_are_refused(links):
    with pytest.raises(ValueError, match="links"):
        build([("a", "x")], links)


def test_the_news_corpus_has_as_many_entries_as_in_moses(real_data):
    folder = real_data / "news-de-en"
    text = read_parallel(folder / "train.en.gz", folder / "train.de.gz")
    assert len(phrase_table(text, read_links(folder / "train.en-de.align.gz"), 3)) == 1_875_896
