"""Sliders, tables and figures in a page with the book's scripts and styles. It needs no build."""

import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from alignlib import display
from alignlib.alignment import Alignment
from alignlib.display import explore, figure, picture, subplots, table
from alignlib.display.downloads import Origin, drawing

pytestmark = pytest.mark.browser

ASSETS = [Path(display.__file__).with_name(name) for name in ("explorer.js", "alignlib.css")]
ASSETS += (Path(__file__).parents[2] / "book/_static").iterdir()
PHONE = {"width": 390, "height": 800}


def wide_table(solver="QP", eps=0.1, lam=2):
    index = pd.MultiIndex.from_product([["short", "long"], range(30)], names=["set", "row"])
    values = np.full((60, 12), lam if solver == "QP" else eps)
    return table(pd.DataFrame(values, index).add_prefix("score "), "Scores", bars=["score 0"])


def panels(lam=2):
    fig, (left, middle, right) = subplots(1, 3, sharey=True)
    x = np.linspace(0, 4, 20)
    left.plot(x, lam * x, "o--", label="λ größer 翻訳")
    left.fill_between(x, 0, x, alpha=0.3)
    middle.bar([1, 2], [3, 4], label="bars")
    middle.scatter([1, 2], [1, 2], color="#d55e00")
    fig.colorbar(right.imshow([[0, 1], [2, 5]], extent=(0, 1, 0, 4), aspect="auto"))
    left.set(title=f"λ = {lam}", ylabel="height", xlabel="steps", ylim=(-1, 4))
    fig.legend(loc="outside lower center", ncols=2)
    return figure(fig, "Three panels", "A line, bars and a heat map")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    verdicts = pd.DataFrame({"claim": ["A claim of many words. " * 3], "gain": 1.0, "is": "so"})
    with pytest.MonkeyPatch.context() as patch, drawing(Origin("sample")):
        patch.setenv("ALIGNLIB_BUILD", "1")
        explorer = explore(
            wide_table,
            panels,
            solver=["QP", "FSR"],
            eps=[0.1, 0.2],
            lam=[1, 2, 3],
            presets={"Best": {"solver": "FSR", "lam": 3}},
        )
        rest = table(verdicts, "Verdicts") + picture(Alignment("a b", "x y", [(0, 1)], [0.74]))
        body = explorer.to_html() + rest._repr_html_()
    tags = {".js": '<script src="{}"></script>', ".css": '<link rel="stylesheet" href="{}">'}
    files = [path for path in ASSETS if path.suffix in tags]
    head = "".join(tags[path.suffix].format(path.as_uri()) for path in files)
    path = tmp_path_factory.mktemp("page") / "page.html"
    path.write_text(f'<!doctype html><meta charset="utf-8">{head}{body}', encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def page(page, address):
    page.goto(address)
    page.wait_for_function("!document.querySelector('.explorer-controls :disabled')")
    yield page
    assert page.faults == []


def download(page, kind):
    with page.expect_download() as started:
        page.get_by_role("link", name=kind).first.click()
    return started.value


def test_presets_move_controls_and_idle_ones_are_dimmed(page):
    assert page.locator(".explorer-idle span").all_inner_texts() == ["ε"]
    page.get_by_role("button", name="Best", pressed=False).click()
    assert page.locator("output").all_inner_texts() == ["0.1", "3"]
    assert page.locator("tbody td").first.inner_text() == "0.100"
    assert page.locator(".explorer-idle").count() == 0
    assert page.get_by_role("button", name="Best", pressed=True).count() == 1


def test_a_scrolled_table_keeps_its_place_and_its_labels_in_view(page):
    page.set_viewport_size(PHONE)
    box = page.locator(".scroll").first
    box.evaluate("box => box.scrollTo(200, 400)")
    page.locator("[name=lam]").fill("0")
    assert box.evaluate("box => [box.scrollLeft, box.scrollTop]") == [200, 400]
    corner = box.bounding_box()
    assert box.locator("thead").bounding_box()["y"] == pytest.approx(corner["y"], abs=2)
    block, row = (cell.bounding_box() for cell in box.locator("tr.first th").all()[2:])
    assert block["x"] == pytest.approx(corner["x"], abs=2)
    assert row["x"] == pytest.approx(block["x"] + block["width"], abs=2)


def test_on_a_phone_panels_stack_and_prose_takes_the_whole_width(page):
    page.set_viewport_size(PHONE)
    page.locator("[name=lam]").fill("0")
    frames = page.locator("[data-part=axes] > g:first-child").all()
    tops = [frame.bounding_box()["y"] for frame in frames]
    assert min(np.diff(tops)) > frames[0].bounding_box()["height"]
    assert page.locator("svg.plot").bounding_box()["width"] <= PHONE["width"]
    assert page.locator("svg.plot text", has_text="height").count() == 3
    assert page.locator("td.prose").bounding_box()["width"] > 330


def test_a_dark_page_prints_in_black(page):
    page.evaluate("document.documentElement.style.setProperty('--pst-color-text-base', '#eee')")
    page.emulate_media(media="print")
    label = page.locator("svg.plot text").first
    assert label.evaluate("label => getComputedStyle(label).fill") == "rgb(0, 0, 0)"


def test_printing_borrows_the_light_theme(page):
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    for media, theme in [("print", "light"), ("screen", "dark")]:
        page.emulate_media(media=media)
        page.wait_for_selector(f"html[data-theme={theme}]")


def test_a_tap_on_a_link_shows_its_probability(page):
    page.locator(".alignment .cell").click()
    page.mouse.move(0, 0)
    assert page.locator(".alignment text:visible").text_content() == "a – y: 0.74"


def test_downloads_follow_the_sliders(page):
    page.locator("[name=lam]").fill("2")
    as_csv, as_svg = download(page, "CSV"), download(page, "SVG")
    assert as_csv.suggested_filename.endswith("_sample_solver=qp_eps=0.1_lam=3.csv")
    saved = pd.read_csv(as_csv.path())
    assert saved.loc[0, ["score 0", "corpus", "lam"]].tolist() == [3, "sample", 3]
    texts = set(ElementTree.parse(as_svg.path()).getroot().itertext())
    assert {"λ = 3", "Corpus: sample. Settings: lam = 3."} <= texts


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler")
def test_the_pdf_made_in_the_page_looks_like_matplotlibs(page, tmp_path):
    download(page, "PDF").save_as(tmp_path / "page.pdf")
    panels().save(tmp_path / "kernel.pdf")
    for name in ("page", "kernel"):
        command = ["pdftoppm", "-png", "-singlefile", "-r", "40", "-W", "288", f"{name}.pdf", name]
        complaints = subprocess.run(command, cwd=tmp_path, capture_output=True).stderr
        assert name == "kernel" or complaints == b""
    ours, theirs = (imread(tmp_path / f"{name}.png") for name in ("page", "kernel"))
    assert np.abs(ours - theirs).mean() < 0.12 * np.abs(1 - theirs).mean()
