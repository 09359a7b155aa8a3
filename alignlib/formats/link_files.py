"""Reading and writing word links: ``i-j`` lines, NAACL rows and GIZA++ ``A3`` files."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from alignlib._support.checks import integer
from alignlib._support.files import FilePath
from alignlib.formats import giza
from alignlib.formats.lines import file_name, line_error, read_lines
from alignlib.formats.link_checks import LinkFile, check_fit, check_tokenized
from alignlib.formats.parallel import PairReader
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, Text

_NUMBER = r"[-+]?(?:(?:\d++\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?|inf|nan)"
# Aligners put scores after a link (3-4:0.9:0.5, 3-4/0.9), or at the end of its line.
_LINK = re.compile(rf"(\d{{1,5}})([-?pP])(\d{{1,5}})(?:[:/]{_NUMBER}|-\d\.[\dE-]+)*", re.ASCII)
_LINE_SCORES = re.compile(rf"(?:(?:\t|\|\|\| *|(?<!\S)(?=-?\d+\.)){_NUMBER} *){{1,9}}$", re.ASCII)
_NAACL_ROW = re.compile(
    rf"\s*(\d{{1,7}})\s+(\d{{1,5}})\s+(\d{{1,5}})(?:\s+([SP]))?(?:\s+{_NUMBER})?\s*", re.I
)


def read_links(
    path: FilePath,
    text: ParallelText | None = None,
    *,
    encoding: str | None = "utf-8",
    count_from: int | None = None,
    swap: bool = False,
    expect_zero: bool = True,
) -> Links:
    """Read all the links in a file, sure or possible. The arguments are those of `read_gold`.

    With ``expect_zero`` and no ``count_from``, ten or more lines of ``i-j`` links must use
    position 0 somewhere. Pairs that an A3 file lacks have no links, and a warning names them.
    """
    evidence = 10 if expect_zero else math.inf
    return read_link_file(path, text, encoding, count_from, swap, evidence=evidence).all_links()


def read_gold(
    path: FilePath,
    text: ParallelText | None = None,
    *,
    encoding: str | None = "utf-8",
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
    found = read_link_file(path, text, encoding, count_from, swap, sentences, evidence=1)
    return found.gold()


def fitted_text(reader: PairReader, *files: LinkFile) -> ParallelText:
    """A reader's pairs, whose tokens must be those that the files of links count."""
    untokenized = reader.untokenized()
    text = reader.prepared(untokenized)
    retokenized = (
        ("if they count the words before tokenising, leave out --tokenize", lambda: untokenized)
        if reader.tokenize
        else (
            "if they count tokenised text, give --tokenize",
            lambda: reader.tokenized(untokenized),
        )
    )
    for found in files:
        check_fit(found.extended(len(text)), text, retokenized)
        if reader.tokenize and found.text is None:
            check_tokenized(found.links(), untokenized, text, found.name)
    return text


def read_link_file(
    path: FilePath,
    text: ParallelText | None = None,
    encoding: str | None = None,
    count_from: int | None = None,
    swap: bool = False,
    sentences: int | None = None,
    evidence: float = 10,
) -> LinkFile:
    """Parse any format. ``evidence`` linked sentences with no position 0 suggest a count from 1."""
    if count_from is not None:
        integer("count_from", count_from, minimum=0, maximum=1)
    lines: Iterator[str] = read_lines(path, encoding, option="--encoding or --links-encoding")
    head = list(islice(lines, 100))
    first = next((line for line in head if line.strip()), "")
    lines = chain(head, lines)
    expected = len(text) if text else sentences or 0
    if first.lstrip().startswith("#"):
        found = _parse_giza(path, lines, expected)
    elif _NAACL_ROW.fullmatch(first):
        found = _parse_naacl(path, lines, 1 if count_from is None else count_from)
    else:
        scored = any(_without_scores(line) != line for line in head)
        found = _parse_pairs(
            path, map(_without_scores, lines) if scored else lines, count_from or 0
        )
        if count_from is None and found.pairs.all() and len(np.unique(found.rows)) >= evidence:
            raise ValueError(
                f"{found.name}: no link uses position 0; give --count-from 1 if positions "
                "count from 1, or --count-from 0 if they don't"
            )
    found = (found.swapped() if swap else found).extended(expected)
    if text is not None:
        check_fit(found, text)
    return found


def _without_scores(line: str) -> str:
    """The links alone, also from fast_align's ``source ||| target ||| links ||| score``."""
    line = _LINE_SCORES.sub("", line)
    return line.rpartition("|||")[2] if line.count("|||") == 2 else line


def _parse_pairs(path: FilePath, lines: Iterable[str], first: int) -> LinkFile:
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
    pairs, sure = table[:, :2][links.ids], (table[:, 2] > 0)[links.ids]
    return LinkFile(file_name(path), rows, pairs, sure, len(links), "line")


def _parse_naacl(path: FilePath, lines: Iterable[str], first: int) -> LinkFile:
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
    return LinkFile(file_name(path), table[:, 0], table[:, 1:3], table[:, 3] > 0, count)


def _parse_giza(path: FilePath, lines: Iterable[str], expected: int) -> LinkFile:
    """Put each record at the pair that its number names."""
    numbers, text, links = giza.read_records(path, lines)
    # A run of records cut from a longer file, such as those of the gold pairs, starts anywhere.
    is_whole = len(numbers) == expected or numbers.min() > len(numbers)
    is_cut = is_whole and np.ptp(numbers) + 1 == len(numbers)
    present = numbers - (numbers.min() if is_cut else min(numbers.min(), 1))
    count = int(present.max()) + 1
    rows, sure = present[links[:, 0]], np.ones(len(links), bool)
    return LinkFile(file_name(path), rows, links[:, 1:], sure, count, text=text, present=present)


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
