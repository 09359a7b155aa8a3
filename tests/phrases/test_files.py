import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.cli import main
from alignlib.corpus import read_links, read_parallel
from alignlib.phrases import format_phrase_table, phrase_table, read_phrase_table
from alignlib.phrases.columns import lines, numbers


def run(folder, source, target, links, *options):
    paths = [folder / name for name in ("source", "target", "links")]
    for path, text in zip(paths, (source, target, links), strict=True):
        path.write_bytes(text.encode())
    return main(["phrases", *map(str, [*paths, *options])])


def read(folder, text, **options):
    (folder / "table").write_bytes(text.encode())
    return read_phrase_table(folder / "table", **options)


@given(st.lists(st.floats(-1e100, 1e100).filter(lambda x: abs(x) > 1e-100), min_size=1))
def test_numbers_are_printed_as_c_prints_them(values):
    values = [*values, 0, 1, 100, 0.9999999, 1e-4, 1e-5, 1e6]
    assert lines([numbers(np.array([values]))], "").decode().split() == [f"{v:g}" for v in values]


def test_the_command_reproduces_moses(real_data, tmp_path):
    folder = real_data / "oracles/phrases"
    inputs = [folder / name for name in ("text.en", "text.de", "en-de.align")]
    outputs = ["-o", tmp_path / "phrase-table.gz", "--reordering", tmp_path / "reordering-table.gz"]
    assert main(["phrases", *map(str, inputs + outputs)]) == 0

    def both(name):
        return [gzip.decompress((place / name).read_bytes()) for place in (tmp_path, folder)]

    ours, theirs = both("reordering-table.gz")
    assert ours == theirs
    ours, theirs = (
        [x.split(b"|||") for x in text.splitlines()] for text in both("phrase-table.gz")
    )
    scores = [np.array([row.pop(2).split() for row in rows], float) for rows in (ours, theirs)]
    assert ours == theirs
    np.testing.assert_allclose(*scores, rtol=1.1e-5)  # the sixth digit


def test_output_is_sorted_and_pipes_are_escaped(tmp_path, capsys):
    assert run(tmp_path, "é |||\n\n", "x a|b\nq\n", "0-0 1-1\n\n") == 0
    assert capsys.readouterr().out.splitlines() == [
        "&#124;&#124;&#124; ||| a&#124;b ||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| |||",
        "é &#124;&#124;&#124; ||| x a&#124;b ||| 1 1 1 1 ||| 0-0 1-1 ||| 1 1 1 ||| |||",
        "é ||| x ||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| |||",
    ]


def test_one_file_and_untidy_files_give_the_same_table(tmp_path, capsys):
    run(tmp_path, "é b\n", "x y\n", "0-0 1-1\n")
    clean = capsys.readouterr().out
    run(tmp_path, "\ufeffe\u0301  b\r\n", "x\ty", "\ufeff0-0 1-1\r\n")
    assert capsys.readouterr().out == clean
    (tmp_path / "both").write_text("é b ||| x y\n", "utf-8")
    assert main(["phrases", str(tmp_path / "both"), str(tmp_path / "links")]) == 0
    assert capsys.readouterr().out == clean != ""


def test_only_keeps_the_phrases_of_a_text(tmp_path, capsys):
    (tmp_path / "only").write_text("b a\n")
    run(tmp_path, "a b c\n", "x y z\n", "0-0 1-1 2-2\n", "--only", tmp_path / "only")
    assert [line[:7] for line in capsys.readouterr().out.splitlines()] == ["a ||| x", "b ||| y"]


@pytest.mark.parametrize("texts", [("", "", ""), ("a\n", "x\n", "\n")])
def test_a_table_is_not_replaced_by_an_empty_one(tmp_path, write, texts):
    old = write("table", "OLD")
    assert run(tmp_path, *texts, "-o", old, "--reordering", tmp_path / "turns") == 1
    assert old.read_text() == "OLD"
    assert not (tmp_path / "turns").exists()


