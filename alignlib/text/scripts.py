"""Scripts that put no spaces between words, such as Chinese, Japanese and Thai."""

import numpy as np
import regex

from alignlib.text.sentences import ParallelText, Text

# One character of such a script, with its vowel signs and tone marks.
UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ](?<!\d)[\p{M}ﾞﾟ]*"
)
_SAMPLE = 2000  # pairs


def _unsegmented(side: Text, other: Text) -> np.ndarray:
    """Which sentences have runs too long for words, or far fewer tokens than their translation."""
    sizes = [0 if word.isascii() else len(UNSPACED.findall(word)) for word in side.words]
    rows, characters = np.repeat(np.arange(len(side)), side.lengths), np.take(sizes, side.ids)
    runs = np.bincount(rows, characters > 0, len(side))
    mean = np.bincount(rows, characters, len(side)) / np.maximum(runs, 1)
    is_one_run = (runs <= 2) & (mean >= 3) & (other.lengths >= np.maximum(2 * side.lengths, 3))
    return is_one_run | ((mean >= 6) & (other.lengths > side.lengths)) | (mean > 12)


def check_segmented(text: ParallelText) -> None:
    """Raise a ValueError if over a third of a side's sentences have no spaces between words."""
    filled = np.flatnonzero(text.source.lengths * text.target.lengths)
    rows = filled[:: len(filled) // _SAMPLE + 1]
    sample = text[rows].compacted()
    for name, pairs in (("source", sample), ("target", sample.swapped())):
        found = _unsegmented(pairs.source, pairs.target)
        if 3 * found.sum() > len(found):
            first = int(found.argmax())
            raise ValueError(
                f"the {name} text has no spaces between its words, as in pair {rows[first] + 1} "
                f"({' '.join(pairs.source[first])[:20]}); give --tokenize (in Python, tokenize) "
                "to split it into characters, or segment it first"
            )
