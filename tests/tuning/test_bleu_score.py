import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import BLEU

from alignlib.tuning import bleu, bleu_statistics, corpus_bleu, sentence_bleu

sentence = st.lists(st.sampled_from("abc"), max_size=9).map(" ".join)


@settings(max_examples=200)
@given(st.lists(st.tuples(*[sentence] * 4), min_size=1, max_size=5), st.integers(1, 3))
def test_statistics_and_score_equal_sacrebleu(rows, sets):
    hypotheses, *references = map(list, list(zip(*rows, strict=True))[: sets + 1])
    theirs = BLEU(tokenize="none").corpus_score(hypotheses, references)
    total = bleu_statistics(hypotheses, *references).sum(axis=0)
    assert total.tolist() == [theirs.sys_len, theirs.ref_len, *theirs.counts, *theirs.totals]
    assert corpus_bleu(hypotheses, *references) == pytest.approx(theirs.score, abs=1e-9)


@given(sentence, sentence)
def test_sentence_bleu_is_sacrebleus_add_one(hypothesis, reference):
    metric = BLEU(tokenize="none", smooth_method="add-k", smooth_value=1)
    expected = metric.corpus_score([hypothesis], [[reference]]).score
    assert sentence_bleu(bleu_statistics([hypothesis], [reference]))[0] == pytest.approx(expected)


def test_references_are_found_by_id():
    stats = bleu_statistics(["c d", "a", "c"], ["a b", "x", "c d e"], ids=[2, 0, 2])
    assert stats[:, :4].tolist() == [[2, 3, 2, 1], [1, 2, 1, 0], [1, 3, 1, 0]]


def test_bleu_keeps_leading_dimensions():
    stats = bleu_statistics(["a b c d"], ["a b c d"])
    assert bleu(np.tile(stats, (2, 3, 1))).tolist() == [[100] * 3] * 2


@pytest.mark.parametrize(
    ("references", "ids", "message"),
    [
        ([], None, "references"),
        ([["a"], ["a", "b"]], None, "equal length"),
        ([["a", "b"]], None, "1 lines but references has 2"),
        ([["a"]], [1], "too few"),
        ([["a"]], [-1], "ids"),
    ],
)
def test_bad_references_are_refused(references, ids, message):
    with pytest.raises(ValueError, match=message):
        bleu_statistics(["a"], *references, ids=ids)


def test_a_list_of_references_is_not_taken_for_tokens():
    with pytest.raises(ValueError, match="one argument for each set"):
        corpus_bleu(["a b c d"], [["a b c d"]])
