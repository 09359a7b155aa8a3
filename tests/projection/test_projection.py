from itertools import permutations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignlib.projection import Span, project, project_labels, project_markup


def links(text):
    return [[tuple(map(int, link.split("-"))) for link in text.split()]]


def carried(source, target, phrases, linked, **options):
    spans = [(source.index(p), source.index(p) + len(p), p) for p in phrases]
    (found,) = project([source], [target], [spans], links(linked), **options)
    return {label: target[a:b] for a, b, label in found.spans} | {
        span.label: reason for span, reason in found.unplaced
    }


def test_offsets_count_the_raw_text():
    source, target = (
        "Rene\u0301’s  cafe\u0301 (Paris).",
        "😀 Das Cafe\u0301\u00a0von Rene\u0301 (Paris).",
    )
    found = carried(source, target, ["cafe\u0301", "Paris"], "0-4 2-2 4-6", tokenize=True)
    assert found == {"cafe\u0301": "Cafe\u0301", "Paris": "Paris"}


@pytest.mark.parametrize(
    ("phrases", "linked", "expected"),
    [
        (["aa bb"], "0-3 1-1", ["x y z"]),  # An unlinked word inside is taken along.
        (["aa bb"], "0-0 1-4 2-1 2-2 3-3", ["its words are scattered in the translation"]),
        (["aa bb cc"], "0-0", ["too few of its words are linked"]),
        (["aa", "bb"], "0-1 1-1", ["x", "it would overlap another span"]),
        (["aa bb", "bb"], "0-1 1-1", ["x", "x"]),
        (["a b"], "0-0 1-1", ["it starts or ends inside a word"]),
        (["aa bb cc dd"], "", ["w x y z ."]),
    ],
)
def test_a_span_is_placed_or_reported(phrases, linked, expected):
    assert list(carried("aa bb cc dd", "w x y z .", phrases, linked).values()) == expected


def test_one_to_one_links_give_the_words_that_they_name():
    for order in permutations(range(4)):
        target = " ".join(f"t{order.index(j)}" for j in range(4))
        linked = " ".join(f"{i}-{j}" for i, j in enumerate(order))
        found = carried("s0 s1 s2 s3", target, ["s1 s2"], linked)["s1 s2"]
        if abs(order[1] - order[2]) == 1:
            assert sorted(found.split()) == ["t1", "t2"]
        else:
            assert {"t1", "t2"} < set(found.split()) or "scattered" in found


@pytest.mark.parametrize(
    "labels", ["B-LOC I-LOC B-LOC O", "B-LOC E-LOC S-LOC O", "I-LOC L-LOC U-LOC O"]
)
def test_labels_come_out_as_bio(labels):
    arguments = ["New York Paris trip"], ["Reise (Paris, New York)"], [labels]
    (found,) = project_labels(*arguments, links("0-4 1-5 2-2 3-0"), tokenize=True)
    assert " ".join(f"{token}/{label}" for token, label in found.labels) == (
        "Reise/O (/O Paris/B-LOC ,/O New/B-LOC York/I-LOC )/O"
    )


@pytest.mark.parametrize(
    ("source", "target", "linked", "expected", "lost"),
    [
        ("Click <b>Save</b>.", "„Speichern“ klicken.", "0-3 1-1", "„<b>Speichern</b>“ klicken.", 0),
        ('<a title="a > b"><i>x</i></a> y', "Y X", "0-1", 'Y <a title="a > b"><i>X</i></a>', 0),
        ("<b>x</b><i>y</i> z", "Y X Z", "0-1 1-0", "<i>Y</i> <b>X</b> Z", 0),
        (
            "<b>%(name)s</b> has <i>{0}</i>",
            "{0} hat %(name)s.",
            "0-0",
            "<i>{0}</i> hat <b>%(name)s</b>.",
            0,
        ),
        ("aa.<br/>Bb c", "Aa. B C", "0-0 1-1 2-2 3-3", "Aa.<br/> B C", 0),
        ("<p><img src='x'>a b<br></p>", "A B", "", "<p><img src='x'>A B<br></p>", 0),
        ("a <x/> b", "B A", "0-1 1-0", "B A", 1),
        ("<u>F</u>ile menu", "Datei Menü", "0-0 1-0 2-1", "Datei Menü", 1),
        ("<b>a <i>b</b> c</i>", "A B C", "0-0 1-1 2-2", "<b>A B</b> C", 2),
        ("<b>a</b> &amp; b", "A & <B> &amp; 1<2", "0-0", "<b>A</b> &amp; &lt;B> &amp; 1&lt;2", 0),
        ("<b>a</b> <i>b</i>", "<b>A</b> B", "0-0 1-1", "<b>A</b> <i>B</i>", 0),
        ("<b>Save</b> it", "请保存它", "0-1 0-2 1-3", "请<b>保存</b>它", 0),
        ("<b>a</b>", "", "", "", 1),
    ],
)
def test_markup(source, target, linked, expected, lost):
    (found,) = project_markup([source], [target], links(linked), tokenize=True)
    assert (found.text, len(found.unplaced)) == (expected, lost)


PIECES = ["aa ", "bb ", "cc ", "{0} ", "& ", "<b>", "</b>", "<i>", "</i>", "<br/>", "<!-- c -->"]
LINES = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=400)
@given(LINES, LINES, st.randoms(use_true_random=False))
def test_markup_is_always_well_formed_and_keeps_the_words(source, target, random):
    sizes = [sum(map(line.count, PIECES[:5])) for line in (source, target)]
    linked = [(i, j) for i in range(sizes[0]) for j in range(sizes[1]) if random.random() < 0.3]
    (found,) = project_markup([source], [target], [linked])
    text = "".join(ElementTree.fromstring(f"<root>{found.text}</root>").itertext())
    assert [text.count(word) for word in PIECES[:5]] == [target.count(w) for w in PIECES[:5]]


def test_without_links_an_aligner_learns_from_the_pairs():
    things = {"cat": "chat", "book": "livre", "wine": "vin", "bag": "sac", "bird": "oiseau"}
    colours = {"red": "rouge", "black": "noir", "green": "vert", "white": "blanc"}
    pairs = [(f"<b>{c}</b> {t}.", f"{things[t]} {colours[c]}.") for t in things for c in colours]
    pairs += [(f"{a}.", f"{b}.") for a, b in (things | colours).items()]
    found = project_markup(*zip(*pairs * 5, strict=True), languages=("en", "fr"))
    assert found[1].text == "chat <b>noir</b>."


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: project("a b", ["c"], [[]], [[]]), "source must be a list"),
        (lambda: project(["a"], ["c", "d"], [[]], [[]]), "target has 2"),
        (lambda: project(["a"], ["c"], [[Span(0, 5)]], [[]]), "0 to 5 in sentence 1"),
        (lambda: project(["a"], ["c"], [[]], links("0-3")), "0-3"),
        (lambda: project_labels(["a b"], ["c"], ["O"], [[]]), "each of the 2 tokens"),
        (lambda: project_labels(["a"], ["c"], ["NOUN"], [[]]), "NOUN"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
