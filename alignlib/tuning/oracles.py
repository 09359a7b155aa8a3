"""Choosing one hypothesis for each sentence by corpus BLEU, which does not split by sentence."""

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.tuning.bleu_score import WIDTH, bleu_of, sentence_bleu
from alignlib.tuning.tuning_set import TuningSet

_MAX_PASSES = 50


@kernel
def _improve_rows(
    scores: np.ndarray,
    bleu_weight: float,
    stats: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    total: np.ndarray,
    trial: np.ndarray,
) -> bool:
    """Give each sentence in turn its best row while the others stay. Say whether any changed."""
    changed = False
    for s in range(len(rows)):
        held = rows[s]
        best = scores[held] + bleu_weight * bleu_of(total) + 1e-12
        for row in range(offsets[s], offsets[s + 1]):
            for n in range(WIDTH):
                trial[n] = total[n] + (stats[row, n] - stats[held, n])
            value = scores[row] + bleu_weight * bleu_of(trial)
            if value > best:
                best, rows[s] = value, row
        for n in range(WIDTH):
            total[n] += stats[rows[s], n] - stats[held, n]
        changed |= rows[s] != held
    return changed


def ascend(dev: TuningSet, scores: np.ndarray, bleu_weight: float, rows: np.ndarray) -> np.ndarray:
    """From ``rows``, raise the summed scores plus ``bleu_weight`` x BLEU by coordinate ascent."""
    rows, total = rows.copy(), dev.stats[rows].sum(axis=0, dtype=np.float64)
    for _ in range(_MAX_PASSES):
        if not _improve_rows(
            scores, float(bleu_weight), dev.stats, dev.offsets, rows, total, np.empty(WIDTH)
        ):
            break
    return rows


def oracle(dev: TuningSet) -> np.ndarray:
    """A row for each sentence, such that no change of one row raises corpus BLEU."""
    return ascend(dev, np.zeros(len(dev.stats)), 1, dev.argmax(sentence_bleu(dev.stats)))
