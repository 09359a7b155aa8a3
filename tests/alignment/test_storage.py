import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from alignlib._support.digests import digest
from alignlib.alignment import Aligner
from alignlib.cli import main
from alignlib.corpus import read_parallel

# Written by release 0.1.0: a model, and `align pairs.txt --model model-1.npz --probabilities`.
STORED = Path(__file__).with_name("stored")


def test_a_loaded_model_is_the_same(cipher, aligner, tmp_path):
    aligner.save(tmp_path / "model")
    loaded = Aligner.load(tmp_path / "model")
    assert list(loaded.align(cipher[0])) == list(aligner.align(cipher[0]))
    assert loaded.lexicon().equals(aligner.lexicon())
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_version_1_model_gives_its_old_links_even_when_saved_again(tmp_path, capsys):
    again = tmp_path / "again"
    for options in (["--model", STORED / "model-1.npz", "--save", again], ["--model", again]):
        assert main(["align", "--probabilities", *map(str, [STORED / "pairs.txt", *options])]) == 0
        assert capsys.readouterr().out == (STORED / "model-1.links").read_text()


def flips(data, path):
    """Write the file with one bit flipped, in every part of its structure and here and there."""
    with zipfile.ZipFile(path) as archive:
        starts = [member.header_offset for member in archive.infolist()]
    places = {*range(starts[3], starts[3] + 130), *range(len(data) - 220, len(data))}
    for place in sorted(places | set(range(0, len(data), len(data) // 50))):
        path.write_bytes(data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :])
        yield path


def test_any_flipped_bit_is_refused(tmp_path):
    Aligner.load(STORED / "model-1.npz").save(path := tmp_path / "model")
    for damaged in flips(path.read_bytes(), path):
        with pytest.raises(ValueError, match="damaged"):
            Aligner.load(damaged)


def test_a_flipped_bit_in_version_1_is_refused_or_changes_nothing(tmp_path):
    text, path = (
        read_parallel(STORED / "pairs.txt")[:3],
        (STORED / "model-1.npz").copy_into(tmp_path),
    )
    expected, refused = list(Aligner.load(path).align(text)), 0
    for damaged in flips(path.read_bytes(), path):
        try:
            loaded = Aligner.load(damaged)
        except ValueError:
            refused += 1
        else:  # Such as a bit of the archive's dates, which no checksum covers.
            assert list(loaded.align(text)) == expected
    assert refused > 100


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9999])
def test_a_cut_off_model_is_refused(aligner, tmp_path, kept):
    aligner.save(path := tmp_path / "model")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match="cut off"):
        Aligner.load(path)


def newer(header):
    text = json.dumps(json.loads(header.tobytes()) | {"version": 99})
    return np.frombuffer(text.encode(), np.uint8)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("header", newer, "version 99"),
        ("jumps", lambda jumps: jumps.astype(object), "damaged"),  # Would need pickle.
        ("jumps", lambda jumps: jumps[:1], "damaged"),
        ("indices", lambda indices: indices + 10**6, "damaged"),
        ("source_entries", lambda entries: -entries, "damaged"),
    ],
)
def test_a_changed_model_is_refused(tmp_path, name, change, message):
    with np.load(STORED / "model-1.npz") as stored:
        arrays = dict(stored)
    np.savez(path := tmp_path / "model.npz", **arrays | {name: change(arrays[name])})
    with pytest.raises(ValueError, match=message):
        Aligner.load(path)


def test_the_file_is_an_archive_sealed_by_its_comment(aligner, tmp_path):
    aligner.save(path := tmp_path / "model")
    with np.load(path) as stored:
        assert stored.zip.comment.decode() == digest(path.read_bytes()[:-64])
