"""Sentence pairs in a gettext PO catalogue."""

import gettext
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from alignlib.formats.lines import TextFile, line_error, listed
from alignlib.formats.records import Contents, Pair, Record
from alignlib.text.languages import direction, language_code, normal_tag

_CHARSET = re.compile(r'("Content-Type:[^"]*?charset= *)(?!CHARSET)([\w.:-]+)', re.IGNORECASE)
_STRING = r'"((?:[^"\\\n]|\\.)*+)"'
_STATEMENT = re.compile(
    rf"(?P<comment>#.*)|(?P<keyword>msg\w+(?:\s*\[\s*\d+\s*\])?)(?P<strings>(?:\s*{_STRING})+)|\S"
)


def declared_encoding(start: bytes) -> str:
    """The charset in a PO file's header."""
    found = _CHARSET.search(start.decode("latin-1"))
    return found[2] if found and not start.startswith(b"\xef\xbb\xbf") else "utf-8"


def _statements(file: TextFile, text: str) -> Iterator[tuple[int, str]]:
    """Each statement's line, and the statement in the strict layout that polib asks for."""
    line, position, in_entry = 1, 0, False
    for found in _STATEMENT.finditer(text):
        line += text.count("\n", position, found.start())
        trailing = in_entry and "\n" not in text[text.rfind('"', 0, found.start()) : found.start()]
        position, in_entry = found.start(), bool(found["keyword"])
        if found["keyword"]:
            strings = "".join(re.findall(_STRING, found["strings"]))
            yield line, f'{"".join(found["keyword"].split())} "{strings}"'
        elif not (comment := found["comment"]):
            raise line_error(file.path, line, "not valid PO syntax")
        elif re.match(r"#~\s*msgid\b", comment):
            yield from [(line, '#~ msgid "obsolete"'), (line, '#~ msgstr ""')]
        elif not trailing and not comment.startswith("#~"):
            yield line, f"{comment[:2]} {comment[2:].strip()}" if comment[1:2] in ",." else "#"


def _plural_forms(catalogue: Any) -> list[int]:
    """Which translations go with ``msgid`` and ``msgid_plural``: those for one and for five."""
    from babel.messages.plurals import PLURALS

    header = catalogue.metadata
    declared = re.search(r"\bplural\s*=\s*(?!EXPRESSION)([^;]+)", header.get("Plural-Forms", ""))
    count, usual = PLURALS.get(language_code(header.get("Language", "")) or "", (0, ""))
    as_usual = count and count == max((len(entry.msgstr_plural) for entry in catalogue), default=0)
    form = gettext.c2py(declared[1] if declared else usual if as_usual else "n != 1")
    return [form(1), form(5)]


def entry_pairs(entry: Any, forms: Sequence[int] = (0, 1)) -> list[Pair]:
    """The pairs of one of polib's entries. One that is fuzzy or obsolete has none."""
    if entry.obsolete or "fuzzy" in (entry.flags or ()):
        return []
    if entry.msgid_plural:
        translations = [entry.msgstr_plural.get(form, "") for form in forms]
        return list(zip((entry.msgid, entry.msgid_plural), translations, strict=True))
    # Where a msgid is only a key, the source text is in a comment.
    found = re.search(r'^Default: "(.*)"', entry.comment or "", re.MULTILINE | re.DOTALL)
    default = found and found[1].replace('"\n"', " ").replace('\\"', '"').replace("\\n", " ")
    return [(default or entry.msgid, entry.msgstr)]


def _direction(name: str, metadata: dict[str, str], wanted: Sequence[str]) -> int:
    """1 if ``wanted`` is from ``msgid`` to ``msgstr``, and -1 if it is the other way."""
    source, target = (normal_tag(metadata.get(k, "")) for k in ("X-Source-Language", "Language"))
    if not target and not source and "en" in map(language_code, wanted):
        source = "en"  # As gettext asks.
    return direction(wanted, (source, target), name)


def read_po(file: TextFile, languages: Sequence[str] | None = None) -> Contents:
    """One pair for each finished translation, and one more for its plural."""
    import polib

    lines = list(file.lines())
    # polib would end a line at U+2028 and its like, which the token rule takes as spaces.
    statements = list(_statements(file, "\n".join(" ".join(s.splitlines()) for s in lines)))
    numbers = [1, *(line for line, _ in statements), len(lines)]
    try:
        catalogue = polib.pofile("".join(f"{statement}\n" for _, statement in statements) + "\n")
        forms = _plural_forms(catalogue) if any(entry.msgid_plural for entry in catalogue) else []
    except OSError as error:
        place = re.search(r"line (\d+)", str(error))
        line = numbers[int(place[1]) if place else 0]
        raise line_error(file.path, line, "not valid PO syntax") from None
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"{file.name}: Plural-Forms is not a valid rule ({error})") from None
    step = _direction(file.name, catalogue.metadata, languages) if languages else 1
    starts = [*(numbers[entry.linenum] for entry in catalogue), len(lines) + 1]
    records, skipped = [], []
    for entry, (start, end) in zip(catalogue, pairwise(starts), strict=True):
        pairs, raw = entry_pairs(entry, forms), "\n".join(lines[start - 1 : end - 1])
        sides = [pair[::step] for pair in pairs if pair[1]]
        records += [Record(start, source, target, raw) for source, target in sides]
        if not entry.obsolete and len(sides) < max(len(pairs), 1):
            skipped.append(start)
    notes = [f"skipped the untranslated or fuzzy messages at line {listed(skipped)}"]
    head = "".join(f"{line}\n" for line in lines[: starts[0] - 1])
    head = _CHARSET.sub(lambda m: m[0] if m[2].lower() == "utf-8" else f"{m[1]}UTF-8", head)
    tags = catalogue.metadata.get("X-Source-Language", "en"), catalogue.metadata.get("Language")
    return Contents(records.__iter__, tags[::step], notes if skipped else [], head)
