"""One plot style, and figures as inline SVG that follows the page's light or dark theme."""

import io
import re
import warnings
from html import escape
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib import ticker
from matplotlib.figure import Figure

from alignlib.display.outputs import Output

# Stand-ins for the page's own text and background colours.
INK, PAPER = "#010203", "#fefdfc"

# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8a8a"]
_BLUE, _RED, _GREEN, _PURPLE, _ORANGE, _SKY, _GREY = PALETTE
COLOURS = {
    **dict.fromkeys(["ridge", "L2", "L2S"], _GREEN),
    **dict.fromkeys(["lasso", "QP", "QPS", "alignlib", "structural SVM"], _BLUE),
    **dict.fromkeys(["stagewise", "FSR", "FSRS", "MERT"], _RED),
    **dict.fromkeys(["cvxpy", "MIRA", "eflomal"], _PURPLE),
    **dict.fromkeys(["monotone lasso", "smoothed MERT", "fast_align"], _ORANGE),
    **dict.fromkeys(["non-negative lasso", "window MERT"], _SKY),
    **dict.fromkeys(["published", "baseline"], _GREY),
}

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.linewidth": 0.6,
    "axes.facecolor": "none",
    "figure.facecolor": "none",
    "font.size": 9.5,
    "grid.alpha": 0.15,
    "legend.frameon": False,
    "legend.facecolor": PAPER,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "alignlib",  # Equal parts get equal ids, so slider frames share them.
    "text.parse_math": False,  # A word such as $x$ stays a word.
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK
    ),
    "grid.color": INK,
}


def subplots(
    rows: int = 1, columns: int = 1, *, height: float = 3.0, width: float = 7.2, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes in the book's style. Labels are plain text: write λ, not TeX."""
    matplotlib.rcParams.update(_STYLE)
    fig = Figure(figsize=(width, height), layout=options.pop("layout", "constrained"))
    return fig, fig.subplots(rows, columns, **options)


def _shorten_path(path: re.Match[str]) -> str:
    return re.sub(r"(\.\d\d)\d+", r"\1", path[0]).replace(" \n", " ")


def figure(fig: Figure, caption: str, alt: str) -> Output:
    """A figure with its caption, and with ``alt`` for readers who cannot see it."""
    for axis in (axis for ax in fig.axes for axis in (ax.xaxis, ax.yaxis)):
        # Logarithmic axes would label themselves in TeX.
        if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
            axis.set_major_formatter("{x:g}")
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatter):
            axis.set_minor_formatter(ticker.NullFormatter())
    buffer = io.StringIO()
    with warnings.catch_warnings():
        # The browser draws the text, with fonts that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        fig.savefig(buffer, format="svg")
    fig.set_layout_engine(None)  # Laying out is slow, so a figure shown again keeps its layout.
    body = buffer.getvalue().partition("</metadata>")[2]
    body = re.sub(r"<style.*?</style>", "", body, flags=re.DOTALL)
    body = re.sub(r'<path d="[^"]*"', _shorten_path, body)
    body = re.sub(r"font-family: [^;\"]*;? ?", "", re.sub(r'<g id="[^"]*"', "<g", body))
    body = body.replace(f": {INK}", ": currentColor").replace(f": {PAPER}", ": var(--paper)")
    width, height = fig.get_size_inches() * 72
    return Output(
        f'<figure><div class="scroll"><svg class="plot" role="img" aria-label="{escape(alt)}" '
        f'viewBox="0 0 {width:g} {height:g}" '
        f'style="max-width: {width * 1.45:.0f}px; min-width: {width * 0.95:.0f}px">\n'
        f"{body}</div><figcaption>{escape(caption)}</figcaption></figure>"
    )
