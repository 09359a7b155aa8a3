import numpy as np
import pytest

from alignlib.corpus import Links, ParallelText, read_links, read_parallel
from alignlib.phrases import terms


@pytest.fixture(scope="module")
def corpus():
    """Every sentence has "of the", and a few have a term, a name or a number."""
    middles = [("climate change", "klimawandel", [(0, 0), (1, 0)])] * 8
    middles += [("climate change", "erderwärmung", [(0, 0), (1, 0)])] * 2
    for source, target in [
        ("ada king", "ada king"),
        ("page 1", "seite 1"),
        ("so , no", "so , nie"),
    ]:
        middles += [(source, target, [(k, k) for k in range(len(source.split()))])] * 8
    middles += [(f"f{k}", f"e{k}", [(0, 0)]) for k in range(300)]
    pairs = [(f"a{k} of the {f} .", f"b{k} des {e} .") for k, (f, e, _) in enumerate(middles)]
    links = [[(0, 0), (1, 1), (2, 1), *np.add(own, (3, 2)).tolist()] for _, _, own in middles]
    return ParallelText.from_pairs(pairs), Links.from_lists([map(tuple, own) for own in links])


def test_terms_come_before_names_and_function_words(corpus):
    found = terms(*corpus)
    assert found.source[:2].tolist() == ["climate change", "ada king"]
    assert found.loc[0, ["target", "count"]].tolist() == ["klimawandel", 8]
    assert found.source.is_unique
    assert found.score.is_monotonic_decreasing
    assert not found.source.str.contains("[1,.]").any()


def test_more_translations_and_the_other_direction(corpus):
    assert terms(*corpus, top=2).target[:2].tolist() == ["klimawandel", "erderwärmung"]
    assert "erderwärmung" not in terms(*corpus, top=2, min_count=3).target.tolist()
    assert terms(corpus[0].swapped(), corpus[1].swapped()).target[0] == "climate change"


@pytest.mark.parametrize("options", [{"min_count": 1000}, {"max_length": 1}])
def test_there_may_be_no_terms(corpus, options):
    assert terms(*corpus, **options).shape == (0, 5)


def test_real_news(real_data):
    folder = real_data / "news-de-en"
    text = read_parallel(folder / "train.en.gz", folder / "train.de.gz")[:15_000]
    found = terms(text, read_links(folder / "train.en-de.align.gz")[:15_000])[:200]
    assert "climate change" in found.source.tolist()
    assert not found.source.str.contains("^(?:of|the|in) | (?:of|the|in)$").any()
