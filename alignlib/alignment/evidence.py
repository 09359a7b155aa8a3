"""Candidate links, and what an encoder and the corpus say of each."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from scipy import sparse
from scipy.special import softmax

from alignlib.alignment.decoding import decode
from alignlib.alignment.encoder import Encoder
from alignlib.alignment.hmm import RARE, forward_backward, initial_jumps
from alignlib.alignment.model import Batch, Model, Posteriors
from alignlib.alignment.vocabulary import VIEWS, Vocabulary
from alignlib.regression.lasso import gram_lasso
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, offsets_of, span_positions

LAM = 0.1
TOKEN_CELLS = 32  # In sizing a run, a token's vectors count as this many pairs of words.
_SHARPNESS = 12  # A cosine times this is taken as a log of odds.
_NULL = np.exp(_SHARPNESS * 0.1)  # Coming from no word is as good as a cosine of 0.1.
_TRUSTED = np.log([300, 3000])  # Between these numbers of tokens, a corpus comes to be believed.
_COMMON = 1000  # A word is common as far as it is more than one token in this many.


@dataclass(frozen=True, eq=False)
class Candidates:
    """The links worth scoring in a run of pairs.

    An array of evidence has two rows. Row 0 is each link as its source word sees it, and row 1 as
    its target word does.
    """

    text: ParallelText
    batch: Batch
    links: Links
    evidence: dict[str, np.ndarray] = field(default_factory=dict)
    _moved: dict[tuple[int, int], np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def tokens(self) -> np.ndarray:
        """The source token and the target token of each link."""
        return np.stack(self.batch.tokens(self.links))

    @cached_property
    def sizes(self) -> np.ndarray:
        """The lengths of each link's two sentences."""
        return np.stack([np.diff(side.offsets)[self.links.rows] for side in self.batch])

    @cached_property
    def cells(self) -> np.ndarray:
        """Each link's place among all pairs of words, by source word and by target word."""
        source, target = (np.diff(side.offsets) for side in self.batch)
        positions = self.links.pairs.T
        starts = offsets_of(source * target)[self.links.rows]
        return starts + positions * self.sizes[::-1] + positions[::-1]

    @cached_property
    def words(self) -> list[list[str]]:
        """The source word of each link, and the target word, in lower case."""
        found = []
        for n, text in enumerate((self.text.source, self.text.target)):
            text = text.compacted().lowercased()
            ids = text.ids[text.offsets[self.links.rows] + self.links.pairs[:, n]]
            found.append([text.words[word] for word in ids.tolist()])
        return found

    @cached_property
    def traits(self) -> np.ndarray:
        """Whether each link's words are punctuation, and their lengths in Latin letters."""
        found = []
        for side, tokens in zip(self.batch, self.tokens, strict=True):
            words = side.ids[tokens]
            found.append([side.marks[words], side.letter_counts[words].clip(1)])
        return np.stack(found, axis=1, dtype=np.float32)

    def moved(self, values: np.ndarray, own: int, other: int = 0) -> np.ndarray:
        """As each side sees it, the value of the link so many words further on, or 0 with none."""
        first, second = (values, values) if values.ndim == 1 else values
        places = [(first, self._index(own, other)), (second, self._index(other, own))]
        return np.stack([np.append(row, np.float32(0))[index] for row, index in places])

    def _index(self, down: int, across: int) -> np.ndarray:
        if (down, across) not in self._moved:
            i, j = (self.links.pairs + np.array([down, across])).T
            inside = (i >= 0) & (j >= 0) & (i < self.sizes[0]) & (j < self.sizes[1])
            cells = self.cells[0] + down * self.sizes[1] + across
            self._moved[down, across] = np.where(inside, self._at.take(cells, mode="clip"), -1)
        return self._moved[down, across]

    @cached_property
    def _at(self) -> np.ndarray:
        """The number of the link in each cell, or -1. The last cell is always empty."""
        at = np.full(self.cells[0].max(initial=0) + 2, -1, np.int32)
        at[self.cells[0]] = np.arange(self.cells.shape[1])
        return at

    def values_of(self, links: Links, values: np.ndarray | float = 1) -> np.ndarray:
        """Each candidate's value among other links of the same pairs, or 0."""
        found = np.zeros(self.cells.shape[1] + 1, np.float32)
        cells = Candidates(self.text, self.batch, links).cells[0]
        found[self._at.take(cells, mode="clip")] = values
        return found[:-1]


