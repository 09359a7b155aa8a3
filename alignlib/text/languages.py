"""Language codes and names."""

import re
from functools import cache


@cache
def _names(language: str) -> dict[str, str]:
    from babel import Locale

    return {code: name for code, name in Locale(language).languages.items() if len(code) == 2}


@cache
def _codes() -> dict[str, str]:
    spellings = {code: code for code in _names("en")}
    for language in ("nl", "pt", "it", "es", "fr", "de", "en"):
        spellings |= {name.lower(): code for code, name in _names(language).items()}
    return spellings


def language_code(label: str) -> str | None:
    """The two-letter code for a label such as ``en-US``, ``German`` or ``Deutsch``, if any."""
    return _codes().get(re.split("[-_]", label.strip().lower())[0])


def language_name(code: str | None, default: str) -> str:
    """The English name of a language."""
    return _names("en").get(code or "", default)
