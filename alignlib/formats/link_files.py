"""Reading and writing word links: ``i-j`` lines, NAACL rows and GIZA++ ``A3`` files."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from alignlib._support.checks import integer
from alignlib._support.files import FilePath
from alignlib.formats.lines import file_name, line_error, read_lines
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, Text

_LINK = re.compile(r"(\d{1,5})([-?pP])(\d{1,5})(?::[\d.]+)?", re.ASCII)
_NAACL_ROW = re.compile(
    r"\s*(\d{1,7})\s+(\d{1,5})\s+(\d{1,5})(?:\s+([SP]))?(?:\s+[\d.]+)?\s*", re.I
)
_GIZA_WORD = re.compile(r"(?<!\S)(\S+) +\(\{((?: +\d{1,5})*) *\}\)", re.ASCII)
_ADVICE = "if positions count from 1 give --count-from 1; if the target's come first, --swap-links"

# Each link's sentence, its two positions and whether it is sure; and the number of sentences.
Parsed = tuple[np.ndarray, np.ndarray, np.ndarray, int]


def read_links(
    path: FilePath,
    text: ParallelText | None = None,
    *,
    encoding: str = "utf-8",
    count_from: int | None = None,
    swap: bool = False,
    expect_zero: bool = True,
) -> Links:
    """Read all the links in a file, sure or possible. The arguments are those of `read_gold`.

    With ``expect_zero`` and no ``count_from``, ten or more lines of ``i-j`` links must use
    position 0 somewhere.
    """
    evidence = 10 if expect_zero else math.inf
    rows, pairs, _, count = _read(path, text, encoding, count_from, swap, None, evidence)
    return Links.from_arrays(rows, pairs, count)


def read_gold(
    path: FilePath,
    text: ParallelText | None = None,
    *,
    encoding: str = "utf-8",
    count_from: int | None = None,
    swap: bool = False,
    sentences: int | None = None,
) -> tuple[Links, Links]:
    """Read gold links from ``i-j`` lines (``i?j`` or ``ipj`` if possible), NAACL rows or A3.

    Parameters
    ----------
    path : path
        The file. Its first line tells the format.
    text : ParallelText, optional
        The sentences, to check that every link falls inside them.
    encoding : str
        The file's encoding.
    count_from : {0, 1}, optional
        The first position in ``i-j`` lines. By default it is 0, and a file that never uses 0 is
        refused. NAACL rows and A3 files count from 1.
    swap : bool
        Whether the file gives the target's position first.
    sentences : int, optional
        The number of sentence pairs, since NAACL rows leave out the last if it has no links.

    Returns
    -------
    sure, possible : Links
        Counted from 0. The possible links include the sure ones.
    """
    rows, pairs, sure, count = _read(path, text, encoding, count_from, swap, sentences, evidence=1)
    return Links.from_arrays(rows[sure], pairs[sure], count), Links.from_arrays(rows, pairs, count)


def _read(
    path: FilePath,
    text: ParallelText | None,
    encoding: str,
    count_from: int | None,
    swap: bool,
    sentences: int | None,
    evidence: float,
) -> Parsed:
    """Parse any format. ``evidence`` linked sentences with no position 0 suggest a count from 1."""
    if count_from is not None:
        integer("count_from", count_from, minimum=0, maximum=1)
    lines: Iterator[str] = read_lines(path, encoding, option="--encoding or --links-encoding")
    head = list(islice(lines, 100))
    first = next((line for line in head if line.strip()), "")
    lines = chain(head, lines)
    unit = "sentence pair"
    if first.lstrip().startswith("#"):
        rows, pairs, sure, count = _parse_giza(
            path, lines, text.swapped() if text and swap else text
        )
    elif _NAACL_ROW.fullmatch(first):
        rows, pairs, sure, count = _parse_naacl(
            path, lines, 1 if count_from is None else count_from
        )
        # The last pair or two may have no links. More than that is gold for another text.
        expected = len(text) if text else sentences or 0
        count = expected if 0 < expected - count <= 2 else count
    else:
        unit = "line"
        rows, pairs, sure, count = _parse_pairs(path, lines, count_from or 0)
        if count_from is None and pairs.all() and len(np.unique(rows)) >= evidence:
            raise ValueError(
                f"{file_name(path)}: no link uses position 0; give --count-from 1 if positions "
                "count from 1, or --count-from 0 if they don't"
            )
    if swap:
        pairs = pairs[:, ::-1]
    if text is not None:
        _check(rows, pairs, count, text, file_name(path), unit)
    return rows, pairs, sure, count


def _parse_pairs(path: FilePath, lines: Iterable[str], first: int) -> Parsed:
    # A corpus has few distinct links, so take them as words and parse each once.
    links = Text.from_sentences(lines)
    rows = np.repeat(np.arange(len(links), dtype=np.int32), links.lengths)
    table = np.empty((len(links.words), 3), np.int32)
    for index, word in enumerate(links.words):
        found = _LINK.fullmatch(word)
        if not found or min(int(found[1]), int(found[3])) < first:
            cause = "uses position 0, against --count-from 1" if found else "is not a link like 3-4"
            line = rows[np.argmax(links.ids == index)] + 1
            raise line_error(path, line, f"{word[:40]!r} {cause}")
        table[index] = int(found[1]) - first, int(found[3]) - first, found[2] == "-"
    return rows, table[:, :2].take(links.ids, 0), (table[:, 2] > 0)[links.ids], len(links)


def _parse_naacl(path: FilePath, lines: Iterable[str], first: int) -> Parsed:
    links, count = [], 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        found = _NAACL_ROW.fullmatch(line)
        if not found or not int(found[1]):
            cause = "expected a NAACL row: sentence (from 1), two positions, and S or P"
            raise line_error(path, number, cause)
        sentence, i, j = int(found[1]), int(found[2]) - first, int(found[3]) - first
        if i == j == -1:
            raise line_error(
                path, number, "both positions are 0; if that is a word, give --count-from 0"
            )
        count = max(count, sentence)
        if min(i, j) >= 0:  # Position 0 is the empty word.
            links.append((sentence - 1, i, j, (found[4] or "S").upper() == "S"))
    table = np.array(links, np.int32).reshape(-1, 4)
    return table[:, 0], table[:, 1:3], table[:, 3] > 0, count


def _giza_records(path: FilePath, lines: Iterable[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's line, its target's length, and the positions listed for each source word."""
    numbered = enumerate(lines, 1)
    for number, comment in numbered:
        if not comment.strip():
            continue
        (_, target), (_, source) = next(numbered, (0, "")), next(numbered, (0, ""))
        words = _GIZA_WORD.findall(source)
        if not comment.lstrip().startswith("#") or not words or _GIZA_WORD.sub("", source).strip():
            cause = "expected a GIZA++ A3 record: a # line, a sentence, and word ({ 1 }) lists"
            raise line_error(path, number, cause)
        yield number, len(target.split()), [places for _, places in words[words[0][0] == "NULL" :]]


