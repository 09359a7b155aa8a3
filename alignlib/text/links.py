"""Word links for a whole corpus, as flat arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np

from alignlib._support.digests import digest
from alignlib.text.sentences import offsets_of, take_rows


@dataclass(frozen=True, eq=False, repr=False)
class Links:
    """The (source position, target position) links of each sentence pair, counted from 0.

    ``links[s]`` is a sorted list of pairs. A slice or an index array gives `Links`.
    """

    pairs: np.ndarray  # int32, shape (links, 2), sorted within each sentence
    offsets: np.ndarray  # int64

    @classmethod
    def from_lists(cls, sentences: Iterable[Iterable[tuple[int, int]]]) -> Links:
        """Build from one collection of (i, j) pairs for each sentence pair."""
        rows = [sorted(set(links)) for links in sentences]
        pairs = np.array([link for row in rows for link in row], np.int32)
        if len(pairs) and (pairs.shape[1:] != (2,) or pairs.min() < 0):
            raise ValueError("sentences must hold links as pairs of positions, counted from 0")
        return cls(pairs.reshape(-1, 2), offsets_of([len(row) for row in rows]))

    @classmethod
    def from_arrays(cls, rows: np.ndarray, pairs: np.ndarray, count: int) -> Links:
        """Build from each link's sentence number and (i, j), in any order, for ``count`` pairs."""
        width = int(pairs.max(initial=0)) + 1
        keys = rows.astype(np.int64)  # One number for each link, worked on in place.
        for positions in pairs.T:
            keys *= width
            keys += positions
        keys.sort()
        if (repeated := keys[1:] == keys[:-1]).any():
            keys = keys[np.append(True, ~repeated)]
        offsets = np.searchsorted(keys, np.arange(count + 1) * width**2)
        ordered = np.empty((len(keys), 2), np.int32)
        for positions in ordered.T[::-1]:
            np.divmod(keys, width, out=(keys, positions), casting="unsafe")
        return cls(ordered, offsets)

    @property
    def rows(self) -> np.ndarray:
        """The sentence pair of each link."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    def swapped(self) -> Links:
        """The same links with source and target exchanged."""
        return Links.from_arrays(self.rows, self.pairs[:, ::-1], len(self))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the contents, for cache keys."""
        return digest(self.pairs.ravel(), self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, rows: int) -> list[tuple[int, int]]: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | np.ndarray) -> Links: ...
    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            row = range(len(self))[rows]
            pairs = self.pairs[self.offsets[row] : self.offsets[row + 1]]
            return [(i, j) for i, j in pairs.tolist()]
        positions, offsets = take_rows(self.offsets, rows)
        return Links(self.pairs[positions], offsets)

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<Links: {len(self):,} sentence pairs, {len(self.pairs):,} links>"
