"""A back-off n-gram language model, scored as an automaton."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alignlib._support.hashing import number_spans, probe
from alignlib._support.kernels import kernel
from alignlib.phrases.ngrams import number_ngrams
from alignlib.text.sentences import Sentence, Text, offsets_of

UNKNOWN, BEGIN, END = range(3)
MARKERS = ("<unk>", "<s>", "</s>")
MAX_ORDER = 10
NEVER = -99.0  # ARPA's log probability for <s>

# A key joins a state and a word. Zero marks a free slot.
ARC = np.dtype([("key", np.int64), ("log_prob", np.float32), ("state", np.int32)])
RETREAT = np.dtype([("backoff", np.float32), ("state", np.int32)])


class Automaton(NamedTuple):
    """A state is the longest recent history that can still change a score. State 0 is none."""

    arcs: np.ndarray  # a hash table of ARC
    retreats: np.ndarray  # for each state, the cost and result of forgetting its oldest word
    start: int


@kernel(_nrt=False)
def arc_key(state: int, word: int) -> int:
    """The key of the arc that reads ``word`` in ``state``."""
    return (state + 1) << 32 | word


@kernel(_nrt=False)
def advance(model: Automaton, state: int, word: int) -> tuple[float, int]:
    """The log10 probability of ``word`` in ``state``, and the state after it."""
    backoff = 0.0
    while True:  # State 0 has an arc for every word.
        arc = model.arcs[probe(model.arcs, arc_key(state, word))]
        if arc.key != 0:
            return backoff + arc.log_prob, arc.state
        backoff += model.retreats[state].backoff
        state = model.retreats[state].state


@kernel(_nrt=False)
def _fill(
    arcs: np.ndarray, context: np.ndarray, word: np.ndarray, log_prob: np.ndarray, state: np.ndarray
) -> None:
    for node in range(1, len(word)):
        key = arc_key(context[node], word[node])
        arc = arcs[probe(arcs, key)]
        arc.key, arc.log_prob, arc.state = key, log_prob[node], state[node]


@kernel(_nrt=False)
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


class Trie(NamedTuple):
    """A set of n-grams, numbered by length. Node 0 is the empty one."""

    levels: np.ndarray  # n-grams of n words are the nodes from levels[n] up to levels[n + 1]
    word: np.ndarray  # each node's last word
    context: np.ndarray  # the node without its last word
    suffix: np.ndarray  # the node without its first word

    @classmethod
    def of(cls, text: Text, order: int) -> tuple[Trie, np.ndarray]:
        """All n-grams of a text, and the node of the n words from ``p`` on, at ``[p, n - 1]``."""
        nodes = number_ngrams(text, order)
        example = np.empty(nodes.max() + 2, np.int32)
        word, context, suffix = ([np.zeros(1, np.int32)] for _ in range(3))
        for n in range(order):
            example.fill(-1)
            example[nodes[:, n]] = np.arange(len(nodes), dtype=np.int32)
            example[-1] = -1  # Spans that pass a sentence's end land here, and become node 0.
            present = example >= 0
            positions = example[present]
            renumbered = np.cumsum(present, dtype=np.int32) + (sum(map(len, word)) - 1)
            renumbered[-1] = 0
            nodes[:, n] = renumbered[nodes[:, n]]
            word.append(text.ids[positions + n])
            context.append(nodes[positions, n - 1] if n else np.zeros_like(positions))
            suffix.append(nodes[positions + 1, n - 1] if n else np.zeros_like(positions))
        levels = offsets_of([*map(len, word)])
        return cls(levels, *map(np.concatenate, (word, context, suffix))), nodes

    @classmethod
    def of_rows(cls, ngrams: Text) -> tuple[Trie, np.ndarray]:
        """The n-grams that are a text's rows, with all their parts, and the node of each row."""
        ids, order = ngrams.ids, int(ngrams.lengths.max())
        nodes = np.empty(len(ngrams), np.int64)
        longer = np.empty(0, np.int64)  # Where each n-gram of the level above starts in ``ids``.
        word, context, suffix = [], [], []  # Longest first, each numbered within its level.
        for n in range(order, 0, -1):
            rows = np.flatnonzero(ngrams.lengths == n)
            starts = np.concatenate([ngrams.offsets[rows], longer, longer + 1])
            if n > 1:
                numbers, firsts = number_spans(ids, starts, starts + n)
                longer = starts[firsts]
                word.append(ids[longer + n - 1])
            else:
                numbers = ids[starts]
                word.append(np.arange(len(ngrams.words), dtype=np.int32))
            nodes[rows] = numbers[: len(rows)]
            contexts, suffixes = numbers[len(rows) :].astype(np.int32).reshape(2, -1)
            context.append(contexts)
            suffix.append(suffixes)
        levels = offsets_of([1, *map(len, word[::-1])])
        roots = np.zeros(levels[2], np.int32)  # The empty n-gram and the unigrams point to node 0.
        context_nodes, suffix_nodes = (
            np.concatenate([roots, *(part + int(levels[n]) for n, part in enumerate(up[::-1], 1))])
            for up in (context, suffix)
        )
        trie = cls(levels, np.concatenate([roots[:1], *word[::-1]]), context_nodes, suffix_nodes)
        return trie, nodes + levels[ngrams.lengths]

    def level(self, n: int) -> slice:
        """The nodes of n words."""
        return slice(self.levels[n], self.levels[n + 1])


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """The probability of each word given the words before it. Logarithms are to base 10.

    Make one with `kneser_ney` or `read_arpa`.
    """

    words: Sequence[str]  # begins with MARKERS
    ngrams: Trie
    log_prob: np.ndarray  # float32, for each node
    backoff: np.ndarray

    @property
    def order(self) -> int:
        """The most words in an n-gram."""
        return len(self.ngrams.levels) - 2

    @property
    def counts(self) -> list[int]:
        """The number of n-grams of each length."""
        return list(np.diff(self.ngrams.levels[1:]).tolist())

    def __repr__(self) -> str:
        return f"<LanguageModel: order {self.order}, {sum(self.counts):,} n-grams>"

    @cached_property
    def automaton(self) -> Automaton:
        """The form that compiled code reads."""
        trie = self.ngrams
        matters = self.backoff != 0
        matters[trie.context] = True
        matters[trie.level(self.order)] = False
        state = np.arange(len(matters), dtype=np.int32)
        for nodes in map(trie.level, range(1, self.order + 1)):
            state[nodes] = np.where(matters[nodes], state[nodes], state[trie.suffix[nodes]])
        arcs = np.zeros(2 * len(state), ARC)
        _fill(arcs, trie.context, trie.word, self.log_prob, state)
        retreats = np.empty(trie.levels[self.order], RETREAT)
        retreats["backoff"] = self.backoff[: len(retreats)]
        retreats["state"] = state[trie.suffix[: len(retreats)]]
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