def _parse_giza(path: FilePath, lines: Iterable[str], text: ParallelText | None) -> Parsed:
    links = []
    for row, (number, length, words) in enumerate(_giza_records(path, lines)):
        found = [(i, int(j) - 1) for i, places in enumerate(words) for j in places.split()]
        if any(not 0 <= j < length for _, j in found):
            raise line_error(path, number + 2, f"a link is outside the sentence of {length} tokens")
        links.append(np.array(found, np.int32).reshape(-1, 2))
        if text is not None and row < len(text):
            expected = int(text.source.lengths[row]), int(text.target.lengths[row])
            if (len(words), length) != expected:
                cause = (
                    f"these sentences have {len(words), length} tokens but the corpus has "
                    f"{expected}; if GIZA++ ran in the other direction, give --swap-links"
                )
                raise line_error(path, number, cause)
    rows = np.repeat(np.arange(len(links), dtype=np.int32), list(map(len, links)))
    return rows, np.concatenate(links), np.ones(len(rows), bool), len(links)


def check_links(links: Links, text: ParallelText, name: str = "links") -> None:
    """Raise a ValueError, naming ``name``, unless every link falls inside its sentence pair."""
    _check(links.rows, links.pairs, len(links), text, name, "line")


def _check(
    rows: np.ndarray, pairs: np.ndarray, count: int, text: ParallelText, name: str, unit: str
) -> None:
    if count != len(text):
        raise ValueError(f"{name} has {count:,} {unit}s but the text has {len(text):,}")
    sources, targets = (side.lengths.astype(np.int32) for side in (text.source, text.target))
    i, j = pairs.T
    outside = (i >= sources[rows]) | (j >= targets[rows]) | (i < 0) | (j < 0)
    if outside.any():
        link = np.argmax(outside)
        row = rows[link]
        raise ValueError(
            f"{name}, {unit} {row + 1}: link {i[link]}-{j[link]} is past the end of a pair of "
            f"{sources[row]} and {targets[row]} tokens; {_ADVICE}"
        )


def format_links(links: Links) -> str:
    """One line of ``i-j`` links for each sentence pair, each ending in a line feed."""
    numbers = range(int(links.pairs.max(initial=0)) + 1)
    sources = np.array([f"{i}-" for i in numbers], "S")
    targets = np.array([f"{j} " for j in numbers], "S")
    blocks = []
    for start in range(0, len(links), 20_000):
        offsets = links.offsets[start : start + 20_001]
        i, j = links.pairs[offsets[0] : offsets[-1]].T
        # Fixed-width cells, padded with NULs that are then deleted.
        cells = np.insert(np.stack([sources[i], targets[j]], 1), offsets[1:] - offsets[0], b"", 0)
        cells[offsets[1:] - offsets[0] + np.arange(len(offsets) - 1), 0] = b"\n"
        blocks.append(cells.tobytes().translate(None, b"\0").replace(b" \n", b"\n").decode())
    return "".join(blocks)
