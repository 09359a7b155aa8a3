import csv
import gzip
from pathlib import Path

import pytest

from alignlib.cli import main
from alignlib.corpus import format_links


@pytest.fixture
def run(cipher, tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds the text, and return its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    lines = [[" ".join(side) for side in pair] for pair in cipher[0]]
    Path("source").write_text("".join(f"{s}\n" for s, _ in lines))
    Path("target").write_text("".join(f"{t}\n" for _, t in lines))
    Path("both").write_text("".join(f"{s} ||| {t}\n" for s, t in lines))
    return lambda command: (main(command.split()), *capsys.readouterr())


def test_every_form_of_the_text_gives_the_librarys_links(run, cipher, aligner):
    windows = "\ufeff" + Path("source").read_text().upper().replace(" ", "\xa0 ").rstrip()
    Path("windows.gz").write_bytes(gzip.compress(windows.replace("\n", "\r\n").encode()))
    expected = format_links(aligner.align(cipher[0]).links)
    for files in ["source target", "both", "windows.gz target --save model", "both --model model"]:
        assert run(f"align {files}")[:2] == (0, expected)


def test_both_directions_merge_as_align_merges_them(run):
    _, merged, _ = run("align both --heuristic grow-diag --forward f --reverse r --scores s")
    assert run("symmetrize f r --heuristic grow-diag")[:2] == (0, merged)
    assert len(Path("s").read_text().split()) == 400


def test_probabilities_and_tokens(run):
    Path("raw").write_text("Hello, Anna! ||| Hallo, Anna!\n")
    _, output, _ = run("align raw --tokenize --tokens tokens --probabilities")
    assert Path("tokens").read_text() == "Hello , Anna ! ||| Hallo , Anna !\n"
    links = dict(link.split(":") for link in output.split())
    assert list(links) == ["0-0", "1-1", "2-2", "3-3"] and 0.5 < float(links["2-2"]) <= 1


def test_lines_in_are_lines_out(run):
    Path("a").write_text(f"x ||| y\n\nalone\n{'w ' * 2000}\n\n")
    Path("b").write_text(f"x ||| y\n\n\n{'v ' * 2000}\n\n")
    status, output, errors = run("align a b")
    assert (status, output) == (0, "0-0 1-1 2-2\n\n\n\n\n")
    assert "pair 4" in errors and "1,000 tokens" in errors


def test_a_model_streams_to_the_same_files(run, monkeypatch):
    extras = "--probabilities --forward f --reverse r --scores s --tokens t"
    results = []
    monkeypatch.setattr("alignlib.cli.align.STREAMED_PAIRS", 70)
    for model in ("--save model", "--model model"):
        _, output, _ = run(f"align both {model} {extras}")
        results.append([output, *(Path(name).read_text() for name in "frst")])
    assert results[0] == results[1] and {text.count("\n") for text in results[0]} == {400}


@pytest.mark.parametrize("text", ["", "\n\n", "a ||| \n ||| b\n"])
def test_empty_input_spares_a_good_model(run, text):
    Path("empty").write_text(text)
    Path("model").write_text("good")
    assert run("align empty --save model")[0] == 1 and Path("model").read_text() == "good"


def test_the_encoding_is_the_texts_and_not_the_models(run):
    Path("latin").write_text("über grün ||| écru noël\n" * 200, "cp1252")
    assert run("align latin --encoding cp1252 --save model")[0] == 0
    assert "über\técru" in run("lexicon --model model --encoding utf-16")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("align source short -o out", "400"),
        ("align source -o out", "line 1"),
        ("align both --threshold 7 -o out", "--threshold"),
        ("align both --model source -o out", "not an aligner model"),
        ("align both --save missing/model -o out", "folder does not exist"),
        ("lexicon both --top 0 -o out", "--top"),
        ("lexicon --model source target -o out", "--model"),
        ("symmetrize short longer -o out", "longer has 2"),
        ("score short longer", "longer has 2"),
        ("score from-one short", "--count-from"),
        ("score far short --text pair", "past the end"),
    ],
)
def test_errors_name_the_cause_and_leave_no_file(run, command, message):
    files = {"short": "0-0", "longer": "0-0\n0-0", "from-one": "1-1", "far": "0-5"}
    for name, text in (files | {"pair": "a ||| b"}).items():
        Path(name).write_text(text)
    before = set(Path().iterdir())
    status, output, errors = run(command)
    assert (status, output) == (1, "") and message in errors
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("gold", "options"),
    [
        ("0-0 1-1 2?2\n", ""),
        ("0-0 1-1 2p2\n", ""),
        ("1-1 2-2 3?3\n", "--count-from 1"),
        ("1 1 1 S\n1 2 2 S\n1 3 3 P\n", ""),
    ],
)
def test_score_reads_each_form_of_gold(run, gold, options):
    Path("gold").write_text(gold)
    Path("links").write_text("0-0 2-2 2-1\n")
    assert run(f"score gold links {options}")[1] == "precision 66.67\nrecall 50.00\nAER 40.00\n"


def test_the_lexicon_from_text_or_a_model(run, aligner):
    aligner.save("model")
    _, output, _ = run("lexicon both --top 1")
    assert run("lexicon --model model --top 1")[1] == output
    expected = aligner.lexicon(top=1)[["source", "target"]].to_numpy().tolist()
    assert [line.split("\t")[:2] for line in output.splitlines()[1:]] == expected


def test_the_lexicon_ranks_terms_of_several_words(run, cipher):
    lines = [f"{' '.join(s)} ||| {' '.join(t)}" for s, t in cipher[0]]
    lines[:10] = ["Climate change " + x.replace("||| ", "||| Klimawandel ") for x in lines[:10]]
    Path("terms").write_text("\n".join(lines))
    rows = [line.split("\t") for line in run("lexicon terms --terms")[1].splitlines()]
    assert rows[0][:3] == ["source", "target", "count"]
    assert rows[1][:2] == ["climate change", "klimawandel"]
    assert "needs the text" in run("lexicon --model terms --terms")[2]


def test_the_lexicon_reads_back_and_names_the_pairs_that_it_leaves_out(run):
    Path("marks").write_text('" ||| „\nalone ||| \n=1+1 ||| =1+1\n' * 2)
    _, output, errors = run("lexicon marks")
    rows = list(csv.reader(output.splitlines(), delimiter="\t"))
    assert [row[:2] for row in rows[1:]] == [['"', "„"], ["'=1+1", "'=1+1"]]
    assert "pairs 2, 5 " in errors


def test_a_formula_stays_text_in_a_spreadsheet(run):
    Path("formula").write_text("=SUM(A1) ||| =SUM(A1)\n")
    run("lexicon formula -o words.csv")
    with open("words.csv", encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["source"] == "'=sum(a1)"


def test_score_reads_naacl_rows_alike_in_both_files(run):
    Path("rows").write_text("1 1 1 S\n1 2 3 S\n")
    assert run("score rows rows")[1:] == ("precision 100.00\nrecall 100.00\nAER 0.00\n", "")


@pytest.mark.parametrize(
    ("gold", "links", "advice"),
    [
        ("0-0 2-1 3-2", "0-0 1-2 2-3", "--swap-links"),
        ("0-4 1-1 2-3 3-5", "0-0 1-2 2-4", "GOLD counts from 1"),  # 0 stands for no word.
        ("0-0 1-2 2-4", "1-1 2-3 3-5", "LINKS counts from 1"),
    ],
)
def test_score_warns_of_files_that_number_links_differently(run, gold, links, advice):
    Path("gold").write_text(gold)
    Path("links").write_text(links)
    assert advice in run("score gold links")[2]
