import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from alignlib.cli import main
from alignlib.corpus import Links, ParallelText, load_translation_corpus, read_lines
from alignlib.translation import System, baseline_lists, kneser_ney, write_arpa
from alignlib.translation.config import FILES
from alignlib.tuning import corpus_bleu, read_nbest

PAIRS = ParallelText.from_sentences(
    ["le chat noir", "le chien", "un chien noir", "un café |||"],
    ["the black cat", "the dog", "a black dog", "a coffee |||"],
)
CROSSED, STRAIGHT = [(0, 0), (1, 2), (2, 1)], [(0, 0), (1, 1), (2, 2)]


@pytest.fixture(scope="module")
def system():
    return System.train(PAIRS, Links.from_lists([CROSSED, STRAIGHT[:2], CROSSED, STRAIGHT]))


@pytest.fixture
def translate(system, tmp_path, capsys):
    """Run the command on a saved system, after replacing some text in its moses.ini."""

    def run(text, *options, old="", new=""):
        system.save(tmp_path / "model")
        ini = tmp_path / "model/moses.ini"
        ini.write_text(ini.read_text().replace(old, new))
        (tmp_path / "input").write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(["translate", *map(str, ["-f", ini, tmp_path / "input", *options])])
        captured = capsys.readouterr()
        return captured.out if status == 0 else f"failed: {captured.err}"

    return run


def test_gives_the_translations_and_scores_that_moses_records(real_data, tmp_path):
    folder = real_data / "oracles/decoder"
    files = ["-f", folder / "moses.ini", folder / "to-translate.txt", "-o", tmp_path / "out"]
    assert main(["translate", "--n-best", "1", *map(str, files)]) == 0
    recorded = [line.partition("=")[2] for line in read_lines(folder / "expected.txt")]
    nbest = read_nbest(tmp_path / "out")
    assert list(nbest.hypotheses) == [line.split() for line in recorded[:5]]
    assert nbest.totals == pytest.approx([float(score) for score in recorded[5:]], abs=1e-3)
    assert nbest.dense.shape == (5, 14)


def test_a_saved_system_can_be_moved_and_gives_the_same_lists(system, tmp_path):
    system.save(tmp_path / "first")
    loaded = System.load(shutil.move(tmp_path / "first", tmp_path / "other place"))
    before, after = (one.decode(["un chat noir |||", "le zèbre"], n=3) for one in (system, loaded))
    assert list(after.hypotheses) == list(before.hypotheses)
    assert after.labels == before.labels
    np.testing.assert_allclose(after.dense, before.dense, atol=1e-4)
    np.testing.assert_allclose(after.totals, before.totals, atol=1e-4)


def test_n_lines_in_give_n_lines_out(translate):
    text = "\ufeffle chien noir\r\n\r\n語 <s>\r\nun\u00a0cafe\u0301\u2028 |||"
    assert translate(text) == "the black dog\n\n語 <s>\na coffee &#124;&#124;&#124;\n"
    assert translate("") == ""
    assert translate("\n", "--n-best", 5).count("\n") == 1
    assert translate("zèbre\n") == "zèbre\n"


def test_raw_text(translate):
    assert translate("Le chien!", "--tokenize", "--language", "fr", "--lowercase") == "the dog !\n"


def test_n_best_output_reads_back(system, translate, tmp_path):
    translate("un chat noir\nle chien\n", "--n-best", 3, "-o", tmp_path / "list.gz")
    listed, expected = (
        read_nbest(tmp_path / "list.gz"),
        system.decode(["un chat noir", "le chien"], n=3),
    )
    assert listed.row_ids.tolist() == [0, 0, 0, 1, 1]
    np.testing.assert_allclose(listed.dense, expected.dense, atol=1e-4)


