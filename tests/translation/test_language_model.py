import math
from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.corpus import read_lines
from alignlib.formats import lines
from alignlib.translation import kneser_ney, read_arpa, write_arpa
from tests.benchmarks.kenlm_peer import kenlm_scores, peer_python

# It has no <unk>, and lists "b a b" with neither "b a" nor a back-off weight for "a b".
PRUNED = """
\\data\\
ngram 1=4
ngram 2=2
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-0.5\ta\t-0.25
-0.75\tb\t-0.125

\\2-grams:
-0.2\t<s> a\t-0.3
-0.4\ta b

\\3-grams:
-0.1\tb a b

\\end\\
"""


def zipfian(count, seed):
    random = np.random.default_rng(seed)
    return [[f"w{k}" for k in random.zipf(1.4, random.integers(12)) % 300] for _ in range(count)]


def textbook(sentences, order):
    """Chen and Goodman's recursion, one probability at a time."""
    padded = [("<s>", *s, "</s>") for s in sentences]
    raw = Counter(
        s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1)
    )
    before = Counter(gram[1:] for gram in raw)
    counts = {
        gram: n if len(gram) == order or gram[0] == "<s>" else before[gram]
        for gram, n in raw.items()
        if gram != ("<s>",)
    }

    @cache
    def discounts(n):
        t = Counter(c for gram, c in counts.items() if len(gram) == n)
        if t[1] and t[2] and t[3]:
            y = t[1] / (t[1] + 2 * t[2])
            found = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
            if min(found) > 0:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    def probability(history, word):
        vocabulary = 1 + sum(len(gram) == 1 for gram in counts)
        lower = probability(history[1:], word) if history else 1 / vocabulary
        after = {gram[-1]: c for gram, c in counts.items() if gram[:-1] == history}
        if not after:
            return lower
        d, own = discounts(len(history) + 1), after.get(word, 0)
        spare = sum(d[min(c, 3)] for c in after.values())
        return (own - d[min(own, 3)] + spare * lower) / sum(after.values())

    def score(sentence):
        s = ("<s>", *sentence, "</s>")
        return sum(
            math.log10(probability(s[max(i - order + 1, 0) : i], s[i])) for i in range(1, len(s))
        )

    return score


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_matches_the_textbook_recursion(order):
    training = zipfian(200, 0)
    test = zipfian(8, 1) + training[:4]
    expected = list(map(textbook(training, order), test))
    assert kneser_ney(training, order).score(test) == pytest.approx(expected, abs=1e-4)


sentences = st.lists(st.sampled_from(["a", "b", "c"]), max_size=5)


@given(st.lists(sentences, min_size=1, max_size=8), sentences, st.integers(1, 5))
def test_tiny_texts_give_the_textbook_distribution(training, history, order):
    model = kneser_ney(training, order)
    assert model.score([history])[0] == pytest.approx(textbook(training, order)(history), abs=1e-4)
    following = [word for word in model.words if word != "<s>"]
    scores = [model.word_scores([[*history, word]])[-2] for word in following]
    assert np.power(10, scores).sum() == pytest.approx(1, abs=1e-5)


def test_markers_in_the_text_are_unknown_words():
    marked, plain = kneser_ney(["a <s> b </s>"]), kneser_ney(["a <unk> b <unk>"])
    assert marked.score(["a q b"]) == plain.score(["a q b"])


@pytest.mark.parametrize(("name", "order"), [("model", 1), ("model.gz", 4), ("model", 10)])
def test_a_written_model_reads_back(tmp_path, name, order):
    model, test = (
        kneser_ney([s[:6] for s in zipfian(200, 0)] + ["é 語 \\end\\"], order),
        zipfian(50, 1),
    )
    write_arpa(model, tmp_path / name)
    np.testing.assert_allclose(read_arpa(tmp_path / name).score(test), model.score(test), rtol=1e-6)


needs_kenlm = pytest.mark.skipif(not peer_python(), reason="ALIGNLIB_PEERS has no kenlm")


@needs_kenlm
def test_scores_equal_kenlms(tmp_path):
    model, test = kneser_ney(zipfian(2000, 0), 5), zipfian(300, 1) + [["unseen", "w1"]]
    write_arpa(model, tmp_path / "model")
    expected = kenlm_scores(tmp_path / "model", [*map(" ".join, test)])["scores"]
    assert model.score(test) == pytest.approx(expected, abs=1e-4)


