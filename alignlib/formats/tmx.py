"""Sentence pairs in a TMX translation memory."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from alignlib.formats.lines import MAX_LINE, TextFile, line_error, listed
from alignlib.formats.records import Contents, Record
from alignlib.text.languages import choose_languages, matching_tags, normal_tag

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_DECLARED = re.compile(r"""(<\?xml[^>]*?encoding\s*=\s*["'])([\w.:-]+)""")
_UNIT_START = re.compile(r"(?<!\s)\s*+<(?:\w+:)?tu[\s>/]")
_UNIT_END = re.compile(r"</(?:\w+:)?tu\s*>")
_CODES = {"bpt", "ept", "it", "ph", "ut"}
# TMX's types for breaks, and how HTML, RTF and word processors' XML write white space.
_SPACE_TYPE = re.compile(r"(x-)?([lpc]b|br|tab|nbsp|space|(line|page)-?break)", re.IGNORECASE)
_SPACE_CODE = re.compile(
    r"</?(\w+:)?(br|cr|hr|p|div|li|t[dhr]|h\d|tab|line-?break)\b|&(nbsp|#160|#xa0|#10|#9);"
    r"|\\(line|par|tab|page|[nrt])\b|\\~|^\s+$",
    re.IGNORECASE,
)
_MAX_UNIT = 8 * MAX_LINE  # characters


def declared_encoding(start: bytes) -> str:
    """The encoding that an XML file's first bytes give."""
    wide = json.detect_encoding(start)  # JSON tells the UTFs apart as XML does.
    found = _DECLARED.search(start.decode("latin-1")) if wide == "utf-8" else None
    return found[2] if found else wide.removesuffix("-sig")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_space(code: Element) -> bool:
    """Whether a code stands for white space or, as an empty placeholder does, for anything."""
    named = _SPACE_TYPE.fullmatch(code.get("type", "")) or _SPACE_CODE.search(code.text or "")
    return bool(named) or (_name(code) == "ph" and not code.text)


def _text(element: Element) -> str:
    """A segment without its formatting codes, of which those for white space leave a space."""
    parts = [element.text or ""]
    for child in element:
        if _name(child) not in _CODES:
            parts.append(_text(child))
        elif _is_space(child):
            parts.append(" ")
        parts.append(child.tail or "")
    return "".join(parts)


def _pieces(file: TextFile) -> Iterator[str]:
    """The file, cut after each translation unit."""
    rest = ""
    for text in file.decoded():
        text, start = rest + text, 0
        for end in _UNIT_END.finditer(text):
            yield text[start : end.end()]
            start = end.end()
        rest = text[start:]
        if len(rest) > _MAX_UNIT:
            raise ValueError(f"{file.name}: a unit passes the limit of {_MAX_UNIT:,} characters")
    yield rest


def _events(parser: Any) -> Iterator[tuple[str, Element]]:
    yield from parser.read_events()  # Any error comes first, while its line is still right.
    parser.flush()
    yield from parser.read_events()


def _elements(file: TextFile) -> Iterator[tuple[int, Element, str]]:
    """The header, each unit and the root as they close, with a line and the text since the last."""
    parser: Any = XMLPullParser(("start", "end"))
    body, raw, line = Element("body"), "", 1
    try:
        for piece in _pieces(file):
            parser.feed(piece)
            raw += piece
            for event, element in _events(parser):
                if event == "start":
                    body = element if element.tag.endswith("body") else body
                elif element.tag.endswith("header"):
                    yield line, element, ""
                elif element.tag.endswith(("tu", "tmx")):
                    start = _UNIT_START.search(raw)
                    yield line + raw.count("\n", 0, start.end() if start else 0), element, raw
                    line, raw = line + raw.count("\n"), ""
                    body.clear()
        parser.close()
    except ParseError as error:
        raise line_error(file.path, error.position[0], f"not well-formed XML ({error})") from None


_tag = cache(normal_tag)


def _variants(unit: Element) -> dict[str, Element]:
    return {
        _tag(variant.get(_XML_LANG) or variant.get("lang", "")): segment
        for variant in reversed(unit)
        for segment in variant
        if segment.tag.endswith("seg")
    }


def read_tmx(file: TextFile, languages: Sequence[str] | None) -> Contents:
    """One pair for each translation unit. A unit that lacks a language has an empty side."""
    lines_with: dict[tuple[str, ...], list[int]] = defaultdict(list)
    declared, sources, head, tail = "", set(), "", ""
    for line, element, raw in _elements(file):
        if _name(element) == "header":
            declared = element.get("srclang", "")
        elif _name(element) == "tu":
            head = head or _UNIT_START.split(raw, 1)[0]
            lines_with[tuple(_variants(element))[::-1]].append(line)
            sources.add(element.get("srclang", declared))
        else:
            tail = raw
    tags = list(dict.fromkeys(tag for unit in lines_with for tag in unit))
    if not languages and len(tags) == 2:
        firsts = {place for source in sources for place in matching_tags(source, tags)}
        firsts = set(matching_tags(declared, tags)) if len(firsts) > 1 else firsts or {0}
        if len(firsts) != 1:
            raise ValueError(f"{file.name} has units from both languages; give --languages")
        languages = tags[::-1] if 1 in firsts else tags
    if not languages or not tags:
        held = f"text in {', '.join(tags)}; choose two with --languages"
        raise ValueError(f"{file.name} holds {held if tags else 'no TMX translation units'}")
    chosen = [tags[place] for place in choose_languages(languages, tags, file.name)]
    notes = [f"source is {chosen[0]}, target is {chosen[1]}"]
    lacking = [n for unit, lines in lines_with.items() if {*chosen} - {*unit} for n in lines]
    if lacking:
        notes.append(f"a side is empty in the units at line {listed(sorted(lacking))}")

    def records() -> Iterator[Record]:
        for line, unit, raw in _elements(file):
            if _name(unit) == "tu":
                variants = _variants(unit)
                try:
                    source, target = (_text(variants[t]) if t in variants else "" for t in chosen)
                except RecursionError:
                    raise line_error(file.path, line, "tags are nested too deeply") from None
                yield Record(line, source, target, raw.removeprefix(head))

    # A copy is written in UTF-8, and must say so.
    copied = _DECLARED.sub(lambda m: m[0] if m[2].lower() == "utf-8" else f"{m[1]}UTF-8", head)
    return Contents(records, chosen, notes, copied, tail)
