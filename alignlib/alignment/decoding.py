"""From the posteriors of the two HMMs to links."""

import numpy as np

from alignlib._support.hashing import number_keys
from alignlib.alignment.emissions import WeightedLinks
from alignlib.alignment.heuristics import BOTH, HEURISTICS, select, symmetrize_links, unite
from alignlib.alignment.model import LEAST_PROBABILITY, Batch, Posteriors
from alignlib.text.links import Links
from alignlib.text.sentences import offsets_of

DECODINGS = ("posterior", "forward", "reverse", *HEURISTICS)
_FUNCTION_WORDS = 50  # Nothing is attached to a word that is among this many commonest.
_COPIED = [0.6, 0.9]  # Between these shares of identical words, a translation turns into a copy.


def decode(
    batch: Batch,
    found: Posteriors,
    heuristic: str,
    threshold: float,
    attachments: tuple[np.ndarray, np.ndarray] | None,
) -> WeightedLinks:
    """Links and their probabilities, by one of DECODINGS."""
    links, probabilities = found.links, (found.forward + found.reverse) / 2
    if heuristic == "posterior":
        if attachments is not None:
            links, probabilities = _attach(batch, links, probabilities, attachments)
        kept = probabilities > threshold
    else:
        sources, targets = batch.tokens(links)
        forward = _best(targets, found.forward) & (found.forward > threshold)
        reverse = _best(sources, found.reverse) & (found.reverse > threshold)
        if heuristic == "forward":
            kept, probabilities = forward, found.forward
        elif heuristic == "reverse":
            kept, probabilities = reverse, found.reverse
        else:
            merged = symmetrize_links(select(links, forward), select(links, reverse), heuristic)
            kept = unite(links, merged)[1] == BOTH
    return select(links, kept), np.minimum(probabilities[kept], 1)


def pair_scores(batch: Batch, found: Posteriors) -> np.ndarray:
    """For each pair, the share of its words that are in a link on which both HMMs agree.

    A word agrees best with itself, so the score falls to 0 as the pair comes close to a copy.
    """
    lengths = np.diff(batch.source.offsets) + np.diff(batch.target.offsets)
    agreed = np.bincount(found.links.rows, found.forward * found.reverse, len(lengths))
    translated = np.interp(copied_shares(batch), _COPIED, [1, 0])
    return np.minimum(2 * agreed / np.maximum(lengths, 1), 1) * translated


def copied_shares(batch: Batch) -> np.ndarray:
    """For each pair, the share of its words whose spelling also stands on the other side."""
    count = len(batch.source.offsets) - 1
    rows, keys = [], []
    for side in batch:
        is_word = side.spellings[side.ids] != 0
        rows.append(np.repeat(np.arange(count), np.diff(side.offsets))[is_word])
        keys.append(side.spellings[side.ids[is_word]] + (rows[-1] << 32))
    numbers, firsts = number_keys(np.concatenate(keys))
    left, right = (
        np.bincount(part, minlength=len(firsts)) for part in np.split(numbers, [len(keys[0])])
    )
    row = np.concatenate(rows)
    words = np.bincount(row, minlength=count)
    shared = np.bincount(row[firsts], 2 * np.minimum(left, right), count)
    return np.where(words, shared / np.maximum(words, 1), 1)


def _best(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Whether each value is the first largest of its group."""
    order = np.lexsort((-values, groups))
    best = np.zeros(len(values), bool)
    best[order[np.diff(groups[order], prepend=-1) > 0]] = True
    return best


def _attach(
    batch: Batch,
    links: Links,
    probabilities: np.ndarray,
    attachments: tuple[np.ndarray, np.ndarray],
) -> WeightedLinks:
    """Let a word such as *the*, where the other language has none, share the next word's link."""
    rows, pairs, values = [links.rows], [links.pairs], [probabilities]
    for axis, (side, tokens) in enumerate(zip(batch, batch.tokens(links), strict=True)):
        free = 1 - np.bincount(tokens, probabilities, len(side.ids))
        rates = attachments[axis][side.entries[side.ids, -1]]
        is_content = ~side.marks & (side.classes >= _FUNCTION_WORDS)
        hosts = (links.pairs[:, axis] > 0) & is_content[side.ids[tokens]]
        chances = hosts * probabilities * (free * rates)[tokens - 1]
        likely = chances > LEAST_PROBABILITY
        rows.append(rows[0][likely])
        pairs.append(links.pairs[likely] - np.eye(2, dtype=np.int32)[axis])
        values.append(chances[likely].astype(np.float32))
    row, pair, value = map(np.concatenate, (rows, pairs, values))
    keys = row.astype(np.int64) << 32 | pair[:, 0] << 16 | pair[:, 1]
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    offsets = offsets_of(np.bincount(row[firsts], minlength=len(links)))
    return Links(pair[firsts], offsets), np.bincount(places, value).astype(np.float32)
