"""The ARPA text format for language models."""

import re
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from alignlib._files import FilePath
from alignlib._kernels import blocks, map_threads
from alignlib._progress import progress
from alignlib.corpus import read_lines
from alignlib.corpus.lines import line_error
from alignlib.corpus.text import Text, offsets_of
from alignlib.phrases.columns import ROWS_AT_A_TIME, Column, lines, numbers, write_chunks
from alignlib.translation.ngram_model import MARKERS, MAX_ORDER, LanguageModel, Trie

UNLISTED = -100.0  # KenLM's log probability for unknown words in a model with no <unk>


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


def _parse(path: FilePath, encoding: str) -> tuple[Text, np.ndarray]:
    """The listed n-grams, after one row for each marker, and their two numbers."""
    index: dict[str, int] = defaultdict(count().__next__)
    ids = array("i", map(index.__getitem__, MARKERS))
    lengths, values = array("b", [1] * len(MARKERS)), array("f", [UNLISTED, 0] * len(MARKERS))
    promised: Counter[int] = Counter()
    n = 0
    for number, line in enumerate(progress(read_lines(path, encoding), f"reading {path}"), 1):
        # Other tools' words may contain white space of other kinds.
        fields = [*filter(None, unicodedata.normalize("NFC", line).replace("\t", " ").split(" "))]
        if not fields:
            continue
        if fields[0] == "\\end\\":
            break
        if fields[0][0] == "\\" and (section := re.match(r"\\(\d+)-grams:", fields[0])):
            n = int(section[1])
            if not 1 <= n <= MAX_ORDER:
                raise line_error(path, number, f"the order must be from 1 to {MAX_ORDER}")
        elif n:
            try:
                log_prob, backoff = map(float, [fields[0], *(fields[n + 1 :] or ["0"])])
                if not (len(fields) > n and log_prob < -UNLISTED > backoff):
                    raise ValueError
            except ValueError:
                raise line_error(
                    path,
                    number,
                    f"expected a log probability, {n} word(s) and at most one back-off weight",
                ) from None
            values.extend((log_prob, backoff))
            ids.extend(map(index.__getitem__, fields[1 : n + 1]))
            lengths.append(n)
        elif header := re.fullmatch(r"ngram(\d+)=(\d+)", "".join(fields)):
            promised[int(header[1])] = int(header[2])
    else:
        raise ValueError(f"{path} has no \\end\\ line: it is cut off, or not an ARPA text file")
    listed = Counter(lengths[len(MARKERS) :])
    for n in sorted(listed | promised):
        if listed[n] != promised[n]:
            raise ValueError(
                f"{path} lists {listed[n]:,} {n}-grams, but its header says {promised[n]:,}"
            )
    ngrams = Text(list(index), np.asarray(ids), offsets_of(lengths))
    return ngrams, np.maximum(np.asarray(values), UNLISTED).reshape(-1, 2)


def read_arpa(path: FilePath, encoding: str = "utf-8") -> LanguageModel:
    """Read an ARPA text file, plain or gzipped.

    If it has no ``<unk>``, an unknown word has a log probability of -100, as in KenLM.
    """
    ngrams, values = _parse(path, encoding)
    trie, nodes = Trie.of(ngrams, int(ngrams.lengths.max()))
    listed = nodes[ngrams.offsets[:-1], ngrams.lengths - 1]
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
