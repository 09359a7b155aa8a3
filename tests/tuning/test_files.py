import gzip

import numpy as np
import pytest
from scipy.sparse import csr_array

from alignlib.tuning import NBestList, format_nbest, format_weights, read_nbest, read_weights

CLEAN = (
    "0 ||| a b ||| d= 1 2 lm= -3 ||| -1\n"
    "0 ||| é ||| d= 0 1 lm= -4 ||| -2\n"
    "2 ||| c ||| d= 5 6 lm= -7 ||| -3\n"
)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def text_of(nbest):
    return "".join(format_nbest(nbest))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("=", ":"),
        CLEAN.replace("= ", "="),
        CLEAN.replace(" ||| ", "|||"),
        CLEAN.replace(" ", " \t\xa0"),
        CLEAN.replace("a b", "a\u2028b").replace("é", "e\u0301"),
        CLEAN.replace("\n", " ||| 0-0 1-1 ||| more\n\n"),
        CLEAN.replace("d= 0 1 lm= -4", "lm= -4 d= 0 1"),
        CLEAN.replace("d= 1 2", "d= 1 d= 2"),
        "".join(CLEAN.splitlines(keepends=True)[k] for k in (0, 2, 1)),
    ],
)
def test_every_spelling_reads_alike(content, saved):
    assert text_of(read_nbest(saved(content))) == CLEAN


def test_sparse_features_and_empty_or_repeated_hypotheses(saved):
    nbest = read_nbest(
        saved("3 ||| ||| lm= 1 w_a= 2\n3 ||| x ||| lm= 2\n3 ||| x ||| w_== -1 lm= 3 w_a: 4\n")
    )
    assert nbest.ids.tolist() == [3]
    assert list(nbest.hypotheses) == [[], ["x"], ["x"]]
    assert nbest.names == ("lm", "w_a", "w_=")
    assert nbest.sparse.toarray().tolist() == [[2, 0], [0, 0], [4, -1]]
    assert text_of(read_nbest(saved(text_of(nbest)))) == text_of(nbest)


def test_unlabelled_features(saved):
    assert read_nbest(saved("0 ||| a ||| 1 2 ||| 3")).labels == {"Feature0": 2}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-4", "nan", "line 2: feature lm: 'nan' is not a finite"),
        ("-4", "-inf", "line 2: feature lm: '-inf' is not a finite"),
        ("-4", "-4,5", "line 2: feature lm: '-4,5'"),
        ("||| -2", "||| nan", "line 2: the total"),
        ("0 1", "0", "line 2: feature d has 1 values here but 2"),
        ("0 1 lm= -4", "0 lm= 1 -4", "line 2: feature d has 1 values"),
        (" lm= -7", "", "line 3: feature lm has 0 values"),
        ("-7", "-7 tm= 1", "line 3: feature tm has 1 values here but 0"),
        (" -7 ||| -3\n", "", "line 3: feature lm has no value"),
        ("2 ||| c", "-2 ||| c", "line 3: the sentence id '-2'"),
        ("2 ||| c", "3 ||| c", "line 3: sentence id 3 has no reference"),
        ("2 ||| c |||", "2 c", "line 3: expected"),
        (CLEAN, "\n", "no hypotheses"),
    ],
)
def test_errors_name_file_line_and_cause(old, new, message, saved):
    with pytest.raises(ValueError, match=f"file.*{message}"):
        read_nbest(saved(CLEAN.replace(old, new)), sentences=3)


@pytest.mark.parametrize(
    "content",
    [
        "[weight]\nd= 1 2\nlm= -0.5\n",
        "\ufeff# tuned\r\n[feature]\r\nKENLM name=lm\r\n\r\n"
        "[weight]\r\nlm=-.5 # low\r\nd = 1\t2\r\n[x]\r\n1",
        "d: 1 2\nlm -5e-1",
    ],
)
def test_weights_read_alike(content, saved):
    assert read_weights(saved(content)) == {"d": [1, 2], "lm": [-0.5]}


