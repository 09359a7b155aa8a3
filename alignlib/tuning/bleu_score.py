"""BLEU and its sufficient statistics, equal to sacrebleu's with ``tokenize="none"``.

A row of statistics is the hypothesis length, the closest reference length, the clipped matches
of orders 1 to 4, and the n-gram counts of orders 1 to 4. Rows add up to a corpus's statistics.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.text.sentences import Text, offsets_of

ORDER = 4
MATCHES = 2
COUNTS = MATCHES + ORDER
WIDTH = COUNTS + ORDER

Sentences = Text | Sequence[str] | Sequence[Sequence[str]]


@kernel(inline="always")
def _slot(keys: np.ndarray, mask: int, key: int) -> int:
    """Where a key is, or would go, in an open hash table."""
    slot = (key * 0x2545F4914F6CDD1D >> 40) & mask
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) & mask
    return slot


@kernel
def _count_matches(
    tokens: np.ndarray,
    starts: np.ndarray,
    ids: np.ndarray,
    reference_tokens: np.ndarray,
    reference_starts: np.ndarray,
    references: int,
    table: np.ndarray,
    stats: np.ndarray,
) -> None:
    """Clip each row's n-grams against a trie of its references, kept in a hash table."""
    keys, allowed, used, user = table[0], table[1], table[2], table[3]
    sentences = (len(reference_starts) - 1) // references
    mask = 0
    visit = 0  # Counts in `used` belong to the text whose visit is in `user`.
    for row in range(len(ids)):
        if row == 0 or ids[row] != ids[row - 1]:
            for slot in range(mask + 1):
                keys[slot] = allowed[slot] = 0
            length = 0
            for line in range(ids[row], references * sentences, sentences):
                length += reference_starts[line + 1] - reference_starts[line]
            mask = 1
            while mask < 4 * ORDER * length:
                mask = 2 * mask + 1
            for line in range(ids[row], references * sentences, sentences):
                visit += 1
                end = reference_starts[line + 1]
                for first in range(reference_starts[line], end):
                    slot = -1
                    for position in range(first, min(first + ORDER, end)):
                        key = ((slot + 1) << 32) + reference_tokens[position] + 1
                        slot = _slot(keys, mask, key)
                        keys[slot] = key
                        used[slot] = used[slot] + 1 if user[slot] == visit else 1
                        user[slot] = visit
                        allowed[slot] = max(allowed[slot], used[slot])
        visit += 1
        end = starts[row + 1]
        for first in range(starts[row], end):
            slot = -1
            for position in range(first, min(first + ORDER, end)):
                slot = _slot(keys, mask, ((slot + 1) << 32) + tokens[position] + 1)
                if keys[slot] == 0:
                    break
                used[slot] = used[slot] + 1 if user[slot] == visit else 1
                user[slot] = visit
                stats[row, MATCHES + position - first] += used[slot] <= allowed[slot]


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

    unseen = len(text.words)  # No hypothesis has this id, so such words never match.
    tokens = [
        np.array([text.word_ids.get(word, unseen) for word in one.words], np.int32)[one.ids]
        for one in sets
    ]
    lengths = np.array([one.lengths for one in sets])
    table = np.zeros((4, 8 * ORDER * lengths.sum(axis=0).max(initial=0) + 2), np.int64)
    stats = np.zeros((len(text), WIDTH), np.int32)
    starts = offsets_of(lengths.ravel())
    _count_matches(
        text.ids, text.offsets, ids, np.concatenate(tokens), starts, len(sets), table, stats
    )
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
