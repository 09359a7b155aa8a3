"""Telling translations from the other pairs that a real corpus holds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from alignlib._support import checks
from alignlib.alignment.aligner import Aligner
from alignlib.alignment.results import Alignments
from alignlib.alignment.screening import one_sided, too_long
from alignlib.text.sentences import ParallelText, Text, offsets_of

REASONS = ("", "empty", "too long", "copy", "length", "mismatch")
THRESHOLD = 0.69
_LEAST_TYPICAL = 0.6  # Without this, the best of nothing but noise would pass for typical.
_SHORT = 12  # A pair with fewer tokens holds less evidence, and gets the benefit of the doubt.
_UNEVEN = 1.5  # A pair that is this far from the usual ratio of lengths is blamed on its length.


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What `filter_pairs` finds for each pair.

    Attributes
    ----------
    quality : array
        About 1 for a typical pair of this text, and less for a worse one.
    reasons : array of str
        ``""`` for a pair that is kept. Otherwise ``"empty"`` (a side is), ``"too long"`` (to
        align), ``"copy"``, ``"length"`` (a side is too short for the other) or ``"mismatch"``.
    """

    quality: np.ndarray
    reasons: np.ndarray

    @property
    def kept(self) -> np.ndarray:
        """Whether each pair is worth keeping, so that ``text[verdicts.kept]`` is the clean text."""
        return self.reasons == ""


def filter_pairs(
    text: ParallelText | Iterable[ParallelText],
    aligner: Aligner | None = None,
    threshold: float = THRESHOLD,
) -> Verdicts:
    """Find the pairs that are not translations: copies, mismatches and cut-off sentences.

    A pair's quality is its score from `Aligner.align` over a typical pair's, divided by the
    square root of the factor by which the ratio of its two lengths misses the usual one. Both
    standards come from the text itself, so at least half of it should be translations.

    Parameters
    ----------
    text : ParallelText
        With an ``aligner``, it may also be an iterable of parts, which are read one at a time.
    aligner : Aligner, optional
        By default, one is trained on the text.
    threshold : float
        The quality that a pair must reach. It is eased for a pair of under 12 tokens in all.

    Returns
    -------
    Verdicts
    """
    threshold = checks.number("threshold", threshold, maximum=1)
    if aligner is None and not isinstance(text, ParallelText):
        raise ValueError("text must be a ParallelText, unless an aligner is given")
    aligner = aligner or Aligner().fit(text)  # type: ignore[arg-type]
    stream = aligner.stream([text] if isinstance(text, ParallelText) else text, attach=False)
    measures = zip(*(_measures(found) for (found,) in stream), strict=True)
    scores, ratios, tokens, faults = map(np.concatenate, measures)
    sound, typical_score, typical_ratio = faults == 0, 1.0, 1.0
    if sound.any():
        # Noise must not set the standard, so pairs far below the upper quartile have no say.
        good = sound & (scores >= 2 / 3 * np.quantile(scores[sound], 0.75))
        typical_score = max(float(np.median(scores[good])), _LEAST_TYPICAL)
        typical_ratio = float(np.median(ratios[good]))
    misfit = np.maximum(ratios / typical_ratio, typical_ratio / ratios)
    quality = scores / typical_score / np.sqrt(misfit)
    is_low = quality < threshold * np.minimum(tokens / _SHORT, 1) ** 0.25
    blamed = np.where(misfit > _UNEVEN, REASONS.index("length"), REASONS.index("mismatch"))
    return Verdicts(quality, np.array(REASONS, object)[np.where(sound, blamed * is_low, faults)])


def _measures(found: Alignments) -> tuple[np.ndarray, ...]:
    """Each pair's score, ratio of lengths and tokens, and its place in REASONS if already plain."""
    text = found.text.compacted()
    is_copy = (found.scores == 0) & (np.diff(found.links.offsets) > 0)
    faults = np.select([one_sided(text), too_long(text), is_copy], [1, 2, 3]).astype(np.int8)
    ratios = _characters(text.source) / _characters(text.target)
    return found.scores, ratios, text.source.lengths + text.target.lengths, faults


def _characters(text: Text) -> np.ndarray:
    """Each sentence's length with a space after each token, and at least 1."""
    sizes = np.array([len(word) + 1 for word in text.words], int)
    return np.diff(offsets_of(sizes[text.ids])[text.offsets]).clip(1)
