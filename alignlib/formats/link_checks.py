"""Whether the links in a file fit their text, and what would make them fit."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from alignlib.formats import giza
from alignlib.formats.lines import listed
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText

_OTHER_TOKENS = (
    "the links count other tokens, or are for another text (alignlib splits at all white space, "
    "U+3000 and no-break spaces too, so replace any that they count with a visible mark)"
)


@dataclass(frozen=True)
class LinkFile:
    """The links of a file: each one's sentence pair, its two positions, and whether it is sure."""

    name: str
    rows: np.ndarray
    pairs: np.ndarray
    sure: np.ndarray
    count: int  # Sentence pairs.
    unit: str = "sentence pair"  # What a message counts.
    text: ParallelText | None = None  # In an A3 file, the sentences of the pairs in `present`.
    present: np.ndarray | None = None
    is_swapped: bool = False
    has_options: bool = True  # Whether --count-from and --swap-links apply to it.

    def links(self) -> Links:
        """The links, sure or possible."""
        return Links.from_arrays(self.rows, self.pairs, self.count)

    def swapped(self) -> LinkFile:
        """The same file with source and target exchanged."""
        text = self.text and self.text.swapped()
        return replace(self, pairs=self.pairs[:, ::-1], text=text, is_swapped=not self.is_swapped)

    def extended(self, count: int) -> LinkFile:
        """With room for last pairs that the format leaves out, unless it is for another text."""
        # NAACL rows omit a pair with no links, and GIZA++ one that it cannot align.
        most = 2 if self.present is None else len(self.present) - 1
        has_room = self.unit != "line" and 0 < count - self.count <= most
        return replace(self, count=count) if has_room else self

    def check_count(self, other: LinkFile) -> None:
        """Refuse two files with different numbers of sentence pairs, or with none."""
        if self.count != other.count:
            counts = f"has {self.count:,} sentence pairs but {other.name} has {other.count:,}"
            raise ValueError(f"{self.name} {counts}")
        if not self.count:
            raise ValueError(f"{self.name} and {other.name} are empty")

    def _missing(self) -> str:
        if self.present is None or len(self.present) == self.count:
            return ""
        absent = np.setdiff1d(np.arange(self.count), self.present) + 1
        return f"{self.name} has no record for pair {listed(absent.tolist())}"

    def all_links(self) -> Links:
        """`links`, with a warning that names any pairs that an A3 file lacks."""
        if missing := self._missing():
            warnings.warn(f"{missing}, so it gives no links there", stacklevel=3)
        return self.links()

    def gold(self) -> tuple[Links, Links]:
        """The sure links, and all."""
        if missing := self._missing():
            raise ValueError(f"{missing}; gold links must cover every pair")
        return Links.from_arrays(
            self.rows[self.sure], self.pairs[self.sure], self.count
        ), self.links()


def check_links(links: Links, text: ParallelText, name: str = "links") -> None:
    """Raise a ValueError, naming ``name``, unless every link falls inside its sentence pair."""
    check_fit(LinkFile(name, links.rows, links.pairs, np.empty(0), len(links), "line"), text)


def _outside(rows: np.ndarray, pairs: np.ndarray, text: ParallelText) -> np.ndarray:
    """For each link and side, whether its position is outside its sentence."""
    lengths = np.stack([text.source.lengths, text.target.lengths], 1).astype(np.int32)
    return (pairs >= lengths[rows]) | (pairs < 0)


def _misfit(found: LinkFile, text: ParallelText) -> str:
    """The first place where the links do not fit, or ``""``."""
    if found.text is not None and found.present is not None:
        ours = text[found.present]
        if giza.is_reversed(found.text, ours):
            return f"pair {found.present[0] + 1}: the sentences are in the other direction"
        if (record := giza.first_misfit(found.text, ours)) is not None:
            has, needs = (tuple(map(len, sentences[record])) for sentences in (found.text, ours))
            return f"pair {found.present[record] + 1}: has {has} tokens but the text has {needs}"
    wrong = _outside(found.rows, found.pairs, text)
    if not wrong.any():
        return ""
    row, (i, j) = int(found.rows[wrong.argmax() // 2]), found.pairs[wrong.argmax() // 2]
    pair = " and ".join(str(len(side)) for side in text[row])
    return f"{found.unit} {row + 1}: link {i}-{j} is past the end of a pair of {pair} tokens"


def check_fit(
    found: LinkFile,
    text: ParallelText,
    retokenized: tuple[str, Callable[[], ParallelText]] | None = None,
) -> None:
    """Refuse links that do not fit, and advise only what would make them fit.

    ``retokenized`` is the advice for other tokens, and a function that gives those.
    """
    if found.count != len(text):
        cause = f"has {found.count:,} {found.unit}s but the text has {len(text):,}"
        raise ValueError(f"{found.name} {cause}")
    if not (misfit := _misfit(found, text)):
        return
    recount = "if positions count from 1, give --count-from 1"
    turn = f"if the sides are exchanged, {'leave out' if found.is_swapped else 'give'} --swap-links"
    if not found.has_options:
        recount, turn = "its positions may count from 1", "its sides may be exchanged"
    readings = [(retokenized[0], found, retokenized[1]())] if retokenized else []
    readings += [
        (recount, replace(found, pairs=found.pairs - 1), text),
        (turn, found.swapped(), text),
    ]
    cures = [cure for cure, links, tokens in readings if not _misfit(links, tokens)]
    raise ValueError(f"{found.name}, {misfit}; {'; '.join(cures) or _OTHER_TOKENS}")


def check_tokenized(
    links: Links, untokenized: ParallelText, tokenized: ParallelText, name: str
) -> None:
    """Refuse links that seem to count the words of a text before it was tokenised.

    Those fit the tokens too, but never reach the positions that tokenising added. The links may
    cover only the first pairs.
    """
    linked = np.flatnonzero(np.diff(links.offsets))
    sides = (untokenized.source, tokenized.source), (untokenized.target, tokenized.target)
    grown = np.array([(after.lengths > before.lengths)[linked].sum() for before, after in sides])
    reached = _outside(links.rows, links.pairs, untokenized).any(axis=0)
    if (grown.any() and not reached.any()) or (grown[~reached] >= 20).any():
        raise ValueError(
            f"{name} seems to count the words before tokenising, and --tokenize would move its "
            "links; leave that out, and give the text as it was aligned (align --tokens writes it)"
        )
