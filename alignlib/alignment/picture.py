"""The picture of an alignment: a grid with a row for each source word.

The words are HTML text, so the browser measures, shapes and finds fonts for any script. The picture
brings its own styles and needs no script, so it works in any notebook.
"""

from html import escape
from typing import Any

_CELL = 20  # Pixels.
_OUTLINE = 'x="1" y="1" width="18" height="18" rx="2" fill="none" stroke="currentColor"'

# The marks differ in shape as well as in colour.
_LINKS = {
    "link": '<rect x="-7" y="-7" width="14" height="14" rx="2" fill="#1f83c4"/>',
    "link not in the gold": '<path d="M-6-6l12 12M6-6L-6 6" stroke="#d55e00" stroke-width="3.5"/>',
}
_GOLD = {
    "sure gold link": f'<rect {_OUTLINE} stroke-width="1.5"/>',
    "possible gold link": f'<rect {_OUTLINE} stroke-dasharray="2 3"/>',
}
_STYLE = """<style>
figure.alignment .words { display: grid; grid-template-columns: max-content max-content; gap: 5px;
  font-size: 13px; line-height: 20px; white-space: nowrap; text-align: end }
figure.alignment .words div div { overflow: hidden; text-overflow: ellipsis; block-size: 20px;
  max-inline-size: 13em }
figure.alignment .key { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 12px;
  margin-top: 6px; font-size: 13px }
figure.alignment .key span { display: flex; align-items: center; gap: 3px }
figure.alignment .cell { cursor: pointer; outline: none }
figure.alignment .cell text { display: none; font-weight: 600; fill: #fff; stroke: #333;
  stroke-width: 7px; stroke-linejoin: round; paint-order: stroke; pointer-events: none }
figure.alignment .cell:focus text,
figure.alignment svg:not(:focus-within) .cell:hover text { display: block }
figure.alignment .cell:focus > rect { stroke: #e69f00; stroke-width: 2.5 }
figure.alignment svg { overflow: visible; max-width: none }
figure.alignment figcaption { font-size: 0.85em; text-align: left }
</style>""".replace("\n", " ")


def _link_mark(kind: str, strength: float) -> str:
    """Size and shade both follow the strength, since the eye ranks shades poorly."""
    strength = min(max(strength, 0), 1)
    scale, opacity = 0.25 + 0.75 * strength**0.5, 0.4 + 0.6 * strength
    place = f'transform="translate(10 10) scale({scale:.2f})" opacity="{opacity:.2f}"'
    return f"<g {place}>{_LINKS[kind]}</g>"


def _marks(alignment: Any) -> list[tuple[tuple[int, int], str, str, str]]:
    """The cell, kind, shape and note of each mark."""
    sure = {(i, j) for i, j in alignment.sure or ()}
    gold = sure | {(i, j) for i, j in alignment.possible}
    marks = []
    for n, (i, j) in enumerate(alignment.links):
        kind = "link" if alignment.sure is None or (i, j) in gold else "link not in the gold"
        strength = None if alignment.probabilities is None else alignment.probabilities[n]
        shape = _link_mark(kind, 1 if strength is None else strength)
        marks.append(((i, j), kind, shape, kind if strength is None else f"{strength:z.2f}"))
    for cell in sorted(gold):
        kind = "sure gold link" if cell in sure else "possible gold link"
        marks.append((cell, kind, _GOLD[kind], kind))
    return marks


def _key(alignment: Any, kinds: set[str]) -> str:
    shapes = {kind: _link_mark(kind, 1) for kind in _LINKS} | _GOLD
    rows = [] if alignment.sure is None else [{k: shapes[k] for k in shapes if k in kinds}]
    if alignment.probabilities is not None:
        rows.append({f"{p:g}": _link_mark("link", p) for p in (0.05, 0.25, 0.5, 0.75, 1)})
    entry = '<span><svg width="20" height="20" aria-hidden="true">{1}</svg>{0}</span>'
    return "".join(
        f'<div class="key">{"".join(entry.format(*item) for item in row.items())}</div>'
        for row in rows
    )


def picture_html(alignment: Any, caption: str | None = None) -> str:
    """Draw an `Alignment`. Tapping or pointing at a link shows its words and value."""
    if caption is None:
        caption = "Source words are rows, target words are columns, and each square is a link."
        if alignment.probabilities is not None:
            caption += " Smaller, fainter links are less probable: tap one for its value."
    source, target = alignment.source, alignment.target
    rows, columns = (
        "".join(f"<div><bdi>{escape(token)}</bdi></div>" for token in side)
        for side in (source, target)
    )
    width, height = len(target) * _CELL, len(source) * _CELL
    marks = _marks(alignment)
    cells: dict[tuple[int, int], list[tuple[str, str]]] = {}
    for cell, _, shape, note in marks:
        cells.setdefault(cell, []).append((shape, note))
    drawn = ""
    for (i, j), parts in sorted(cells.items()):
        shapes, notes = zip(*parts, strict=True)
        note = escape(f"{source[i]} – {target[j]}: {', '.join(notes)}")
        # The note lies over the row above, which is drawn by now, and grows towards the middle.
        anchor = 'x="20" text-anchor="end"' if j * _CELL > max(width / 2, 100) else 'x="0"'
        drawn += (
            f'\n<g class="cell" tabindex="-1" transform="translate({j * _CELL} {i * _CELL})">'
            f'<title>{note}</title><rect width="{_CELL}" height="{_CELL}" fill="transparent"/>'
            f'{"".join(shapes)}<text {anchor} y="-6">{note}</text></g>'
        )
    rules = "".join(f"M{x} 0v{height}" for x in range(0, width + 1, _CELL))
    rules += "".join(f"M0 {y}h{width}" for y in range(0, height + 1, _CELL))
    alt = ", ".join(f"{source[i]} – {target[j]}" for i, j in alignment.links) or "none"
    return (
        f'<div class="alignlib mathjax_ignore tex2jax_ignore"><figure class="alignment">{_STYLE}\n'
        '<div class="scroll" tabindex="0" style="overflow-x:auto"><div class="words"><div></div>'
        f'<div style="writing-mode:vertical-lr">{columns}</div><div>{rows}</div>\n'
        f'<svg role="img" aria-label="Word links: {escape(alt)}" width="{width}" '
        f'height="{height}"><path d="{rules}" stroke="currentColor" opacity="0.15"/>'
        f"{drawn}\n</svg></div></div>{_key(alignment, {mark[1] for mark in marks})}\n"
        f"{f'<figcaption>{escape(caption)}</figcaption>' if caption else ''}</figure></div>"
    )
