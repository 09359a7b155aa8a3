"""Moses' phrase table and reordering table files."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import count

import numpy as np

from alignlib._support.files import FilePath, write_chunks
from alignlib._support.kernels import blocks, map_threads
from alignlib._support.progress import progress
from alignlib.formats.lines import line_error, read_lines
from alignlib.phrases.columns import ROWS_AT_A_TIME, Column, lines, numbers
from alignlib.phrases.escaping import escape, escaped
from alignlib.phrases.scoring import Scorer
from alignlib.phrases.table import MAX_LENGTH, PhraseTable
from alignlib.text.links import Links
from alignlib.text.ngrams import Ngrams, ngram_keys
from alignlib.text.sentences import Sentence, Text, offsets_of, tokens_of

SEPARATOR = "|||"
_LINK_NAMES = Column.of(f"{i}-{j}" for j in range(MAX_LENGTH) for i in range(MAX_LENGTH))
_SPANS_AT_A_TIME = 50_000


class _Words:
    """One language's words, as a file spells and sorts them."""

    def __init__(self, text: Text) -> None:
        text.check_words("table")
        spellings = [*map(escape, text.words), SEPARATOR]
        self.column = Column.of(spellings)
        place = dict(zip(sorted(spellings, key="{} ".format), count()))
        self.ranks = np.array([place[word] for word in spellings], np.int32)

    def order(self, phrases: Text) -> np.ndarray:
        """Numbers that sort phrases as ``LC_ALL=C sort`` would, which Moses' tools expect."""
        ids = np.insert(self.ranks[phrases.ids], phrases.offsets[1:], self.ranks[-1])
        ngrams, numbers = Ngrams.of_rows(Text((), ids, offsets_of(phrases.lengths + 1)))
        return ngrams.ranks[numbers]


class _Printer:
    """Prints the entries of tables whose phrases have the words of these two texts."""

    def __init__(self, source: Text, target: Text) -> None:
        self.source, self.target = _Words(source), _Words(target)

    def batches(self, table: PhraseTable) -> list[np.ndarray]:
        """The entries in the order of a file, a few thousand at a time."""
        f, e = self.source.order(table.source_phrases), self.target.order(table.target_phrases)
        order = ngram_keys(f[table.source], e[table.target]).argsort()
        return [order[start:stop] for start, stop in blocks(len(table), ROWS_AT_A_TIME)]

    def lines(self, table: PhraseTable, scores: np.ndarray, entries: np.ndarray) -> bytes:
        """Some entries with ``table.scores`` or ``table.reordering``."""
        f = table.source_phrases[table.source[entries]]
        e = table.target_phrases[table.target[entries]]
        fields = [
            self.source.column.join(f.ids, f.offsets),
            self.target.column.join(e.ids, e.offsets),
            numbers(scores[entries]),
        ]
        if scores is not table.scores or table.links is None or table.counts is None:
            return lines(fields, f" {SEPARATOR} ")
        fields += [_link_column(table.links[entries]), numbers(table.counts[entries], 10)]
        return lines(fields, f" {SEPARATOR} ", f" {SEPARATOR} {SEPARATOR}\n")


def _link_column(links: Links) -> Column:
    """Links as ``i-j``, in order of target position."""
    codes = links.rows * MAX_LENGTH**2 + links.pairs[:, 1] * MAX_LENGTH + links.pairs[:, 0]
    return _LINK_NAMES.join(np.sort(codes) % MAX_LENGTH**2, links.offsets)


def _format(table: PhraseTable, scores: np.ndarray) -> Iterator[bytes]:
    printer = _Printer(table.source_phrases, table.target_phrases)
    work = printer.batches(table)
    chunks = map_threads(partial(printer.lines, table, scores), work)
    yield from progress(chunks, "writing phrases", len(work))


