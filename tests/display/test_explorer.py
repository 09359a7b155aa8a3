import base64
import gzip
import json
import re

import pytest

from alignlib.display import explore


def product(lam=2, n=10):
    return f"product {lam * n}"


def live(explorer):
    """The widgets of the bar, and a function that reads the first view."""
    bar, panel, *_ = explorer.to_widget().children
    return bar.children, lambda: panel.value.partition("</style>")[2]


def test_the_built_page_holds_a_frame_for_every_position(monkeypatch):
    monkeypatch.setenv("ALIGNLIB_BUILD", "1")
    words = ["<script>alert(1)</script>", "$x^$", "翻訳"]
    explorer = explore(product, lambda word: word, lam=[1, 2, 3], n=[10, 20], word=words)
    html = explorer._repr_mimebundle_()["text/html"]
    assert '<p dir="auto">product 20</p>' in html and html.count("<script") == 1
    data = json.loads(gzip.decompress(base64.b64decode(re.search('gzip">(.*?)<', html)[1])))
    numbers, words = (view["frames"] for view in data["views"])
    assert (len(numbers), len(words)) == (6, 3)
    assert "product 60" in data["lines"][numbers["2,1"][0]]


def test_widgets_compute_on_demand_and_never_keep_old_numbers():
    (lam, _), shown = live(explore(lambda lam=2: f"inverse {1 / lam}", lam=[0, 2, 4]))
    lam.children[0].index = 2
    assert "inverse 0.25" in shown()
    lam.children[0].index = 0
    assert "inverse" not in shown() and "ZeroDivisionError" in shown()


def test_a_typed_number_is_drawn_and_becomes_a_stop():
    (lam, _, _), shown = live(explore(product, lam=[1, 2, 32], n=[10, 20]))
    slider, number = lam.children
    number.value = " 2e1"
    assert "product 200" in shown() and slider.value == number.value == "20"
    slider.index += 1
    assert "product 320" in shown() and number.value == "32"
    number.value = "0.123456789"
    assert "product 1.23456789" in shown() and slider.index == 0


@pytest.mark.parametrize(
    ("place", "text"),
    [(0, "x"), (0, ""), (0, "-1"), (0, "0"), (0, "nan"), (0, "inf"), (0, "1,5"), (1, "2.5")],
)
def test_a_bad_number_gets_a_message_and_changes_nothing(place, text):
    bar, shown = live(explore(product, lam=[1, 2], n=[10, 20]))
    number = bar[place].children[1]
    number.value = text
    assert "must be a" in bar[-1].value and "product 20" in shown()
    assert number.value == ["2", "10"][place]


def test_a_slider_with_only_listed_values_cannot_be_typed_in():
    (lam, _), _ = live(explore(product, lam=[1, 2], typed=()))
    slider, number = lam.children
    assert type(number).__name__ == "Label" and not slider.readout


def test_a_preset_moves_all_its_controls_and_draws_once():
    drawn = []

    class Log:  # Not the notebook's, so the snapshot shares it.
        add = drawn.append

    def view(lam=1, n=10):
        Log.add((lam, n))
        return "drawn"

    presets = {"Best": {"lam": 2, "n": 20}}
    (lam, _, button, _), _ = live(explore(view, lam=[1, 2], n=[10, 20], presets=presets))
    button.click()
    assert drawn == [(1, 10), (2, 20)] and button.button_style == "primary"
    lam.children[0].index = 0
    assert button.button_style == ""


def test_a_control_is_dimmed_while_it_does_nothing():
    active = {"eps": lambda solver: solver == "FSR"}
    explorer = explore(lambda solver, eps: solver, solver=["QP", "FSR"], eps=[1, 2], active=active)
    (solver, eps, _), _ = live(explorer)
    assert "explorer-idle" in eps._dom_classes
    solver.children[0].index = 1
    assert "explorer-idle" not in eps._dom_classes


@pytest.mark.parametrize("bad", [{"lam": []}, {"lam": 3}, {"lam": [5, 6]}, {"eps": [1]}])
def test_bad_controls_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        explore(product, **bad)


@pytest.mark.parametrize("bad", [{"presets": {"Best": {"lam": 7}}}, {"active": {"lamb": bool}}])
def test_bad_presets_and_rules_are_named(bad):
    with pytest.raises(ValueError, match="lam|bool"):
        explore(product, lam=[1, 2], **bad)


IMPORTS = """
import dataclasses, functools, types
import numpy as np, pandas as pd
from alignlib.experiments import cached, remembered
"""
# Each first cell makes `word()` say "old", and each edit makes it say "new".
EDITS = {
    "global": ("x = 'old'\ndef word(): return x", "x = 'new'"),
    "function": ("def word(): return 'old'", "def word(): return 'new'"),
    "comprehension": ("x = ['old']\ndef word(): return next(x[i] for i in [0])", "x[0] = 'new'"),
    "nested": ("x = {1: [['old']]}\ndef word(): return x[1][0][0]", "x[1][0][0] = 'new'"),
    "array": ("x = np.array(['old'])\ndef word(): return x[0]", "x[0] = 'new'"),
    "frame": ("x = pd.DataFrame({'a': ['old']})\ndef word(): return x.a[0]", "x['a'] = 'new'"),
    "remembered": ("x = 'old'\n@remembered\ndef word(): return x", "x = 'new'"),
    "cached": ("x = 'old'\n@cached\ndef word(): return x", "x = 'new'"),
    "partial": ("x = 'old'\nword = functools.partial(lambda a: a + x, '')", "x = 'new'"),
    "default": ("x = ['old']\ndef word(y=x): return y[0]", "x[0] = 'new'"),
    "in a dict": ("x = 'old'\nf = {1: lambda: x}\ndef word(): return f[1]()", "x = 'new'"),
    "closure": ("x = ['old']\nword = (lambda y: lambda: y[0])(x)", "x[0] = 'new'"),
    "recursion": ("x = 'old'\ndef word(n=2): return word(n - 1) if n else x", "x = 'new'"),
    "record": ("x = types.SimpleNamespace(a='old')\ndef word(): return x.a", "x.a = 'new'"),
    "method": ("x = 'old'\nclass A:\n  def f(self): return x\nword = A().f", "x = 'new'"),
    "subclass": (
        "x = 'old'\nclass A:\n  def f(self): return x\n"
        "class B(A):\n  def f(self): return super().f()\ndef word(): return B().f()",
        "x = 'new'",
    ),
    "dataclass": (
        "x = 'old'\n@dataclasses.dataclass(frozen=True)\nclass A:\n  n: int\n  @property\n"
        "  def f(self): return x * self.n\na = A(1)\n"
        "def word(): return dataclasses.replace(a).f",
        "x = 'new'",
    ),
    "functools.cache": ("x = 'old'\n@functools.cache\ndef word(): return x", "x = 'new'"),
}


@pytest.mark.parametrize(("first", "edit"), EDITS.values(), ids=EDITS)
def test_a_slider_is_all_old_until_its_own_cell_runs_again(first, edit):
    notebook = {"__name__": "__main__"}
    exec(f"{IMPORTS}\n{first}\ndef view(n=1): return f'{{word()}} {{n}}'", notebook)
    (n, _), shown = live(explore(notebook["view"], n=[1, 2]))
    exec(edit, notebook)
    assert notebook["word"]() == "new"
    n.children[0].index = 1
    assert "old 2" in shown()
    assert "new 1" in live(explore(notebook["view"], n=[1, 2]))[1]()
