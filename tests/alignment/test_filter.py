import csv
import io
import sys
from pathlib import Path

import numpy as np
import pytest

from alignbook.noise import shares_dropped, spoiled
from alignlib.alignment import filter_pairs
from alignlib.alignment.filtering import THRESHOLD
from alignlib.cli import build_parsers, main
from alignlib.corpus import ParallelText, read_parallel


@pytest.fixture(scope="module")
def noisy(cipher):
    """The cipher as strings, with one pair of each bad kind first."""
    pairs = [(" ".join(s), " ".join(t)) for s, t in cipher[0]]
    a, b, c, d = [pair for pair in pairs if pair[0].count(" ") > 9][:4]
    bad = [(a[0], a[0]), (b[0], c[1]), (d[0], d[1][:31]), ("alone", "")]
    return bad + pairs


REASONS = ["copy", "mismatch", "length", "empty"]


def test_each_kind_of_bad_pair_gets_its_reason(noisy):
    text = ParallelText.from_pairs([*noisy, (["w"] * 1001, ["v"])])
    with pytest.warns(UserWarning, match="pair 405 "):
        verdicts = filter_pairs(text)
    assert verdicts.reasons[[0, 1, 2, 3, -1]].tolist() == [*REASONS, "too long"]
    assert len(text[verdicts.kept]) > 390


def test_parts_give_the_verdicts_of_the_whole(noisy, aligner):
    text = ParallelText.from_pairs(noisy)
    whole, parts = (filter_pairs(given, aligner) for given in (text, iter([text[:9], text[9:]])))
    np.testing.assert_array_equal(whole.quality, parts.quality)
    assert filter_pairs(text, aligner, threshold=0).kept.sum() == len(text) - 2
    with pytest.raises(ValueError, match="aligner"):
        filter_pairs([text])


def test_nothing_but_noise_is_not_taken_for_the_standard(cipher, aligner):
    text = cipher[0]
    assert filter_pairs(ParallelText(text.source[1:], text.target[:-1]), aligner).kept.mean() < 0.1
    assert not filter_pairs(ParallelText(text.source, text.source), aligner).kept.any()
    assert filter_pairs(text[:1], aligner).kept.all()
    assert not len(filter_pairs(text[:0], aligner).kept)


def test_real_noise_is_dropped(real_data):
    folder = real_data / "news-de-en"
    text, kinds = spoiled(read_parallel(folder / "test.de.gz", folder / "test.en.gz"))
    dropped = shares_dropped(filter_pairs(text), kinds)
    assert dropped["clean"] < 7 and dropped["truncated"] > 80
    assert min(dropped["copied"], dropped["shifted"]) > 95


@pytest.fixture
def folder(tmp_path, monkeypatch, aligner):
    monkeypatch.chdir(tmp_path)
    aligner.save("model")


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [("text.txt", "", "{}  |||  {}\n"), ("text.csv", "source,target,note\r\n", '"{}",{},x\r\n')],
)
def test_one_file_comes_out_unchanged(folder, noisy, name, head, row, capsys):
    lines = [row.format(source.title(), target) for source, target in noisy[:54]]
    Path(name).write_text(head + "".join(lines), newline="")
    assert main(f"filter {name} --model model -o kept --rejected rest".split()) == 0
    assert Path("kept").read_text(newline="") == head + "".join(lines[4:])
    with open("rest", newline="") as file:
        rest = list(csv.DictReader(file, delimiter="\t"))
    assert [(int(r["line"]), r["reason"]) for r in rest] == [*enumerate(REASONS, 1 + bool(head))]
    assert "kept 50 of 54" in capsys.readouterr().err


def test_two_files_and_a_pipe(folder, noisy, capsys, monkeypatch):
    sources, targets = ("".join(f"{line}\n" for line in side) for side in zip(*noisy, strict=True))
    Path("a").write_text(sources)
    Path("b").write_text(targets)
    assert main(["filter", "a", "b"]) == 0
    output, errors = capsys.readouterr()
    assert "'copy', counted from 1: 1\n" in errors
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(sources.encode())))
    )
    assert main(["filter", "-", "b", "-o", "c", "--target-output", "d"]) == 0
    kept = zip(*(Path(name).read_text().splitlines() for name in "cd"), strict=True)
    assert [f"{s} ||| {t}" for s, t in kept] == output.splitlines() and output.count("\n") > 390


def test_the_command_has_the_functions_threshold():
    assert build_parsers()[1]["filter"].get_default("threshold") == THRESHOLD