def test_weights_survive_printing_exactly(saved):
    weights = {"d": [1 / 3, 1e-300], "w_#": [-2.0]}
    assert read_weights(saved(format_weights(weights))) == weights


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[weight]\nd= 1 nan", "line 2: 'nan'"),
        ("[weight]\nd=", "line 2: expected"),
        ("d= 1\nd= 2", "line 2: d is given twice"),
        ("[feature]\nDistortion", "no weights"),
    ],
)
def test_bad_weight_files(content, message, saved):
    with pytest.raises(ValueError, match=message):
        read_weights(saved(content))


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"d": [1, 2]}, "0 values for lm"),
        ({"d": [1], "lm": [1]}, "1 values for d, but the n-best list has 2"),
        ({"d": [1, 2], "lm": [1], "tm": [1]}, "name tm"),
    ],
)
def test_weights_that_do_not_fit_name_the_feature(weights, message, saved):
    with pytest.raises(ValueError, match=message):
        read_nbest(saved(CLEAN)).vector(weights)


def test_updated_weights_keep_their_scale_and_the_untuned_ones(saved):
    initial = {"lm": [2], "UnknownWordPenalty0": [1], "d": [1, -1]}
    updated = read_nbest(saved(CLEAN)).updated(initial, np.array([10, 0, -30]))
    assert updated == {"lm": [-3], "UnknownWordPenalty0": [1], "d": [1, 0]}


def test_merge_drops_only_true_repeats(saved):
    first = read_nbest(saved("1 ||| a ||| lm= 1 x_a= 1 x_b= 2\n1 ||| b ||| lm= 2\n"))
    second = read_nbest(
        saved("0 ||| b ||| lm= 2 x_c= 1\n1 ||| b ||| lm= 3\n1 ||| a ||| lm= 1 x_b= 2 x_a= 1\n")
    )
    assert text_of(first.merge(second)) == (
        "0 ||| b ||| lm= 2 x_c= 1 ||| 0\n"
        "1 ||| a ||| lm= 1 x_a= 1 x_b= 2 ||| 0\n"
        "1 ||| b ||| lm= 2 ||| 0\n"
        "1 ||| b ||| lm= 3 ||| 0\n"
    )
    with pytest.raises(ValueError, match="other has the features"):
        first.merge(first.with_dense("tm", [1, 2]))


def test_a_reordered_subset_takes_new_features(saved):
    subset = read_nbest(saved(CLEAN))[[1, 0]]
    subset = subset.with_dense("new", [7, 8, 9]).with_sparse(["s_1"], csr_array([[1], [0], [0]]))
    assert subset.row_ids.tolist() == [2, 0, 0]
    assert next(format_nbest(subset)) == "2 ||| c ||| d= 5 6 lm= -7 new= 7 s_1= 1 ||| -3\n"


def test_build_refuses_arrays_that_disagree():
    with pytest.raises(ValueError, match="dense must have shape"):
        NBestList.build([0], ["a"], [[1, 2]], {"lm": 1})
    with pytest.raises(ValueError, match="dense must hold finite"):
        NBestList.build([0], ["a"], [[np.nan]], {"lm": 1})


def test_the_totals_give_weights_to_features_with_underscores(saved):
    rows = np.random.default_rng(0).normal(size=(50, 3)) * [1, 1e6, 1]
    rows[::2, 2] = 0
    weights = [0.3, 5e-7, -2]
    lines = (
        f"{k // 10} ||| w ||| d= {a} lm_0= {b} {f'w_a= {c}' if c else ''} ||| {total}\n"
        for k, ((a, b, c), total) in enumerate(zip(rows, rows @ weights, strict=True))
    )
    assert read_nbest(saved("".join(lines))).decoding_weights() == pytest.approx(weights)


def test_without_totals_only_rare_features_start_at_zero(saved):
    nbest = read_nbest(saved("0 ||| a ||| d= 1 lm_0= 2 w_a= 1\n0 ||| b ||| d= 2 lm_0= 0\n"))
    assert nbest.decoding_weights().tolist() == [1, 1, 0]
