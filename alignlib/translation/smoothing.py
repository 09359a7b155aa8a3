"""Estimating a language model by interpolated modified Kneser-Ney smoothing."""

from collections.abc import Iterable

import numpy as np

from alignlib._support import checks
from alignlib.text.ngrams import Ngrams, with_breaks
from alignlib.text.sentences import Sentence, Text
from alignlib.translation.ngram_model import BEGIN, END, MARKERS, MAX_ORDER, UNKNOWN, LanguageModel

NEVER = -99.0  # ARPA's log probability for <s>
FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


def _marked(text: Text) -> Text:
    """The text with <s> and </s> around each sentence, and then a lone <unk>.

    Markers that the text itself contains count as unknown words.
    """
    used = [i for i in np.unique(text.ids).tolist() if text.words[i] not in MARKERS]
    renamed = np.full(len(text.words), UNKNOWN, np.int32)
    renamed[used] = np.arange(len(used)) + len(MARKERS)
    edges = np.repeat(text.offsets, 2)[1:]
    ids = np.insert(renamed[text.ids], edges, [BEGIN, END] * len(text) + [UNKNOWN])
    offsets = np.append(text.offsets + 2 * np.arange(len(text) + 1), len(ids))
    return Text([*MARKERS, *(text.words[i] for i in used)], ids, offsets)


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What to take from counts of 0, 1, 2, and 3 or more (Chen and Goodman's estimate)."""
    seen = np.bincount(np.minimum(counts, 5), minlength=5)[1:5]
    if seen[:3].all():
        k = np.arange(1, 4)
        discounts = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
        if (discounts > 0).all():
            return np.append(0, discounts)
    return np.array(FALLBACK_DISCOUNTS)


def kneser_ney(sentences: Iterable[Sentence] | Text, order: int = 4) -> LanguageModel:
    """Train an interpolated modified Kneser-Ney model, with no pruning.

    Parameters
    ----------
    sentences
        Tokenised text.
    order : int
        The most words in an n-gram, up to 10.

    Notes
    -----
    Where the text is too small or too repetitive to estimate an order's discounts, they are 0.5,
    1 and 1.5. Unigrams are interpolated with the uniform distribution, which gives ``<unk>`` its
    probability.
    """
    order = checks.integer("order", order, maximum=MAX_ORDER)
    text = Text.from_sentences(sentences)
    if not len(text):
        raise ValueError("sentences must not be empty")
    text.check_words("sentences")
    text = _marked(text)
    ngrams, found = Ngrams.of(with_breaks(text), order)
    size, suffix = len(ngrams), np.zeros(len(ngrams), np.int32)
    suffix[found[1:, :-1]], suffix[0] = found[:-1, 1:], 0

    # A lower order counts the different words seen before an n-gram. Nothing comes before <s>.
    counts = np.bincount(suffix, minlength=size)
    counts += np.bincount(found[-1, :-1], minlength=size)
    counts += np.bincount(found[:-1, text.offsets[:-2]].ravel(), minlength=size)
    counts[1 + BEGIN] = 0

    probability, weight = np.empty(size), np.ones(size)
    probability[0] = 1 / (len(text.words) - 1)
    for n in range(1, order + 1):
        level, shorter = ngrams.level(n), ngrams.level(n - 1)
        context, width = ngrams.prefix[level] - shorter.start, shorter.stop - shorter.start
        discount = _discounts(counts[level])[np.minimum(counts[level], 3)]
        total = np.bincount(context, counts[level], width)
        np.divide(np.bincount(context, discount, width), total, weight[shorter], where=total > 0)
        kept = (counts[level] - discount) / total[context]
        probability[level] = kept + weight[shorter][context] * probability[suffix[level]]
    log_prob, backoff = np.log10([probability, weight]).astype(np.float32)
    log_prob[1 + BEGIN] = NEVER
    return LanguageModel(text.words, ngrams, log_prob, backoff, suffix)
