import re
import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from alignlib.corpus import ParallelText, Text, read_lines, tokenize, tokens_of

sentences = st.lists(st.text("aAbΣé e\u0301\t\xa0\u2003", max_size=12), max_size=8)


def test_token_rule():
    assert tokens_of(" a  b\tc\xa0d\u2028e\rf\u3000g ") == list("abcdefg")


def test_composed_and_decomposed_accents_are_one_word():
    text = Text.from_sentences(["café", unicodedata.normalize("NFD", "café")])
    assert text.words == ["café"]
    assert text.ids.tolist() == [0, 0]


@given(sentences)
def test_encoding_follows_the_token_rule(lines):
    text = Text.from_sentences(lines)
    assert list(text) == [unicodedata.normalize("NFC", line).split() for line in lines]
    assert list(text.lowercased()) == [tokens_of(line.lower()) for line in lines]
    assert len(set(text.lowercased().words)) == len(text.lowercased().words)


@given(sentences)
def test_a_compacted_slice_equals_a_fresh_encoding(lines):
    taken = Text.from_sentences(lines)[::-2]
    assert taken.compacted().fingerprint == Text.from_sentences(lines[::-2]).fingerprint


def test_many_sentences():
    lines = [f"w{n % 997} x y{n}" for n in range(50_000)]
    assert list(Text.from_sentences(iter(lines))) == [line.split() for line in lines]


@pytest.mark.parametrize("bad", ["a b", None, ["a", float("nan")], [b"a b"], [["a", 1]]])
def test_sentences_must_be_text(bad):
    with pytest.raises(ValueError, match="sentences must be"):
        Text.from_sentences(bad)


def test_sides_must_be_equally_long():
    with pytest.raises(ValueError, match="source has 1 sentences but target has 2"):
        ParallelText.from_sentences(["a"], ["b", "c"])


RAW = [
    "Mr. Smith didn't pay $5,300.50 (approx. ten %) for No. 7, e.g. the dogs' bowls... Why?",
    "",
    "'Tis l'état, c'est-à-dire « moi » : aujourd'hui, M. Dupont.",
    'Am 3. Mai sagte Dr. Müller: "Das ist z.B. gut & <b>neu</b>."',
    "no. No. no. 5 end.'",
]


@pytest.mark.parametrize("language", ["en", "fr", "de"])
def test_tokenize_equals_sacremoses_on_whole_sentences(language):
    moses = MosesTokenizer(language)
    assert list(tokenize(RAW, language)) == [moses.tokenize(line, escape=False) for line in RAW]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_tokenize_equals_sacremoses_on_real_text(real_data, language):
    lines = read_lines(real_data / "europarl-fr-en" / f"news.{language}.gz")
    lines = [line for line in lines if not line.endswith("'")]  # sacremoses leaves it attached.
    moses = MosesTokenizer(language)
    plain = [re.sub(r"\b’\b", "'", line) for line in lines]
    assert list(tokenize(lines, language)) == [moses.tokenize(s, escape=False) for s in plain]


def test_tokenize_nothing():
    assert list(tokenize([])) == []
    assert list(tokenize(["", " "])) == [[], []]


@pytest.mark.parametrize("sentence", ["यह हिन्दी में लिखा है", "هذا كتابٌ جديد", "это новый дом"])
def test_tokenize_keeps_words_of_other_scripts_whole(sentence):
    assert tokenize([sentence + "!"])[0] == [*sentence.split(), "!"]


@pytest.mark.parametrize(
    "word", ["ọ̀rọ̀", "Dampf\xadschiff", "col·lecció", "𞤆𞤵𞤤𞤢𞤪", "צה״ל", "می\u200cخواهم"]
)
def test_tokenize_does_not_cut_at_combining_marks_or_joiners(word):
    assert tokenize([f"({word})"])[0] == ["(", word, ")"]


def test_tokenize_reads_a_word_processors_apostrophes_as_plain_ones():
    assert tokenize(["l’eau"], "fr")[0] == ["l'", "eau"]
    assert tokenize(["‘don’t’"])[0] == ["‘", "don", "'t", "’"]


def test_tokenize_takes_a_languages_name():
    assert tokenize(["l'eau"], "French")[0] == ["l'", "eau"]


def test_a_table_is_not_read_as_its_headings():
    with pytest.raises(ValueError, match="one column"):
        Text.from_sentences(pd.DataFrame({"en": ["a b", "c"]}))
