import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import sacrebleu

from alignlib.cli import main
from alignlib.tuning import format_nbest, read_weights


@pytest.fixture
def files(make_list, initial, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nbest, references = make_list()
    nbest = replace(nbest, totals=nbest.dense @ initial)
    references = [" ".join(words) for words in references]
    Path("nbest").write_text("".join(format_nbest(nbest)))
    Path("ref").write_text("\n".join(references))
    Path("ini").write_text("[weight]\nLM0= 0.3\nTM0= -0.2 0.5 0.3\nUnknownWordPenalty0= 1\n")
    return nbest, references


@pytest.mark.parametrize(
    "options",
    [
        "--restarts 2",
        "--method window --restarts 2",
        "--method smoothed",
        "--method ssvm --lam 1,10 --q 10 --restarts 2 --folds 2",
        "--method ssvm --optimizer augmented --lam 0.1 --q 0.1 --restarts 0",
        "--method ssvm --optimizer cutting-plane --lam 0.1 --q 0.1",
        "--method mira",
    ],
)
def test_printed_weights_give_the_reported_bleu(options, files, capsys):
    if "cutting-plane" in options:
        pytest.importorskip("cvxpy")
    nbest, references = files
    assert main(f"tune nbest ref ref --initial ini -o out {options}".split()) == 0
    weights = read_weights("out")
    assert list(weights) == ["LM0", "TM0", "UnknownWordPenalty0"]
    rows = (nbest.dense @ nbest.vector(weights)).reshape(30, -1).argmax(axis=1) + nbest.offsets[:-1]
    chosen = [" ".join(words) for words in nbest.hypotheses[rows]]
    score = sacrebleu.corpus_bleu(chosen, [references], tokenize="none").score
    assert score > 70
    assert f"BLEU {score:.3f} on 30 sentences" in capsys.readouterr().err


def test_without_initial_the_totals_give_the_start(files, dev, initial, capsys):
    assert main(["tune", "nbest", "ref", "--method", "mira"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("[weight]\nLM0= ")
    assert f"from {dev.bleu(initial):.3f}" in err


def test_gaps_and_constant_features_are_reported(files, capsys):
    nbest = files[0][::2]
    nbest = nbest.with_dense("Flat0", np.ones(len(nbest.dense)))
    Path("nbest").write_text("".join(format_nbest(nbest)))
    assert main(["tune", "nbest", "ref", "--restarts", "1"]) == 0
    err = capsys.readouterr().err
    assert "15 of 30 reference lines have no hypothesis, and are left out: 2, 4, 6" in err
    assert "not tuned: Flat0" in err


def test_lowercase_ignores_case(files, capsys):
    Path("upper").write_text(Path("ref").read_text().upper())
    results = []
    for arguments in ("ref", "upper --lowercase"):
        assert main(f"tune nbest {arguments} --method mira".split()) == 0
        results.append(capsys.readouterr().out)
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (b"w1\nw2\n", "nbest bad", "nbest, line 25: sentence id 2 has no reference"),
        (b"w1\nw2\n", "nbest ref bad", "ref has 30 lines but bad has 2"),
        (b"other\n" * 30, "nbest bad", "no hypothesis shares a word"),
        (b"caf\xe9 noir\n", "nbest bad", "--encoding"),
        (b"LM0= 1\nTM0= 1 1\n", "nbest ref --initial bad", "bad: weights give 2 values for TM0"),
        (b"0 ||| w1 w2 w3 w4 w5 w6 w7 w8 w9 ||| LM0= 1\n" * 2, "bad ref", "nothing to tune"),
        (b"", "nbest ref --lam 1", "--lam does not apply to --method mert"),
        (b"", "nbest ref --method ssvm --lam=-1,1", "lam must be"),
        (b"", "nbest missing", "missing"),
        (b"", "bad ref", "bad has no hypotheses"),
        (b"", "nbest bad", "has no reference"),
        (b"0 ||| caf\xe9 ||| LM0= 1", "bad ref --encoding cp1252", "--model-encoding"),
    ],
)
def test_bad_input_gives_a_message_and_no_file(content, arguments, message, files, capsys):
    Path("bad").write_bytes(content)
    assert main(f"tune {arguments} -o out".split()) == 1
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["bad", "ini", "nbest", "ref"]


def test_the_encoding_is_the_references_alone(files, capsys):
    Path("nbest").write_text(Path("nbest").read_text().replace("w", "é"), "utf-8")
    text, results = Path("ref").read_text().replace("w", "é"), set()
    for encoding in ("utf-8", "cp1252", "utf-16"):
        Path("ref").write_text(text, encoding)
        assert (
            main(f"tune nbest ref --initial ini --method mira --encoding {encoding}".split()) == 0
        )
        results.add(capsys.readouterr().out)
    assert len(results) == 1


def test_cutting_planes_without_cvxpy_name_the_extra(files, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "cvxpy", None)
    assert main(["tune", "nbest", "ref", "--method", "ssvm", "--optimizer", "cutting-plane"]) == 1
    assert "cvxpy extra" in capsys.readouterr().err
