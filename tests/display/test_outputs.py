import base64
import gzip
import json
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from alignlib.display import explore, figure, say, subplots, table

WORDS = ["<script>alert(1)</script>", "$x^$", "=SUM(A1)", "50% a_b", "翻訳"]


def test_words_stay_text_in_tables_and_exports(tmp_path):
    data = pd.DataFrame({"word": WORDS, "weight": [-0.123456789, 1, 2, 3, None]})
    shown = table(data, WORDS[0])
    assert "<script" not in shown.html + say(WORDS[0], label=WORDS[0]).html
    assert shown.data is data
    shown.save(tmp_path / "t.csv")
    saved = pd.read_csv(tmp_path / "t.csv")
    assert saved["word"].tolist() == [w.replace("=", "'=") for w in WORDS]
    pd.testing.assert_series_equal(saved["weight"], data["weight"])
    shown.save(tmp_path / "t.tex")
    latex = (tmp_path / "t.tex").read_text(encoding="utf-8")
    assert r"50\% a\_b & 3.000 \\" in latex and r"\$x\textasciicircum{}\$" in latex
    with pytest.raises(ValueError, match="path"):
        shown.save(tmp_path / "t.xlsx")


def test_grouped_rows_and_columns_export_in_full():
    index = pd.MultiIndex.from_product([["long"], ["L2", "QP"]], names=["set", "method"])
    columns = pd.MultiIndex.from_product([["F"], ["ours", "paper"]])
    shown = table(pd.DataFrame([[1.0, 2.0], [3.0, 4.0]], index, columns), "F", {"paper": ".1f"})
    assert shown.csv.splitlines()[::2] == ["set,method,F ours,F paper", "long,QP,3.0,4.0"]
    assert re.findall(r"<td.*?>(.*?)</td>", shown.html) == ["1.000", "2.0", "3.000", "4.0"]


@pytest.mark.filterwarnings("error")
def test_words_stay_text_in_plots():
    fig, ax = subplots()
    ax.barh(WORDS, [1, 10, 100, 5, 5], log=True)
    drawn = ElementTree.fromstring(
        figure(fig, "A <caption>", 'Five "bars"').html.replace("xlink:", "")
    )
    assert {*WORDS, "100"} <= {text.text for text in drawn.iter("text")}
    assert drawn.find(".//svg").get("aria-label") == 'Five "bars"'


def product(lam=2, n=10):
    return f"product {lam * n}"


def test_the_built_page_holds_a_frame_for_every_position(monkeypatch):
    monkeypatch.setenv("ALIGNLIB_BUILD", "1")
    explorer = explore(product, lambda word: word, lam=[1, 2, 3], n=[10, 20], word=WORDS)
    html = explorer._repr_mimebundle_()["text/html"]
    assert '<p dir="auto">product 20</p>' in html and html.count("<script") == 1
    data = json.loads(gzip.decompress(base64.b64decode(re.search('gzip">(.*?)<', html)[1])))
    numbers, words = (view["frames"] for view in data["views"])
    assert (len(numbers), len(words)) == (6, 5)
    assert "product 60" in data["lines"][numbers["2,1"][0]]


def test_widgets_compute_on_demand_and_never_keep_old_numbers():
    controls, panel = (
        explore(lambda lam=2: f"inverse {1 / lam}", lam=[0, 2, 4]).to_widget().children
    )
    controls.children[0].index = 2
    assert "inverse 0.25" in panel.value
    with pytest.raises(ZeroDivisionError):
        controls.children[0].index = 0
    assert "inverse" not in panel.value and "ZeroDivisionError" in panel.value


@pytest.mark.parametrize("bad", [{"lam": []}, {"lam": 3}, {"lam": [5, 6]}, {"eps": [1]}])
def test_bad_controls_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        explore(product, **bad)
