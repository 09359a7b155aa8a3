"""Sentence pairs in translators' files: TMX memories and gettext PO catalogues."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

from alignlib._support.files import FilePath
from alignlib.formats.lines import MAX_LINE, file_name, line_error, read_chunks
from alignlib.formats.tables import Pair

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_FORMATTING_CODES = {"bpt", "ept", "it", "ph", "ut"}
_MAX_UNIT = 8 * MAX_LINE  # bytes


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _segment_text(element: ElementTree.Element) -> str:
    parts = [element.text or ""]
    for child in element:
        parts += [
            "" if _tag(child) in _FORMATTING_CODES else _segment_text(child),
            child.tail or "",
        ]
    return "".join(parts)


def _elements(path: FilePath) -> Iterator[ElementTree.Element]:
    """Each element as it closes. XML declares its own encoding, so the parser gets bytes."""
    parser: Any = ElementTree.XMLPullParser()
    unit_bytes = 0
    try:
        for chunk in read_chunks(path):
            parser.feed(chunk)
            unit_bytes += len(chunk)
            for _, element in parser.read_events():
                unit_bytes *= _tag(element) != "tu"
                yield element
            if unit_bytes > _MAX_UNIT:
                raise ValueError(f"a translation unit passes the limit of {_MAX_UNIT:,} bytes")
        parser.close()
    except ElementTree.ParseError as error:
        raise line_error(path, error.position[0], f"not well-formed XML ({error})") from None
    except (LookupError, ValueError) as error:
        cause = str(error).removeprefix(f"{file_name(path)}: ")
        raise ValueError(f"{file_name(path)}: {cause}") from None


def _primary(code: str) -> str:
    return code.partition("-")[0]


def _normal(code: str) -> str:
    return code.lower().replace("_", "-")


def tmx_pairs(path: FilePath, languages: Sequence[str] | None) -> tuple[list[Pair], list[str]]:
    """The pairs of a TMX file, and their languages. A unit that lacks one has an empty side."""
    units, declared = [], ""
    for element in _elements(path):
        if _tag(element) == "header":
            declared = _normal(element.get("srclang", ""))
        elif _tag(element) == "tu":
            try:
                units.append(
                    {
                        _normal(variant.get(_XML_LANG) or variant.get("lang", "")): _segment_text(s)
                        for variant in element
                        for s in variant.iterfind("{*}seg")
                    }
                )
            except RecursionError:
                raise ValueError(f"{file_name(path)}: tags are nested too deeply") from None
            element.clear()
    present = list(dict.fromkeys(code for unit in units for code in unit))
    primaries = list(dict.fromkeys(map(_primary, present)))
    if languages:
        chosen = [_normal(code) for code in languages]
    else:
        chosen = primaries if len(primaries) > 1 else present
        chosen = sorted(chosen, key=lambda code: code not in (declared, _primary(declared)))
    if len(chosen) != 2 or not set(chosen) <= {*present, *primaries}:
        held = f"text in {', '.join(present)}" if present else "no TMX translation units"
        raise ValueError(f"{file_name(path)} holds {held}; choose two with --languages")

    def side(unit: dict[str, str], code: str) -> str:
        return unit.get(code) or next((t for c, t in unit.items() if _primary(c) == code), "")

    return [(side(unit, chosen[0]), side(unit, chosen[1])) for unit in units], chosen


def po_pairs(path: FilePath, lines: Iterable[str]) -> tuple[list[Pair], list[str | None]]:
    """The translated messages of a PO file, and their languages."""
    import polib

    # polib would end a line at U+2028 and its like, which the token rule takes as spaces.
    lines = [" ".join(line.splitlines()).strip() for line in lines]
    for number, entry in enumerate(lines, 1):
        if entry.startswith(("msg", '"')) and not entry.endswith('"'):  # polib would accept it.
            raise line_error(path, number, "not valid PO syntax: no closing quotation mark")
    try:
        catalogue = polib.pofile("\n".join(lines) + "\n\n")
    except OSError as error:
        line = re.search(r"line (\d+)", str(error))
        raise line_error(path, int(line[1]) if line else 1, "not valid PO syntax") from None
    return list(catalogue_pairs(catalogue)), ["en", catalogue.metadata.get("Language")]


def catalogue_pairs(catalogue: Any) -> Iterator[Pair]:
    """Pairs from polib's entries, without those that are untranslated, fuzzy or obsolete."""
    for entry in catalogue:
        if entry.obsolete or "fuzzy" in (entry.flags or ()):
            continue
        if entry.msgid_plural:
            forms = [entry.msgstr_plural.get(form, "") for form in (0, 1)]
            pairs = list(zip((entry.msgid, entry.msgid_plural), forms, strict=True))
        else:
            pairs = [(_default_text(entry.comment or "") or entry.msgid, entry.msgstr)]
        yield from (pair for pair in pairs if pair[1])


def _default_text(comment: str) -> str:
    """Where a msgid is only a key, the source text is in a comment: ``Default: "..."``."""
    found = re.search(r'^Default: "(.*)"', comment, re.MULTILINE | re.DOTALL)
    return found[1].replace('"\n"', " ").replace('\\"', '"').replace("\\n", " ") if found else ""