@needs_kenlm
def test_a_real_pruned_model_scores_as_in_kenlm(real_data):
    path = real_data / "oracles/decoder/europarl.lm"
    test = [" ".join(x.lower().split()) for x in read_lines(real_data / "europarl-fr-en/dev.en.gz")]
    assert read_arpa(path).score(test) == pytest.approx(
        kenlm_scores(path, test)["scores"], rel=1e-5
    )


@pytest.mark.parametrize(
    "text", [PRUNED, "\ufeff" + PRUNED.replace("\n", "\r\n"), "notes" + PRUNED.replace("\t", "  ")]
)
def test_a_pruned_model_backs_off(tmp_path, text):
    (tmp_path / "model").write_bytes(text.encode())
    scores = read_arpa(tmp_path / "model").word_scores(["a b a b q"])
    assert scores == pytest.approx([-0.2, -0.3 - 0.4, -0.125 - 0.5, -0.1, -0.125 - 100, -1])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "cut off"),
        ("ngram 2=2", "ngram 2=3", "lists 2 2-grams, but its header says 3"),
        ("-0.4\ta b", "nan\ta b", "line 15"),
        ("-0.4\ta b", "-0.4.1\ta b", "line 15"),
        ("-0.4\ta b", "-\ta b", "line 15"),
        ("-0.4\ta b", "-0.4\ta", "line 15"),
        ("-0.4\ta b", "-0.4\ta b c", "line 15"),
        ("\\3-grams", "\\300-grams", "line 17"),
    ],
)
@pytest.mark.parametrize("chunk", [7, 1 << 18])
def test_a_damaged_file_is_refused(tmp_path, monkeypatch, chunk, old, new, message):
    monkeypatch.setattr(lines, "_CHUNK", chunk)
    (tmp_path / "model").write_text(PRUNED.replace(old, new))
    with pytest.raises(ValueError, match=message):
        read_arpa(tmp_path / "model")


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="order"):
        kneser_ney(["a"], 0)
    with pytest.raises(ValueError, match="sentences"):
        kneser_ney([])
    with pytest.raises(ValueError, match="sentences has the token 'a b'"):
        kneser_ney([["a b"]])


def test_any_spelling_of_a_number_or_a_word_is_read(tmp_path):
    numbers = ["-1.5e-3", "-.25", "-3.", "+0.5", "0", "-0.12345678901234567890123", "-inf", "-07"]
    words = ["-1.5", "e\u0301", "a\xa0b", "\\end\\", "0", "-", "x", "y"]
    rows = "".join(f" {number}\t{word} \n\n" for number, word in zip(numbers, words, strict=True))
    (tmp_path / "model").write_text(f"ngram 1 = 8\n\\1-grams: \n{rows}\\end\\", "utf-8")
    model = read_arpa(tmp_path / "model")
    assert model.words[3:] == [word.replace("e\u0301", "é") for word in words]
    assert model.log_prob[4:].tolist() == [np.float32(max(float(x), -100)) for x in numbers]


def test_a_randomly_pruned_model_follows_the_back_off_rule(tmp_path):
    grams = st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(tuple)
    weights = st.tuples(st.integers(-9, 0), st.integers(-3, 0))

    @given(st.dictionaries(grams, weights), sentences)
    def check(listed, sentence):
        listed = {(word,): (-5, 0) for word in ["a", "b", "c", "<s>", "</s>"]} | listed
        sizes = Counter(map(len, listed))
        text = "".join(f"ngram {n}={size}\n" for n, size in sizes.items())
        for gram, (log_prob, backoff) in listed.items():
            text += f"\\{len(gram)}-grams:\n{log_prob} {' '.join(gram)} {backoff}\n"
        (tmp_path / "model").write_text(text + "\\end\\\n")

        def score(gram):
            if gram in listed:
                return listed[gram][0]
            return listed.get(gram[:-1], (0, 0))[1] + score(gram[1:])

        s = ("<s>", *sentence, "</s>")
        expected = [score(s[: i + 1][-max(sizes) :]) for i in range(1, len(s))]
        assert read_arpa(tmp_path / "model").word_scores([sentence]).tolist() == expected

    check()
