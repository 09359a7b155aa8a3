"""Pieces of a page: HTML with the book's styles, and computed sentences."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alignlib import __version__
from alignlib._support.progress import building_book
from alignlib.display.downloads import CURRENT

if TYPE_CHECKING:
    from alignlib.corpus.splits import Corpus
    from alignlib.metrics import Reference

STYLES = Path(__file__).with_name("alignlib.css")


def styled(html: str) -> str:
    """Wrap HTML so that our styles apply and MathJax leaves a ``$`` in it alone."""
    # The built book links the style sheet once. JupyterLab knows nothing of it.
    style = "" if building_book() else f"<style>{STYLES.read_text(encoding='utf-8')}</style>"
    return f'<div class="alignlib mathjax_ignore tex2jax_ignore">{style}{html}</div>'


@dataclass(frozen=True, eq=False, repr=False)
class Output:
    """Finished HTML. ``a + b`` shows one output under another."""

    html: str

    def __add__(self, other: Any) -> Output:
        return Output(self.html + html_of(other))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def _repr_html_(self) -> str:
        return styled(self.html)


def html_of(thing: Any) -> str:
    """The HTML of an `Output`, a string, anything that draws itself, or a list of those."""
    if isinstance(thing, Output):
        return thing.html
    if isinstance(thing, str):
        return say(thing).html
    if isinstance(thing, list | tuple):
        return "\n".join(map(html_of, thing))
    if hasattr(thing, "_repr_html_"):
        return thing._repr_html_()
    raise ValueError(f"view must return tables, figures or text, not {type(thing).__name__}")


def say(*paragraphs: str, **labelled: str) -> Output:
    """Computed prose. Each keyword adds a labelled line, such as ``English="..."``."""
    html = "".join(f'<p dir="auto">{escape(text)}</p>' for text in paragraphs)
    lines = "".join(
        f'<dt>{escape(label)}</dt><dd dir="auto">{escape(text)}</dd>'
        for label, text in labelled.items()
    )
    return Output(html + (f"<dl>{lines}</dl>" if lines else ""))


def provenance(corpus: Corpus, reference: Reference | str | None = None) -> Output:
    """A note that names the corpus and the reference behind a page's results.

    The tables and figures that follow it carry the corpus's name in their downloads.
    """
    CURRENT.get().corpus = corpus.name
    source, target = corpus.languages
    text = (
        f"<b>Corpus:</b> {escape(corpus.name)}, {escape(source)} to {escape(target)}, "
        f"{len(corpus.train):,} training pairs."
    )
    if reference is not None:
        origin = reference if isinstance(reference, str) else reference.origin
        text += f" <b>Reference:</b> {escape(origin.rstrip('.'))}."
    return Output(f'<p class="provenance">{text} Computed by alignlib {__version__}.</p>')
