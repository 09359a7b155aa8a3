"""Language tags and names, from the IANA registry and the Unicode CLDR."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from langcodes import Language, tag_is_valid


@cache
def _english_names() -> dict[str, str]:
    from babel import Locale

    return dict(Locale("en").languages)


@cache
def _names_of(category: str) -> Any:
    from language_data import names

    return names.load_trie(names.data_filename(f"trie/und/name_to_{category}.marisa"))


def _code_named(category: str, name: str) -> str | None:
    """Unlike `Language.find`, this takes only whole names: "English text" is no language."""
    from language_data import names

    known, key = _names_of(category), names.normalize_name(name)
    return names.get_trie_value(known, key) if key in known else None


def language_tag(label: str) -> str | None:
    """The standard tag for ``en_US``, ``deu``, ``Русский`` or ``Chinese (Simplified)``, if any."""
    label = label.strip()
    code = label.partition("@")[0]  # gettext writes sr@latin.
    if re.fullmatch(r"(?ai)[a-z]{2,3}([-_][a-z\d]{1,8})*", code) and tag_is_valid(code):
        tag = str(Language.get(code))
        # Most words of three letters are the code of some rare language.
        if "-" in tag or tag in _english_names():
            return tag
    named = _code_named("language", label)
    if named and Language.get(named).prefer_macrolanguage().language in _english_names():
        return str(Language.get(named))
    found = re.fullmatch(r"(.+?) *[(\[](.+)[)\]]", label[:100])
    if not found or not (base := language_tag(found[1])):
        return None
    variety = found[2].strip()
    subtag = _code_named("script", variety) or _code_named("territory", variety)
    if (whole := language_tag(variety)) and language_code(whole) == base and not subtag:
        return whole  # German (de-CH)
    tag = f"{base}-{subtag or variety}"
    return str(Language.get(tag)) if tag.isascii() and tag_is_valid(tag) else base


def language_code(label: str) -> str | None:
    """The language of a label, without its script or region."""
    tag = language_tag(label)
    return tag and Language.get(tag).prefer_macrolanguage().language


def language_name(code: str | None, default: str) -> str:
    """The English name of a language."""
    return _english_names().get(code or "", default)


def normal_tag(label: str) -> str:
    """`language_tag`, or the label itself if it is a private or a rare one."""
    return language_tag(label) or label.strip().lower()


def matching_tags(wanted: str, tags: Sequence[str]) -> list[int]:
    """Which of some normal tags ``wanted`` means: itself, or else each variety that it covers.

    So ``zh-Hans`` finds ``zh-CN``, and ``pt-BR`` finds a lone ``pt`` but never ``pt-PT``.
    """
    wanted = normal_tag(wanted)
    if wanted in tags or not (code := language_code(wanted)):
        return [index for index, tag in enumerate(tags) if tag == wanted]
    related = [index for index, tag in enumerate(tags) if language_code(tag) == code]
    if len(related) == 1 and "-" not in tags[related[0]]:
        return related
    asked = Language.get(wanted)
    likely = {index: Language.get(tags[index]).maximize() for index in related}
    return [
        index
        for index, variety in likely.items()
        if asked.script in (None, variety.script) and asked.territory in (None, variety.territory)
    ]


def choose_languages(wanted: Sequence[str], tags: Sequence[str], name: str) -> list[int]:
    """The places of two languages among the tags of the file ``name``, or a ValueError."""
    places = [matching_tags(language, tags) for language in wanted]
    for language, found in zip(wanted, places, strict=True):
        if len(found) != 1:
            cause = "has more than one kind of" if found else "has no"
            held = ", ".join(filter(None, tags))
            raise ValueError(f"{name} {cause} {language}; give --languages two of: {held}")
    if places[0] == places[1]:
        raise ValueError(f"{name}: languages (--languages) names {tags[places[0][0]]} twice")
    return [found[0] for found in places]


def direction(wanted: Sequence[str], tags: Sequence[str | None], name: str) -> int:
    """1 if two languages are a file's in its own order, and -1 if reversed. No tag fits any."""
    for step in (1, -1):
        sides = zip(wanted[::step], tags, strict=True)
        if all(not tag or matching_tags(language, [tag]) for language, tag in sides):
            return step
    held = " into ".join(tag or "an unnamed language" for tag in tags)
    raise ValueError(f"{name} translates {held}, which is not --languages {' '.join(wanted)}")
