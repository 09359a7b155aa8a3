import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.corpus import (
    Links,
    ParallelText,
    check_links,
    format_links,
    read_gold,
    read_lines,
    read_links,
)

TEXT = ParallelText.from_sentences(["a b c", "d", "e f"], ["u v", "w", "x y z"])
SURE = [[(0, 0), (2, 1)], [], [(1, 2)]]
POSSIBLE = [[(0, 0), (1, 1), (2, 1)], [], [(1, 2)]]
GOLD = {
    "question": "2-1 0-0 1?1\n\n1-2\n",
    "p": "0-0:0.950  1p1\t2-1 2-1 \n\n1-2\n",
    "naacl": "0001 1 1 S\n0001 2 2 P 0.5\n0003 2 3\n0001 3 2 S\n0002 0 1 S\n",
}
GIZA = """\
# Sentence pair (1) source length 3 target length 2 alignment score : 0.01
u v
NULL ({ }) a ({ 1 }) b ({ }) c ({ 2 })
# Sentence pair (2) source length 1 target length 1 alignment score : 0.01
w
NULL ({ 1 }) d ({ })
# Sentence pair (3) source length 2 target length 3 alignment score : 0.01
x y z
NULL ({ 1 2 }) e ({ }) f ({ 3 })
"""
SAVES = [
    str.encode,
    lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
    lambda text: gzip.compress(text.encode()),
]
link_lists = st.lists(st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 12)), max_size=6))


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("form", GOLD)
def test_gold_forms_read_alike(write, form, save):
    path = write("gold", save(GOLD[form]))
    assert [list(links) for links in read_gold(path, TEXT)] == [SURE, POSSIBLE]
    assert list(read_links(path)) == POSSIBLE


@pytest.mark.parametrize("save", SAVES)
def test_giza(write, save):
    assert [list(links) for links in read_gold(write("A3", save(GIZA)), TEXT)] == [SURE, SURE]


def test_giza_in_the_other_direction(write):
    path = write("A3", GIZA)
    with pytest.raises(ValueError, match="A3, pair 1: .*--swap-links"):
        read_links(path, TEXT.swapped())
    assert list(read_links(path, TEXT.swapped(), swap=True).swapped()) == SURE


def test_naacl_rows_leave_out_unlinked_sentences(write):
    assert list(read_gold(write("gold", "1 1 1 S\n"), sentences=3)[0]) == [[(0, 0)], [], []]
    assert len(read_gold(write("gold", "1 1 1 S\n"), sentences=300)[0]) == 1


def test_naacl_rows_that_count_from_zero(write):
    path = write("gold", "1 0 0 S\n1 2 1 S\n3 1 2 S\n")
    with pytest.raises(ValueError, match="line 1: .*--count-from 0"):
        read_gold(path)
    assert list(read_gold(path, count_from=0)[0]) == SURE


def test_gold_that_counts_from_one(write):
    path = write("gold", "1-1 3-2\n\n2-3\n")
    for text in (None, TEXT):
        with pytest.raises(ValueError, match="--count-from 1"):
            read_gold(path, text)
    assert list(read_gold(path, TEXT, count_from=1)[0]) == SURE
    assert read_gold(path, count_from=0)[0][0] == [(1, 1), (3, 2)]


def test_few_links_without_a_zero_are_believed_but_many_are_not(write):
    assert list(read_links(write("links", "1-1\n"))) == [[(1, 1)]]
    with pytest.raises(ValueError, match="--count-from 1"):
        read_links(write("links", "1-1\n" * 10))


def test_no_links_at_all(write):
    assert [list(links) for links in read_gold(write("gold", "\n\n\n"), TEXT)] == [[[]] * 3] * 2
    assert len(read_links(write("links", ""))) == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0-0\n\n2-2\n", "gold, line 3: link 2-2 is past the end .*other tokens.*U.3000"),
        ("0-0\n\n2-1\n", "line 3: link 2-1 is past the end [^;]*; [^;]*give --swap-links$"),
        ("0-0\n\n", "gold has 2 lines but the text has 3"),
        ("0-0\n0-x\n\n", "line 2: '0-x' is not a link"),
        ("0-0\n-1-0\n\n", "line 2: '-1-0' is not a link"),
        ("0-0\n\n0-99999999999\n", "line 3: .* is not a link"),
        ("1 1 1 S\n1 1 X\n", "line 2: expected a NAACL row"),
        ("1 1 1 S\n2 1 2 S\n", "sentence pair 2: link 0-1 is past the end"),
        (GIZA[:-12], "line 7: expected a GIZA"),
        (GIZA.replace("c ({ 2 })", "c ({ 3 })"), "line 3: a link is outside"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(ValueError, match=message):
        read_gold(write("gold", content), TEXT)


def test_check_links():
    check_links(Links.from_lists(SURE), TEXT)
    with pytest.raises(ValueError, match="links, line 1: link 2-1"):
        check_links(Links.from_lists(SURE), TEXT.swapped())


def test_writing_equals_a_plain_loop_and_reads_back(write):
    @given(link_lists)
    def check(lists):
        links = Links.from_lists(lists)
        written = format_links(links)
        assert written == "".join(" ".join(f"{i}-{j}" for i, j in row) + "\n" for row in links)
        assert read_links(write("links", written), count_from=0).fingerprint == links.fingerprint
        assert list(links.swapped()) == [sorted({(j, i) for i, j in row}) for row in lists]

    check()


def test_more_sentences_than_one_block(write):
    rows = np.random.default_rng(0).integers(0, 70_000, 200_000)
    pairs = np.random.default_rng(1).integers(0, 30, (len(rows), 2))
    links = Links.from_arrays(rows, pairs, 70_001)
    expected = sorted(set(zip(rows.tolist(), *pairs.T.tolist(), strict=True)))
    assert [(row, *link) for row, found in enumerate(links) for link in found] == expected
    assert read_links(write("links", format_links(links))).fingerprint == links.fingerprint


def test_real_links_round_trip(real_data):
    path = real_data / "oracles" / "symmetrize" / "union.align"
    written = format_links(read_links(path)).splitlines()
    assert [set(line.split()) for line in written] == [set(s.split()) for s in read_lines(path)]


@pytest.mark.parametrize("bad", [[(-1, 0)], [(0, 1, 2), (1, 2, 3)]])
def test_lists_must_hold_pairs_of_positions(bad):
    with pytest.raises(ValueError, match="pairs of positions"):
        Links.from_lists([bad])
