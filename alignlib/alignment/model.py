"""Two HMMs that share one table of links, and training them to agree (Liang, Taskar and Klein)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel, map_threads
from alignlib._support.progress import progress
from alignlib.alignment.emissions import LinkTable, WeightedLinks, emissions
from alignlib.alignment.heuristics import select
from alignlib.alignment.hmm import MAX_TOKENS, estimate_jumps, forward_backward, initial_jumps
from alignlib.alignment.starts import WordScores, bags, start_scores
from alignlib.alignment.vocabulary import VIEWS, Sentences, Vocabulary
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, offsets_of

_BATCH_CELLS = 2**19  # Token pairs held at once by one thread.
_NULL = 0.2  # The weight of coming from no word, where an unrelated word has about 1.
LEAST_PROBABILITY = 0.025  # Links with a smaller mean posterior are never considered.
_LEAST_COUNT = 0.04
_START_WEIGHT = 0.2  # A start's scores are less sure than counted links.


class Batch(NamedTuple):
    """A run of sentence pairs."""

    source: Sentences
    target: Sentences

    def tokens(self, links: Links) -> tuple[np.ndarray, np.ndarray]:
        """The source token and the target token of each link."""
        rows = links.rows
        return (
            self.source.offsets[rows] + links.pairs[:, 0],
            self.target.offsets[rows] + links.pairs[:, 1],
        )

    def split(self) -> list[Batch]:
        """Cut into runs of bounded size, which do not depend on the number of threads."""
        cells = offsets_of(np.diff(self.source.offsets) * np.diff(self.target.offsets))
        cuts = np.flatnonzero(np.diff(cells[:-1] // _BATCH_CELLS)) + 1
        bounds = zip([0, *cuts], [*cuts, len(cells) - 1], strict=True)
        return [Batch(self.source.part(*run), self.target.part(*run)) for run in bounds]


class Posteriors(NamedTuple):
    """The links that either direction finds at all likely, with its probability under each."""

    links: Links
    forward: np.ndarray
    reverse: np.ndarray
    jump_counts: np.ndarray


def too_long(text: ParallelText) -> np.ndarray:
    """Whether each pair has a side of more than MAX_TOKENS."""
    return np.maximum(text.source.lengths, text.target.lengths) > MAX_TOKENS


def alignable(text: ParallelText) -> np.ndarray:
    """Whether each pair has words on both sides, and not too many."""
    return ~too_long(text) & (text.source.lengths > 0) & (text.target.lengths > 0)


@dataclass(frozen=True, eq=False)
class Model:
    """All that is learned."""

    source: Vocabulary
    target: Vocabulary
    counts: sparse.csr_array  # Expected links, source entries by target entries.
    jumps: np.ndarray  # For the forward HMM, then the reverse.

    @cached_property
    def table(self) -> LinkTable:
        """The counts, laid out for look-up."""
        return LinkTable.of(self.counts, self.source.rarity, self.target.rarity)

    @cached_property
    def attachments(self) -> tuple[np.ndarray, np.ndarray]:
        """For each entry of each side: if the word leans on the next, how often it has no link."""
        source, target = (
            side.by_entry(side.leans * (1 - totals[side.entries[:, -1]] / side.counts).clip(0))
            for side, (totals, _) in [
                (self.source, self.table.source),
                (self.target, self.table.target),
            ]
        )
        return source, target

    def prepare(self) -> None:
        """Build the tables once, before threads ask for them."""
        _ = self.table, self.attachments

    def encode(self, text: ParallelText) -> Batch:
        """Look up all words. A pair that cannot be aligned becomes empty."""
        kept = alignable(text)
        return Batch(self.source.encode(text.source, kept), self.target.encode(text.target, kept))

    def infer(self, batch: Batch, own: WeightedLinks | None = None) -> Posteriors:
        """Run both HMMs, leaving the ``own`` links of these pairs out of the counts."""
        source, target = batch
        count = len(source.offsets) - 1
        if own is None:
            nothing = Links(np.zeros((0, 2), np.int32), np.zeros(count + 1, np.int64))
            own = nothing, np.zeros(0, np.float32)
        ahead, back = emissions(self.table, source, target, own)
        left, right = ((side.classes[side.ids], side.offsets) for side in batch)
        forward = forward_backward(ahead, _NULL, left, right, self.jumps[0])
        reverse = forward_backward(back, _NULL, right, left, self.jumps[1])
        # The emissions are spent, so their arrays take the results.
        pairs, offsets = np.empty((len(ahead), 2), np.int32), np.zeros(count + 1, np.int64)
        _gather(forward[0], reverse[0], source.offsets, target.offsets, pairs, offsets, ahead, back)
        found = offsets[-1]
        return Posteriors(
            Links(pairs[:found].copy(), offsets),
            ahead[:found].copy(),
            back[:found].copy(),
            np.stack([forward[1], reverse[1]]),
        )


@kernel(_nrt=False)
def _gather(
    forward: np.ndarray,
    reverse: np.ndarray,
    source_offsets: np.ndarray,
    target_offsets: np.ndarray,
    pairs: np.ndarray,
    offsets: np.ndarray,
    forward_out: np.ndarray,
    reverse_out: np.ndarray,
) -> None:
    cell, found = 0, np.uint64(0)
    for pair in range(len(offsets) - 1):
        rows = source_offsets[pair + 1] - source_offsets[pair]
        columns = target_offsets[pair + 1] - target_offsets[pair]
        for i in range(rows):
            for j in range(columns):
                ahead = forward[np.uint64(cell + j * rows + i)]
                back = reverse[np.uint64(cell + i * columns + j)]
                if ahead + back > 2 * LEAST_PROBABILITY:
                    pairs[found, 0], pairs[found, 1] = i, j
                    forward_out[found], reverse_out[found] = ahead, back
                    found += np.uint64(1)
        cell += rows * columns
        offsets[pair + 1] = found


def first_model(text: ParallelText, start: str, lam: float) -> tuple[Model, WordScores]:
    """A start's scores, and a model that takes its counts from them."""
    source, target = Vocabulary.of(text.source), Vocabulary.of(text.target)
    X, Y = bags(text.source, source), bags(text.target, target)
    scores = start_scores(X, Y, start, lam)
    # A score of 1 says that two words always go together, so they have as many links as tokens.
    counts = scores.tocoo(copy=True)
    counts.data *= _START_WEIGHT * np.sqrt(X.sum(0)[counts.row] * Y.sum(0)[counts.col])
    for matrix in (scores, counts):
        matrix.resize(source.size, target.size)
    model = Model(
        source, target, counts.tocsr().astype(np.float32), np.stack([initial_jumps()] * 2)
    )
    return model, WordScores(source, target, scores)


