"""What the chapters on regression do with a reader's own sentence and word."""

import pandas as pd
import pytest

from alignbook.examples import OneWord, clearest_word
from alignbook.path_plots import Style
from alignlib.problem import TrainingSet
from alignlib.text.sentences import ParallelText, Text

PAIRS = 3 * [("the house .", "das haus ."), ("the book .", "das buch ."), ("a house", "ein haus")]
training = TrainingSet(
    ParallelText(*(Text.from_sentences([pair[k].split() for pair in PAIRS]) for k in (0, 1)))
)


def test_a_plain_sentence_and_word_are_read_like_the_corpus():
    example = OneWord.of(training.problem("The House."), "Haus")
    assert example.sentences == {"Source": "the house ."} and example.word == "haus"
    assert example.y.any() and (example.y == example.X[:, example.names.index("house")]).all()
    assert clearest_word(training.problem("House!", selection="sentence", n=6)) == "haus"


@pytest.mark.parametrize("translation", ["", "Das Haus."])
def test_a_word_that_is_no_feature_is_told_those_that_are(translation):
    with pytest.raises(ValueError, match="'Baum' is not a feature.*'haus'"):
        OneWord.of(training.problem("The house.", translation), "Baum")


def test_a_sentence_of_unknown_words_is_explained():
    with pytest.raises(ValueError, match="nothing can be learned about 'zebras graze'"):
        OneWord.of(training.problem("Zebras graze"))


def test_one_style_colours_and_holds_the_paths_of_every_size():
    small = pd.DataFrame({"a": [0, 1.0], "b": [0, 0.5]})
    large = pd.DataFrame({"c": [0, -0.4], "b": [0, 2.0]})
    style = Style.of([{"lasso": small}, {"lasso": large}])
    assert list(style.colours) == ["b", "a", "c"] and len(set(style.colours.values())) == 3
    assert (style.low, style.high, style.reach) == (-0.4, 2, {"lasso": 2.4})
