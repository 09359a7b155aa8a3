"""Beam search over partial translations, which leaves a lattice of them.

Stack k holds partial translations that cover k source words. It is filled best first: extensions
wait in a heap under an estimate that lacks only the language model's view across the join, and
only those that reach the top are scored in full.
"""

from typing import NamedTuple

import numpy as np

from alignlib._support.hashing import SPREAD, mix, probe
from alignlib._support.kernels import kernel
from alignlib.phrases.extraction import DISCONTINUOUS, MONOTONE, SWAP
from alignlib.translation.heap import ENTRY, pop, push, replace_top
from alignlib.translation.ngram_model import END, Automaton, advance
from alignlib.translation.options import Choices

# Nothing is covered further than the distortion limit past the first gap, so one integer holds
# the coverage of a sentence of any length.
MAX_DISTORTION = 40
TRIES = 5  # extensions scored in full, for each place in the beam

_PLACE = [
    ("score", np.float64),
    ("future", np.float64),  # an estimate for the words not covered
    ("mask", np.int64),  # bit b is set if word gap + b is covered
    ("gap", np.int32),  # the first word not covered
    ("start", np.int32),  # the last phrase covered the words from start up to stop
    ("stop", np.int32),
]
# Partial translations that no continuation can tell apart share a node. Edge is its newest.
NODE = np.dtype(
    [*_PLACE, ("state", np.int32), ("option", np.int32), ("edge", np.int32)], align=True
)
# A node and a span to translate next. Its options are tried in turn, from rank up to last.
MOVE = np.dtype(
    [*_PLACE, *((name, np.int32) for name in ("node", "orientation", "rank", "last"))], align=True
)
EDGE = np.dtype(
    [
        ("score", np.float64),  # of the best partial translation that ends with this edge
        ("log_prob", np.float64),
        ("node", np.int32),  # where it comes from
        ("sibling", np.int32),  # an older edge into the same node, or -1
        ("option", np.int32),
        ("start", np.int32),
        ("stop", np.int32),
        ("orientation", np.int32),
    ]
)
SLOT = np.dtype([("key", np.int64), ("item", np.int64)])


class Settings(NamedTuple):
    """The weights that depend on context, and the limits of the search."""

    language_model: float  # for a logarithm to base 10
    distortion: float
    distortion_limit: int
    beam: int


class Lattice(NamedTuple):
    """Stack k is ``nodes[stacks[k]:stacks[k + 1]]``. The first node is empty, the last complete."""

    nodes: np.ndarray
    edges: np.ndarray
    stacks: np.ndarray


class _Scratch(NamedTuple):
    futures: np.ndarray  # the estimate for the n words from i on, at [i, n]; to the end, at [i, 0]
    moves: np.ndarray
    heap: np.ndarray
    fresh: np.ndarray  # the nodes of the stack being filled
    slots: np.ndarray  # a hash table of them


@kernel
def _estimate_futures(spans: np.ndarray, choices: Choices, futures: np.ndarray) -> None:
    """The best score for each span, with phrases in order and no context between them."""
    for i in range(len(spans) - 1, -1, -1):
        for length in range(1, spans.shape[1] + 1):
            group = spans[i, length - 1]
            if group >= 0:
                best = choices.options[choices.groups[group]].estimate
                for n in range(futures.shape[1]):
                    if n == 0 or n >= length:
                        rest = 0.0 if n == length else futures[i + length, n and n - length]
                        if best + rest > futures[i, n]:
                            futures[i, n] = best + rest


@kernel
def _future(futures: np.ndarray, gap: int, mask: int) -> float:
    total, run = 0.0, 0
    while mask:
        if mask & 1:
            total += futures[gap - run, run] if run else 0.0
            run = 0
        else:
            run += 1
        gap, mask = gap + 1, mask >> 1
    return total + futures[gap, 0]


@kernel
def _list_moves(
    spans: np.ndarray,
    choices: Choices,
    settings: Settings,
    lattice: Lattice,
    scratch: _Scratch,
    stack: int,
) -> int:
    """Put in the heap every move that ends with ``stack`` words covered, and count them."""
    size, limit = 0, settings.distortion_limit
    for length in range(1, spans.shape[1] + 1):
        if length > stack:
            break
        for n in range(lattice.stacks[stack - length], lattice.stacks[stack - length + 1]):
            node = lattice.nodes[n]
            # A phrase that leaves a gap must end within a jump of it.
            for skip in range(limit - length + 1 if limit > length else 1):
                start, bits = node.gap + skip, ((1 << length) - 1) << skip
                if start + length > len(spans):
                    break
                group, jump = spans[start, length - 1], abs(start - node.stop)
                if group < 0 or node.mask & bits or jump > limit:
                    continue
                gap, mask = node.gap + 0, node.mask | bits
                while mask & 1:
                    gap, mask = gap + 1, mask >> 1
                swapped = start + length == node.start
                orientation = MONOTONE if jump == 0 else SWAP if swapped else DISCONTINUOUS
                move = scratch.moves[size]
                move.score = node.score - settings.distortion * jump
                if n:
                    move.score += choices.options[node.option].after[orientation]
                move.future = _future(scratch.futures, gap, mask)
                move.gap, move.mask, move.start, move.stop = gap, mask, start, start + length
                move.node, move.orientation = n, orientation
                move.rank, move.last = choices.groups[group], choices.groups[group + 1]
                promise = choices.promise[orientation, move.rank]
                push(scratch.heap, size, move.score + move.future + promise, size)
                size += 1
    return size


