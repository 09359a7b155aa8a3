"""BLEU and its sufficient statistics, equal to sacrebleu's with ``tokenize="none"``.

A row of statistics is the hypothesis length, the closest reference length, the clipped matches
of orders 1 to 4, and the n-gram counts of orders 1 to 4. Rows add up to a corpus's statistics.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from alignlib._support.hashing import probe
from alignlib._support.kernels import kernel
from alignlib.text.joining import concatenated
from alignlib.text.ngrams import ngram_key
from alignlib.text.sentences import Text

ORDER = 4
MATCHES = 2
COUNTS = MATCHES + ORDER
WIDTH = COUNTS + ORDER

Sentences = Text | Sequence[str] | Sequence[Sequence[str]]
# An n-gram of the references, numbered by its slot. `used` counts it in sentence `user`.
_NGRAM = np.dtype([(name, np.int64) for name in ("key", "allowed", "used", "user")])


@kernel(inline="always")
def _read(table: np.ndarray, words: np.ndarray, user: int, matches: np.ndarray) -> None:
    """Count a hypothesis' clipped ``matches``. With no room for any, enter a reference."""
    for first in range(len(words)):
        slot = -1
        for n in range(min(ORDER, len(words) - first)):
            key = ngram_key(slot + 1, words[first + n])
            slot = probe(table, key)
            ngram = table[slot]
            if len(matches) and not ngram.key:
                break
            ngram.used, ngram.user = ngram.used + 1 if ngram.user == user else 1, user
            if len(matches):
                matches[n] += ngram.used <= ngram.allowed
            else:
                ngram.key, ngram.allowed = key, max(ngram.allowed, ngram.used)


@kernel
def _count_matches(
    tokens: np.ndarray, starts: np.ndarray, lines: np.ndarray, table: np.ndarray, stats: np.ndarray
) -> None:
    """The first sentences are hypotheses, and ``lines[row]`` are the references of each."""
    own = table
    for row in range(len(lines)):
        if row == 0 or lines[row, 0] != lines[row - 1, 0]:
            length = 0
            for line in lines[row]:
                length += starts[line + 1] - starts[line]
            own = table[: 4 * ORDER * length + 1]
            for slot in range(len(own)):
                own[slot].key = own[slot].allowed = own[slot].user = 0
            for line in lines[row]:
                _read(own, tokens[starts[line] : starts[line + 1]], line, stats[row, :0])
        _read(own, tokens[starts[row] : starts[row + 1]], row, stats[row, MATCHES:])


def bleu_statistics(hypotheses: Sentences, *references: Sentences, ids: Any = None) -> np.ndarray:
    """The BLEU statistics of each hypothesis.

    Parameters
    ----------
    hypotheses : Text or list of sentences
    *references : Text or list of sentences
        One argument for each complete set of references.
    ids : array of int, optional
        The reference line of each hypothesis. By default they pair up line by line.

    Returns
    -------
    ndarray of shape (hypotheses, 10)
    """
    text = Text.from_sentences(hypotheses)
    sets = [Text.from_sentences(reference) for reference in references]
    text.check_words("hypotheses")
    for reference in sets:  # Other libraries take lists of references, which would score 0 here.
        reference.check_words("references (one argument for each set)")
    sizes = [len(reference) for reference in sets]
    if len(set(sizes)) != 1:
        raise ValueError(f"references must be one or more sets of equal length, not {sizes}")
    if ids is None and sizes[0] != len(text):
        raise ValueError(f"hypotheses has {len(text):,} lines but references has {sizes[0]:,}")
    ids = np.arange(len(text)) if ids is None else np.ascontiguousarray(ids, np.int64)
    if ids.shape != (len(text),) or (ids < 0).any():
        raise ValueError("ids must give a line, counted from 0, for each hypothesis")
    if (ids >= sizes[0]).any():
        raise ValueError(f"references has {sizes[0]:,} lines, too few for the id {ids.max()}")

    whole, lengths = concatenated([text, *sets]), np.array([one.lengths for one in sets])
    lines = np.add.outer(len(text) + ids, sizes[0] * np.arange(len(sets)))
    table = np.empty(4 * ORDER * lengths.sum(axis=0).max(initial=0) + 1, _NGRAM)
    stats = np.zeros((len(text), WIDTH), np.int32)
    _count_matches(whole.ids, whole.offsets, lines, table, stats)
    rising = np.sort(lengths, axis=0)[:, ids]  # A tie goes to the shorter reference.
    stats[:, 0] = text.lengths
    stats[:, 1] = rising[np.abs(rising - text.lengths).argmin(axis=0), np.arange(len(text))]
    stats[:, COUNTS:] = np.maximum(text.lengths[:, None] - np.arange(ORDER), 0)
    return stats


@kernel(inline="always")
def bleu_of(total: np.ndarray) -> float:
    """BLEU, from 0 to 100, of one row of summed statistics."""
    if total[MATCHES] <= 0 or total[WIDTH - 1] <= 0:
        return 0.0
    matches = counts = floor = 1.0
    for n in range(ORDER):
        counts *= total[COUNTS + n]
        if total[MATCHES + n] > 0:
            matches *= total[MATCHES + n]
        else:  # As in mteval and sacrebleu, orders with no match count 1/2, 1/4 and so on.
            floor /= 2
            matches *= floor
    score = 100 * math.sqrt(math.sqrt(matches / counts))
    return score if total[0] >= total[1] else score * math.exp(1 - total[1] / total[0])


@kernel
def _bleu_of_rows(totals: np.ndarray, scores: np.ndarray) -> None:
    for row in range(len(totals)):
        scores[row] = bleu_of(totals[row])


def bleu(totals: Any) -> Any:
    """BLEU, from 0 to 100, of summed statistics. An array of shape (..., 10) gives shape (...)."""
    totals = np.ascontiguousarray(totals, np.float64)
    if totals.shape[-1] != WIDTH:
        raise ValueError(f"totals must have {WIDTH} columns, not {totals.shape[-1]}")
    scores = np.empty(totals.shape[:-1])
    _bleu_of_rows(totals.reshape(-1, WIDTH), scores.reshape(-1))
    return scores if scores.ndim else float(scores)


def corpus_bleu(hypotheses: Sentences, *references: Sentences) -> float:
    """BLEU, from 0 to 100, of tokenised translations against one or more sets of references."""
    return bleu(bleu_statistics(hypotheses, *references).sum(axis=0))


def sentence_bleu(stats: np.ndarray) -> np.ndarray:
    """BLEU of each row alone, with 1 added to the matches and counts of orders 2 to 4."""
    return bleu(stats + np.array([0, 0, 0, 1, 1, 1, 0, 1, 1, 1]))