def test_weights_and_limits_change_the_translation(translate, tmp_path):
    (tmp_path / "weights").write_text("[weight]\nDistortion0= -9\n")
    assert translate("le chien", "--weights", tmp_path / "weights") == "dog the\n"
    assert translate("chien le", old="LM0= 0.5", new="LM0= 9") == "the dog\n"
    assert translate("le chien", "--n-best", 9, old="limit]\n6", new="limit]\n0").count("\n") == 1


def test_a_model_without_reordering(system, tmp_path):
    system.save(tmp_path)
    ini = tmp_path / "moses.ini"
    ini.write_text("\n".join(x for x in ini.read_text().splitlines() if "Reordering" not in x))
    loaded = System.load(ini)
    nbest = loaded.decode(["le chat noir"])
    assert nbest.dense.shape[1] == 8
    np.testing.assert_allclose(nbest.dense @ nbest.vector(loaded.weights), nbest.totals)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("LM0= 0.5", "LM0= 0.5 0.5", "moses.ini: LM0 needs 1"),
        ("LM0= 0.5", "", "LM0 needs 1"),
        ("LM0= 0.5", "LM0= 0.5\nLM1= 1", "weights name LM1"),
        ("LM0= 0.5", "LM0= nan", "not a finite number"),
        ("PhraseDictionaryMemory", "PhraseDictionaryCompact", "PhraseDictionaryCompact is not"),
        ("wbe-msd", "hier-mslr", "line 11: type=hier-mslr"),
        ("input-factor=0", "input-factor=0,1", "factored"),
        ("model.arpa", "missing", "line 13: path=missing.gz names no file"),
        ("model.arpa", "phrase-table", "not an ARPA"),
        ("limit]\n6", "limit]\n99", "line 8: distortion-limit"),
        ("Distortion name", "Distortion\nDistortion name", "only one Distortion"),
        ("[feature]", "[ttable-file]", "[feature]"),
    ],
)
def test_a_model_that_would_be_misread_is_refused(translate, tmp_path, old, new, message):
    assert message in translate("le chien", "-o", tmp_path / "out", old=old, new=new)
    assert not (tmp_path / "out").exists()


def test_bad_input_is_refused(translate):
    assert "--encoding" in translate("un café".encode("latin-1"))
    assert "sentence 2 has 30,000 words" in translate("le\n" + "le " * 30_000)
    assert "--beam" in translate("le", "--beam", 0)


