"""Word links in GIZA++'s ``A3`` files, which also hold the sentences and their numbers."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from alignlib._support.files import FilePath
from alignlib.formats.lines import line_error
from alignlib.text.sentences import Encoder, ParallelText

_WORD = re.compile(r"(?<!\S)(\S+) +\(\{((?: +\d{1,5})*) *\}\)", re.ASCII)
_NUMBER = re.compile(r"\((\d{1,8})\)", re.ASCII)


def _triples(lines: Iterable[str]) -> Iterator[tuple[int, str, str, str]]:
    numbered = enumerate(lines, 1)
    for line, comment in numbered:
        if comment.strip():
            yield line, comment, next(numbered, (0, ""))[1], next(numbered, (0, ""))[1]


def read_records(
    path: FilePath, lines: Iterable[str]
) -> tuple[np.ndarray, ParallelText, np.ndarray]:
    """Each record's number and sentences, and each link as (record, i, j).

    MGIZA's threads write records in any order, and pairs that GIZA++ cannot align have none.
    """
    line_of: dict[int, int] = {}
    sources, targets, links = Encoder(), Encoder(), []
    for record, (line, comment, target, source) in enumerate(_triples(lines)):
        words, tokens = _WORD.findall(source), re.findall(r"[^ \t]+", target)
        if not comment.lstrip().startswith("#") or not words or _WORD.sub("", source).strip():
            cause = "expected a GIZA++ A3 record: a # line, a sentence, and word ({ 1 }) lists"
            raise line_error(path, line, cause)
        words = words[words[0][0] == "NULL" :]
        number = int(given[1]) if (given := _NUMBER.search(comment)) else record + 1
        if (first := line_of.setdefault(number, line)) != line:
            cause = f"pair {number} was given at line {first}; keep each run in a file of its own"
            raise line_error(path, line, cause)
        found = [(record, i, int(j) - 1) for i, word in enumerate(words) for j in word[1].split()]
        if any(not 0 <= j < len(tokens) for *_, j in found):
            cause = f"a link is outside the sentence of {len(tokens)} tokens"
            raise line_error(path, line + 2, cause)
        links.append(np.array(found, np.int32).reshape(-1, 3))
        sources.add([word for word, _ in words])
        targets.add(tokens)
    text = ParallelText(sources.text(), targets.text())
    return np.array([*line_of]), text, np.concatenate(links)


def is_reversed(first: ParallelText, second: ParallelText) -> bool:
    """Whether two copies of some pairs agree better, in words and lengths, with sides exchanged."""
    some, others = (list(text[:1000].compacted().lowercased()) for text in (first, second))

    def agreement(step: int) -> int:
        pairs = zip(some, others, strict=True)
        sides = (side for pair, other in pairs for side in zip(pair, other[::step], strict=True))
        return sum((len(a) == len(b)) + (a == b) for a, b in sides)

    return agreement(-1) > agreement(1)


def first_misfit(first: ParallelText, second: ParallelText) -> int | None:
    """The first pair whose two copies differ in their numbers of tokens, if there is one."""
    differ = first.source.lengths != second.source.lengths
    differ |= first.target.lengths != second.target.lengths
    return int(differ.argmax()) if differ.any() else None
