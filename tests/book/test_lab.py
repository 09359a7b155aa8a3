"""Sliders under a kernel, in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CELLS = [
    """import time
from alignlib._support.progress import progress
from alignlib.display import explore, figure, subplots
from alignlib.experiments import remembered
for _ in progress(range(7), "waiting"): time.sleep(0.5)""",
    'sentence = "old"',
    """shouted = sentence.upper()
@remembered
def repeated(lam): return f"{sentence} × {lam}"
def view(lam=2): return [f"{shouted}: {repeated(lam)}", figure(subplots()[0], "Axes", "Axes")]
explore(view, lam=[1, 2, 4])""",
]


def rerun(page, place, source=None):
    page.evaluate(
        """([place, source]) => {
          const notebook = jupyterapp.shell.currentWidget.content;
          notebook.activeCellIndex = place;
          if (source) notebook.activeCell.model.sharedModel.setSource(source);
          return jupyterapp.commands.execute("notebook:run-cell");
        }""",
        [place, source],
    )


def test_a_slider_through_edits_typing_and_a_restart(page, run_in_lab, tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "book/a.ipynb"
    )
    run_in_lab("a")
    shown, number = page.locator(".explorer-view p"), page.locator(".control-lam input")
    expect(shown).to_have_text("OLD: old × 2")
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert "waiting" not in page.locator(".jp-OutputArea").first.inner_text()

    rerun(page, 1, 'sentence = "new"')
    page.locator(".control-lam .noUi-handle").press("ArrowRight")
    expect(shown).to_have_text("OLD: old × 4")
    rerun(page, 2)
    expect(shown).to_have_text("NEW: new × 2")

    number.fill("20")
    number.press("Enter")
    expect(shown).to_have_text("NEW: new × 20")
    number.fill("many")
    number.press("Enter")
    expect(page.locator(".explorer-note")).to_contain_text("λ must be a number above 0")
    expect(number).to_have_value("20")
    with page.expect_download() as started:
        page.get_by_role("link", name="PDF").click()
    assert started.value.suggested_filename.endswith("lam=20.pdf")
    assert started.value.path().read_bytes().startswith(b"%PDF")

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    notice = "getComputedStyle(document.querySelector('.explorer'), '::before').content"
    page.wait_for_function(f"{notice}.includes('Run All Cells')")


def test_a_chapters_sliders_stay_all_old_after_its_sentence_changes(page, run_in_lab, tmp_path):
    cells = nbformat.read(tmp_path / "book/alignments/regression.ipynb", 4).cells
    place = next(n for n, cell in enumerate(cells) if cell.source.startswith("sentence = "))
    run_in_lab("alignments/regression")
    explorer = page.locator(".explorer").first
    handle, link = explorer.locator(".noUi-handle").first, explorer.locator("a[download]").first

    def move(key):
        name = link.get_attribute("download")
        handle.press(key)
        expect(link).not_to_have_attribute("download", name)
        return explorer.locator(".explorer-view").first.inner_html()

    before = move("ArrowRight")
    move("ArrowLeft")
    rest = cells[place].source.partition("\n")[2]
    rerun(page, place, f'sentence = "The page was not found."\n{rest}')
    expect(page.locator(".jp-Cell").nth(place).locator("dl")).to_contain_text("page was not found")
    assert move("ArrowRight") == before
    assert "bicici2010l1" not in page.locator(".jp-Notebook").inner_text()
