"""Moses' phrase table and reordering table files."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from alignlib._support.files import FilePath, write_chunks
from alignlib._support.kernels import blocks, map_threads
from alignlib._support.progress import progress
from alignlib.formats.lines import line_error, read_lines
from alignlib.phrases.columns import ROWS_AT_A_TIME, Column, lines, numbers
from alignlib.phrases.ngrams import sort_spans
from alignlib.phrases.table import MAX_LENGTH, PhraseTable
from alignlib.text.links import Links
from alignlib.text.sentences import Sentence, Text, tokens_of

SEPARATOR = "|||"


def escaped(text: Text) -> Text:
    """Spell each ``|`` as ``&#124;``, as Moses does, so that no word reads as a separator."""
    if not any("|" in word for word in text.words):
        return text
    return text.respelled(lambda word: word.replace("|", "&#124;"))


def _ranks(phrases: Text) -> np.ndarray:
    """Each phrase's place in a file sorted as by ``LC_ALL=C sort``, which Moses' tools expect."""
    spellings = [f"{word} " for word in (*phrases.words, SEPARATOR)]
    rank = np.argsort(sorted(range(len(spellings)), key=spellings.__getitem__))
    order = sort_spans(rank[phrases.ids], phrases.offsets[:-1], phrases.lengths, int(rank[-1]))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order))
    return ranks


def _format(
    table: PhraseTable, fields: Callable[[np.ndarray], list[Column]], ending: str
) -> Iterator[bytes]:
    source, target = escaped(table.source_phrases), escaped(table.target_phrases)
    source.check_words("table")
    target.check_words("table")
    source_ranks, target_ranks = map_threads(_ranks, [source, target])
    order = np.argsort(source_ranks[table.source] << 32 | target_ranks[table.target])
    source_words, target_words = Column.of(source.words), Column.of(target.words)

    def chunk(block: tuple[int, int]) -> bytes:
        entries = order[slice(*block)]
        f, e = source[table.source[entries]], target[table.target[entries]]
        pair = [source_words.join(f.ids, f.offsets), target_words.join(e.ids, e.offsets)]
        return lines([*pair, *fields(entries)], f" {SEPARATOR} ", ending)

    work = blocks(len(table), ROWS_AT_A_TIME)
    yield from progress(map_threads(chunk, work), "writing phrases", len(work))


def _link_column(links: Links) -> Column:
    """Links as ``i-j``, in order of target position."""
    names = Column.of(f"{i}-{j}" for j in range(MAX_LENGTH) for i in range(MAX_LENGTH))
    codes = links.rows * MAX_LENGTH**2 + links.pairs[:, 1] * MAX_LENGTH + links.pairs[:, 0]
    return names.join(np.sort(codes) % MAX_LENGTH**2, links.offsets)


def format_phrase_table(table: PhraseTable) -> Iterator[bytes]:
    """Yield a table as Moses writes it, in UTF-8, many lines at a time."""
    links, counts = table.links, table.counts
    if links is None or counts is None:
        return _format(table, lambda entries: [numbers(table.scores[entries])], "\n")
    return _format(
        table,
        lambda entries: [
            numbers(table.scores[entries]),
            _link_column(links[entries]),
            numbers(counts[entries], 10),
        ],
        f" {SEPARATOR} {SEPARATOR}\n",
    )


def write_phrase_table(table: PhraseTable, path: FilePath) -> None:
    """Write ``source ||| target ||| scores ||| links ||| counts`` lines, gzipped for ``.gz``."""
    write_chunks(path, format_phrase_table(table))


def format_reordering_table(table: PhraseTable) -> Iterator[bytes]:
    """As `format_phrase_table`, for the reordering table."""
    reordering = table.reordering
    if reordering is None:
        raise ValueError("table has no reordering scores: build it with reordering=True")
    return _format(table, lambda entries: [numbers(reordering[entries])], "\n")


def write_reordering_table(table: PhraseTable, path: FilePath) -> None:
    """Write ``source ||| target ||| six probabilities`` lines, gzipped for ``.gz``."""
    write_chunks(path, format_reordering_table(table))


def _entries(
    path: FilePath, encoding: str, wanted: Callable[[str], bool], width: int | None = None
) -> Iterator[tuple[str, str, list[float]]]:
    """The source phrase, target phrase and scores on each line whose source phrase is wanted."""
    last, source, keep = None, "", False
    for number, line in enumerate(progress(read_lines(path, encoding), f"reading {path}"), 1):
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
    """A test of whether a phrase occurs in the sentences. It lists n-grams only as needed."""
    tokens = list(sentences)
    ngrams: dict[int, set[str]] = {}

    def occurs(phrase: str) -> bool:
        n = phrase.count(" ") + 1
        if n not in ngrams:
            ngrams[n] = {" ".join(s[i : i + n]) for s in tokens for i in range(len(s) - n + 1)}
        return phrase in ngrams[n]

    return occurs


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
    wanted = bool if only is None else _occurs_in(escaped(Text.from_sentences(only)))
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
