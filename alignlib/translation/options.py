"""Translation options: the phrase pairs that fit some sentences, scored under some weights."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alignlib.phrases.table import PhraseTable, best_in_groups
from alignlib.text.joining import concatenated
from alignlib.text.sentences import Text, offsets_of, take_rows
from alignlib.translation.ngram_model import LanguageModel

# Columns of the decoder's features, in Moses' order. The phrase table's scores come last.
BEFORE, AFTER, DISTORTION, LANGUAGE_MODEL, WORDS, PHRASES, TRANSLATION = 0, 3, 6, 7, 8, 9, 10
FLOOR = -100.0  # Moses' logarithm of zero, and its penalty for an unknown word
LN_10 = float(np.log(10))

OPTION = np.dtype(
    [
        ("score", np.float64),  # of the features that need no context, the language model aside
        ("before", np.float64, 3),  # the score of each orientation to the phrase before
        ("after", np.float64, 3),
        ("estimate", np.float64),  # score, plus the language model's with no context
        ("signature", np.int64),  # equal for options with equal `after`
        ("first", np.int32),  # its words are those from first up to last
        ("last", np.int32),
    ]
)
WORD = np.dtype(
    [
        ("text", np.int32),  # its id in the output
        ("model", np.int32),  # its id in the language model
        ("state", np.int32),  # the state after it, if the phrase is read with no context
        ("rest", np.float32),  # the log probability of the phrase's later words from that state
    ]
)


class Choices(NamedTuple):
    """The options as the search reads them. A group holds the options of one source phrase."""

    groups: np.ndarray  # group g has the options from groups[g] up to groups[g + 1]
    options: np.ndarray  # OPTION
    words: np.ndarray  # WORD
    ranked: np.ndarray  # for each orientation, the options with each group's likeliest first
    promise: np.ndarray  # their estimates, that orientation's score included


@dataclass(frozen=True, eq=False)
class Options:
    """Every way to translate each span of a text."""

    spans: np.ndarray  # the group for the n words from token p on, at [p, n - 1], or -1
    choices: Choices
    targets: Text  # each option's words
    features: np.ndarray  # each option's features, with all six reordering scores


def _logarithm(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, np.exp(FLOOR)))


def collect_options(
    table: PhraseTable, model: LanguageModel, text: Text, weights: np.ndarray, limit: int
) -> Options:
    """The ``limit`` best options for each span. A word with none of its own is copied.

    There is one more weight than features: the last is for copying.
    """
    weights, copying = weights[:-1], weights[-1]
    spans = table.find(text)
    listed, lacking = spans >= 0, spans[:, 0] < 0
    rows, spans[listed] = np.unique(spans[listed], return_inverse=True)
    unknown, copies = np.unique(text.ids[lacking], return_inverse=True)
    spans[lacking, 0] = len(rows) + copies
    entries, groups = take_rows(table.offsets, rows)
    groups = np.append(groups, len(entries) + 1 + np.arange(len(unknown)))
    phrases = table.target_phrases[table.target[entries]]
    targets = concatenated([phrases, Text(text.words, unknown, np.arange(len(unknown) + 1))])

    features = np.zeros((len(targets), len(weights)))
    features[: len(entries), TRANSLATION:] = _logarithm(table.scores[entries])
    if table.reordering is not None:
        features[: len(entries), :DISTORTION] = _logarithm(table.reordering[entries])
    features[:, WORDS], features[:, PHRASES] = -targets.lengths, 1
    score = (features[:, WORDS:] * weights[WORDS:]).sum(axis=1)
    score[len(entries) :] += copying * FLOOR

    words = np.empty(len(targets.ids), WORD)
    words["text"], words["model"] = targets.ids, (ids := model.encode(targets))
    log_probs, words["state"] = model.walk(ids, targets.offsets, 0)
    owner = np.repeat(np.arange(len(targets)), targets.lengths)
    alone = np.bincount(owner, log_probs, len(targets))
    estimate = score + weights[LANGUAGE_MODEL] * LN_10 * alone
    rest = np.zeros(len(ids))
    for back in range(2, targets.lengths.max(initial=0) + 1):
        at = targets.offsets[1:][targets.lengths >= back] - back
        rest[at] = rest[at + 1] + log_probs[at + 1]
    words["rest"] = rest

    keep = best_in_groups(groups, estimate, limit)
    groups, features = offsets_of(np.minimum(np.diff(groups), limit)), features[keep]
    options = np.empty(len(keep), OPTION)
    options["score"], options["estimate"] = score[keep], estimate[keep]
    options["first"], options["last"] = targets.offsets[keep], targets.offsets[keep + 1]
    options["before"] = features[:, BEFORE:AFTER] * weights[BEFORE:AFTER]
    options["after"] = features[:, AFTER:DISTORTION] * weights[AFTER:DISTORTION]
    bits = np.ascontiguousarray(options["after"]).view(np.int64)
    options["signature"] = (bits ^ bits >> 31) @ np.array([1, 1_000_003, 1_000_003**2])
    promise = options["estimate"] + options["before"].T
    ranked = np.array([best_in_groups(groups, row, limit) for row in promise])
    promise = np.ascontiguousarray(np.take_along_axis(promise, ranked, axis=1))
    return Options(spans, Choices(groups, options, words, ranked, promise), targets[keep], features)
