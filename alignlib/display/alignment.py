"""The picture of an alignment: a grid with a row for each source word.

The words are HTML text, so the browser measures, shapes and finds fonts for any script.
"""

from html import escape
from typing import TYPE_CHECKING

from alignlib.display.outputs import Output
from alignlib.display.plots import PALETTE

if TYPE_CHECKING:
    from alignlib.alignment import Alignment

_CELL = 20  # Pixels.
_RIGHT, _WRONG = PALETTE[:2]
_OUTLINE = 'x="1.5" y="1.5" width="17" height="17" rx="2" fill="none" stroke="currentColor"'

# The marks differ in shape as well as in colour.
_MARKS = {
    "link": f'<rect x="4" y="4" width="12" height="12" rx="2" fill="{_RIGHT}"/>',
    "link not in the gold": f'<path d="M5 5l10 10M15 5L5 15" stroke="{_WRONG}" stroke-width="3"/>',
    "sure gold link": f'<rect {_OUTLINE} stroke-width="1.5"/>',
    "possible gold link": f'<rect {_OUTLINE} stroke-dasharray="2 3"/>',
}


def picture(alignment: Alignment, caption: str | None = None) -> Output:
    """Draw one sentence pair's links, fainter where less probable, over any gold links it has.

    Parameters
    ----------
    alignment : Alignment
    caption : str, optional
        Shown under the picture. The default says how to read it.
    """
    if caption is None:
        caption = "Source words are rows, target words are columns, and each square is a link."
        if alignment.probabilities is not None:
            caption += " Fainter links are less probable."
    source, target = alignment.source, alignment.target
    word = f"overflow:hidden;text-overflow:ellipsis;block-size:{_CELL}px;max-inline-size:13em"
    rows, columns = (
        "".join(f'<div style="{word}"><bdi>{escape(token)}</bdi></div>' for token in side)
        for side in (source, target)
    )
    marks = _marks(alignment)
    shapes = "".join(
        f'<g transform="translate({j * _CELL} {i * _CELL})" opacity="{opacity:.2f}">'
        f"<title>{escape(f'{source[i]} – {target[j]}: {note}')}</title>{_MARKS[kind]}</g>"
        for i, j, kind, opacity, note in marks
    )
    width, height = len(target) * _CELL, len(source) * _CELL
    rules = "".join(f"M{x} 0v{height}" for x in range(0, width + 1, _CELL))
    rules += "".join(f"M0 {y}h{width}" for y in range(0, height + 1, _CELL))
    alt = "Word links: " + (
        ", ".join(f"{source[i]} – {target[j]}" for i, j in alignment.links) or "none"
    )
    legend = "" if alignment.sure is None else _legend({mark[2] for mark in marks})
    return Output(
        '<figure class="alignment"><div class="scroll" tabindex="0">'
        '<div style="display:grid;grid-template-columns:max-content max-content;gap:5px;'
        f'font-size:13px;line-height:{_CELL}px;white-space:nowrap"><div></div>'
        f'<div style="writing-mode:vertical-lr;text-align:end">{columns}</div>'
        f'<div style="text-align:end">{rows}</div>'
        f'<svg role="img" aria-label="{escape(alt)}" width="{width}" height="{height}">'
        f'<path d="{rules}" stroke="currentColor" opacity="0.15"/>{shapes}</svg></div></div>'
        f"{legend}{f'<figcaption>{escape(caption)}</figcaption>' if caption else ''}</figure>"
    )


def _marks(alignment: Alignment) -> list[tuple[int, int, str, float, str]]:
    """The row, column, kind, opacity and tooltip of each mark."""
    sure = {(i, j) for i, j in alignment.sure or ()}
    gold = sure | {(i, j) for i, j in alignment.possible}
    marks = []
    for i, j in sorted(gold):
        kind = "sure gold link" if (i, j) in sure else "possible gold link"
        marks.append((i, j, kind, 0.85, kind))
    for n, (i, j) in enumerate(alignment.links):
        kind = "link" if alignment.sure is None or (i, j) in gold else "link not in the gold"
        if alignment.probabilities is None:
            marks.append((i, j, kind, 1.0, kind))
        else:
            probability = alignment.probabilities[n]
            marks.append((i, j, kind, 0.3 + 0.7 * probability, f"{probability:.2f}"))
    return marks


def _legend(kinds: set[str]) -> str:
    entries = "".join(
        f'<span style="display:flex;align-items:center;gap:4px">'
        f'<svg width="{_CELL}" height="{_CELL}" aria-hidden="true">{shape}</svg>{kind}</span>'
        for kind, shape in _MARKS.items()
        if kind in kinds
    )
    style = "display:flex;flex-wrap:wrap;gap:2px 16px;margin-top:6px;font-size:13px"
    return f'<div style="{style}">{entries}</div>'
