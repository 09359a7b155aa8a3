"""The form of the chapter "Your own data", used in JupyterLab as a reader would use it."""

from itertools import product

import pandas as pd
import pytest

from alignlib.display.upload import MAX_BYTES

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


def test_uploads_controls_paths_and_a_glossary(page, run_in_lab, tmp_path):
    rows = "".join(f"{a}\t{b}\n" for a, b in PAIRS)
    (tmp_path / "mine.tsv").write_text(f"en\tfr\n{rows}", "cp1252")
    # Jupyter's server drops the connection on a message of 10 MiB.
    (tmp_path / "large.tsv").write_text(f"en\tde\n{'word\tWort\n' * 1_300_000}last\n", "utf-8")
    with (tmp_path / "huge.tsv").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    sides = [tmp_path / "disk.fr", tmp_path / "disk.en"]
    for path, side in zip(sides, (1, 0), strict=True):
        path.write_text("".join(f"{pair[side]}\n" for pair in PAIRS), "utf-8")
    run_in_lab("using/own-data")
    form = page.locator(".own-data-form")
    preview, result = form.locator(".own-data-preview"), form.locator(".own-data-result")

    def upload(name, expected):
        with page.expect_file_chooser() as chooser:
            form.get_by_role("button", name="Source or pairs").click()
        chooser.value.set_files(tmp_path / name)
        preview.get_by_text(expected).first.wait_for()

    def learn(expected, **typed):
        for name, text in typed.items():
            form.get_by_role("textbox", name=name, exact=True).fill(text)
        form.get_by_role("button", name="Learn").click()
        result.get_by_text(expected).wait_for()

    upload("huge.tsv", "huge.tsv was not uploaded")
    upload("large.tsv", "Wort")
    learn("large.tsv, line 1300002")  # Its very last line arrived.

    upload("mine.tsv", "give its “Encoding”")
    assert not result.inner_text().strip()
    form.get_by_label("Encoding", exact=True).select_option("cp1252")
    preview.get_by_text("maison voit école.").wait_for()
    learn(
        "mine.tsv, English to French", Sentence="School likes water.", Translation="École aime eau."
    )
    assert result.get_by_role("img", name="school – école, likes – aime, water – eau").count()
    assert result.get_by_role("img", name="Coefficient paths").count()

    with page.expect_download() as download:
        result.get_by_role("link", name="entries as CSV").click()
    glossary = pd.read_csv(download.value.path())
    assert dict(zip(glossary["source"], glossary["target"], strict=True)) == NOUNS | VERBS

    for hint, path in zip(("path of the source", "path of the translations"), sides, strict=True):
        form.get_by_placeholder(hint).fill(f'"{path}"')
        form.get_by_placeholder(hint).press("Enter")
        preview.get_by_text("second file" if path == sides[0] else "target: English").wait_for()
    learn("French to English", Sentence="", Translation="")
    assert "école" in result.inner_text()  # The last corpus's encoding is gone.

    form.get_by_role("textbox", name="Sentence").fill("Jardin")
    form.get_by_role("textbox", name="Sentence").press("Enter")
    result.locator("dd:text-is('jardin')").wait_for()
