import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from alignlib.features import Spectrum

sentences = st.lists(st.lists(st.sampled_from("abcd"), max_size=8).map(" ".join), max_size=8)


@given(sentences, sentences, st.integers(1, 4), st.sampled_from([0, 0.5, 1]), st.integers(1, 3))
def test_matches_count_vectorizer(training, unseen, order, weight, min_count):
    training, unseen = [*training, "a a a"], [*unseen, "a e b"]
    vectorizer = CountVectorizer(ngram_range=(1, order), token_pattern=r"\S+")
    totals = vectorizer.fit_transform(training).toarray().sum(axis=0)
    spectrum = Spectrum.fit(training, order, weight, min_count)

    names = spectrum.names(range(len(spectrum)))
    assert sorted(names) == sorted(vectorizer.get_feature_names_out()[totals >= min_count])
    columns = [vectorizer.vocabulary_[name] for name in names]
    scale = np.array([len(name.split()) for name in names]) ** weight
    for text, ours in [(training, spectrum.matrix), (unseen, spectrum.transform(unseen))]:
        assert np.allclose(ours.toarray(), vectorizer.transform(text).toarray()[:, columns] * scale)
    assert spectrum.identify(names).tolist() == list(range(len(names)))


def test_identify_rejects_what_is_not_a_feature():
    spectrum = Spectrum.fit(["a b c"], order=2, min_count=1)
    assert spectrum.identify(["a b c", "b a", "z", ""]).tolist() == [-1] * 4


@pytest.mark.parametrize("text", [[], [""], ["once"]])
def test_text_with_no_features(text):
    assert Spectrum.fit(text).transform(["once more"]).shape == (1, 0)


@pytest.mark.parametrize("bad", [{"order": 0}, {"weight": float("nan")}, {"min_count": 1.5}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Spectrum.fit(["a"], **bad)