@cache
def blank_model() -> Model:
    """A model that knows no word, for an encoder that was given no corpus."""
    none = np.zeros(0, np.int32)
    words = Vocabulary([[]] * VIEWS, none.reshape(0, VIEWS), none, none)
    return Model(words, words, sparse.csr_array((1, 1), dtype="f"), np.stack([initial_jumps()] * 2))


def word_lasso(own: np.ndarray, other: np.ndarray, lam: float = LAM) -> np.ndarray:
    """Regress each row of ``own`` on the rows of ``other``, with no negative coefficient."""
    return gram_lasso(other @ other.T, own @ other.T, lam, tol=1e-3)


def find_candidates(
    text: ParallelText, batch: Batch, found: Posteriors, model: Model, encoder: Encoder | None
) -> Candidates:
    """The links that the HMMs or the lasso find at all likely, and those beside the likeliest."""
    source, target = (np.diff(side.offsets) for side in batch)
    cells, offsets = span_positions(np.zeros_like(source), source * target)
    pairs = np.stack(np.divmod(cells, np.repeat(target, source * target)), axis=1)
    every = Candidates(text, batch, Links(pairs.astype(np.int32), offsets))

    tokens = max(model.source.counts.sum(), 1)
    trust = np.interp(np.log(tokens), _TRUSTED, [0, 1]) if encoder else 1
    attached = decode(batch, found, "posterior", 0, model.attachments)
    start = hmm = trust * every.values_of(*attached)
    directions = [every.values_of(found.links, way) for way in (found.reverse, found.forward)]
    common = []
    for n, (words, side) in enumerate(zip((model.source, model.target), batch, strict=True)):
        entries = side.entries[side.ids, -1][every.tokens[n]]
        common.append(np.log(_COMMON / words.rarity[entries].clip(1, _COMMON)) / 4)
    corpus = {"one HMM": directions, "common": common, "corpus": 1}
    evidence = {"HMM": hmm} | {name: trust * np.array(values) for name, values in corpus.items()}
    likely, beside = hmm > 0.05, hmm > 0.5
    if encoder and len(cells):
        evidence |= _encoder_evidence(every, encoder)
        start = np.sqrt(evidence["lasso"].prod(axis=0))
        likely |= (evidence["lasso"] > 0.04).any(axis=0)
        beside |= start > 0.15
    for step in (-1, 1, 2):
        likely |= every.moved(beside, step).any(axis=0)
    kept = {
        name: np.broadcast_to(values, (2, len(cells)))[:, likely].astype(np.float32)
        for name, values in (evidence | {"start": start}).items()
    }
    links = Links(every.links.pairs[likely], offsets_of(likely)[offsets])
    return Candidates(text, batch, links, kept)


def _encoder_evidence(every: Candidates, encoder: Encoder) -> dict[str, np.ndarray]:
    rows = np.flatnonzero(np.diff(every.links.offsets))
    vectors = encoder.vectors([*every.text.source[rows], *every.text.target[rows]])
    sides, found = (vectors[: len(rows)], vectors[len(rows) :]), defaultdict(list)
    for side in (0, 1):
        views = [_compare(*pair) for pair in zip(sides[side], sides[1 - side], strict=True)]
        flat = {name: np.concatenate([view[name] for view in views], None) for name in views[0]}
        # An HMM with the cosines as its emissions favours links that keep the order of the words.
        own, other = (
            (np.full(len(part.ids), RARE), part.offsets) for part in every.batch[:: 1 - 2 * side]
        )
        odds = np.exp(_SHARPNESS * flat["cosine"])
        flat["path"] = forward_backward(odds, _NULL, other, own, initial_jumps())[0]
        for name, values in flat.items():
            found[name].append(values[every.cells[side]])
    return {name: np.stack(values) for name, values in found.items()}


def _compare(own: np.ndarray, other: np.ndarray) -> dict[str, np.ndarray]:
    """Matrices of own words by other words, from the layers of two sentences' vectors."""
    plain, middle, top = own @ other.mT
    return {
        "lasso": word_lasso(own[2], other[2]),
        "middle lasso": word_lasso(own[1], other[1]),
        "cosine": top,
        "middle cosine": middle,
        "input cosine": plain,
        "softmax": softmax(_SHARPNESS * top, axis=1),
        "best cosine": np.broadcast_to(top.max(axis=1, keepdims=True), top.shape),
        "best input cosine": np.broadcast_to(plain.max(axis=1, keepdims=True), top.shape),
    }