def train(model: Model, text: ParallelText, rounds: int) -> Iterator[Model]:
    """Yield the model after each round, in which a link counts as far as both HMMs believe it."""
    source, target = model.source, model.target
    batches = model.encode(text).split()
    own: list[WeightedLinks | None] = [None] * len(batches)

    def expect(n: int) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
        batch = batches[n]
        found = model.infer(batch, own[n])
        # The two HMMs share their evidence, so the plain product would count it twice.
        weights = np.sqrt(found.forward * found.reverse)
        kept = weights > _LEAST_COUNT
        links, weights = select(found.links, kept), weights[kept]
        own[n] = links, weights
        left, right = batch.tokens(links)
        return (weights, batch.source.ids[left], batch.target.ids[right]), found.jump_counts

    for number in range(1, rounds + 1):
        model.prepare()
        links, jump_counts = [], np.zeros(model.jumps.shape)
        results = map_threads(expect, range(len(batches)))
        for part, jumps in progress(results, f"round {number} of {rounds}", len(batches)):
            links.append(part)
            jump_counts += jumps
        weights, left, right = map(np.concatenate, zip(*links, strict=True))
        words = sparse.csr_array((weights, (left, right)), (len(source.words), len(target.words)))
        del links, weights, left, right
        counts = sum(source.projection(v).T @ words @ target.projection(v) for v in range(VIEWS))
        jumps = np.stack([estimate_jumps(direction) for direction in jump_counts])
        model = Model(source, target, sparse.csr_array(counts), jumps)
        yield model
