"""The form of the chapter "Your own data", with the chapter's own report behind it."""

import csv
import html
import io
import json
import re
from urllib.request import urlopen

import pytest

from alignlib.display import upload as uploading
from alignlib.display.own_data import own_data_form
from tests.examples import ROOT

NOUNS = {"house": "maison", "table": "tableau", "=sum": "=somme", "<script>": "$x$", "water": "eau"}
VERBS = {"sees": "voit", "likes": "aime", "finds": "trouve", "wants": "déçoit"}
PAIRS = [
    (f"{a} {verb} {b}", f"{NOUNS[a]} {VERBS[verb]} {NOUNS[b]}")
    for a in NOUNS
    for verb in VERBS
    for b in NOUNS
]
TABLE = "en\tfr\n" + "".join(f"{source}\t{target}\n" for source, target in PAIRS)
SIDES = ["\n".join(side) for side in zip(*PAIRS, strict=True)]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The chapter's report, after a run on the smallest corpus allowed."""
    tiny = tmp_path_factory.mktemp("own") / "tiny.txt"
    tiny.write_text("".join(f"a{n} ||| b{n}\n" for n in range(10)))
    notebook = json.loads((ROOT / "book" / "using" / "own-data.ipynb").read_text("utf-8"))
    names = {"__name__": "__main__"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALIGNLIB_CORPUS", str(tiny))
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)
    return names["report"]


@pytest.fixture
def form(report):
    return own_data_form(report)


def upload(form, role, name, content):
    form.uploads[role].receive({"id": 1, "name": name, "size": len(content)})
    for start in range(0, len(content), 1000):
        form.uploads[role].receive({"id": 1}, content[start : start + 1000])
    return form.preview.value


def learn(form, sentence="", translation=""):
    form.sentence.value, form.translation.value = sentence, translation
    form.button.click()
    return form.result.value


def test_an_upload_gives_translations_links_paths_and_a_glossary(form):
    refused = upload(form, "source", "mine.tsv", TABLE.encode("utf-16"))
    assert ">mine.tsv, line 1" in refused and "“Encoding”" in refused and "--enc" not in refused
    form.menus["encoding"].value, form.menus["tokenize"].value = "utf-16", False
    assert "maison voit maison" in form.preview.value and "line 1; source is" in form.preview.value
    page = learn(form, "House likes water", "maison aime eau")
    assert "mine.tsv, English to French" in page
    assert re.search(r">house</t.><td[^>]*>maison<", page)
    assert "house – maison, likes – aime, water – eau" in page
    assert "Coefficient paths for" in page and "too little to learn from" in page
    assert "<script>" not in page + form.preview.value
    exported = re.search(r'download="glossary.csv" href="(data:[^"]*)"', page)[1]
    with urlopen(html.unescape(exported)) as data:
        rows = csv.reader(io.StringIO(data.read().decode("utf-8-sig")))
    assert {("house", "maison"), ("'=sum", "'=somme")} <= {tuple(row[:2]) for row in rows}


def test_a_new_source_leaves_nothing_of_the_last_corpus(form, write):
    assert "the source file too" in upload(form, "target", "b.fr", SIDES[1].encode("cp1252"))
    upload(form, "source", "a.en", SIDES[0].encode("cp1252"))
    form.menus["encoding"].value = "cp1252"
    assert "a.en and b.fr" in learn(form)
    upload(form, "source", "next.tsv", TABLE.encode())
    assert not form.result.value and not form.paths["target"].value
    assert "déçoit" in learn(form, "house wants water")
    form.paths["source"].value = f' "{write("on disk, quoted.tsv", TABLE)}" '
    page = learn(form, "utterly unknown")
    assert "quoted.tsv" in page and "too little evidence" in page and "similar training" in page


def test_columns_and_languages_are_chosen_by_controls(form):
    rows = "".join(f"{n};{a};{b}\n" for n, (a, b) in enumerate(PAIRS))
    assert "“Header”" in upload(form, "source", "a.csv", f"Nr;Text;Übersetzung\n{rows}".encode())
    form.menus["header"].value = True
    assert "“Source column”" in form.preview.value
    form.menus["source_column"].label = "3: Übersetzung"
    form.menus["target_column"].label = "2: Text"
    form.languages[0].value, form.languages[1].value = "French", "en"
    assert re.search(r"maison voit maison.*house sees house", form.preview.value, re.DOTALL)
    assert "French to English" in learn(form)
    form.menus["header"].value = False
    assert not form.result.value


def test_an_upload_past_the_limit_is_refused_and_the_next_works(form, monkeypatch):
    monkeypatch.setattr(uploading, "MAX_BYTES", 10_000)
    upload(form, "source", "first.tsv", TABLE.encode())
    form.uploads["source"].receive({"id": 2, "name": "big.tsv", "size": 10_001})
    assert "big.tsv was not uploaded" in form.preview.value
    assert "has not finished" in learn(form)
    assert "maison voit maison" in upload(form, "source", "small.tsv", TABLE.encode())


def test_bad_input_is_a_message(form):
    assert "no sentence pairs" in upload(form, "source", "empty.tsv", b"")
    upload(form, "source", "a.tsv", TABLE.encode())
    assert "may have 200 tokens" in learn(form, "word " * 201)
    form.paths["source"].value = "nowhere.tmx"
    assert "nowhere.tmx: No such file" in learn(form)


def test_the_built_page_has_no_controls(monkeypatch):
    monkeypatch.setenv("ALIGNLIB_BUILD", "1")
    assert "make lab" in own_data_form(print).html
