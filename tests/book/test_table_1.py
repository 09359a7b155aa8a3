"""Table 1's sliders give the library's numbers, in the built page and in JupyterLab."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from alignlib.corpus import load_corpus
from alignlib.display import recorded
from alignlib.metrics import Reference, evaluate
from alignlib.problem import TrainingSet
from alignlib.selection import near_length

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
CELLS = """rows => rows.map(row =>
  [...row.querySelectorAll("td:not(.published)")].slice(0, 5).map(cell => +cell.textContent))"""


@cache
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


def distance(eps, lam, n):
    published = recorded("published-table-1").loc[:, "precision":"sqLoss"].to_numpy()
    printed = published > 0
    return np.exp(abs(np.log(library_table(eps, lam, n)[printed] / published[printed])).mean())


def assert_shows(view, eps, lam, n):
    view.get_by_text(f"ε = {eps}, λ = {lam}, n = {n},").wait_for(timeout=120_000)
    shown = np.array(view.locator("tbody tr").evaluate_all(CELLS))
    assert shown.shape == (24, 5)
    assert (abs(shown - library_table(eps, lam, n)) <= [5.1e-4] * 4 + [0.051]).all()
    view.get_by_text(f"a typical factor of {distance(eps, lam, n):.2f}.").wait_for()


def test_built_page_follows_the_keyboard(page):
    page.goto((ROOT / "_build/html/book/alignments/table-1.html").as_uri())
    page.wait_for_selector("input[name=n]:enabled")
    for name, keys in {"eps": ["End"], "lam": ["Home", "ArrowRight"], "n": ["ArrowRight"]}.items():
        for key in keys:
            page.locator(f"input[name={name}]").press(key)
    assert_shows(page.locator(".explorer"), 0.2, 4, 6)

    with page.expect_download() as download:
        page.locator(".explorer-view").get_by_role("link", name="CSV").click()
    saved = pd.read_csv(download.value.path())
    assert np.allclose(saved["F ours"], library_table(0.2, 4, 6)[:, 2])
    assert page.faults == []


def test_the_closest_position_is_no_further_than_others(page):
    page.goto((ROOT / "_build/html/book/alignments/table-1.html").as_uri())
    page.wait_for_selector("input[name=n]:enabled")

    def factor():
        text = page.locator(".explorer-view").first.inner_text()
        return float(text.split()[-1].rstrip("."))

    on_dev = factor()
    page.get_by_role("button", name="Closest to the published table").click()
    caption = page.get_by_text("Our figures over the published ones, at ").last.inner_text()
    position = caption.split(", at ")[1].partition(", n = ")[0]
    page.locator(".explorer").get_by_text(f"Table 1 at {position}, n = 4,").wait_for()
    closest = factor()
    assert 1 <= closest <= on_dev
    page.locator("input[name=lam]").press("End")
    page.get_by_text("λ = 64, n = 4,").wait_for()
    assert factor() >= closest


def test_live_sliders_in_jupyterlab(page, run_in_lab):
    run_in_lab("alignments/table-1")
    for name, key in {"eps": "ArrowLeft", "lam": "ArrowLeft", "n": "ArrowRight"}.items():
        for _ in range(5):  # to the end of the slider
            page.locator(f".control-{name} .noUi-handle").press(key)
    assert_shows(page.locator(".explorer"), 0.01, 2, 8)

    page.locator(".control-lam input").fill("20")
    page.locator(".control-lam input").press("Enter")
    assert_shows(page.locator(".explorer"), 0.01, 20, 8)
