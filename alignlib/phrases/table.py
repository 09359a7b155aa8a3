"""The phrase table: every consistent phrase pair of a corpus, with Moses' scores."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from alignlib._support import checks
from alignlib._support.kernels import blocks, map_threads
from alignlib._support.progress import progress
from alignlib.formats.link_files import check_links
from alignlib.phrases.extraction import (
    AFTER,
    BEFORE,
    SOURCE_LENGTH,
    SOURCE_START,
    TARGET_LENGTH,
    TARGET_START,
    Side,
    occurrences,
)
from alignlib.phrases.lexical import lexical_weights, token_weights
from alignlib.phrases.ngrams import cut_spans, number_ngrams
from alignlib.text.links import Links
from alignlib.text.sentences import (
    ParallelText,
    Sentence,
    Text,
    offsets_of,
    span_positions,
    take_rows,
)

if TYPE_CHECKING:
    import pandas as pd

MAX_LENGTH = 20
SCORE_NAMES = ("p(f|e)", "lex(f|e)", "p(e|f)", "lex(e|f)")
REORDERING_SMOOTHING = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class PhraseTable:
    """Phrase pairs and their scores, one entry for each pair, sorted by source phrase.

    Attributes
    ----------
    source_phrases, target_phrases : Text
        One row for each distinct phrase.
    source, target : ndarray of int32, shape (entries,)
        Each entry's rows in them.
    scores : ndarray, shape (entries, 4)
        p(f|e), lex(f|e), p(e|f) and lex(e|f), where f is the source phrase. A table read from a
        file has as many columns as the file.
    reordering : ndarray, shape (entries, 6), or None
        The probabilities that the pair is monotone, swapped or discontinuous with the phrase
        before it, then with the phrase after it.
    counts : ndarray, shape (entries, 3), or None
        How often the target phrase, the source phrase and the pair were extracted.
    links : Links or None
        The most frequent word links inside each pair.
    """

    source_phrases: Text
    target_phrases: Text
    source: np.ndarray
    target: np.ndarray
    scores: np.ndarray
    reordering: np.ndarray | None = None
    counts: np.ndarray | None = None
    links: Links | None = None

    def __len__(self) -> int:
        return len(self.source)

    def __repr__(self) -> str:
        return f"<PhraseTable: {len(self):,} entries, {len(self.source_phrases):,} source phrases>"

    @cached_property
    def offsets(self) -> np.ndarray:
        """Source phrase ``r`` has the entries from ``offsets[r]`` up to ``offsets[r + 1]``."""
        return offsets_of(np.bincount(self.source, minlength=len(self.source_phrases)))

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray]:
        """The source phrases' hashes in ascending order, and their rows."""
        phrases = self.source_phrases
        hashes = np.zeros(len(phrases), np.uint64)
        for n in range(phrases.lengths.max(initial=0)):
            rows = np.flatnonzero(phrases.lengths > n)
            hashes[rows] = _extend_hash(hashes[rows], phrases.ids[phrases.offsets[rows] + n])
        order = np.argsort(hashes)
        return hashes[order], order

    def find(self, text: Text) -> np.ndarray:
        """Look up every span of a text.

        Entry ``[p, n - 1]`` is the row in ``source_phrases`` of the n words from ``text.ids[p]``
        on, or -1.
        """
        longest = min(self.source_phrases.lengths.max(initial=1), MAX_LENGTH)
        found = np.full((len(text.ids), longest), -1, np.int32)
        if not len(self):
            return found
        (known, rows), ids = self._index, text.ids_in(self.source_phrases)
        starts, hashes = np.arange(len(ids)), np.zeros(len(ids), np.uint64)
        room = np.repeat(text.offsets[1:], text.lengths) - starts
        for n in range(longest):
            starts = starts[room[starts] > n]
            hashes[starts] = own = _extend_hash(hashes[starts], ids[starts + n])
            place = np.searchsorted(known, own) % len(known)
            found[starts, n] = np.where(known[place] == own, rows[place], -1)
        return found

    def best(self, limit: int) -> PhraseTable:
        """Keep the ``limit`` entries of each source phrase with the largest product of scores."""
        limit = checks.integer("limit", limit)
        keep = np.sort(best_in_groups(self.offsets, self.scores.prod(axis=1), limit))
        targets, rows = np.unique(self.target[keep], return_inverse=True)
        return PhraseTable(
            self.source_phrases,
            self.target_phrases[targets],
            self.source[keep],
            rows.astype(np.int32),
            self.scores[keep],
            None if self.reordering is None else self.reordering[keep],
            None if self.counts is None else self.counts[keep],
            None if self.links is None else self.links[keep],
        )

    def translations(self, phrase: Sentence) -> pd.DataFrame:
        """The target phrases listed for one source phrase, with their scores, likeliest first."""
        import pandas as pd

        text = Text.from_sentences([phrase])
        row = self.find(text)[:1, len(text.ids) - 1 : len(text.ids)].ravel()
        entries, _ = take_rows(self.offsets, row[row >= 0])
        frame = pd.DataFrame(self.scores[entries]).rename(columns=dict(enumerate(SCORE_NAMES)))
        frame.insert(0, "target", list(map(" ".join, self.target_phrases[self.target[entries]])))
        by = SCORE_NAMES[2] if SCORE_NAMES[2] in frame else SCORE_NAMES[0]
        return frame.sort_values(by, ascending=False, kind="stable", ignore_index=True)


