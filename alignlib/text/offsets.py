"""Where tokens stand in the raw text that they came from."""

import unicodedata
from collections.abc import Iterable


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text).replace("’", "'").replace("ʼ", "'")


def token_spans(line: str, tokens: Iterable[str]) -> list[tuple[int, int]]:
    """The start and end of each token in ``line``, as indices for slicing it.

    ``tokens`` are those of the token rule or of `tokenize`, not lowercased. They may differ from
    the line in composed accents, straightened apostrophes and dropped control characters.
    """
    plain = _decomposed(line)
    origin = [index for index, character in enumerate(line) for _ in _decomposed(character)]
    spans, position = [], -1
    for token in tokens:
        places = []
        for character in _decomposed(token):
            position = plain.find(character, position + 1)
            if position < 0:
                raise ValueError(f"tokens must come from the line, and {token[:40]!r} does not")
            places.append(origin[position])
        spans.append((places[0], places[-1] + 1))
    return spans