@kernel
def _read_phrase(
    model: Automaton, words: np.ndarray, first: int, last: int, state: int
) -> tuple[float, int]:
    """The log probability of an option's words in ``state``, and the state after them."""
    total = 0.0
    for p in range(first, last):
        log_prob, state = advance(model, state, words[p].model)
        total += np.float64(np.float32(log_prob))  # The model's own precision.
        if state == words[p].state:  # The context is forgotten, so the rest is known.
            return total + words[p].rest, words[last - 1].state
    return total, state


@kernel
def _try_moves(
    model: Automaton,
    choices: Choices,
    settings: Settings,
    lattice: Lattice,
    scratch: _Scratch,
    stack: int,
    size: int,
) -> int:
    """Score the most promising extensions, merge them into fresh nodes, and count those."""
    count, tries, complete = 0, len(scratch.fresh), stack == len(lattice.stacks) - 2
    # Taken out of their tuples inside the loop, these would have their references counted there.
    heap, words = scratch.heap, choices.words
    for e in range((stack - 1) * tries, stack * tries):
        if size == 0:
            break
        item = heap[0].item
        move, edge = scratch.moves[item], lattice.edges[e]
        edge.option = choices.ranked[move.orientation, move.rank]
        option = choices.options[edge.option]
        state = lattice.nodes[move.node].state
        edge.log_prob, state = _read_phrase(model, words, option.first, option.last, state)
        if complete:
            edge.log_prob += advance(model, state, np.int32(END))[0]
        edge.score = move.score + option.score + option.before[move.orientation]
        edge.score += settings.language_model * edge.log_prob
        edge.node, edge.orientation = move.node, move.orientation
        edge.start, edge.stop = move.start, move.stop

        key = 1
        if not complete:
            can_swap = move.start > move.gap and not move.mask >> (move.start - move.gap - 1) & 1
            place = (move.gap << 20 | move.stop) << 20 | (move.start if can_swap else 0)
            key = mix(mix(mix(mix(SPREAD, place), move.mask), np.int64(state)), option.signature)
        slot = scratch.slots[probe(scratch.slots, key)]
        if slot.key == 0:
            slot.key, slot.item = key, count
            node = scratch.fresh[count]
            node.score, node.edge, node.state, node.option = edge.score, -1, state, edge.option
            node.future, node.gap, node.mask = move.future, move.gap, move.mask
            node.start, node.stop = move.start, move.stop
            count += 1
        node = scratch.fresh[slot.item]
        edge.sibling, node.edge = node.edge, e
        if edge.score > node.score:
            node.score = edge.score

        move.rank += 1
        if move.rank < move.last:
            promise = choices.promise[move.orientation, move.rank]
            replace_top(heap, size, move.score + move.future + promise, item)
        else:
            pop(heap, size)
            size -= 1
    return count


@kernel
def _fill_stacks(
    spans: np.ndarray,
    model: Automaton,
    choices: Choices,
    settings: Settings,
    lattice: Lattice,
    scratch: _Scratch,
) -> None:
    _estimate_futures(spans, choices, scratch.futures)
    for stack in range(1, len(spans) + 1):
        for slot in range(len(scratch.slots)):
            scratch.slots[slot].key = 0
        size = _list_moves(spans, choices, settings, lattice, scratch, stack)
        count = _try_moves(model, choices, settings, lattice, scratch, stack, size)
        for n in range(count):
            push(scratch.heap, n, scratch.fresh[n].score + scratch.fresh[n].future, n)
        kept = count if count < settings.beam else settings.beam
        for n in range(kept):
            lattice.nodes[lattice.stacks[stack] + n] = scratch.fresh[pop(scratch.heap, count - n)]
        lattice.stacks[stack + 1] = lattice.stacks[stack] + kept


def search(spans: np.ndarray, model: Automaton, choices: Choices, settings: Settings) -> Lattice:
    """Translate the sentence whose rows of `Options.spans` are given."""
    words, tries = len(spans), TRIES * settings.beam
    lattice = Lattice(
        np.empty(words * settings.beam + 1, NODE),
        np.empty(words * tries, EDGE),
        np.zeros(words + 2, np.int64),
    )
    lattice.nodes[0] = 0
    lattice.nodes["state"][0], lattice.stacks[1] = model.start, 1
    futures = np.full((words + 1, settings.distortion_limit + 1), -np.inf)
    futures[words, 0] = 0
    moves = settings.beam * spans.shape[1] * max(settings.distortion_limit, 1)
    scratch = _Scratch(
        futures,
        np.empty(moves, MOVE),
        np.empty(max(moves, tries), ENTRY),
        np.empty(tries, NODE),
        np.empty(2 * tries, SLOT),
    )
    _fill_stacks(spans, model, choices, settings, lattice, scratch)
    return lattice._replace(nodes=lattice.nodes[: lattice.stacks[-1]])
