"""The ARPA text format for language models."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count, zip_longest

import numpy as np

from alignlib._support.files import FilePath, write_chunks
from alignlib._support.kernels import blocks, map_threads
from alignlib._support.progress import progress
from alignlib.formats.lines import line_error, read_blocks
from alignlib.phrases.columns import ROWS_AT_A_TIME, Column, lines, numbers
from alignlib.text.ngrams import Ngrams
from alignlib.text.sentences import Text, offsets_of
from alignlib.translation.ngram_model import MARKERS, MAX_ORDER, LanguageModel

UNLISTED = -100.0  # KenLM's log probability for unknown words in a model with no <unk>
_LINE_END = b"\xff"  # No UTF-8 text has this byte.
_HEADING = re.compile(r"^[ \t]*\\(\d+-grams:|end\\).*", re.MULTILINE)
_COUNT = re.compile(r"^\s*ngram\s*(\d+)\s*=\s*(\d+)", re.MULTILINE)


def _format_ngrams(model: LanguageModel, words: Column, n: int, block: tuple[int, int]) -> bytes:
    rows = np.arange(*block) + model.ngrams.levels[n]
    text = model.ngrams.text(rows, model.words)
    columns = [numbers(model.log_prob[rows, None], 7), words.join(text.ids, text.offsets)]
    if n < model.order:
        columns.append(numbers(model.backoff[rows, None], 7))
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
    for block in read_blocks(path, encoding, option="--model-encoding"):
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


def _entries(run: str, n: int, index: dict[bytes, int]) -> tuple[np.ndarray, np.ndarray]:
    """The word ids and the two numbers on some lines of n-grams, or a ValueError.

    Bytes split at ASCII white space only. Other tools' words may contain other kinds.
    """
    split = f"\n{run}\n".encode().replace(b"\n", b" %b " % _LINE_END).split()
    fields = np.fromiter(split, object, len(split))
    ends = np.flatnonzero(fields == _LINE_END)
    widths = np.diff(ends) - 1
    firsts, widths = ends[:-1][widths > 0] + 1, widths[widths > 0]
    weighted, pairs = widths == n + 2, np.zeros((len(firsts), 2))
    pairs[:, 0], pairs[weighted, 1] = fields[firsts], fields[firsts[weighted] + n + 1]
    if not ((weighted | (widths == n + 1)).all() and (pairs < -UNLISTED).all()):
        raise ValueError
    words = fields[np.add.outer(firsts, np.arange(1, n + 1)).ravel()].tolist()
    ids = np.fromiter(map(index.__getitem__, words), np.int32, len(words))
    return ids, np.maximum(pairs, UNLISTED).astype(np.float32)


def _parse(path: FilePath, encoding: str) -> tuple[Text, np.ndarray]:
    """A row for each word and then the listed n-grams, with the two numbers of the listed."""
    index: dict[bytes, int] = defaultdict(count(len(MARKERS)).__next__)
    index.update((marker.encode(), n) for n, marker in enumerate(MARKERS))
    ids, values, orders = [], [np.empty((0, 2), np.float32)], [1]
    promised: Counter[int] = Counter()
    listed: Counter[int] = Counter()
    for n, first, run in progress(_runs(path, encoding), f"reading {path}"):
        if not n:
            for order, size in _COUNT.findall(run):
                promised[int(order)] = int(size)
            continue
        try:
            words, pairs = _entries(run, n, index)
        except ValueError:
            cause = f"expected a log probability, {n} word(s) and at most one back-off weight"
            for number, line in enumerate(run.split("\n"), first):
                try:
                    _entries(line, n, index)
                except ValueError:
                    raise line_error(path, number, cause) from None
        ids.append(words)
        values.append(pairs)
        orders.append(n)
        listed[n] += len(pairs)
    for n in sorted(listed | promised):
        if listed[n] != promised[n]:
            raise ValueError(
                f"{path} lists {listed[n]:,} {n}-grams, but its header says {promised[n]:,}"
            )
    offsets = offsets_of(np.repeat(orders, [len(index), *map(len, values[1:])]))
    ids.insert(0, np.arange(len(index), dtype=np.int32))
    ngrams = Text([word.decode() for word in index], np.concatenate(ids), offsets)
    return ngrams.respelled(partial(unicodedata.normalize, "NFC")), np.concatenate(values)


def read_arpa(path: FilePath, encoding: str = "utf-8") -> LanguageModel:
    """Read an ARPA text file, plain or gzipped.

    If it has no ``<unk>``, an unknown word has a log probability of -100, as in KenLM.
    """
    text, values = _parse(path, encoding)
    ngrams, rows = Ngrams.of_rows(text)
    log_prob, backoff, cost = np.zeros((3, len(ngrams)), np.float32)
    log_prob[: ngrams.levels[2]], log_prob[ngrams.levels[2] :] = UNLISTED, np.nan
    listed, suffix = rows[len(rows) - len(values) :], np.zeros(len(ngrams), np.int32)
    log_prob[listed], backoff[listed] = values.T
    for level in map(ngrams.level, range(2, ngrams.order + 1)):
        # A pruned model can list an n-gram without its parts. Back off until a suffix is known.
        live, context = np.arange(level.start, level.stop), ngrams.prefix[level]
        while len(live):
            cost[live] += backoff[context]
            suffix[live] = found = ngrams.extend(suffix[context], ngrams.word[live])
            live, context = live[found == 0], suffix[context[found == 0]]
        missing = np.flatnonzero(np.isnan(log_prob[level])) + level.start
        log_prob[missing] = cost[missing] + log_prob[suffix[missing]]
    return LanguageModel(text.words, ngrams, log_prob, backoff, suffix)
