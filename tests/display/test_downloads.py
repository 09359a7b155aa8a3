import html
import io
import re
import shutil
import subprocess
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from alignlib.display import explore, figure, subplots, table
from alignlib.display.downloads import Origin, drawing
from alignlib.experiments import Interval

GAINS = pd.DataFrame(
    {
        "gain": [Interval(-0.0002, -0.0011, -0.0001), Interval(0.5, -np.inf, np.inf)],
        "w": [-1e-5, -2],
    },
    pd.Index(["QP", "FSR"], name="method"),
)


def files_in(page):
    links = re.findall(r'download="(.*?)" href="data:.*?,(.*?)"', page)
    return {html.unescape(name): unquote_to_bytes(content) for name, content in links}


def line(lam=1):
    fig, ax = subplots()
    ax.plot([0, lam], label="λ, größer")
    ax.legend()
    return figure(fig, "A line", "A line")


def test_intervals_and_negative_numbers_are_numbers_and_zero_has_no_minus():
    shown = table(GAINS, "Gains")
    saved = pd.read_csv(io.StringIO(shown.csv), index_col="method")
    assert saved.loc["QP", ["gain", "gain low", "gain high", "w"]].tolist() == [
        *(-0.0002, -0.0011, -0.0001),
        -1e-5,
    ]
    assert saved.loc["FSR", "gain high"] == np.inf
    cells = re.findall(r"<td.*?>(.*?)</td>", shown.html)
    assert cells[:2] == ["+0.000 [-0.001, +0.000]", "0.000"]


def test_downloads_name_their_corpus_and_the_sliders_position():
    with drawing(Origin("news-de-en")):
        explorer = explore(lambda lam=1: [table(GAINS, "Gains"), line(lam)], lam=[1, 2])
    bar, panel = explorer.to_widget().children
    first = files_in(panel.value)
    bar.children[0].children[1].value = "0.25"
    files = files_in(panel.value)
    assert len(first | files) == 8
    assert all("_news-de-en_lam=0.25." in name for name in files)
    as_csv, as_latex, as_svg, as_pdf = files.values()
    saved = pd.read_csv(io.BytesIO(as_csv))
    assert set(saved["corpus"]) == {"news-de-en"} and set(saved["lam"]) == {0.25}
    origin = b"Corpus: news-de-en. Settings: lam = 0.25."
    assert all(origin in file for file in (as_latex, as_svg, as_pdf))


def test_captions_that_start_alike_get_different_file_names():
    pages = [table(GAINS, f"The gain of each method on {part}").html for part in ("dev", "test")]
    assert len(files_in("".join(pages))) == 4


def test_a_setting_never_hides_a_column_of_the_same_name():
    saved = pd.read_csv(io.StringIO(table(GAINS, "Gains", settings={"w": 3}).csv))
    assert saved["w"].tolist() == [-1e-5, -2] and saved["w (setting)"].tolist() == [3, 3]


def test_figures_save_as_svg_and_pdf(tmp_path):
    shown = line()
    shown.save(tmp_path / "line.svg")
    shown.save(tmp_path / "line.PDF")
    assert "λ, größer" in ElementTree.parse(tmp_path / "line.svg").getroot().itertext()
    assert (tmp_path / "line.PDF").read_bytes().startswith(b"%PDF")
    with pytest.raises(ValueError, match=r"\.svg or \.pdf"):
        shown.save(tmp_path / "line.doc")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_with_its_caption_and_any_text(tmp_path):
    words = ["∞", "λ ≥ ε²", "[1]", "*", r"\input{x} 50% a_b & #$^~", "翻訳", "слово", "λόγος", "😀"]
    words += ['„größer“ «þąő» "a"', "a\n\nb\0", "e\u0301 \u200b x₁", "long words " * 9]
    words += ["".join(map(chr, range(code, code + 20))) for code in range(32, 600, 20)]
    shown = table(pd.DataFrame({"‖w‖": 1.5}, words), "Gains at λ = ∞ on 翻訳, 5% ą", corpus="a_b")
    shown.save(tmp_path / "table.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}\listoftables\input{table}\end{document}"
    )
    for _ in range(2):  # The second run reads the caption back for the list of tables.
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    assert b"Gains at" in (tmp_path / "paper.lot").read_bytes()
