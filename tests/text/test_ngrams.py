from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from alignlib.text.joining import concatenated
from alignlib.text.ngrams import Ngrams, with_breaks
from alignlib.text.sentences import Text

SENTENCES = st.lists(st.lists(st.sampled_from("abc"), max_size=6), max_size=6)


@given(SENTENCES, SENTENCES, st.integers(1, 4), st.integers(1, 2))
def test_ngrams_agree_with_a_counter(sentences, others, order, min_count):
    text = Text.from_sentences(sentences)
    ngrams, found = Ngrams.of(with_breaks(text), order, min_count=min_count)
    grams = [*map(tuple, ngrams.text(np.arange(len(ngrams)), text.words))]
    counts = Counter(
        tuple(s[i : i + n])
        for s in sentences
        for n in range(1, order + 1)
        for i in range(len(s) - n + 1)
    )
    assert sorted(grams[1:]) == sorted(gram for gram in counts if counts[gram] >= min_count)
    by_ids = sorted(grams, key=lambda gram: [text.word_ids[word] for word in gram])
    assert ngrams.ranks.tolist() == [by_ids.index(gram) for gram in grams]

    numbers = {gram: k for k, gram in enumerate(grams)}
    others = [*others, ["a", "new", "a"]]
    elsewhere = ngrams.find(with_breaks(Text.from_sentences(others), text))
    for rows, result in (sentences, found), (others, elsewhere):
        for n in range(1, order + 1):
            spans = [(*s, *[None] * n)[i : i + n] for s in rows for i in range(len(s))]
            assert result[n - 1].tolist() == [numbers.get(span, 0) for span in spans]


@given(SENTENCES, SENTENCES)
def test_texts_join_whatever_their_words(first, second):
    texts = [*map(Text.from_sentences, (first, second))]
    assert list(concatenated([*texts, texts[0]])) == first + second + first
