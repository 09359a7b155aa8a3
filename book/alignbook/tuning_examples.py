"""Finding sentences that show a point of the tuning chapters clearly, in any corpus."""

import numpy as np
import pandas as pd

from alignlib.selection import near_length
from alignlib.text.sentences import ParallelText
from alignlib.translation import Baseline, System
from alignlib.tuning import TuningSet, sentence_bleu


def known_pairs(pairs: ParallelText, system: System, length: int, count: int) -> ParallelText:
    """Pairs of about ``length`` source words, all of which the system can translate."""
    source = pairs.source
    sentence_of = np.repeat(np.arange(len(source)), source.lengths)
    unknown = sentence_of[system.table.find(source)[:, 0] < 0]
    return near_length(pairs[np.setdiff1d(np.arange(len(source)), unknown)], length, count)


def most_changeable(dev: TuningSet, lengths: np.ndarray, weights: list[np.ndarray]) -> int:
    """The short sentence whose translation changes most often along a path of weights."""
    winners = np.array([dev.best(w) for w in weights])
    changes = (winners[1:] != winners[:-1]).sum(axis=0)
    return int(np.argmax(changes - np.abs(lengths - 10) / 2))


def three_translations(pairs: ParallelText, lists: Baseline) -> tuple[str, str, pd.DataFrame]:
    """A short source, its reference, and three hypotheses with their score split in two.

    B wins under the untuned weights, and A and C when fluency counts for more or less. A is best.
    """
    dev, w = TuningSet.build(lists.dev, pairs.target), lists.dev.vector(lists.weights)
    fluency = dev.scores(w * (np.array(dev.names) == "LM0"))
    rest, quality = dev.scores(w) - fluency, sentence_bleu(dev.stats)
    rows = np.array([dev.argmax(share * fluency + rest) for share in (1.6, 1, 0.5)])
    rows = np.where(quality[rows[0]] >= quality[rows[2]], rows, rows[::-1])
    a, b, c = quality[rows]
    usable = (a > b) & (rows[1] != rows[2])
    # Three distinct BLEUs, and features that differ enough for the slopes to show.
    clarity = np.minimum(a - b, 30) + np.minimum(abs(b - c), 10)
    clarity += 15 * np.minimum(abs(np.diff(fluency[rows], axis=0)).min(axis=0), 1.5)
    sentence = int(np.argmax(1000 * usable + clarity - 3 * np.abs(pairs.source.lengths - 8)))
    chosen = rows[:, sentence]
    three = pd.DataFrame(
        {
            "translation": [" ".join(words) for words in lists.dev.hypotheses[chosen]],
            **{"fluency": fluency[chosen], "the rest": rest[chosen], "BLEU": quality[chosen]},
        },
        list("ABC"),
    )
    return " ".join(pairs.source[sentence]), " ".join(pairs.target[sentence]), three
