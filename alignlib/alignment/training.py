"""Training the two HMMs to agree (Liang, Taskar and Klein), from a start's scores."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import batched

import numpy as np
from scipy import sparse

from alignlib._support.kernels import map_threads
from alignlib._support.progress import progress
from alignlib.alignment.emissions import WeightedLinks
from alignlib.alignment.heuristics import select
from alignlib.alignment.hmm import estimate_jumps, initial_jumps
from alignlib.alignment.model import LONG, Batch, Model
from alignlib.alignment.starts import WordScores, bags, start_scores
from alignlib.alignment.vocabulary import VIEWS, Vocabulary
from alignlib.text.sentences import ParallelText, span_positions

_START_TOKENS = 2_000_000  # On both sides together. A larger corpus starts from a sample.
_START_WEIGHT = 0.2  # A start's scores are less sure than counted links.
_LEAST_COUNT = 0.04
_PIECE = 50  # Tokens in each piece of a long pair.
_SUMMED_BATCHES = 50


def in_pieces(text: ParallelText) -> ParallelText:
    """Drop the empty pairs, and cut each long one into equal pieces along its diagonal.

    The work for a pair grows with the cube of its length, and what it teaches shrinks.
    """
    shorter, longer = np.sort([text.source.lengths, text.target.lengths], axis=0)
    pieces = np.minimum(np.where(longer > LONG, longer // _PIECE, 1), shorter)
    rows = np.repeat(np.arange(len(text)), pieces)
    numbers = span_positions(np.ones_like(pieces), pieces)[0]
    source, target = (
        replace(
            s, offsets=np.append(0, s.offsets[rows] + s.lengths[rows] * numbers // pieces[rows])
        )
        for s in (text.source, text.target)
    )
    return ParallelText(source, target)


def _growth(text: ParallelText) -> float:
    """How many times larger a text is than the sample that it starts from."""
    return max((len(text.source.ids) + len(text.target.ids)) / _START_TOKENS, 1)


def first_model(text: ParallelText, start: str, lam: float) -> tuple[Model, WordScores]:
    """A start's scores, and a model that takes its counts from them."""
    source, target = Vocabulary.of(text.source), Vocabulary.of(text.target)
    growth = _growth(text)
    if growth > 1:
        text = text[np.arange(0, len(text) - 1, growth).astype(np.int64)]
    X, Y = bags(text.source, source), bags(text.target, target)
    source_tokens, target_tokens = growth * X.sum(0), growth * Y.sum(0)
    scores = start_scores(X, Y, start, lam)
    # A score of 1 says that two words always go together, so they have as many links as tokens.
    counts = scores.tocoo(copy=True)
    counts.data *= _START_WEIGHT * np.sqrt(source_tokens[counts.row] * target_tokens[counts.col])
    for matrix in (scores, counts):
        matrix.resize(source.size, target.size)
    jumps = np.stack([initial_jumps()] * 2)
    model = Model(source, target, counts.tocsr().astype(np.float32), jumps)
    return model, WordScores(source, target, scores)


def train(model: Model, text: ParallelText, rounds: int) -> Iterator[Model]:
    """Yield the model after each round, in which a link counts as far as both HMMs believe it."""
    batches = [batch for _, batch in model.encode(text).split()]
    own: dict[int, WeightedLinks] = {}

    def expect(n: int) -> np.ndarray:
        found = running.infer(batches[n], own.get(n))
        # The two HMMs share their evidence, so the plain product would count it twice.
        weights = np.sqrt(found.forward * found.reverse)
        kept = weights > _LEAST_COUNT
        links = select(found.links, kept)
        # These are most of the memory that training takes, so their positions are kept small.
        own[n] = replace(links, pairs=links.pairs.astype(np.uint16)), weights[kept]
        return found.jump_counts

    for number in range(1, rounds + 1):
        running = replace(model)  # A copy, so that its tables go when the round is over.
        running.prepare()
        # The first round of several only has to improve on the start, as a larger sample does.
        step = max(round(_growth(text) / 2), 1) if number == 1 < rounds else 1
        chosen = range(0, len(batches), step)
        results = map_threads(expect, chosen)
        jump_counts = sum(progress(results, f"round {number} of {rounds}", len(chosen)))
        running = model
        jumps = np.stack([estimate_jumps(direction) for direction in np.asarray(jump_counts)])
        model = replace(model, counts=_counts(model, batches, own), jumps=jumps)
        yield model


def _counts(model: Model, batches: list[Batch], own: dict[int, WeightedLinks]) -> sparse.csr_array:
    """Add up the weighted links of the batches, by entry."""
    source, target = model.source, model.target
    words = sparse.csr_array((len(source.words), len(target.words)), dtype=np.float32)

    def linked_words(n: int) -> tuple[np.ndarray, ...]:
        left, right = batches[n].tokens(own[n][0])
        return own[n][1], batches[n].source.ids[left], batches[n].target.ids[right]

    for block in batched(sorted(own), _SUMMED_BATCHES, strict=False):
        parts = map(linked_words, block)
        weights, left, right = map(np.concatenate, zip(*parts, strict=True))
        words += sparse.csr_array((weights, (left, right)), words.shape)
    return sum(source.projection(v).T.tocsr() @ words @ target.projection(v) for v in range(VIEWS))