def test_pairs_without_links_are_named(tmp_path, capsys):
    assert run(tmp_path, "a\nb\n\nc\n", "x\ny\nz\nw\n", "0-0\n\n\n0-0\n") == 0
    assert "no phrases: 2-3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("word", "spelled"),
    [
        ("[1]", "&#91;1&#93;"),
        ("<b>", "&lt;b&gt;"),
        ("R&D", "R&amp;D"),
        ("&amp;&apos;s", "&amp;&apos;s"),
        ("it's", "it's"),
    ],
)
def test_moses_syntax_is_escaped_once(tmp_path, capsys, word, spelled):
    run(tmp_path, word, word, "0-0", "--reordering", tmp_path / "turns")
    printed = capsys.readouterr().out
    assert printed.split(" ||| ")[:2] == [spelled] * 2
    assert (tmp_path / "turns").read_text().split(" ||| ")[:2] == [spelled] * 2
    assert read(tmp_path, printed, only=[word]).translations(word).target.tolist() == [spelled]


def test_a_table_in_parts_is_the_sorted_whole(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("alignlib.phrases.files._SPANS_AT_A_TIME", 30)
    monkeypatch.setattr("alignlib.phrases.files.ROWS_AT_A_TIME", 40)
    words = ["a", "a!", "a\x01", "ab", "Z", "[", "~", "é", "語", "{"]
    sides = np.random.default_rng(0).choice(words, (2, 30, 4))
    source, target = ("".join(" ".join(row) + "\n" for row in side) for side in sides)
    assert run(tmp_path, source, target, "0-0 1-2 3-3\n" * 30) == 0
    printed = capsys.readouterr().out.encode()
    assert printed.splitlines() == sorted(printed.splitlines())
    text = read_parallel(tmp_path / "source", tmp_path / "target")
    assert printed == b"".join(
        format_phrase_table(phrase_table(text, read_links(tmp_path / "links")))
    )


def test_only_is_tokenised_with_the_corpus(tmp_path, write, capsys):
    options = "--tokenize", "--max-length", 1, "--only", write("only", "(b)")
    assert run(tmp_path, "a b.", "x y.", "0-0 1-1 2-2", *options) == 0
    assert capsys.readouterr().out.startswith("b ||| y")


def test_a_link_past_the_end_leaves_no_file(tmp_path, capsys):
    assert run(tmp_path, "a\nb\n", "x\ny\n", "0-0\n0-3\n", "-o", tmp_path / "out") == 1
    assert "line 2" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_reading_takes_any_order_and_a_partial_reordering_table(tmp_path):
    (tmp_path / "turns").write_text("a ||| y ||| .1 .2 .7 .3 .3 .4\nq ||| y ||| 1 1 1 1 1 1\n")
    text = "\ufeffa ||| x ||| 0.1 1\r\nb  c|||y z|||1e-1 0 ||| 0-0\n\na ||| y ||| 0.9 1"
    table = read(tmp_path, text, reordering=tmp_path / "turns")
    assert list(table.source_phrases[table.source]) == [["a"], ["a"], ["b", "c"]]
    assert list(table.target_phrases[table.target]) == [["x"], ["y"], ["y", "z"]]
    assert table.scores.tolist() == [[0.1, 1], [0.9, 1], [0.1, 0]]
    assert table.reordering[:, 2].tolist() == [1, 0.7, 1]
    assert len(read(tmp_path, text, only=["c b a"])) == 2
    assert read(tmp_path, text, only=["q"]).scores.shape == (0, 2)


@pytest.mark.parametrize(
    "line",
    ["b ||| y", "b ||| y ||| nan", "b ||| y ||| -1", "b ||| y ||| 0,5", "b ||| y ||| 1 1"],
)
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(ValueError, match="table, line 2"):
        read(tmp_path, f"a ||| x ||| 1\n{line}\n")


def test_an_empty_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no phrase pairs"):
        read(tmp_path, "")
