"""The form of the chapter "Your own data", with the chapter's own report behind it."""

import csv
import html
import io
import json
import re
from datetime import UTC, datetime
from urllib.parse import unquote

import pytest

from alignlib.display.own_data import own_data_form
from tests.examples import ROOT

NOUNS = {"house": "maison", "table": "tableau", "=sum": "=somme", "<script>": "$x$", "water": "eau"}
VERBS = {"sees": "voit", "likes": "aime", "finds": "trouve", "wants": "veut"}
PAIRS = [
    (f"{a} {verb} {b}", f"{NOUNS[a]} {VERBS[verb]} {NOUNS[b]}")
    for a in NOUNS
    for verb in VERBS
    for b in NOUNS
]
TABLE = "en\tfr\n" + "".join(f"{source}\t{target}\n" for source, target in PAIRS)


@pytest.fixture
def form(write, monkeypatch):
    """Run the chapter on the smallest corpus allowed, and return a form for its report."""
    tiny = write("tiny.txt", "".join(f"a{n} ||| b{n}\n" for n in range(10)))
    monkeypatch.setenv("ALIGNLIB_CORPUS", str(tiny))
    notebook = json.loads((ROOT / "book" / "using" / "own-data.ipynb").read_text("utf-8"))
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    return own_data_form(names["report"])


def upload(form, role, name, content):
    file = {"name": name, "type": "", "size": len(content), "last_modified": datetime.now(UTC)}
    form.uploads[role].value = [{**file, "content": memoryview(content)}]


def learn(form, **typed):
    for name, text in typed.items():
        form.fields[name].value = text
    form.button.click()
    return form.result.value


def test_an_upload_gives_translations_links_paths_and_a_glossary(form):
    upload(form, "source", "mine.tsv", TABLE.encode("utf-16"))
    assert "mine.tsv, line 1" in learn(form) and "/source/" not in form.result.value
    page = learn(
        form,
        options="encoding=utf-16, tokenize=no",
        sentence="House likes water",
        translation="maison aime eau",
    )
    assert "mine.tsv, English to French" in page
    assert re.search(r">house</td><td[^>]*>maison<", page)
    assert "house – maison, likes – aime, water – eau" in page
    assert "Coefficient paths for" in page
    assert "<script>" not in page
    exported = re.search(r'download="glossary.csv" href="data:[^,]*,([^"]*)"', page)[1]
    rows = csv.reader(io.StringIO(unquote(html.unescape(exported))))
    assert {("house", "maison"), ("'=sum", "'=somme")} <= {tuple(row[:2]) for row in rows}


def test_two_uploads_then_a_path(form, write):
    sides = ["\n".join(side).encode() for side in zip(*PAIRS, strict=True)]
    upload(form, "target", "b.fr", sides[1])
    assert "upload the source file too" in learn(form)
    upload(form, "source", "a.en", sides[0])
    assert "a.en and b.fr" in learn(form)
    page = learn(form, path=str(write("disk.tsv", TABLE)), sentence="utterly unknown")
    assert (
        "disk.tsv" in page and "too little evidence" in page and "a similar training pair" in page
    )


def test_bad_input_is_a_message(form):
    assert "may have 200 tokens" in learn(form, sentence="word " * 201)
    assert "nowhere.tmx" in learn(form, path="nowhere.tmx")


def test_the_built_page_has_no_controls(monkeypatch):
    monkeypatch.setenv("ALIGNLIB_BUILD", "1")
    assert "make lab" in own_data_form(print).html
