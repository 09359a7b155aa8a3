"""Links that do not fit their text or each other, as `score` and `symmetrize` meet them."""

from pathlib import Path

import pytest

from alignlib.cli import main
from alignlib.corpus import read_links

TEXT = "the sea ||| la mer\nred wine ||| vin rouge\na long bridge ||| un pont\n"
LINKS = "0-0 1-1\n0-1 1-0\n0-0 2-1\n"
RECORDS = {
    1: "la mer\nNULL ({ }) the ({ 1 }) sea ({ 2 })",
    2: "vin rouge\nNULL ({ }) red ({ 2 }) wine ({ 1 })",
    3: "un pont\nNULL ({ }) a ({ 1 }) long ({ }) bridge ({ 2 })",
}
REVERSE = {
    1: "the sea\nNULL ({ }) la ({ 1 }) mer ({ 2 })",
    2: "red wine\nNULL ({ }) vin ({ 2 }) rouge ({ 1 })",
    3: "a long bridge\nNULL ({ 2 }) un ({ 1 }) pont ({ 3 })",
}
SKEWED, CROSSED = "0-0 1-2 2-3 3-4\n" * 5, "0-0 2-1 3-2 4-3\n" * 5


def a3(*numbers, records=RECORDS, offset=0):
    return "".join(f"# Sentence pair ({n + offset}) score : 0.1\n{records[n]}\n" for n in numbers)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(line, **files):
        for name, content in {"text": TEXT, "links": LINKS, **files}.items():
            Path(name).write_text(content, "utf-8")
        status, (output, errors) = main(line.split()), capsys.readouterr()
        assert bool(status) != bool(output)
        return output, errors

    return command


@pytest.mark.parametrize("text", ["", "--text text"])
@pytest.mark.parametrize("gold", [a3(3, 1, 2), a3(2, 1, 3, offset=500), a3(1, 2, 3, offset=-1)])
def test_a3_records_go_where_their_numbers_say(run, gold, text):
    assert "AER 0.00" in run(f"score gold links {text}", gold=gold)[0]


@pytest.mark.parametrize("missing", [1, 2, 3])
def test_a_missing_record_is_named_and_moves_no_other(run, missing):
    partial = a3(*{1, 2, 3} - {missing})
    output, errors = run("symmetrize f r --heuristic intersect", f=partial, r=a3(1, 2, 3))
    kept = [line * (n != missing) for n, line in enumerate(LINKS.splitlines(), 1)]
    assert output.splitlines() == kept and f"f has no record for pair {missing}" in errors
    assert "recall 66.67" in run("score links f")[0]
    assert "must cover every pair" in run("score f links")[1]


def test_joined_a3_files_are_refused(run):
    assert "pair 1 was given at line 1" in run("symmetrize f f", f=a3(1, 2, 1))[1]


def test_gizas_two_directions(run):
    reverse = a3(2, 3, 1, records=REVERSE)
    output, errors = run("symmetrize f r --heuristic intersect", f=a3(1, 2, 3), r=reverse)
    assert output == LINKS and "turned round" in errors
    square = {"text": TEXT.partition("a long")[0], "r": a3(1, 2, records=REVERSE)}
    assert "--swap-links" in run("score r r --text text", **square)[1]


def test_plain_files_with_opposite_sides_first(run):
    assert "--swap-reverse" in run("symmetrize f r", f=SKEWED, r=CROSSED)[1]
    assert run("symmetrize f r --swap-reverse")[0] == SKEWED
    assert run("symmetrize f r --no-swap-reverse --heuristic intersect")[0] == "0-0\n" * 5
    assert "--swap-links" in run("score f r")[1]
    assert "AER 0.00" in run("score f r --swap-links")[0]
    assert "AER 75.00" in run("score f r --no-swap-links")[0]


def test_links_that_count_from_one_are_not_scored(run):
    output, errors = run("score f r", f=SKEWED, r="1-1 2-3 3-4 4-5\n" * 5)
    assert not output and "LINKS counts from 1" in errors


@pytest.mark.parametrize("command", ["score e e", "symmetrize e e", "score blank blank"])
def test_empty_files_are_refused(run, command):
    assert "are empty" in run(command, e="", blank="\n\n")[1]


def test_no_predicted_links_have_a_score(run):
    assert run("score links none", none="\n\n\n")[0] == "precision 0.00\nrecall 0.00\nAER 100.00\n"


@pytest.mark.parametrize(
    "content",
    [
        "0-0:0.9:0.5 1-2:1e-05:-3.2\n\n",
        "0-0/0.9 1-2/.5\n\n",
        "0-0-0.9 1-2-1.0\n\n",
        "0-0 1-2\t-4.5\t-7\n\t-inf\t0\n",
        "0-0 1-2 -4.5\n-9.1\n",
        "0-0 1-2 ||| -4.5\n ||| -1e+02\n",
        "a b ||| c d e ||| 0-0 1-2 ||| -4.5\na ||| b |||  ||| -2\n",
    ],
)
def test_other_aligners_scores_are_passed_over(write, content):
    assert list(read_links(write("links", content))) == [[(0, 0), (1, 2)], []]


@pytest.mark.parametrize("command", ["score links links --text text", "phrases text links"])
def test_links_for_other_tokens(run, command):
    raw = {"text": "yes, the house ||| ja das Haus\n"}
    words, tokens = "0-0 1-1 2-2\n", "0-0 2-1 3-2\n"
    assert run(command, links=words, **raw)[0]
    assert run(f"{command} --tokenize", links=tokens, **raw)[0]
    output, errors = run(f"{command} --tokenize", links=words, **raw)
    assert not output and "before tokenising" in errors
    assert run(command, links=tokens, **raw)[1].endswith("tokenised text, give --tokenize\n")


def test_gold_that_counts_a_wide_space(run):
    files = {"text": "山 \u3000 川 ||| hill river\n", "gold": "1-1 3-2\n", "links": "0-0 1-1\n"}
    errors = run("score gold links --count-from 1 --text text", **files)[1]
    assert "U+3000" in errors and "--count-from" not in errors
