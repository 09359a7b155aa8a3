"""All of a command's outputs are replaced, or none is."""

import os
from pathlib import Path

import pytest

from alignlib._support.files import Outputs


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def write_all(folder, last):
    with Outputs() as outputs:
        outputs.text(last).write("new")
        outputs.text(folder / "fresh").write("new")
        outputs.path(folder / "a").write_text("new")
        outputs.text(folder / "b").write("new")


@pytest.fixture
def folder(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text("old")
    return tmp_path


def test_all_are_replaced(folder):
    write_all(folder, folder / "c")
    assert contents(folder) == dict.fromkeys(["a", "b", "c", "fresh"], "new")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_failure_on_closing_replaces_none(folder):
    with pytest.raises(OSError, match="No space"):
        write_all(folder, "/dev/full")
    assert contents(folder) == dict.fromkeys("abc", "old")


@pytest.mark.parametrize("name", ["a", "b", "c", "fresh"])
def test_a_failure_on_renaming_puts_the_old_files_back(folder, monkeypatch, name):
    replace = Path.replace

    def locked(self, target):
        if target.name == name and self.read_text() == "new":
            raise PermissionError("open in another program")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(PermissionError):
        write_all(folder, folder / "c")
    assert contents(folder) == dict.fromkeys("abc", "old")
