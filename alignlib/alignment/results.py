"""What an aligner returns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alignlib.alignment.picture import picture_html
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, tokens_of

Link = tuple[int, int]


@dataclass(frozen=True)
class Alignment:
    """One sentence pair and its links. In a notebook it draws itself.

    Attributes
    ----------
    source, target : list of str
        The tokens. A string is split at white space.
    links : list of (int, int)
        Source and target positions, counted from 0.
    probabilities : list of float, optional
        One for each link.
    sure, possible : list of (int, int), optional
        Gold links, drawn around the others.
    """

    source: Sequence[str]
    target: Sequence[str]
    links: Sequence[Link]
    probabilities: Sequence[float] | None = None
    sure: Sequence[Link] | None = None
    possible: Sequence[Link] = ()

    def __post_init__(self) -> None:
        for side in ("source", "target"):
            object.__setattr__(self, side, tokens_of(getattr(self, side)))
        for name in ("links", "sure", "possible"):
            for i, j in getattr(self, name) or ():
                if not (0 <= i < len(self.source) and 0 <= j < len(self.target)):
                    raise ValueError(
                        f"{name} has {i}-{j}, outside a pair of "
                        f"{len(self.source)} and {len(self.target)} tokens"
                    )
        if self.probabilities is not None and len(self.probabilities) != len(self.links):
            raise ValueError("probabilities must have one value for each link")

    def with_gold(self, sure: Iterable[Link], possible: Iterable[Link] = ()) -> Alignment:
        """The same alignment, to be drawn over gold links."""
        return replace(self, sure=list(sure), possible=list(possible))

    def __str__(self) -> str:
        return " ".join(f"{i}-{j}" for i, j in self.links)

    def _repr_html_(self) -> str:
        return picture_html(self)


@dataclass(frozen=True, eq=False, repr=False)
class Alignments:
    """The alignments of some sentence pairs. ``alignments[n]`` is an `Alignment`.

    Attributes
    ----------
    text : ParallelText
        The pairs, as they were given.
    links : Links
    probabilities : array
        One for each row of ``links.pairs``.
    scores : array
        From 0 to 1 for each pair. Pairs that are not translations of each other score low.
    """

    text: ParallelText
    links: Links
    probabilities: np.ndarray
    scores: np.ndarray

    def __len__(self) -> int:
        return len(self.links)

    def __getitem__(self, row: int) -> Alignment:
        row = range(len(self))[row]
        start, stop = self.links.offsets[row : row + 2]
        source, target = self.text[row]
        return Alignment(source, target, self.links[row], self.probabilities[start:stop].tolist())

    def __iter__(self) -> Iterator[Alignment]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<Alignments: {len(self):,} sentence pairs, {len(self.probabilities):,} links>"