def format_in_parts(scorer: Scorer) -> Iterator[list[bytes]]:
    """Yield a corpus' phrase table, beside its reordering table if any, without holding either."""
    printer = _Printer(scorer.text.source, scorer.text.target)
    work = scorer.source.by_word(_SPANS_AT_A_TIME // scorer.max_length, printer.source.ranks)
    parts = (scorer.table(scorer.entries(starts)) for starts in progress(work, "writing phrases"))

    def format_batch(batch: tuple[PhraseTable, np.ndarray]) -> list[bytes]:
        part, entries = batch
        kinds = [scores for scores in (part.scores, part.reordering) if scores is not None]
        return [printer.lines(part, scores, entries) for scores in kinds]

    return map_threads(format_batch, ((p, batch) for p in parts for batch in printer.batches(p)))


def format_phrase_table(table: PhraseTable) -> Iterator[bytes]:
    """Yield a table as Moses writes it, `escaped` and in UTF-8, many lines at a time."""
    return _format(table, table.scores)


def write_phrase_table(table: PhraseTable, path: FilePath) -> None:
    """Write ``source ||| target ||| scores ||| links ||| counts`` lines, gzipped for ``.gz``."""
    write_chunks(path, format_phrase_table(table))


def format_reordering_table(table: PhraseTable) -> Iterator[bytes]:
    """As `format_phrase_table`, for the reordering table."""
    if table.reordering is None:
        raise ValueError("table has no reordering scores: build it with reordering=True")
    return _format(table, table.reordering)


def write_reordering_table(table: PhraseTable, path: FilePath) -> None:
    """Write ``source ||| target ||| six probabilities`` lines, gzipped for ``.gz``."""
    write_chunks(path, format_reordering_table(table))


def _entries(
    path: FilePath, encoding: str, wanted: Callable[[str], bool], width: int | None = None
) -> Iterator[tuple[str, str, list[float]]]:
    """The source phrase, target phrase and scores on each line whose source phrase is wanted."""
    last, source, keep = None, "", False
    rows = read_lines(path, encoding, option="--model-encoding")
    for number, line in enumerate(progress(rows, f"reading {path}"), 1):
        fields = line.split(SEPARATOR, 3)
        if len(fields) < 3:
            if not line.strip():
                continue
            raise line_error(path, number, "expected source ||| target ||| scores")
        if fields[0] != last:
            last, source = fields[0], " ".join(tokens_of(fields[0]))
            keep = wanted(source)
        if width is not None and not keep:
            continue
        try:
            scores = [*map(float, fields[2].split())]
        except ValueError:
            scores = []
        if not (scores and math.isfinite(sum(scores)) and min(scores) >= 0):
            raise line_error(
                path, number, f"scores must be probabilities, not {fields[2].strip()!r}"
            )
        width = width or len(scores)
        if len(scores) != width:
            raise line_error(path, number, f"expected {width} scores, not {len(scores)}")
        if keep:
            yield source, " ".join(tokens_of(fields[1])), scores


def _occurs_in(sentences: Text) -> Callable[[str], bool]:
    """A test of whether a file's phrase occurs in the sentences, before it is cut into words."""
    tokens = list(escaped(sentences))

    @cache
    def spans(n: int) -> set[str]:
        return {" ".join(s[i : i + n]) for s in tokens for i in range(len(s) - n + 1)}

    return lambda phrase: escape(phrase) in spans(phrase.count(" ") + 1)


def read_phrase_table(
    path: FilePath,
    reordering: FilePath | None = None,
    *,
    only: Iterable[Sentence] | Text | None = None,
    encoding: str = "utf-8",
) -> PhraseTable:
    """Read a Moses phrase table, in any order of lines. Words stay as the file spells them.

    Parameters
    ----------
    path : path
    reordering : path, optional
        An ``msd-bidirectional-fe`` table. A pair that it lacks gets six ones, which score nothing.
    only : sentences, optional
        Keep only the source phrases that occur in these, to save time and memory.
    encoding : str
    """
    wanted = bool if only is None else _occurs_in(Text.from_sentences(only))
    sources: dict[str, int] = {}
    targets: dict[str, int] = {}
    keys, values, width = array("q"), array("d"), 0
    for source, target, scores in _entries(path, encoding, wanted):
        f, e = sources.setdefault(source, len(sources)), targets.setdefault(target, len(targets))
        keys.append(f << 32 | e)
        values.extend(scores)
        width = len(scores)
    if not keys:  # The width still says which weights the table takes.
        first = next(_entries(path, encoding, bool), None)
        if first is None:
            raise ValueError(f"{path} has no phrase pairs")
        width = len(first[2])
    order = np.argsort(keys, kind="stable")
    pairs = np.asarray(keys)[order]

    orientations = None
    if reordering is not None:
        listed = {
            sources[source] << 32 | targets[target]: scores
            for source, target, scores in _entries(reordering, encoding, sources.__contains__, 6)
            if target in targets
        }
        neutral = [1.0] * 6
        orientations = np.array([listed.get(key, neutral) for key in pairs.tolist()]).reshape(-1, 6)
    return PhraseTable(
        Text.from_sentences(sources),
        Text.from_sentences(targets),
        (pairs >> 32).astype(np.int32),
        (pairs & 0xFFFFFFFF).astype(np.int32),
        np.reshape(values, (-1, width))[order],
        orientations,
    )
