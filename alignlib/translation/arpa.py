"""The ARPA text format for language models."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count, zip_longest

import numpy as np

from alignlib._support.files import FilePath, write_chunks
from alignlib._support.hashing import number_spans
from alignlib._support.kernels import blocks, kernel, map_threads
from alignlib._support.progress import progress
from alignlib.formats.lines import line_error, read_blocks
from alignlib.phrases.columns import ROWS_AT_A_TIME, Column, lines, numbers
from alignlib.text.sentences import Text, offsets_of
from alignlib.translation.ngram_model import MARKERS, MAX_ORDER, LanguageModel, Trie

UNLISTED = -100.0  # KenLM's log probability for unknown words in a model with no <unk>
_MINUS, _POINT, _ZERO, _SPACE, _TAB, _NEWLINE, _RETURN = b"-.0 \t\n\r"
_HEADING = re.compile(r"^[ \t]*\\(\d+-grams:|end\\).*", re.MULTILINE)
_COUNT = re.compile(r"^\s*ngram\s*(\d+)\s*=\s*(\d+)", re.MULTILINE)


def _format_ngrams(model: LanguageModel, words: Column, n: int, block: tuple[int, int]) -> bytes:
    nodes = history = np.arange(*block) + model.ngrams.levels[n]
    ids = np.empty((len(nodes), n), np.int32)
    for k in reversed(range(n)):
        ids[:, k], history = model.ngrams.word[history], model.ngrams.context[history]
    columns = [
        numbers(model.log_prob[nodes, None], 7),
        words.join(ids.ravel(), np.arange(0, ids.size + 1, n)),
    ]
    if n < model.order:
        columns.append(numbers(model.backoff[nodes, None], 7))
    return lines(columns, "\t")


def _format(model: LanguageModel) -> Iterator[bytes]:
    yield b"\\data\\\n"
    for n, size in enumerate(model.counts, 1):
        yield f"ngram {n}={size}\n".encode()
    words = Column.of(model.words)
    for n, size in enumerate(model.counts, 1):
        yield f"\n\\{n}-grams:\n".encode()
        work = blocks(size, ROWS_AT_A_TIME)
        chunks = map_threads(partial(_format_ngrams, model, words, n), work)
        yield from progress(chunks, f"writing {n}-grams", len(work))
    yield b"\n\\end\\\n"


def write_arpa(model: LanguageModel, path: FilePath) -> None:
    """Write a model as ARPA text, gzipped if the name ends in ``.gz``."""
    write_chunks(path, _format(model))


def _runs(path: FilePath, encoding: str) -> Iterator[tuple[int, int, str]]:
    """Runs of lines within a section: its order (0 for the header), a line number, and text."""
    n, line = 0, 1
    for block in read_blocks(path, encoding):
        pieces = _HEADING.split(block) if "\\" in block else [block]
        for run, heading in zip_longest(pieces[::2], pieces[1::2]):
            yield n, line, run
            line += run.count("\n")
            if heading == "end\\":
                return
            if heading:
                n = int(heading.partition("-")[0])
                if not 1 <= n <= MAX_ORDER:
                    raise line_error(path, line, f"the order must be from 1 to {MAX_ORDER}")
    raise ValueError(f"{path} has no \\end\\ line: it is cut off, or not an ARPA text file")


@kernel(_nrt=False)
def _scan(data: np.ndarray, fields: np.ndarray, values: np.ndarray) -> int:
    """Find each field's line, start and stop. Its value is NaN unless it is a short decimal.

    Only ASCII white space ends a field, since other tools' words may contain other kinds.
    """
    found = line = at = 0
    while at < len(data):
        start, digits, scale, plain = at, 0, 0, data[at] == _MINUS or data[at] == _ZERO
        while at < len(data) and not (data[at] == _SPACE or _TAB <= data[at] <= _RETURN):
            if _ZERO <= data[at] <= _ZERO + 9:
                digits, scale = 10 * digits + (data[at] - _ZERO), 10 * scale
            elif data[at] == _POINT and not scale:
                scale = 1
            elif at > start:
                plain = False
            at += 1
        if at > start:
            plain = plain and at - start <= 15 and _ZERO <= data[at - 1] <= _ZERO + 9
            sign = -1 if data[start] == _MINUS else 1
            fields[0, found], fields[1, found], fields[2, found] = line, start, at
            values[found] = sign * digits / max(scale, 1) if plain else np.nan
            found += 1
        line += at < len(data) and data[at] == _NEWLINE
        at += 1
    return found


def _entries(run: str, n: int, index: dict[bytes, int]) -> tuple[np.ndarray, ...]:
    """Each n-gram's word ids and its two numbers; and the lines, from 0, that hold no n-gram."""
    text = run.encode()
    data, room = np.frombuffer(text, np.uint8), len(text) // 2 + 1
    fields, values = np.empty((3, room), np.int64), np.empty(room)
    line, start, stop = fields[:, : _scan(data, fields, values)]
    firsts = np.flatnonzero(np.diff(line, prepend=-1))
    widths = np.diff(firsts, append=len(line))
    weighted = widths == n + 2
    numeric = np.append(firsts, firsts[weighted] + n + 1)
    for k in numeric[np.isnan(values[numeric])].tolist():
        with suppress(ValueError):
            values[k] = float(text[start[k] : stop[k]])
    pairs = np.zeros((len(firsts), 2))
    pairs[:, 0], pairs[weighted, 1] = np.split(values[numeric], [len(firsts)])
    good = (weighted | (widths == n + 1)) & (pairs.max(axis=1) < -UNLISTED)
    words = np.add.outer(firsts[good], np.arange(1, n + 1)).ravel()
    numbers, examples = number_spans(data, start[words], stop[words])
    spans = zip(start[words[examples]].tolist(), stop[words[examples]].tolist(), strict=True)
    ids = np.array([index[text[a:b]] for a, b in spans], np.int32)[numbers]
    return ids, np.maximum(pairs, UNLISTED).astype(np.float32), line[firsts[~good]]


