"""Every built page, opened from file:// with no kernel."""

import base64
import gzip
import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
SOURCES = [path for pattern in ("*.ipynb", "*.md") for path in (ROOT / "book").rglob(pattern)]
PAGES = sorted(
    str(p.relative_to(ROOT).with_suffix(".html"))
    for p in SOURCES
    if "/." not in str(p.relative_to(ROOT))
)

# Moves each control through all its values, under each choice of each menu if need be.
IDLE_CONTROLS = """explorer => {
  const controls = [...explorer.querySelectorAll(".explorer-controls [name]")];
  const shown = () => [...explorer.querySelectorAll(".explorer-view")]
    .map(view => view.innerHTML.replace(/<span class="downloads".*/g, "")).join();
  const sweep = (control, look) => {
    const start = control.value, size = control.length ?? Number(control.max) + 1;
    const move = value => { control.value = value; control.dispatchEvent(new Event("input")); };
    const seen = Array.from({length: size}, (_, value) => (move(value), look()));
    move(start);
    return seen;
  };
  const acts = control => new Set(sweep(control, shown)).size > 1;
  const menus = controls.filter(control => control.length);
  return controls
    .filter(c => !acts(c) && !menus.some(m => sweep(m, () => acts(c)).includes(true)))
    .map(c => c.name);
}"""


def open_page(page, name):
    page.goto((ROOT / "_build" / "html" / name).as_uri())
    page.wait_for_function("!document.querySelector('.explorer-controls :disabled')")


@pytest.mark.parametrize("name", PAGES)
def test_page(page, name):
    assert (ROOT / "_build" / "html" / name).stat().st_size < 5e6
    open_page(page, name)
    for explorer in page.locator("div.explorer").all():
        assert explorer.evaluate(IDLE_CONTROLS) == []
    assert page.locator("script[type*='jupyter.widget'], mjx-merror, .stderr").count() == 0
    assert page.locator("article img:not([alt]), svg.plot:not([aria-label])").count() == 0
    if page.locator("article .math").count():
        page.wait_for_selector("mjx-container", state="attached")

    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= 390")
    assert page.faults == []


@pytest.mark.parametrize("name", PAGES)
def test_numbers_and_downloads_in_every_frame(name):
    html = (ROOT / "_build" / "html" / name).read_text(encoding="utf-8")
    names = re.findall(r'<a download="(.+?)"', html)
    assert [name for name in names if names.count(name) > 1] == []
    for packed in re.findall('application/gzip">(.*?)<', html):
        html += "\n".join(json.loads(gzip.decompress(base64.b64decode(packed)))["lines"])
    for file in map(unquote, re.findall('"data:text/csv,(.*?)"', html)):
        assert re.findall(r"'[-+]\d+\.\d+|\d \[[-+]?\d.*?\]", file) == [], "numbers saved as text"
    text = re.sub("<[^>]*>", " ", html)
    assert re.findall(r".{0,40}(?<!\w)[-−]0\.0+(?!\d)", text) == []


def test_the_first_frame_shows_without_javascript(browser):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto((ROOT / "_build/html/book/alignments/table-1.html").as_uri(), timeout=0)
    assert page.locator("div.explorer").first.locator("tbody tr").count() >= 24
    assert page.locator("input[name=lam]").first.is_disabled()


def test_the_menu_opens_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    open_page(page, "book/index.html")
    page.locator("button.primary-toggle:visible").first.click()
    page.locator(".bd-sidebar-primary a:visible, dialog a:visible").filter(
        has_text="Table 1"
    ).click()
    page.wait_for_url("**/table-1.html")
    assert page.faults == []
