"""Table 1's sliders give the library's numbers, in the built page and in JupyterLab."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from alignlib.corpus import load_corpus
from alignlib.metrics import Reference, evaluate
from alignlib.problem import TrainingSet
from alignlib.selection import near_length

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
CELLS = """rows => rows.map(row =>
  [...row.querySelectorAll("td:not(.published)")].slice(0, 5).map(cell => +cell.textContent))"""


def library_table(eps, lam, n):
    corpus = load_corpus()
    training = TrainingSet(corpus.train)
    reference = Reference.of(corpus, training)
    rows = []
    blocks = [(10, "dynamic", n), (20, "dynamic", n), (20, "sentence", 50), (20, "sentence", 100)]
    for length, *selection in blocks:
        problems = [
            training.problem(*pair, *selection) for pair in near_length(corpus.test, length, 10)
        ]
        for setting in [("ridge", lam), ("lasso", lam), ("stagewise", eps)]:
            scores = []
            for p in problems:
                H = p.solve(*setting)
                forms = (H, H.symmetrized(p.reverse().solve(*setting)))
                scores.append([list(evaluate(form, p, reference).values()) for form in forms])
            rows.extend(np.mean(scores, axis=0))
    return np.array(rows)


def assert_shows(view, eps, lam, n):
    view.get_by_text(f"ε = {eps}, λ = {lam}, n = {n},").wait_for(timeout=120_000)
    shown = np.array(view.locator("tbody tr").evaluate_all(CELLS))
    assert shown.shape == (24, 5)
    assert (abs(shown - library_table(eps, lam, n)) <= [5.1e-4] * 4 + [0.051]).all()


def test_built_page_follows_the_keyboard(page):
    page.goto((ROOT / "_build/html/book/alignments/table-1.html").as_uri())
    page.wait_for_selector("input[name=n]:enabled")
    for name, keys in {"eps": ["End"], "lam": ["Home", "ArrowRight"], "n": ["ArrowRight"]}.items():
        for key in keys:
            page.locator(f"input[name={name}]").press(key)
    assert_shows(page.locator(".explorer-view"), 0.2, 4, 6)

    with page.expect_download() as download:
        page.locator(".explorer-view").get_by_role("link", name="CSV").click()
    saved = pd.read_csv(download.value.path())
    assert np.allclose(saved["F ours"], library_table(0.2, 4, 6)[:, 2])
    assert page.faults == []


@pytest.fixture
def lab(tmp_path):
    """The address and token of a JupyterLab that serves a copy of the book."""
    shutil.copytree(ROOT / "book", tmp_path / "book")
    settings = tmp_path / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # Draw the cells that are off screen too.
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "workspaces"),
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            while not list(tmp_path.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.2)
            yield (
                json.loads(next(tmp_path.glob("runtime/jpserver-*.json")).read_text())["port"],
                token,
            )
        finally:
            server.terminate()


def test_live_sliders_in_jupyterlab(page, lab):
    port, token = lab
    page.set_default_timeout(180_000)
    page.goto(f"http://127.0.0.1:{port}/lab/tree/book/alignments/table-1.ipynb?token={token}")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    assert page.locator("[data-mime-type='application/vnd.jupyter.error']").count() == 0
    for name, key in {"eps": "ArrowLeft", "lam": "ArrowLeft", "n": "ArrowRight"}.items():
        for _ in range(5):  # to the end of the slider
            page.locator(f".control-{name} .noUi-handle").press(key)
    assert_shows(page.locator(".explorer-view"), 0.01, 2, 8)
