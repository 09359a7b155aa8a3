"""The words of raw text, by their offsets, with tags and placeholders kept whole."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from alignlib.text import tokenizer
from alignlib.text.offsets import token_spans

type Extent = tuple[int, int]

TAG = re.compile(r"""<!--.*?-->|</?(\w[\w:.-]*)(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*)?/?>""")
ENTITY = r"&#?\w+;"
_PRINTF = r"(?<!\d)%(?:\(\w+\)|\d+\$)?[-+#]?\d*(?:\.\d+)?l{0,2}[sdifuxXegcr@]|(?<!\d)%\d+"
_BRACES = r"[$%]?\{\{?[^{}]{0,80}\}\}?|\$[A-Za-z_]\w*"  # {0}, ${name}, {{ name }} and $name
PLACEHOLDER = re.compile(f"{_PRINTF}|{_BRACES}")
_WHOLE = re.compile(f"{TAG.pattern}|{ENTITY}|{PLACEHOLDER.pattern}")


def blanked(pattern: re.Pattern[str], line: str) -> str:
    """The line with spaces in place of each match, so that no offset moves."""
    return pattern.sub(lambda found: " " * len(found[0]), line)


def find_words(lines: Sequence[str], language: str | None) -> list[list[Extent]]:
    """The start and end of each word. With no language, only white space parts them."""
    if language is None:
        return [[found.span() for found in re.finditer(r"\S+", line)] for line in lines]
    rest = [blanked(_WHOLE, line) for line in lines]
    return [
        sorted([*token_spans(others, tokens), *(found.span() for found in _WHOLE.finditer(line))])
        for line, others, tokens in zip(
            lines, rest, tokenizer.tokenize(rest, language), strict=True
        )
    ]


def cut(line: str, words: Iterable[Extent], offsets: Iterable[int]) -> list[Extent]:
    """Also part words at some offsets, so that a span can be "Paris" in "Paris-based"."""
    places = sorted(offset for offset in set(offsets) if not inside_word(line, offset, offset))
    pieces: list[Extent] = []
    for start, end in words:
        inner = [] if _WHOLE.fullmatch(line, start, end) else [p for p in places if start < p < end]
        pieces += pairwise([start, *inner, end])
    return pieces


def inside_word(line: str, start: int, end: int) -> bool:
    """Whether letters touch on both sides of a stretch. Scripts with no case may have no spaces."""
    sides = line[max(start - 1, 0) : start] + line[end : end + 1]
    return len(sides) == 2 and all(side.islower() or side.isupper() for side in sides)


def spelled(line: str, words: Iterable[Extent]) -> list[str]:
    """The tokens that an aligner is given."""
    return ["".join(line[start:end].split()) for start, end in words]
