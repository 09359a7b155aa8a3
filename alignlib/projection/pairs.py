"""Sentence pairs in raw text with links between their words, and where a span lands in one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from alignlib.alignment.aligner import Aligner
from alignlib.formats.link_checks import check_links
from alignlib.projection.words import PLACEHOLDER, Extent, cut, find_words, spelled
from alignlib.text.links import Links
from alignlib.text.scripts import check_segmented
from alignlib.text.sentences import ParallelText

type Link = tuple[int, int]
type Linker = Aligner | Links | Sequence[Sequence[Link]] | Callable[[ParallelText], Links] | None

_LINKED_SHARE = 0.5  # Of a span's words, this many must be linked.
_GATHERED_SHARE = 0.75  # Of the words that they link to, this many must stand together.


class Unplaced(Exception):
    """A span has no clear place in the translation. The message says why."""


@dataclass(frozen=True)
class LinkedPair:
    """The offsets of the words on each side, and links between their positions."""

    source: Sequence[Extent]
    target: Sequence[Extent]
    links: Sequence[Link]

    def place(self, start: int, end: int) -> Extent:
        """The stretch of the translation that answers to a stretch of the source."""
        inside = {i for i, (first, last) in enumerate(self.source) if first < end and start < last}
        if not inside or not self.target:
            raise Unplaced("it holds no word" if self.target else "the translation is empty")
        if len(inside) == len(self.source):
            return self.target[0][0], self.target[-1][1]
        own = [(i, j) for i, j in self.links if i in inside]
        if len({i for i, _ in own}) < _LINKED_SHARE * len(inside):
            raise Unplaced("too few of its words are linked")
        # The span's words count for a stretch, and words that belong elsewhere against it.
        votes = np.zeros(len(self.target), int)
        votes[[j for _, j in self.links]] = -1
        votes[[j for _, j in own]] = 1
        first, last = _best_stretch(votes)
        if (votes[first : last + 1] > 0).sum() < _GATHERED_SHARE * (votes > 0).sum():
            raise Unplaced("its words are scattered in the translation")
        return self.target[first][0], self.target[last][1]

    def place_gap(self, offset: int) -> int:
        """The place between words of the translation that no link crosses from ``offset``."""
        before = sum(end <= offset for _, end in self.source)
        if not self.target:
            raise Unplaced("the translation is empty")
        if before in (0, len(self.source)):
            return self.target[-1][1] if before else self.target[0][0]
        left = [j for i, j in self.links if i < before]
        right = [j for i, j in self.links if i >= before]
        if not left or not right or max(left) >= min(right):
            raise Unplaced("the words around it are reordered or not linked")
        # Unlinked words, such as articles, go with what follows unless the left side has some too.
        word = max(left) + 1 if any(i == before - 1 for i, _ in self.links) else min(right)
        hugs_left = self.source[before - 1][1] == offset
        return self.target[word - 1][1] if hugs_left else self.target[word][0]


def _best_stretch(votes: np.ndarray) -> tuple[int, int]:
    """The first and last position of the stretch with the highest sum, and of those the widest."""
    marked, totals = np.flatnonzero(votes > 0).tolist(), np.cumsum(votes).tolist()
    best, first = (0, 0, 0, 0), marked[0]
    for last in marked:
        if totals[last] < totals[first]:
            first = last
        best = max(best, (totals[last] - totals[first] + 1, last - first, first, last))
    return best[2], best[3]


def link_pairs(
    source: Sequence[str],
    target: Sequence[str],
    links: Linker,
    languages: Sequence[str | None],
    edges: Sequence[Iterable[int]] | None = None,
) -> list[LinkedPair]:
    """Find the words of each pair, parting the source also at ``edges``, and link them."""
    if len(source) != len(target):
        raise ValueError(f"source has {len(source):,} sentences but target has {len(target):,}")
    left, right = find_words(source, languages[0]), find_words(target, languages[1])
    if edges and languages[0] and not is_given(links):
        left = list(map(cut, source, left, edges, strict=True))
    text = ParallelText.from_sentences(
        map(spelled, source, left, strict=True), map(spelled, target, right, strict=True)
    )
    if not (len(text.source.ids) and len(text.target.ids)) and not is_given(links):
        raise ValueError("source and target must hold words, but the input is empty")
    check_segmented(text)
    if links is None or isinstance(links, Aligner):
        found = (links or Aligner().fit(text)).align(text).links
    elif callable(links):  # A file's reader, which checks the links against their tokens.
        found = links(text)
    else:
        found = links if isinstance(links, Links) else Links.from_lists(links)
        check_links(found, text)
    return list(
        map(
            LinkedPair,
            left,
            right,
            map(_with_placeholders, text, found, strict=True),
            strict=True,
        )
    )


def is_given(links: Linker) -> bool:
    """Whether these are finished links, which count tokens that we must not change."""
    return not (links is None or isinstance(links, Aligner))


def _with_placeholders(pair: tuple[list[str], list[str]], links: Sequence[Link]) -> list[Link]:
    """A placeholder that stands equally often on both sides translates itself alone."""
    places: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, tokens in enumerate(pair):
        for position, token in enumerate(tokens):
            if PLACEHOLDER.fullmatch(token):
                places[token][side].append(position)
    sure = {i: j for a, b in places.values() if len(a) == len(b) for i, j in zip(a, b, strict=True)}
    return [*sure.items(), *((i, j) for i, j in links if i not in sure and j not in sure.values())]
