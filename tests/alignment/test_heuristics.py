import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.alignment import HEURISTICS, score_links, symmetrize_links
from alignlib.cli import _aligning
from alignlib.corpus import Links, read_links

link_sets = st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=9)


def merged_by_sets(forward, reverse, heuristic):
    if heuristic == "union":
        return forward | reverse
    kept = forward & reverse

    def new_words(i, j):
        return all(i != a for a, _ in kept) + all(j != b for _, b in kept)

    size = None
    while heuristic != "intersect" and size != len(kept):
        size = len(kept)
        for i, j in sorted(forward | reverse):
            if new_words(i, j) and any(max(abs(i - a), abs(j - b)) == 1 for a, b in kept):
                kept.add((i, j))
    if "final" in heuristic:
        for link in sorted(forward) + sorted(reverse):
            if new_words(*link) > heuristic.endswith("and"):
                kept.add(link)
    return kept


@pytest.mark.parametrize("heuristic", HEURISTICS)
@given(st.lists(st.tuples(link_sets, link_sets), max_size=4))
def test_heuristics_match_their_definitions(heuristic, rows):
    forward, reverse = (Links.from_lists(row[side] for row in rows) for side in (0, 1))
    expected = [sorted(merged_by_sets(*row, heuristic)) for row in rows]
    assert list(symmetrize_links(forward, reverse, heuristic)) == expected


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_heuristics_reproduce_atools(real_data, heuristic):
    forward, reverse, expected = (
        read_links(real_data / "oracles" / "symmetrize" / f"{name}.align")
        for name in ("forward", "reverse", heuristic)
    )
    assert list(symmetrize_links(forward, reverse, heuristic)) == list(expected)


def test_the_commands_offer_every_heuristic():
    assert _aligning.HEURISTICS == HEURISTICS


def test_bad_arguments_are_named():
    one, two = Links.from_lists([[]]), Links.from_lists([[], []])
    with pytest.raises(ValueError, match="heuristic"):
        symmetrize_links(one, one, "grow")
    with pytest.raises(ValueError, match="1 sentence pairs but reverse has 2"):
        symmetrize_links(one, two)
    with pytest.raises(ValueError, match="possible has 2"):
        score_links(one, one, two)


@given(link_sets.filter(len), link_sets.filter(len), link_sets)
def test_scores_match_their_definitions(links, sure, possible):
    score = score_links(*(Links.from_lists([[], row]) for row in (links, sure, possible)))
    right, allowed = len(links & sure), len(links & (sure | possible))
    assert score.precision == pytest.approx(allowed / len(links))
    assert score.recall == pytest.approx(right / len(sure))
    assert score.aer == pytest.approx(1 - (right + allowed) / (len(links) + len(sure)))


def test_no_links_have_a_score():
    none, one = Links.from_lists([[]]), Links.from_lists([[(0, 0)]])
    assert (score_links(none, one).aer, score_links(none, one).precision) == (1, 0)
    assert score_links(none, none).aer == 0
