"""The best distinct translations in a lattice.

Paths are followed from the end backwards. Each node's best score is known, so they come out in
exact order. A path that reaches a node with the same words behind it as an earlier one can only
repeat that one's translations at a lower score, and is dropped.
"""

import numpy as np

from alignlib._support.hashing import SPREAD, mix, probe
from alignlib._support.kernels import kernel
from alignlib.text.sentences import offsets_of
from alignlib.translation.heap import ENTRY, pop, push
from alignlib.translation.options import Choices
from alignlib.translation.search import SLOT, Lattice

# An edge, the step that follows it, and a hash of the words of all the steps that follow.
STEP = np.dtype([("words", np.int64), ("edge", np.int32), ("following", np.int32)])


@kernel
def _follow(
    lattice: Lattice,
    choices: Choices,
    steps: np.ndarray,
    heap: np.ndarray,
    seen: np.ndarray,
    totals: np.ndarray,
    lengths: np.ndarray,
    paths: np.ndarray,
) -> int:
    """Store each path's total, length and edges. Return how many, or -1 if out of room."""
    found = size = made = visits = written = 0
    n, step, words = len(lattice.nodes) - 1, -1, SPREAD
    total = lattice.nodes[n].score
    while True:
        slot = seen[probe(seen, mix(words, n))]
        is_new, best = slot.key == 0, -1
        slot.key = mix(words, n)
        visits += is_new
        if is_new and n == 0:
            totals[found] = total
            while step >= 0:
                paths[written], step = steps[step].edge, steps[step].following
                written += 1
                lengths[found] += 1
            found += 1
        elif is_new:  # Go on along the node's best edge, and keep the others for later.
            node, e = lattice.nodes[n], lattice.nodes[n].edge
            while e >= 0:
                if made == len(steps) or 2 * visits > len(seen):
                    return -1
                steps[made].words, steps[made].edge, steps[made].following = words, e, step
                loss = node.score - lattice.edges[e].score
                if best < 0 and not loss > 0:
                    best = made
                else:
                    push(heap, size, total - loss, made)
                    size += 1
                made, e = made + 1, lattice.edges[e].sibling
        if best < 0:
            if size == 0 or found == len(totals):
                return found
            total, best = heap[0].priority, pop(heap, size)
            size -= 1
        edge = lattice.edges[steps[best].edge]
        n, step, words = edge.node, best, steps[best].words
        option = choices.options[edge.option]
        for p in range(option.last - 1, option.first - 1, -1):
            words = mix(words, np.int64(choices.words[p].text))


def best_paths(
    lattice: Lattice, choices: Choices, n: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Up to ``n`` paths with different words: their edges end to end, offsets, and scores."""
    most = n * (len(lattice.stacks) - 2)
    totals, paths, room = np.empty(n), np.empty(most, np.int32), 2 * (most + n) + 256
    while True:
        lengths = np.zeros(n, np.int64)
        work = np.empty(8 * room, STEP), np.empty(8 * room, ENTRY), np.zeros(2 * room, SLOT)
        found = _follow(lattice, choices, *work, totals, lengths, paths)
        if found >= 0:
            offsets = offsets_of(lengths[:found])
            return paths[: offsets[-1]], offsets, totals[:found]
        room *= 4
