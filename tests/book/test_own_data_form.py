"""The form of the chapter "Your own data", used in JupyterLab as a reader would use it."""

from itertools import product

import pandas as pd
import pytest

pytestmark = pytest.mark.browser

NOUNS = {"house": "maison", "school": "école", "water": "eau", "garden": "jardin", "book": "livre"}
VERBS = {"sees": "voit", "likes": "aime", "finds": "trouve", "wants": "veut"}
PAIRS = [
    (f"{a} {verb} {b}.", f"{NOUNS[a]} {VERBS[verb]} {NOUNS[b]}.")
    for a, verb, b in product(NOUNS, VERBS, NOUNS)
]


@pytest.fixture(autouse=True)
def small_example(monkeypatch):
    monkeypatch.setenv("ALIGNLIB_CORPUS", "sample")


def test_upload_path_sentence_and_glossary(page, run_in_lab, tmp_path):
    table = tmp_path / "mine.tsv"
    table.write_text("".join(f"{a}\t{b}\n" for a, b in [("en", "fr"), *PAIRS]), "utf-8")
    sides = [tmp_path / "disk.fr", tmp_path / "disk.en"]
    for path, side in zip(sides, (1, 0), strict=True):
        path.write_text("".join(f"{pair[side]}\n" for pair in PAIRS), "utf-8")
    run_in_lab("using/own-data")
    form, result = page.locator(".own-data-form"), page.locator(".own-data-result")

    def learn(expected, **typed):
        for name, text in typed.items():
            form.get_by_role("textbox", name=name).fill(text)
        form.get_by_role("button", name="Learn").click()
        result.get_by_text(expected).wait_for()

    with page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Source or pairs").click()
    chooser.value.set_files(table)
    form.get_by_text("mine.tsv").wait_for()
    learn(
        "mine.tsv, English to French", sentence="School likes water.", translation="École aime eau."
    )
    assert result.get_by_role("img", name="school – école, likes – aime, water – eau").is_visible()
    assert result.get_by_role("img", name="Coefficient paths").is_visible()

    with page.expect_download() as download:
        result.get_by_role("link", name="entries as CSV").click()
    glossary = pd.read_csv(download.value.path())
    assert dict(zip(glossary["source"], glossary["target"], strict=True)) == NOUNS | VERBS

    learn("Problem", path=str(tmp_path / "missing.tmx"))
    learn("French to English", path=",".join(map(str, sides)))
    assert form.get_by_text("mine.tsv").count() == 0

    form.get_by_role("textbox", name="sentence").fill("Jardin")
    form.get_by_role("textbox", name="sentence").press("Enter")
    result.locator("dd:text-is('jardin')").wait_for()
