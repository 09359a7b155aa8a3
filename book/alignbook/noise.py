"""Spoiling a clean corpus on purpose, to see what a filter catches."""

import numpy as np

from alignlib.alignment import Verdicts
from alignlib.corpus import ParallelText

KINDS = ("clean", "copied", "shifted", "truncated")


def spoiled(text: ParallelText, share: float = 0.05) -> tuple[ParallelText, np.ndarray]:
    """The text with about ``share`` of its targets spoiled in each of three ways, and their KINDS.

    A target is replaced by a copy of its source, by the next pair's target, or by its first half.
    """
    pairs = [pair for pair in text if all(pair)]
    kinds = np.random.default_rng(0).choice(KINDS, len(pairs), p=[1 - 3 * share, *[share] * 3])
    result = []
    for n, ((source, target), kind) in enumerate(zip(pairs, kinds, strict=True)):
        following, half = pairs[(n + 1) % len(pairs)][1], target[: (len(target) + 1) // 2]
        changed = dict(zip(KINDS, [target, source, following, half], strict=True))[kind]
        kinds[n] = "clean" if changed == target else kind
        result.append((source, changed))
    return ParallelText.from_pairs(result), kinds


def shares_dropped(verdicts: Verdicts, kinds: np.ndarray) -> dict[str, float]:
    """The percentage of each kind of pair that is dropped."""
    return {kind: 100 * float(np.mean(~verdicts.kept[kinds == kind])) for kind in KINDS}
