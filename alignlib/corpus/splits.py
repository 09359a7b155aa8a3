"""A corpus cut into training, development and test pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alignlib._support.digests import digest
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, Text

_PAPER_LENGTHS = (20, 10)  # Tokens in the long and short test sentences of Biçici and Yuret.


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Tokenised, lowercased sentence pairs, ready for the book's experiments.

    Attributes
    ----------
    name, description : str
        What pages of results call it, and what it holds.
    languages, language_codes : (str, str)
        The source and target languages, such as ``("English", "German")`` and ``("en", "de")``.
    train, dev, test : ParallelText
        Pairs to learn from, to choose settings on, and to report on.
    out_of_domain : ParallelText or None
        Test pairs from another kind of text.
    links : Links or None
        Reference links for ``train``, if the corpus came with them.
    links_origin : str
        What made the reference links, or what makes them if ``links`` is None.
    is_sample : bool
        Whether this is the small sample that installs with the book.
    """

    name: str
    description: str
    languages: tuple[str, str]
    language_codes: tuple[str, str]
    train: ParallelText
    dev: ParallelText
    test: ParallelText
    out_of_domain: ParallelText | None = None
    links: Links | None = None
    links_origin: str = "IBM Model 1 and an HMM"
    is_sample: bool = False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Corpus) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return (
            f"<Corpus {self.name}: {' to '.join(self.languages)}, {len(self.train):,} training, "
            f"{len(self.dev):,} dev and {len(self.test):,} test pairs>"
        )

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the text, the links and their labels, for cache keys."""
        parts = (getattr(self, field) for field in self.__dataclass_fields__)
        return digest(repr([getattr(part, "fingerprint", part) for part in parts]))


def hold_out(
    source: Text, preferred: np.ndarray, dev_size: int, test_size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows for train, dev and test, the same on every run, with no source sentence in two.

    Dev and test draw first on the ``preferred`` rows. Up to half of each goes to the sentences
    nearest the paper's two lengths, which a random draw from a small corpus would miss.
    """
    first_copy: dict[bytes, int] = {}
    spans = enumerate(zip(source.offsets[:-1].tolist(), source.offsets[1:].tolist(), strict=True))
    copy_of = np.array([first_copy.setdefault(source.ids[a:b].tobytes(), s) for s, (a, b) in spans])
    pool = np.random.RandomState(0).permutation(list(first_copy.values()))
    dev: list[int] = []
    test: list[int] = []
    quota = min(12, dev_size // 4)
    for length in _PAPER_LENGTHS:
        nearest = np.lexsort((np.abs(source.lengths[pool] - length), ~preferred[pool]))[: 2 * quota]
        test += pool[nearest[::2]].tolist()
        dev += pool[nearest[1::2]].tolist()
        pool = np.delete(pool, nearest)
    pool = pool[np.argsort(~preferred[pool], kind="stable")]
    more_dev, more_test, _ = np.split(pool, np.cumsum([dev_size - len(dev), test_size - len(test)]))
    # Shuffled, so that the first k rows of a split are a fair sample of it.
    dev_rows, test_rows = (
        np.random.RandomState(0).permutation([*first, *more])
        for first, more in ((dev, more_dev), (test, more_test))
    )
    return np.flatnonzero(~np.isin(copy_of, [*dev_rows, *test_rows])), dev_rows, test_rows
