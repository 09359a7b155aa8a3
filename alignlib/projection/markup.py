"""Carrying inline markup, such as ``<b>Save</b>``."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from alignlib.projection.pairs import LinkedPair, Linker, Unplaced, link_pairs
from alignlib.projection.spans import Projection, Span, carry, sentences, tokenisers
from alignlib.projection.words import ENTITY, TAG, blanked, inside_word

_VOID = {"area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr"}  # HTML's
_BARE = re.compile(f"<|(?!{ENTITY})&")


@dataclass(frozen=True)
class _Tags:
    """A line's markup. A span runs from its first tag to its last, and has them as its label."""

    elements: list[Span]
    points: list[Span]  # Those with no text, such as <br/>, <a id="x"></a> and comments.
    strays: list[Span]  # Tags that lack their other half.

    @classmethod
    def of(cls, line: str) -> _Tags:
        tags, opened = cls([], [], []), list[re.Match[str]]()
        for tag in TAG.finditer(line):
            name = (tag[1] or "").lower()
            if not tag[0].startswith("</"):
                opened.append(tag)
            elif name in (names := [(other[1] or "").lower() for other in opened[::-1]]):
                depth = len(opened) - 1 - names.index(name)
                start, *unclosed = opened[depth:]
                del opened[depth:]
                tags._add_alone(unclosed)
                tags._add_element(line, start, tag)
            else:
                tags._add_alone([tag])
            if not name or tag[0].endswith("/>"):
                tags._add_alone([opened.pop()])
        tags._add_alone(opened)
        tags.elements.sort(key=lambda span: span.start)
        tags.points.sort(key=lambda span: span.start)
        return tags

    def _add_element(self, line: str, start: re.Match[str], end: re.Match[str]) -> None:
        first, last = start.start(), end.end()
        if TAG.sub("", line[first:last]).strip():
            self.elements.append(Span(first, last, (start[0], end[0])))
        elif any(first < stray.start < last for stray in self.strays):
            self._add_alone([start, end])
        else:
            self.points[:] = [point for point in self.points if not first < point.start < last]
            self.points.append(Span(first, last, (line[first:last], "")))

    def _add_alone(self, tags: Iterable[re.Match[str]]) -> None:
        for tag in tags:
            void = (tag[1] or "").lower() in _VOID and not tag[0].startswith("</")
            whole = void or tag[0].endswith(("/>", "-->"))
            (self.points if whole else self.strays).append(Span(*tag.span(), (tag[0], "")))


def project_markup(
    source: Iterable[str],
    target: Iterable[str],
    links: Linker = None,
    *,
    languages: Sequence[str] = ("en", "en"),
    tokenize: bool = False,
) -> list[Projection]:
    """Put the tags of raw sentences into their translations. The arguments are those of `project`.

    The result is well formed: a bare ``<`` or ``&`` in a translation is escaped. Tags that a
    translation already has stay, and are not added again. Finished links do not count tags.
    """
    source, target = sentences("source", source), sentences("target", target)
    plain = [[blanked(TAG, line) for line in side] for side in (source, target)]
    pairs = link_pairs(plain[0], plain[1], links, tokenisers(links, languages, tokenize))
    return list(map(_marked, source, target, pairs, strict=True))


def _marked(line: str, translation: str, pair: LinkedPair) -> Projection:
    tags, own = _Tags.of(line), _Tags.of(translation)
    present = Counter(span.label for span in own.elements + own.points)

    def missing(span: Span) -> bool:
        present[span.label] -= 1
        return present[span.label] < 0

    elements = list(filter(missing, tags.elements))
    partial = [
        inside_word(line, start, start + len(opening)) or inside_word(line, end - len(closing), end)
        for start, end, (opening, closing) in elements
    ]
    placed, unplaced = carry(pair, elements, partial, own.elements)
    unplaced += [(stray, "it lacks its other half") for stray in tags.strays]
    # At one offset, inner elements close first and outer ones open first.
    lost = {span for span, _ in unplaced}
    kept = zip((span for span in elements if span not in lost), placed, strict=True)
    inserts = []
    for origin, (start, end, (opening, closing)) in kept:
        inserts.append(((start, 1, -end, origin.start), opening))
        inserts.append(((end, 0, -start, origin.end), closing))
    for point in filter(missing, tags.points):
        try:
            offset = pair.place_gap(point.start)
        except Unplaced as reason:
            unplaced.append((point, str(reason)))
            continue
        inserts.append((_among(inserts, offset, point.start), point.label[0]))
        placed.append(Span(offset, offset, point.label))
    return Projection(_joined(translation, own, sorted(inserts)), placed, unplaced)


type _Order = tuple[int, int, int, int]  # Offset, closing or opening, width, offset in the source


def _among(inserts: Sequence[tuple[_Order, str]], offset: int, origin: int) -> _Order:
    """Where a lone tag sorts: after those at its offset that came before it in the source."""
    earlier = [order for order, _ in inserts if order[0] == offset and order[3] < origin]
    return (*max(earlier)[:3], origin) if earlier else (offset, -1, 0, origin)


def _joined(translation: str, own: _Tags, inserts: Sequence[tuple[_Order, str]]) -> str:
    characters = list(translation)
    tags = {tag.start(): tag.end() for tag in TAG.finditer(translation)}
    for stray in own.strays:
        del tags[stray.start]
    inside = {offset for start, end in tags.items() for offset in range(start, end)}
    for bare in _BARE.finditer(translation):
        if bare.start() not in inside:
            characters[bare.start()] = "&lt;" if bare[0] == "<" else "&amp;"
    for (offset, *_), tag in reversed(inserts):
        characters.insert(offset, tag)
    return "".join(characters)
