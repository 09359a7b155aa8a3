"""The phrase table: phrase pairs with their scores, and looking them up."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from alignlib._support import checks
from alignlib.phrases.escaping import escape
from alignlib.text.links import Links
from alignlib.text.ngrams import Ngrams, with_breaks
from alignlib.text.sentences import Sentence, Text, offsets_of, take_rows

if TYPE_CHECKING:
    import pandas as pd

MAX_LENGTH = 20
SCORE_NAMES = ("p(f|e)", "lex(f|e)", "p(e|f)", "lex(e|f)")


@dataclass(frozen=True, eq=False, repr=False)
class PhraseTable:
    """Phrase pairs and their scores, one entry for each pair, sorted by source phrase.

    Attributes
    ----------
    source_phrases, target_phrases : Text
        One row for each distinct phrase.
    source, target : ndarray of int32, shape (entries,)
        Each entry's rows in them.
    scores : ndarray, shape (entries, 4)
        p(f|e), lex(f|e), p(e|f) and lex(e|f), where f is the source phrase. A table read from a
        file has as many columns as the file.
    reordering : ndarray, shape (entries, 6), or None
        The probabilities that the pair is monotone, swapped or discontinuous with the phrase
        before it, then with the phrase after it.
    counts : ndarray, shape (entries, 3), or None
        How often the target phrase, the source phrase and the pair were extracted.
    links : Links or None
        The most frequent word links inside each pair.
    """

    source_phrases: Text
    target_phrases: Text
    source: np.ndarray
    target: np.ndarray
    scores: np.ndarray
    reordering: np.ndarray | None = None
    counts: np.ndarray | None = None
    links: Links | None = None

    def __len__(self) -> int:
        return len(self.source)

    def __repr__(self) -> str:
        return f"<PhraseTable: {len(self):,} entries, {len(self.source_phrases):,} source phrases>"

    @cached_property
    def offsets(self) -> np.ndarray:
        """Source phrase ``r`` has the entries from ``offsets[r]`` up to ``offsets[r + 1]``."""
        return offsets_of(np.bincount(self.source, minlength=len(self.source_phrases)))

    @cached_property
    def _index(self) -> tuple[Ngrams, np.ndarray]:
        """The source phrases and their prefixes, and the row that each of those is, or -1."""
        short = np.flatnonzero(self.source_phrases.lengths <= MAX_LENGTH)
        ngrams, numbers = Ngrams.of_rows(self.source_phrases[short])
        rows = np.full(len(ngrams), -1, np.int32)
        rows[numbers], rows[0] = short, -1
        return ngrams, rows

    def find(self, text: Text) -> np.ndarray:
        """Look up every span of a text.

        Entry ``[p, n - 1]`` is the row in ``source_phrases`` of the n words from ``text.ids[p]``
        on, or -1. A word that the table lacks is also looked for in its `escaped` spelling.
        """
        (ngrams, rows), known = self._index, self.source_phrases.word_ids
        text = text.respelled(lambda word: word if word in known else escape(word))
        return np.ascontiguousarray(rows[ngrams.find(with_breaks(text, self.source_phrases))].T)

    def best(self, limit: int) -> PhraseTable:
        """Keep the ``limit`` entries of each source phrase with the largest product of scores."""
        limit = checks.integer("limit", limit)
        keep = np.sort(best_in_groups(self.offsets, self.scores.prod(axis=1), limit))
        targets, rows = np.unique(self.target[keep], return_inverse=True)
        return PhraseTable(
            self.source_phrases,
            self.target_phrases[targets],
            self.source[keep],
            rows.astype(np.int32),
            self.scores[keep],
            None if self.reordering is None else self.reordering[keep],
            None if self.counts is None else self.counts[keep],
            None if self.links is None else self.links[keep],
        )

    def translations(self, phrase: Sentence) -> pd.DataFrame:
        """The target phrases listed for one source phrase, with their scores, likeliest first."""
        import pandas as pd

        text = Text.from_sentences([phrase])
        row = self.find(text)[:1, len(text.ids) - 1 : len(text.ids)].ravel()
        entries, _ = take_rows(self.offsets, row[row >= 0])
        frame = pd.DataFrame(self.scores[entries]).rename(columns=dict(enumerate(SCORE_NAMES)))
        frame.insert(0, "target", list(map(" ".join, self.target_phrases[self.target[entries]])))
        by = SCORE_NAMES[2] if SCORE_NAMES[2] in frame else SCORE_NAMES[0]
        return frame.sort_values(by, ascending=False, kind="stable", ignore_index=True)


def best_in_groups(offsets: np.ndarray, scores: np.ndarray, limit: int) -> np.ndarray:
    """The indices of the ``limit`` highest scores between each two offsets, highest first."""
    groups = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    order = np.lexsort((-scores, groups))
    return order[np.arange(len(order)) - offsets[groups] < limit]
