"""The build never shows a stale result, and fails when a cell does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
CELL = """
import alignlib
from alignlib.corpus import load_corpus
with open("runs.txt", "a") as runs:
    runs.write("x")
print(f"version {alignlib.__version__} on {load_corpus().name}.")
"""


@pytest.fixture
def build(tmp_path):
    """Builds a one-cell book with the real settings and its own copy of the library."""
    for folder in ("alignlib", "book/alignbook", "book/_static"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.nb?"))
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "book/reference").mkdir()
    (tmp_path / "book/reference/references.bib").touch()
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: page\n")

    def run(source, **environment):
        cells = [nbformat.v4.new_markdown_cell("# Page"), nbformat.v4.new_code_cell(source)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        page = tmp_path / "page.ipynb"
        if not page.exists() or nbformat.read(page, 4).cells[1].source != source:
            nbformat.write(
                nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), page
            )
        command = [Path(sys.executable).with_name("jupyter-book"), "build", tmp_path, "-W", "-q"]
        environment = os.environ | {"PYTHONPATH": f"{tmp_path}:{tmp_path / 'book'}", **environment}
        subprocess.run(command, env=environment, check=True)
        return (tmp_path / "_build/html/page.html").read_text(encoding="utf-8")

    return run


def test_a_changed_corpus_or_library_runs_the_page_again(build, tmp_path):
    assert "on sample." in build(CELL, ALIGNLIB_CORPUS="sample")
    build(CELL, ALIGNLIB_CORPUS="sample")
    assert (tmp_path / "runs.txt").read_text() == "x"
    assert "on sample-fr-en." in build(CELL, ALIGNLIB_CORPUS="sample-fr-en")
    with open(tmp_path / "alignlib/__init__.py", "a") as source:
        source.write('__version__ = "99"\n')
    assert "version 99 on" in build(CELL, ALIGNLIB_CORPUS="sample-fr-en")


@pytest.mark.parametrize("source", ["1 / 0", "import warnings; warnings.warn('careful')"])
def test_a_failing_cell_fails_every_build(build, source):
    for _ in range(2):
        with pytest.raises(subprocess.CalledProcessError):
            build(source)


def test_a_passing_warning_is_not_remembered(build):
    source = "import os, sys; sys.stderr.write(os.environ.get('NOISE', '')); print('quiet', 6 * 7)"
    with pytest.raises(subprocess.CalledProcessError):
        build(source, NOISE="The machine is busy")
    assert "quiet 42" in build(source)
