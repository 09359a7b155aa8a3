"""Moses' spelling of the characters that its files use as syntax."""

import re
from collections.abc import Iterable

from alignlib.text.sentences import Text

_ENTITIES = {"|": "&#124;", "[": "&#91;", "]": "&#93;", "<": "&lt;", ">": "&gt;", "&": "&amp;"}
_SPECIAL = re.compile(r"[]|[<>]|&(?!(?:amp|lt|gt|apos|quot|#91|#93|#124);)")
_RESTORED = {entity: mark for mark, entity in _ENTITIES.items() if mark != "|"}
_ENTITY = re.compile("|".join(_RESTORED))


def escape(word: str) -> str:
    """One word as in `escaped`."""
    return _SPECIAL.sub(lambda match: _ENTITIES[match[0]], word)


def unescape(word: str) -> str:
    """Undo `escape`, except for ``|``, which would read as a separator in an n-best list."""
    return _ENTITY.sub(lambda match: _RESTORED[match[0]], word)


def escaped(text: Text) -> Text:
    """Spell ``| [ ] < > &`` as Moses does: ``&#124; &#91; &#93; &lt; &gt; &amp;``.

    What Moses has already escaped stays as it is. So do quotation marks, which its tables can hold.
    """
    return text.respelled(escape)


def without_pipes(text: Text) -> Text:
    """Escape ``|`` alone."""
    return text.respelled(lambda word: word.replace("|", _ENTITIES["|"]))


def is_raw(words: Iterable[str]) -> bool:
    """Whether any word has yet to be escaped."""
    return bool(_SPECIAL.search(" ".join(words)))


def one_spelling(text: Text) -> Text:
    """`without_pipes`, and unescaped if partly raw, so that escaping it can be undone."""
    text = without_pipes(text)
    return text.respelled(unescape) if is_raw(text.words) else text