def _extend_hash(hashes: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The 64-bit hashes of phrases that are one word longer."""
    mixed = (hashes + (words + 2).astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> np.uint64(29))


def best_in_groups(offsets: np.ndarray, scores: np.ndarray, limit: int) -> np.ndarray:
    """The indices of the ``limit`` highest scores between each two offsets, highest first."""
    groups = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    order = np.lexsort((-scores, groups))
    return order[np.arange(len(order)) - offsets[groups] < limit]


def _appended(text: Text, extra: Text) -> Text:
    """``text`` followed by ``extra``, whose new words all become one extra id."""
    offsets = np.concatenate([text.offsets, extra.offsets[1:] + len(text.ids)])
    return Text(
        text.words, np.concatenate([text.ids, extra.ids_in(text) % (len(text.words) + 1)]), offsets
    )


def _sorted_occurrences(
    corpus: ParallelText, source: Side, target: Side, longest: int, only: Text | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The wanted occurrences and their keys, sorted, and how often each target phrase occurs.

    A key has the source phrase's number in its high 32 bits and the target phrase's in its low.
    """
    texts = corpus.source if only is None else _appended(corpus.source, only), corpus.target
    source_numbers, target_numbers = map_threads(lambda text: number_ngrams(text, longest), texts)
    wanted = np.full(source_numbers.max(initial=0) + 2, only is None)
    wanted[source_numbers[len(corpus.source.ids) :]] = True

    def extract(block: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        found = occurrences(source, target, *block, longest)
        f = source_numbers[found[:, SOURCE_START], found[:, SOURCE_LENGTH] - 1]
        e = target_numbers[found[:, TARGET_START], found[:, TARGET_LENGTH] - 1]
        keep = np.flatnonzero(wanted[f])
        return found.take(keep, axis=0), f[keep].astype(np.int64) << 32 | e[keep], e

    target_counts = np.zeros(target_numbers.max(initial=0) + 1, np.int32)
    work = blocks(len(corpus), 2000) or [(0, 0)]
    parts = []
    for found, keys, e in progress(map_threads(extract, work), "extracting phrases", len(work)):
        np.add.at(target_counts, e, np.int32(1))
        parts.append((found, keys))
    found, keys = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    order = np.argsort(keys)
    return found.take(order, axis=0), keys[order], target_counts


def _runs(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and where the last one ends."""
    return np.append(np.flatnonzero(np.diff(values, prepend=-1)), len(values))


def _reordering(found: np.ndarray, groups: np.ndarray) -> np.ndarray:
    result = np.empty((len(groups) - 1, 6))
    total = np.diff(groups) + 3 * REORDERING_SMOOTHING
    for side, column in enumerate([BEFORE, AFTER]):
        seen = found[:, column].astype(np.int8)
        for orientation in range(3):
            tally = np.add.reduceat(seen == orientation, groups[:-1], dtype=np.int32)
            result[:, 3 * side + orientation] = (tally + REORDERING_SMOOTHING) / total
    return result


def _inner_links(source: Side, pairs: np.ndarray, examples: np.ndarray) -> Links:
    start = source.first[examples[:, SOURCE_START]]
    sizes = source.first[examples[:, SOURCE_START] + examples[:, SOURCE_LENGTH]] - start
    positions, offsets = span_positions(start, sizes)
    corners = np.repeat(examples[:, [SOURCE_START, TARGET_START]], sizes, axis=0)
    return Links(pairs.take(positions, axis=0) - corners, offsets)


def phrase_table(
    parallel_text: ParallelText,
    links: Links,
    max_length: int = 7,
    reordering: bool = False,
    *,
    only: Iterable[Sentence] | Text | None = None,
) -> PhraseTable:
    """Extract and score the phrase pairs of an aligned corpus, as Moses does.

    Parameters
    ----------
    parallel_text : ParallelText
    links : Links
        The word links of each sentence pair, source position first.
    max_length : int
        The most words on either side of a pair, up to 20.
    reordering : bool
        Also estimate Moses' ``wbe-msd-bidirectional-fe`` reordering model.
    only : sentences, optional
        Keep only the source phrases that occur in these. Their scores do not change.

    Returns
    -------
    PhraseTable
        Its phrases share their ``words`` with the two sides of the corpus.
    """
    max_length = checks.integer("max_length", max_length, maximum=MAX_LENGTH)
    check_links(links, parallel_text)
    f, e = parallel_text.source, parallel_text.target
    starts = np.column_stack([f.offsets[:-1], e.offsets[:-1]]).astype(np.int32)
    pairs = links.pairs + np.repeat(starts, np.diff(links.offsets), axis=0)
    i, j = pairs.T
    source, target = Side.of(f, i, j), Side.of(e, j, i)
    found, keys, target_counts = _sorted_occurrences(
        parallel_text,
        source,
        target,
        max_length,
        None if only is None else Text.from_sentences(only),
    )

    groups = _runs(keys)
    keys, together = keys[groups[:-1]], np.diff(groups)
    f_weights, e_weights = map_threads(lambda a: token_weights(*a), [(f, e, i, j), (e, f, j, i)])
    f_lexical, _ = lexical_weights(source, f_weights, found, SOURCE_START, groups)
    e_lexical, chosen = lexical_weights(target, e_weights, found, TARGET_START, groups)
    examples = found.take(chosen, axis=0)

    by_source = _runs(keys >> 32)
    source_rows = np.repeat(np.arange(len(by_source) - 1, dtype=np.int32), np.diff(by_source))
    target_numbers = keys & 0xFFFFFFFF
    example_of = np.full(len(target_counts), -1, np.int32)
    example_of[target_numbers] = np.arange(len(keys), dtype=np.int32)
    target_rows = np.cumsum(example_of >= 0, dtype=np.int32)[target_numbers] - 1
    f_spans = examples.take(by_source[:-1], axis=0)
    e_spans = examples.take(example_of[example_of >= 0], axis=0)

    e_count, f_count = target_counts[target_numbers], np.diff(groups[by_source])[source_rows]
    return PhraseTable(
        cut_spans(f, f_spans[:, SOURCE_START], f_spans[:, SOURCE_LENGTH]),
        cut_spans(e, e_spans[:, TARGET_START], e_spans[:, TARGET_LENGTH]),
        source_rows,
        target_rows,
        np.column_stack([together / e_count, f_lexical, together / f_count, e_lexical]),
        _reordering(found, groups) if reordering else None,
        np.stack([e_count, f_count, together], axis=1, dtype=np.int32),
        _inner_links(source, pairs, examples),
    )
