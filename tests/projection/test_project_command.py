import csv
import json

import pytest

from alignlib.cli import main


@pytest.fixture
def run(write, capsys):
    def project(name, source, target, links, *options):
        files = [write(name, source), write("text.de", target), "--links", write("links", links)]
        status = main(["project", *map(str, [*files, *options])])
        return status, *capsys.readouterr()

    return project


def test_markup_keeps_one_line_for_each_pair_and_names_what_it_lost(run, tmp_path):
    files = "a.en", "<b>red</b> car\n\n<i>so</i> =big\n", "rotes Auto\n\ngroß\n", "0-0 1-1\n\n1-0\n"
    status, out, err = run(*files)
    assert (status, out) == (0, "<b>rotes</b> Auto\n\ngroß\n")
    assert "sentence 3: '<i>so</i>' is not placed" in err and "placed 1 of 2" in err
    run(*files, "--unplaced", tmp_path / "lost.tsv")
    with open(tmp_path / "lost.tsv", newline="") as file:
        assert list(csv.reader(file, delimiter="\t"))[1][:2] == ["3", "<i>so</i>"]


@pytest.mark.parametrize(
    "source",
    [
        "in\tO\nRome\tB-LOC\n\n#\tO\n",
        "\ufeff-DOCSTART- -X- O O\r\n\r\nin IN O\r\nRome NNP I-LOC\r\n \r\n\r\n# SYM O",
        "# text = in Rome\n1\tin\tO\n2\tRome\tS-LOC\n\n# sent_id = 2\n1\t#\tO\n\n",
    ],
)
def test_conll_as_people_save_it(run, source):
    _, out, _ = run("a.conll", source, "Rom zu\nNr.\n", "0-1 1-0\n0-0\n")
    assert out == "Rom\tB-LOC\nzu\tO\n\nNr.\tO\n\n"


@pytest.mark.parametrize(
    ("key", "before", "after"),
    [
        ("label", [3, 7, "LOC"], [0, 3, "LOC"]),
        (
            "spans",
            {"start": 3, "end": 7, "label": "LOC", "text": "Rome", "token_start": 1},
            {"start": 0, "end": 3, "label": "LOC", "text": "Rom"},
        ),
    ],
)
def test_json_lines_keep_their_shape(run, key, before, after):
    record = json.dumps({"id": 7, "text": "in Rome", key: [before]})
    _, out, _ = run("a.jsonl", record + "\n\n", "Rom zu\n", "0-1 1-0\n")
    assert json.loads(out) == {"id": 7, "text": "Rom zu", key: [after], "unplaced": []}


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a.conll", "in O\nRome\n", "line 2: expected a token"),
        ("a.conll", "in O\n\nRome O\n", "2 sentences but"),
        ("a.jsonl", '{"text": "in", "spans": [[0, 9, "X"]]}', "line 1: [0, 9"),
        ("a.jsonl", '{"text": "ab", "spans": [{"start": 0, "end": 1, "text": "ab"}]}', "offsets"),
        ("a.jsonl", "[", "line 1: not one JSON record"),
        ("a.txt", "in Rome\n", "no spans as markup"),
    ],
)
def test_bad_input_is_named_and_replaces_nothing(run, write, name, source, message):
    kept = write("out", "old")
    status, _, err = run(name, source, "Rom zu\n", "0-0\n", "-o", kept)
    assert status == 1 and message in err and kept.read_text() == "old"
