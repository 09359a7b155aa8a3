"""A back-off n-gram language model, scored as an automaton."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alignlib._support.hashing import probe
from alignlib._support.kernels import kernel
from alignlib.text.ngrams import Ngrams, ngram_key
from alignlib.text.sentences import Sentence, Text

UNKNOWN, BEGIN, END = range(3)
MARKERS = ("<unk>", "<s>", "</s>")
MAX_ORDER = 10

# A state is the number of an n-gram, so an arc has the key of one.
ARC = np.dtype([("key", np.int64), ("log_prob", np.float32), ("state", np.int32)])
RETREAT = np.dtype([("backoff", np.float32), ("state", np.int32)])


class Automaton(NamedTuple):
    """A state is the longest recent history that can still change a score. State 0 is none."""

    arcs: np.ndarray  # a hash table of ARC
    retreats: np.ndarray  # for each state, the cost and result of forgetting its oldest word
    start: int


@kernel
def advance(model: Automaton, state: int, word: int) -> tuple[float, int]:
    """The log10 probability of ``word`` in ``state``, and the state after it."""
    backoff = 0.0
    while True:  # State 0 has an arc for every word.
        arc = model.arcs[probe(model.arcs, ngram_key(state, word))]
        if arc.key != 0:
            return backoff + arc.log_prob, arc.state
        backoff += model.retreats[state].backoff
        state = model.retreats[state].state


@kernel
def _fill(arcs: np.ndarray, keys: np.ndarray, log_prob: np.ndarray, state: np.ndarray) -> None:
    for n in range(1, len(keys)):
        arc = arcs[probe(arcs, keys[n])]
        arc.key, arc.log_prob, arc.state = keys[n], log_prob[n], state[n]


@kernel
def _walk(
    model: Automaton,
    start: int,
    ids: np.ndarray,
    offsets: np.ndarray,
    log_probs: np.ndarray,
    states: np.ndarray,
) -> None:
    for row in range(len(offsets) - 1):
        state = start
        for p in range(offsets[row], offsets[row + 1]):
            log_probs[p], state = advance(model, state, ids[p])
            states[p] = state


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """The probability of each word given the words before it. Logarithms are to base 10.

    Make one with `kneser_ney` or `read_arpa`.
    """

    words: Sequence[str]  # begins with MARKERS
    ngrams: Ngrams  # with every word
    log_prob: np.ndarray  # float32, for each n-gram
    backoff: np.ndarray
    suffix: np.ndarray  # the number of its longest proper suffix among the n-grams

    @property
    def order(self) -> int:
        """The most words in an n-gram."""
        return self.ngrams.order

    @property
    def counts(self) -> list[int]:
        """The number of n-grams of each length."""
        return list(np.diff(self.ngrams.levels[1:]).tolist())

    def __repr__(self) -> str:
        return f"<LanguageModel: order {self.order}, {sum(self.counts):,} n-grams>"

    @cached_property
    def automaton(self) -> Automaton:
        """The form that compiled code reads."""
        ngrams, matters = self.ngrams, self.backoff != 0
        matters[ngrams.prefix] = True
        matters[ngrams.level(self.order)] = False
        state = np.arange(len(matters), dtype=np.int32)
        for nodes in map(ngrams.level, range(1, self.order + 1)):
            state[nodes] = np.where(matters[nodes], state[nodes], state[self.suffix[nodes]])
        arcs = np.zeros(2 * len(state), ARC)
        _fill(arcs, ngrams.keys, self.log_prob, state)
        retreats = np.empty(ngrams.levels[self.order], RETREAT)
        retreats["backoff"] = self.backoff[: len(retreats)]
        retreats["state"] = state[self.suffix[: len(retreats)]]
        return Automaton(arcs, retreats, int(state[1 + BEGIN]))

    @cached_property
    def _vocabulary(self) -> Text:
        return Text(self.words, np.empty(0, np.int32), np.zeros(1, np.int64))

    def encode(self, text: Text) -> np.ndarray:
        """A text's tokens as this model's word ids."""
        return np.maximum(text.ids_in(self._vocabulary), UNKNOWN)

    def walk(
        self, ids: np.ndarray, offsets: np.ndarray, start: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Read each row of word ids from state ``start``: each word's score and next state."""
        log_probs, states = np.empty(len(ids)), np.empty(len(ids), np.int32)
        _walk(self.automaton, start, ids, offsets, log_probs, states)
        return log_probs, states

    def word_scores(self, sentences: Iterable[Sentence] | Text) -> np.ndarray:
        """The log probability of each word and of each sentence's end, in one flat array."""
        text = Text.from_sentences(sentences)
        ids = np.insert(self.encode(text), text.offsets[1:], END)
        return self.walk(ids, text.offsets + np.arange(len(text) + 1), self.automaton.start)[0]

    def score(self, sentences: Iterable[Sentence] | Text) -> np.ndarray:
        """The log probability of each sentence, its end included."""
        text = Text.from_sentences(sentences)
        return np.add.reduceat(self.word_scores(text), text.offsets[:-1] + np.arange(len(text)))
