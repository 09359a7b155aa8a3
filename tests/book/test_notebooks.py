"""What can be checked without running the chapters."""

from pathlib import Path

import nbformat
import pytest

BOOK = Path(__file__).parents[2] / "book"
NOTEBOOKS = sorted([*BOOK.glob("*.ipynb"), *BOOK.glob("[a-z]*/*.ipynb")])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_is_clean_and_in_the_contents(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert (
        path.relative_to(BOOK).with_suffix("").as_posix() in (BOOK.parent / "_toc.yml").read_text()
    )
    if path.parent.name not in ("book", "reference"):
        prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        assert "## Summary" in prose and "## Exercise" in prose
