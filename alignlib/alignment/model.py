"""Two HMMs that share one table of links: all that an aligner has learned, and running it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support.kernels import kernel
from alignlib.alignment.emissions import LinkTable, Marginals, WeightedLinks, emissions
from alignlib.alignment.hmm import forward_backward, with_fewer_far_jumps
from alignlib.alignment.vocabulary import Sentences, Vocabulary
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, offsets_of

_BATCH_CELLS = 2**19  # Token pairs held at once by one thread.
_NULL = 0.2  # The weight of coming from no word, where an unrelated word has about 1.
LEAST_PROBABILITY = 0.025  # Links with a smaller mean posterior are never considered.
LONG = 200  # A pair with more tokens on a side is trained on in pieces, and aligned on its own.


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

    def split(self, token_cells: int = 1) -> list[tuple[slice, Batch]]:
        """Runs of bounded size, each with its rows. They do not depend on the number of threads."""
        rows, columns = (np.diff(side.offsets) for side in self)
        cells = offsets_of(rows * columns + token_cells * (rows + columns) + 1)[:-1]
        is_long = np.maximum(rows, columns) > LONG
        cuts = np.flatnonzero(np.diff(cells // _BATCH_CELLS) | is_long[1:] | is_long[:-1]) + 1
        return [
            (slice(*run), Batch(self.source.part(*run), self.target.part(*run)))
            for run in pairwise([0, *cuts, len(rows)])
        ]


class Posteriors(NamedTuple):
    """The links that either direction finds at all likely, with its probability under each."""

    links: Links
    forward: np.ndarray
    reverse: np.ndarray
    jump_counts: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    """All that is learned."""

    source: Vocabulary
    target: Vocabulary
    counts: sparse.csr_array  # Expected links, source entries by target entries.
    jumps: np.ndarray  # For the forward HMM, then the reverse.
    damps_far_jumps: bool = True  # In long sentences. The models of version 1 files do not.

    @cached_property
    def marginals(self) -> list[Marginals]:
        """Of the source entries, then of the target entries."""
        return [
            Marginals(self.counts.sum(axis, float).astype(np.float32), side.rarity)
            for axis, side in [(1, self.source), (0, self.target)]
        ]

    @cached_property
    def table(self) -> LinkTable:
        """The counts, laid out for look-up."""
        return LinkTable.of(self.counts, *self.marginals)

    @cached_property
    def attachments(self) -> tuple[np.ndarray, np.ndarray]:
        """For each entry of each side: if the word leans on the next, how often it has no link."""
        source, target = (
            side.by_entry(side.leans * (1 - totals[side.entries[:, -1]] / side.counts).clip(0))
            for side, (totals, _) in zip((self.source, self.target), self.marginals, strict=True)
        )
        return source, target

    def prepare(self) -> None:
        """Build the tables once, before threads ask for them."""
        _ = self.table, self.attachments

    def encode(self, text: ParallelText) -> Batch:
        """Look up all words of a text that `normalised` gave."""
        return Batch(self.source.encode(text.source), self.target.encode(text.target))

    def infer(self, batch: Batch, own: WeightedLinks | None = None) -> Posteriors:
        """Run both HMMs on a run from `Batch.split`, with its ``own`` links left uncounted."""
        source, target = batch
        offsets = np.zeros(len(source.offsets), np.int64)
        own = own or (Links(np.zeros((0, 2), np.int32), offsets), np.zeros(0, np.float32))
        ahead, back = emissions(self.table, self.marginals, batch, own)
        left, right = ((side.classes[side.ids], side.offsets) for side in batch)
        jumps, longest = list(self.jumps), max(np.diff(s.offsets).max(initial=0) for s in batch)
        if self.damps_far_jumps and longest > LONG:
            jumps = [with_fewer_far_jumps(direction, longest) for direction in jumps]
        forward = forward_backward(ahead, _NULL, left, right, jumps[0])
        reverse = forward_backward(back, _NULL, right, left, jumps[1])
        # The emissions are spent, so their arrays take the results.
        pairs = np.empty((len(ahead), 2), np.int32)
        _gather(forward[0], reverse[0], source.offsets, target.offsets, pairs, offsets, ahead, back)
        found = offsets[-1]
        return Posteriors(
            Links(pairs[:found].copy(), offsets),
            ahead[:found].copy(),
            back[:found].copy(),
            np.stack([forward[1], reverse[1]]),
        )


@kernel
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
