import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from alignlib.alignment import Alignment
from alignlib.display import figure, picture, say, subplots, table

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


def test_columns_under_one_name_share_the_scale_of_their_bars():
    columns = pd.MultiIndex.from_product([["F"], ["ours", "paper"]])
    data = pd.DataFrame([[0.1, 0.4], [-0.2, None]], columns=columns)
    assert re.findall(r"--bar:(\d+)", table(data, "F", bars=["F"]).html) == ["25", "100", "50"]
    assert re.findall(r"--bar:(\d+)", table(data, "F", bars={"ours": 1}).html) == ["10", "20"]
    with pytest.raises(ValueError, match="recall"):
        table(data, "F", bars=["recall"])


def test_an_alignment_draws_itself_with_its_words_as_text():
    alignment = Alignment(WORDS[:2], WORDS[2:], [(0, 0), (1, 2)], [0.06, 0.74])
    drawn = ElementTree.fromstring(alignment.with_gold([(0, 0)], [(1, 1)])._repr_html_())
    notes = [text.text for text in drawn.iter("text")]
    assert notes[::2] == [f"{WORDS[0]} – {WORDS[2]}: 0.06, sure gold link", "$x^$ – 翻訳: 0.74"]
    assert {"link not in the gold", "possible gold link", "0.25"} <= set(drawn.itertext())
    weak, strong = map(float, re.findall(r"scale\((.*?)\)", picture(alignment).html)[:2])
    assert strong**2 > 4 * weak**2
