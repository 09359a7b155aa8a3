"""One plot style, and figures as inline SVG that follows the page's light or dark theme."""

import io
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from html import escape
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib import font_manager, ticker
from matplotlib.figure import Figure

from alignlib._support.files import FilePath
from alignlib._support.progress import building_book
from alignlib.display import downloads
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

# For the scripts that matplotlib's own font lacks, when a figure becomes a PDF.
_FALLBACK_FONTS = {"Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "WenQuanYi Zen Hei"}
_INSTALLED_FONTS = _FALLBACK_FONTS.intersection(font_manager.get_font_names())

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
    "font.family": ["sans-serif", *sorted(_INSTALLED_FONTS)],
    "font.size": 9.5,
    "grid.alpha": 0.15,
    "legend.frameon": False,
    "legend.facecolor": PAPER,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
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


@dataclass(frozen=True, eq=False, repr=False)
class Plot(Output):
    """A figure on the page."""

    _files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)

    def save(self, path: FilePath) -> None:
        """Write the figure to a ``.svg`` or ``.pdf`` file."""
        downloads.save(path, self._files)


def _render(fig: Figure, kind: str, metadata: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The browser draws the text, with fonts that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        fig.savefig(buffer, format=kind, metadata=metadata)
    fig.set_layout_engine(None)  # Laying out is slow, so a figure shown again keeps its layout.
    return buffer.getvalue()


def _shorten_numbers(tag: re.Match[str]) -> str:
    return re.sub(r"(\.\d\d)\d+", r"\1", tag[0]).replace(" \n", " ")


def _inline(svg: str) -> str:
    """The drawing inside an SVG file, in the page's fonts and colours."""
    body = re.sub(r"<style.*?</style>", "", svg.partition("</metadata>")[2], flags=re.DOTALL)
    body = re.sub(r'<(path d="[^"]*"|text [^>]*)', _shorten_numbers, body)
    # The page's script finds these parts to stack them on a phone.
    parts = r"(axes|colorbar|legend|matplotlib\.axis)_\d+"
    body = re.sub(f'<g id="{parts}"', r'<g data-part="\1"', body)
    body = re.sub(r'<g id="[^"]*"', "<g", body)
    body = re.sub(r'(<text style="[^"]*?)font-family: [^;"]*;? ?', r"\1", body)
    return body.replace(f": {INK}", ": currentColor").replace(f": {PAPER}", ": var(--paper)")


def figure(
    fig: Figure,
    caption: str,
    alt: str,
    *,
    name: str | None = None,
    corpus: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Plot:
    """Show a figure, with links that save it as SVG or PDF.

    ``alt`` is for readers who cannot see it. ``name``, ``corpus`` and ``settings`` are as in
    `table`, and the files hold the last two in their metadata.
    """
    for place, ax in enumerate(fig.axes):
        if ax.get_label() == "<colorbar>":
            ax.set_gid(f"colorbar_{place}")
        for axis in (ax.xaxis, ax.yaxis):  # Logarithmic axes would label themselves in TeX.
            if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
                axis.set_major_formatter("{x:g}")
            if isinstance(axis.get_minor_formatter(), ticker.LogFormatter):
                axis.set_minor_formatter(ticker.NullFormatter())
    origin = downloads.origin_of(corpus, settings)
    metadata = {
        "svg": {"Title": caption, "Description": str(origin), "Date": None},
        "pdf": {"Title": caption, "Subject": str(origin), "CreationDate": None},
    }
    files = {kind: cache(partial(_render, fig, kind, metadata[kind])) for kind in metadata}
    body = _inline(files["svg"]().decode())
    # A PDF for every frame would slow the build by half, and outweigh the page five times.
    linked = {kind: None if building_book() else render() for kind, render in files.items()}
    width, height = fig.get_size_inches() * 72
    html = (
        f'<figure><div class="scroll"><svg class="plot" role="img" aria-label="{escape(alt)}" '
        f'viewBox="0 0 {width:g} {height:g}" '
        f'style="max-width: {width * 1.45:.0f}px; min-width: {width * 0.95:.0f}px">\n{body}</div>'
        f"{downloads.caption_html(caption, name, origin, linked)}</figure>"
    )
    return Plot(html, files)