def _parse(path: FilePath, encoding: str) -> tuple[Text, np.ndarray]:
    """The listed n-grams, after one row for each marker, and their two numbers."""
    index: dict[bytes, int] = defaultdict(count().__next__)
    ids = [np.array([index[marker.encode()] for marker in MARKERS], np.int32)]
    values = [np.array([[UNLISTED, 0]] * len(MARKERS), np.float32)]
    orders = [1]
    promised: Counter[int] = Counter()
    listed: Counter[int] = Counter()
    for n, first, run in progress(_runs(path, encoding), f"reading {path}"):
        if not n:
            for order, size in _COUNT.findall(run):
                promised[int(order)] = int(size)
            continue
        words, pairs, bad = _entries(run, n, index)
        if len(bad):
            cause = f"expected a log probability, {n} word(s) and at most one back-off weight"
            raise line_error(path, first + int(bad[0]), cause)
        ids.append(words)
        values.append(pairs)
        orders.append(n)
        listed[n] += len(pairs)
    for n in sorted(listed | promised):
        if listed[n] != promised[n]:
            raise ValueError(
                f"{path} lists {listed[n]:,} {n}-grams, but its header says {promised[n]:,}"
            )
    offsets = offsets_of(np.repeat(orders, [*map(len, values)]))
    ngrams = Text([word.decode() for word in index], np.concatenate(ids), offsets)
    return ngrams.respelled(partial(unicodedata.normalize, "NFC")), np.concatenate(values)


def read_arpa(path: FilePath, encoding: str = "utf-8") -> LanguageModel:
    """Read an ARPA text file, plain or gzipped.

    If it has no ``<unk>``, an unknown word has a log probability of -100, as in KenLM.
    """
    ngrams, values = _parse(path, encoding)
    trie, listed = Trie.of_rows(ngrams)
    log_prob = np.full(len(trie.word), np.nan, np.float32)
    backoff = np.zeros_like(log_prob)
    for rows in (slice(len(MARKERS)), slice(len(MARKERS), None)):
        log_prob[listed[rows]], backoff[listed[rows]] = values[rows].T
    # A pruned model can list an n-gram without its parts. They score as if backed off.
    log_prob[0] = UNLISTED
    for level in map(trie.level, range(1, len(trie.levels) - 1)):
        missing = np.flatnonzero(np.isnan(log_prob[level])) + level.start
        log_prob[missing] = backoff[trie.context[missing]] + log_prob[trie.suffix[missing]]
    return LanguageModel(ngrams.words, trie, log_prob, backoff)
