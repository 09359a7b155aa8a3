"""Moses' scores for every consistent phrase pair of a corpus.

Phrases that begin with different words are different phrases. So the work falls into parts by
first word, which run on threads and need not all be held at once.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from alignlib._support import checks
from alignlib._support.kernels import map_threads
from alignlib._support.progress import progress
from alignlib.formats.link_checks import check_links
from alignlib.phrases.extraction import (
    LENGTH,
    NUMBER,
    OTHER_LENGTH,
    OTHER_START,
    START,
    Side,
    count_orientations,
    inner_links,
    occurrences,
)
from alignlib.phrases.lexical import lexical_weights, token_weights
from alignlib.phrases.table import MAX_LENGTH, PhraseTable
from alignlib.text.joining import joined_spans
from alignlib.text.links import Links
from alignlib.text.ngrams import Ngrams, check_size, ngram_keys, runs_of, with_breaks
from alignlib.text.sentences import ParallelText, Sentence, Text, offsets_of

REORDERING_SMOOTHING = 0.5
_SPANS_AT_A_TIME = 100_000


class Entries(NamedTuple):
    """A part of a `PhraseTable`, in arrays that can be put end to end with other parts'."""

    target_numbers: np.ndarray
    target_starts: np.ndarray
    target_lengths: np.ndarray
    scores: np.ndarray
    reordering: np.ndarray
    counts: np.ndarray
    links: np.ndarray
    link_counts: np.ndarray
    source_ids: np.ndarray
    source_lengths: np.ndarray
    source_entries: np.ndarray  # how many entries each source phrase has


class Scorer:
    """An aligned corpus with its target phrases counted. Arguments are those of `phrase_table`."""

    def __init__(
        self, text: ParallelText, links: Links, max_length: int, reordering: bool, only: Text | None
    ) -> None:
        self.text, self.reordering = text, reordering
        self.max_length = checks.integer("max_length", max_length, maximum=MAX_LENGTH)
        check_links(links, text)
        f, e, rows = text.source, text.target, links.rows
        check_size(max(len(f.ids), len(e.ids)) + len(text), max_length)
        self.only = None if only is None else Ngrams.of(with_breaks(only, f), max_length)[0]
        sides = (f, e, links.pairs, rows), (e, f, links.pairs[:, ::-1], rows)
        self.source, self.target = map_threads(lambda side: Side.of(*side), sides)

        both, size = [self.source, self.target], _SPANS_AT_A_TIME // max_length
        self.source_weights, self.target_weights = map_threads(
            lambda pair: token_weights(*pair), [both, both[::-1]]
        )
        self.parts, parts = map_threads(lambda side: side.by_word(size), both)
        # A target span's phrase is its number within its part, plus its first word's base.
        self.numbers = np.empty((len(self.target.ids), max_length), np.int32)
        counted = list(progress(map_threads(self._count, parts), "counting phrases", len(parts)))
        self.bases = np.zeros(len(e.words), np.int32)
        for starts, base in zip(parts, offsets_of([*map(len, counted)]), strict=False):
            self.bases[self.target.ids.take(starts)] = base
        self.target_counts = np.concatenate(counted)
        self.extracted = self.target_counts.sum()

    def _count(self, starts: np.ndarray) -> np.ndarray:
        """Number the target phrases that begin at these tokens, and give their counts."""
        ngrams, numbers = Ngrams.of(self.target.ids, self.max_length, starts)
        numbers = ngrams.ranks.take(numbers)
        found = occurrences(self.target, self.source, starts, numbers)
        counts = np.bincount(found[:, NUMBER], minlength=len(ngrams)).astype(np.int32)
        self.numbers[starts] = (np.cumsum(counts > 0, dtype=np.int32) - 1).take(numbers.T)
        return counts[counts > 0]

    def entries(self, starts: np.ndarray) -> Entries:
        """The pairs whose source phrase begins at these tokens, which are all of some words'."""
        source, target = self.source, self.target
        if self.only is None:
            ngrams, numbers = Ngrams.of(source.ids, self.max_length, starts)
        else:
            ngrams, numbers = self.only, self.only.find(source.ids, starts)
        found = occurrences(source, target, starts, ngrams.ranks.take(numbers))
        e = self.numbers.take(found[:, OTHER_START] * self.max_length + found[:, OTHER_LENGTH] - 1)
        e += self.bases.take(target.ids.take(found[:, OTHER_START]))
        keys = ngram_keys(found[:, NUMBER], e)
        order = keys.argsort()
        found, groups = found.take(order, axis=0), runs_of(keys.take(order))

        mirrored = found.take([OTHER_START, OTHER_LENGTH, START, LENGTH], axis=1)
        f_lexical, _ = lexical_weights(source, self.source_weights, found, groups)
        e_lexical, chosen = lexical_weights(target, self.target_weights, mirrored, groups)
        examples = found.take(chosen, axis=0)
        f_start, f_length, e_start, e_length, f = examples.T
        e, together, by_source = e.take(order.take(chosen)), np.diff(groups), runs_of(f)
        e_count = self.target_counts.take(e)
        f_count = np.diff(groups[by_source]).repeat(np.diff(by_source))

        turns = np.full((len(e) if self.reordering else 0, 6), REORDERING_SMOOTHING)
        if self.reordering:
            count_orientations(target, found, groups, turns)
            turns /= together[:, None] + 3 * REORDERING_SMOOTHING

        firsts = by_source[:-1]
        return Entries(
            e,
            e_start.copy(),
            e_length.astype(np.int8),
            np.column_stack([together / e_count, f_lexical, together / f_count, e_lexical]),
            turns,
            np.stack([e_count, f_count, together], axis=1, dtype=np.int32),
            *inner_links(source, examples),
            joined_spans(source.ids, f_start[firsts], f_length[firsts])[0],
            f_length[firsts],
            np.diff(by_source),
        )

    def table(self, entries: Entries) -> PhraseTable:
        """Give some entries their target phrases."""
        rows = entries.target_numbers
        if entries.counts[:, 2].sum() < self.extracted:  # Then some target phrases may be unused.
            rows = np.unique(rows, return_inverse=True)[1].astype(np.int32)
        starts, lengths = np.empty((2, rows.max(initial=-1) + 1), np.int32)
        starts[rows], lengths[rows] = entries.target_starts, entries.target_lengths
        return PhraseTable(
            Text(self.text.source.words, entries.source_ids, offsets_of(entries.source_lengths)),
            Text(self.text.target.words, *joined_spans(self.target.ids, starts, lengths)),
            np.arange(len(entries.source_entries), dtype=np.int32).repeat(entries.source_entries),
            rows,
            entries.scores,
            entries.reordering if self.reordering else None,
            entries.counts,
            Links(entries.links, offsets_of(entries.link_counts)),
        )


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
    wanted = None if only is None else Text.from_sentences(only)
    scorer = Scorer(parallel_text, links, max_length, reordering, wanted)
    parts = progress(map_threads(scorer.entries, scorer.parts), "scoring", len(scorer.parts))
    return scorer.table(Entries(*map_threads(np.concatenate, zip(*parts, strict=True))))
