"""The real encoder, and folders that are not quite one."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from alignlib.alignment import Aligner
from alignlib.alignment.encoder import Encoder
from alignlib.cli import main

pytestmark = pytest.mark.encoder

LABSE = "sentence-transformers/LaBSE"
PAGE = Path(__file__).parents[2] / "book/reference/commands/encoder.md"
PAIRS = [
    ("Yesterday the dog bit a postman .", "Der Hund biss gestern einen Briefträger ."),
    ("She bought red apples", "Compró manzanas rojas"),
    ("I drink tea", "我 喝 茶"),
    ("Save", "Speichern"),
    ("Delete file", "Datei löschen"),
]
LINKS = [
    {(0, 3), (1, 0), (2, 1), (3, 2), (4, 4), (5, 5), (6, 6)},
    {(1, 0), (2, 2), (3, 1)},
    {(0, 0), (1, 1), (2, 2)},
    {(0, 0)},
    {(0, 1), (1, 0)},
]


@pytest.fixture(scope="module")
def labse():
    return Aligner(encoder=LABSE)


def test_single_pairs_are_linked_alone_as_in_company(labse):
    together = labse.align(*zip(*PAIRS, strict=True))
    for (source, target), links, found in zip(PAIRS, LINKS, together, strict=True):
        assert set(found.links) - {(0, 0)} <= links <= set(found.links)
        alone = labse.align([source], [target])[0]
        assert alone.links == found.links
        np.testing.assert_allclose(alone.probabilities, found.probabilities, atol=0.02)
    sources, targets = zip(*PAIRS, strict=True)
    assert labse.align(sources[1:], targets[:-1]).scores.max() < together.scores.min()


def test_positions_survive_a_long_sentence_and_words_with_no_subwords(labse):
    filler = [f"x{n}q{7 * n}" for n in range(200)]  # Several subwords each.
    source = ["\u200b", *filler, "\xad", *PAIRS[0][0].split()]
    found = labse.align([source], [[*filler, *PAIRS[0][1].split()]])[0].links
    assert {(i + 202, j + 200) for i, j in LINKS[0]} <= set(found)
    assert len({(n + 1, n) for n in range(200)} & set(found)) > 190


def test_the_examples_in_the_reference_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, side in zip(("corpus.en", "corpus.de"), PAIRS[0], strict=True):
        Path(name).write_text(side + "\n", "utf-8")
    Path("gold.align").write_text("0-3 1-0 2-1\n")
    blocks = re.findall(r"^```(py|shell)\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S)
    for language, code in blocks:
        if language == "py":
            exec(code, {})
        for line in re.findall(r"^alignlib (.*)", code, re.M):
            assert main(shlex.split(line)) == 0
    assert "0-3 1-0 2-1 3-2" in capsys.readouterr().out
    assert Path("corpus.align").read_text().startswith("0-3 1-0 2-1")


@pytest.fixture
def folder(tmp_path):
    """A small random encoder, saved as transformers saves one."""
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghij", "##a", "##b"]
    BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(tmp_path)
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=24,
        num_hidden_layers=4,
        intermediate_size=24,
        max_position_embeddings=16,
    )
    BertModel(config).save_pretrained(tmp_path)
    return tmp_path


def test_a_folder_gives_every_word_a_vector_and_runs_none_of_its_code(folder):
    config = json.loads((folder / "config.json").read_text())
    config["auto_map"] = {"AutoModel": "own.Model", "AutoConfig": "own.Config"}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text("raise SystemExit('this must not run')")
    (vectors,) = Encoder(str(folder)).vectors([["cab", "\u200b", "d"] * 20])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=2), [[1, 0, 1] * 20] * 3, atol=1e-5)


@pytest.mark.parametrize("fault", ["pickled", "cut off", "no tokenizer", "too shallow"])
def test_an_unsound_folder_is_refused(folder, fault):
    import torch
    from safetensors.torch import load, save_file

    path = folder / "model.safetensors"
    weights = load(path.read_bytes())
    if fault == "pickled":
        torch.save(weights, folder / "pytorch_model.bin")
        path.unlink()
    elif fault == "cut off":
        path.write_bytes(path.read_bytes()[:-100])
    elif fault == "no tokenizer":
        (folder / "tokenizer.json").unlink()
    else:
        save_file({key: value for key, value in weights.items() if "layer.1" not in key}, path)
    with pytest.raises(ValueError, match="cannot load the encoder"):
        Aligner(encoder=folder).align(["a"], ["b"])