@pytest.mark.parametrize("bad", [{"n": 0}, {"beam": 10**6}, {"weights": np.ones(14)}])
def test_bad_arguments_are_named(system, bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must"):
        system.decode(["le"], **bad)


def test_the_sample_system_translates_far_better_than_copying():
    corpus = load_translation_corpus()
    lists = baseline_lists(corpus)
    assert (len(lists.dev), len(lists.out_of_domain)) == (
        len(corpus.dev),
        len(corpus.out_of_domain),
    )
    best = lists.test.hypotheses[lists.test.offsets[:-1]]
    copied = corpus_bleu(corpus.test.source, corpus.test.target)
    assert corpus_bleu(best, corpus.test.target) > copied + 15


def test_a_failed_save_keeps_the_earlier_model(system, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("no space")

    system.save(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr("alignlib.translation.storage.write_arpa", full_disk)
    with pytest.raises(OSError, match="no space"):
        replace(system, table=system.table.best(1)).save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_configuration_can_come_from_a_pipe(system, tmp_path, monkeypatch):
    system.save(tmp_path)
    monkeypatch.chdir(tmp_path)
    with open("moses.ini") as ini:
        monkeypatch.setattr("sys.stdin", ini)
        assert System.load("-").labels == system.labels


@pytest.mark.parametrize("config", ["model", "model/moses.ini"])
@pytest.mark.parametrize("name", ["moses.ini", *FILES.values()])
def test_no_file_of_the_model_is_written_over(system, tmp_path, write, capsys, config, name):
    system.save(tmp_path / "model")
    output = tmp_path / "model" / name
    before, files = output.read_bytes(), [write("input", "le"), "-f", tmp_path / config]
    assert main(["translate", *map(str, files), "-o", str(output)]) == 1
    assert "is also the input" in capsys.readouterr().err
    assert output.read_bytes() == before


def test_empty_input_replaces_no_file(translate, write):
    assert "no lines" in translate("", "-o", old := write("out", "OLD"))
    assert old.read_text() == "OLD"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encoding_is_the_texts_alone(translate, write, encoding):
    options = "--encoding", encoding, "--weights", write("weights", "LM0= 0.5")
    assert translate("un café".encode(encoding), *options) == "a coffee\n"


@pytest.fixture
def bare_model(tmp_path, write):
    """A moses.ini for the files "table" and "lm" beside it."""
    features = "PhraseDictionaryMemory name=TM0 path=table\nKENLM name=LM0 path=lm"
    return write("moses.ini", f"[feature]\n{features}\n[weight]\nTM0= 1 1 1 1\nLM0= 1\n")


def test_a_model_in_another_encoding_needs_its_own_option(bare_model, tmp_path, write, capsys):
    write("table", "door ||| tür ||| 1 1 1 1".encode("cp1252"))
    write_arpa(kneser_ney(["x"]), tmp_path / "lm")
    line = ["translate", str(write("input", "door")), "-f", str(bare_model)]
    assert main(line) == 1
    assert "--model-encoding" in capsys.readouterr().err
    assert main([*line, "--model-encoding", "cp1252"]) == 0
    assert capsys.readouterr().out == "tür\n"


@pytest.mark.parametrize("target", ["see [1] <i> <unk> R&D", "see &#91;1&#93; &lt; &apos;s &amp;"])
def test_a_saved_model_is_escaped_and_translates_as_it_was_trained(tmp_path, target):
    source = "voir [1] <b> & &amp;x"
    text = ParallelText.from_sentences([source], [target])
    system = System.train(text, Links.from_lists([[(k, k) for k in range(5)]]))
    system.save(tmp_path)
    for name in FILES.values():
        written = "".join(read_lines(tmp_path / name))
        assert "&#91;1&#93;" in written
        assert "[" not in written
    loaded = System.load(tmp_path, only=[source])
    assert list(loaded.translate([source, "[2]"])) == [target.split(), ["[2]"]]
    before, after = (one.decode([source], n=1).dense for one in (system, loaded))
    np.testing.assert_allclose(after, before, atol=1e-4)


def test_the_commands_table_suits_a_model_of_the_raw_text(bare_model, tmp_path, write):
    files = write("pairs", "voir [1] ||| see [1]"), write("links", "0-0 1-1")
    assert main(["phrases", *map(str, files), "-o", str(tmp_path / "table")]) == 0
    write_arpa(model := kneser_ney(["see [1]"]), tmp_path / "lm")
    nbest = System.load(bare_model).decode(["voir [1]"], n=1)
    assert nbest.hypotheses[0] == ["see", "[1]"]
    assert nbest.dense[0, 0] == pytest.approx(model.score(["see [1]"])[0] * np.log(10), abs=1e-4)


def test_a_model_saved_without_escapes_still_translates():
    source = ["voir [1]", "R&D <b> a|b"]
    system = System.load(Path(__file__).with_name("data") / "unescaped-model", only=source)
    assert [*map(" ".join, system.translate(source))] == ["see [1]", "R&D <i> c&#124;d"]


def test_training_uses_long_pairs_too():
    pairs = [(f"a{k % 9} b{k % 7}", f"x{k % 9} y{k % 7}") for k in range(300)]
    pairs.append((" ".join(f for f, _ in pairs[:60]), " ".join(e for _, e in pairs[:60])))
    table = System.train(ParallelText.from_pairs(pairs)).table
    assert table.translations("b0 a1").target.tolist() == ["y0 x1"]
