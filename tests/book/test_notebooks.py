"""What can be checked without running the chapters."""

import re
from pathlib import Path

import nbformat
import pytest

BOOK = Path(__file__).parents[2] / "book"
NOTEBOOKS = sorted([*BOOK.glob("*.ipynb"), *BOOK.glob("[a-z]*/*.ipynb")])
CHAPTERS = [path for path in NOTEBOOKS if path.parent.name not in ("book", "reference")]
BIBLIOGRAPHY = BOOK / "reference/references.bib"
ENTRIES = dict(re.findall(r"^@\w+\{(\w+),(.*?)^\}", BIBLIOGRAPHY.read_text("utf-8"), re.M | re.S))
MAX_LINES = 40


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def cells_of(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def prose_of(path):
    if path.suffix == ".md":
        return path.read_text("utf-8")
    return "\n".join(cell.source for cell in cells_of(path, "markdown"))


@each(NOTEBOOKS)
def test_notebook_is_clean_and_in_the_contents(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert (
        path.relative_to(BOOK).with_suffix("").as_posix() in (BOOK.parent / "_toc.yml").read_text()
    )


@each(NOTEBOOKS)
def test_cells_are_short_and_keep_no_result_past_an_edit(path):
    for cell in cells_of(path, "code"):
        assert len(cell.source.splitlines()) <= MAX_LINES, cell.source[:200]
        assert not re.search(r"functools(\.| import .*)\b(lru_)?cache\b", cell.source)


@each(CHAPTERS)
def test_chapter_ends_with_a_summary_and_solved_exercises(path):
    assert re.findall(r"^## (.*)", prose_of(path), re.M)[-2:] == ["Summary", "Exercises"]
    cells = nbformat.read(path, 4).cells
    start = next(n for n, cell in enumerate(cells) if "## Exercises" in cell.source)
    solutions = [cell for cell in cells[start:] if "hide-cell" in cell.metadata.get("tags", ())]
    assert len(solutions) in (2, 3)
    for cell in solutions:
        assert cell.cell_type == "code"
        assert cell.metadata.mystnb.code_prompt_show == "Show the solution"


@each(CHAPTERS)
def test_most_of_a_chapters_code_is_visible(path):
    lines = {True: 0, False: 0}
    for cell in cells_of(path, "code"):
        is_hidden = bool({"hide-input", "remove-input"} & set(cell.metadata.get("tags", ())))
        lines[is_hidden] += len(cell.source.splitlines())
    assert lines[True] < lines[False]


@each(NOTEBOOKS)
def test_jupyterlab_can_resolve_every_reference(path):
    """It knows no other file's labels, so citations and other chapters' equations are links."""
    prose = prose_of(path)
    assert re.findall(r"\{(?:cite[:\w]*|ref|numref|doc)\}`.*?`", prose) == []
    labels = re.findall(r"(?:\$\$ *\(|:label: *)([\w-]+)", prose)
    assert set(re.findall(r"\{eq\}`(.*?)`", prose)) <= set(labels)


@each([*NOTEBOOKS, *sorted(BOOK.glob("reference/**/*.md"))])
def test_citations_lead_to_an_entry(path):
    for file, key in re.findall(r"\]\(([\w./]*references\.bib)#(\w+)\)", prose_of(path)):
        if (path.stem, key) != ("contributing", "key"):
            assert (path.parent / file).resolve() == BIBLIOGRAPHY.resolve() and key in ENTRIES


def test_every_entry_of_the_bibliography_has_a_link():
    assert [key for key, fields in ENTRIES.items() if "url = {http" not in fields] == []
