"""Merging the links of two directions into one set."""

from collections.abc import Sequence

import numpy as np

from alignlib._support import checks
from alignlib._support.kernels import blocks, kernel, map_threads
from alignlib.text.links import Links
from alignlib.text.sentences import offsets_of

HEURISTICS = ("intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and")
FORWARD, REVERSE, BOTH = 1, 2, 3


def symmetrize_links(
    forward: Links, reverse: Links, heuristic: str = "grow-diag-final-and"
) -> Links:
    """Merge two directions' links, exactly as fast_align's ``atools`` does.

    Parameters
    ----------
    forward, reverse : Links
        Links of the same sentence pairs, both with the source position first.
    heuristic : str
        ``intersect`` keeps the links found in both, and ``union`` those in either.
        ``grow-diag`` grows the intersection by links of the union that touch a kept link and
        cover a new word. ``grow-diag-final`` then adds any link that covers a new word, and
        ``grow-diag-final-and`` any that covers two.

    Returns
    -------
    Links
    """
    checks.choice("heuristic", heuristic, HEURISTICS)
    if len(forward) != len(reverse):
        raise ValueError(
            f"forward has {len(forward):,} sentence pairs but reverse has {len(reverse):,}"
        )

    def merge(block: tuple[int, int]) -> Links:
        rows = slice(*block)
        union, found_in = unite(forward[rows], reverse[rows])
        kept = found_in >= (FORWARD if heuristic == "union" else BOTH)
        if heuristic.startswith("grow"):
            new_words = {"grow-diag-final": 1, "grow-diag-final-and": 2}.get(heuristic, 0)
            _grow(union.pairs, union.offsets, found_in, new_words, kept)
        return select(union, kept)

    return concatenate(list(map_threads(merge, blocks(len(forward), 5000))))


def unite(first: Links, second: Links) -> tuple[Links, np.ndarray]:
    """The union, and for each of its links 1, 2 or 3: in the first, the second or both."""
    rows = np.concatenate([first.rows, second.rows])
    pairs = np.concatenate([first.pairs, second.pairs])
    order = np.lexsort((pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1], rows))
    rows, pairs = rows[order], pairs[order]
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (rows[1:] != rows[:-1]) | (pairs[1:] != pairs[:-1]).any(axis=1)
    origin = np.where(order < len(first.pairs), FORWARD, REVERSE)
    found_in = np.bincount(np.cumsum(is_new) - 1, origin).astype(np.int8)
    offsets = offsets_of(np.bincount(rows[is_new], minlength=len(first)))
    return Links(pairs[is_new], offsets), found_in


def select(links: Links, kept: np.ndarray) -> Links:
    """The links for which ``kept`` is true."""
    return Links(links.pairs[kept], offsets_of(kept)[links.offsets])


def concatenate(parts: Sequence[Links]) -> Links:
    """The sentence pairs of all parts, in order."""
    parts = parts or [Links.from_lists([])]
    lengths = np.concatenate([np.diff(part.offsets) for part in parts])
    return Links(np.concatenate([part.pairs for part in parts]), offsets_of(lengths))


@kernel
def _surroundings(
    pairs: np.ndarray, kept: np.ndarray, start: int, stop: int, link: int
) -> tuple[int, bool]:
    """How many of a link's two words are still uncovered, and whether it touches a kept link."""
    source_free, target_free, touches = 1, 1, False
    for other in range(start, stop):
        if kept[other]:
            down = abs(pairs[other, 0] - pairs[link, 0])
            across = abs(pairs[other, 1] - pairs[link, 1])
            if down == 0:
                source_free = 0
            if across == 0:
                target_free = 0
            if down <= 1 and across <= 1:
                touches = True
    return source_free + target_free, touches


@kernel
def _grow(
    pairs: np.ndarray, offsets: np.ndarray, found_in: np.ndarray, new_words: int, kept: np.ndarray
) -> None:
    """Grow ``kept``; then, unless ``new_words`` is 0, add links that cover that many."""
    for row in range(len(offsets) - 1):
        start, stop = offsets[row], offsets[row + 1]
        growing = True
        while growing:
            growing = False
            for link in range(start, stop):
                if not kept[link]:
                    free, touches = _surroundings(pairs, kept, start, stop, link)
                    if free and touches:
                        kept[link] = growing = True
        if new_words:
            for direction in (FORWARD, REVERSE):
                for link in range(start, stop):
                    if found_in[link] == direction and not kept[link]:
                        kept[link] = _surroundings(pairs, kept, start, stop, link)[0] >= new_words
