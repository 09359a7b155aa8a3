"""Multi-word terms and their translations, ranked among a corpus' phrase pairs."""

from typing import TYPE_CHECKING

import numpy as np

from alignlib._support import checks
from alignlib._support.kernels import map_threads
from alignlib._support.progress import progress
from alignlib.phrases.scoring import Scorer
from alignlib.text.joining import concatenated
from alignlib.text.links import Links
from alignlib.text.ngrams import Ngrams, first_tokens, with_breaks
from alignlib.text.sentences import ParallelText, Text

if TYPE_CHECKING:
    import pandas as pd

_JOINERS = ("-", "'", "’", "&")
_COMMON = 0.05  # Uses per sentence. Above this, a word is likely to be a function word.


def _cohesion(phrases: Text, counts: np.ndarray, corpus: Text) -> np.ndarray:
    """The share of its commoner end word's uses that each phrase has, cut if that word is common.

    It is 0 for a phrase that spans punctuation, or has a number or a lone letter at an end.
    """
    weak = np.array([len(w.encode()) < 2 or not any(map(str.isalpha, w)) for w in corpus.words])
    marks = np.array([w not in _JOINERS and not any(map(str.isalnum, w)) for w in corpus.words])
    starts, ends = (
        phrases.offsets[:-1],
        phrases.ids[[phrases.offsets[:-1], phrases.offsets[1:] - 1]],
    )
    broken = weak[ends].any(axis=0) | np.logical_or.reduceat(marks[phrases.ids], starts)
    uses = np.bincount(corpus.ids)[ends].max(axis=0)
    return ~broken * counts / uses * np.minimum(_COMMON * len(corpus) / uses, 1) ** 2


def _independence(phrases: Text, corpus: Text) -> np.ndarray:
    """The share of each phrase's uses that lack its most usual uncommon neighbour."""
    ngrams, found = Ngrams.of(with_breaks(corpus), phrases.lengths.max() + 1, min_count=2)
    counts, longer = np.bincount(found.ravel()), np.zeros(len(ngrams), int)
    uncommon = np.bincount(corpus.ids)[corpus.ids] < _COMMON * len(corpus)
    for n in range(1, ngrams.order):
        at = np.flatnonzero(found[n])
        for part, neighbour in ((at, at + n), (at + 1, at)):
            np.maximum.at(longer, found[n - 1, part], counts[found[n, at]] * uncommon[neighbour])
    found = ngrams.find(with_breaks(phrases, corpus), first_tokens(phrases))
    own = found[phrases.lengths - 1, np.arange(len(phrases))]
    return 1 - longer[own] / counts[own]


def terms(
    parallel_text: ParallelText,
    links: Links,
    *,
    max_length: int = 4,
    min_count: int = 2,
    top: int = 1,
) -> pd.DataFrame:
    """Rank the phrase pairs that look like terms, such as "climate change → klimawandel".

    No list of stop words is needed. A pair ranks high if it is frequent, if its end words are
    uncommon and seldom occur outside it, and if it is not mostly part of a longer term. A pair with
    one source word counts half, and one that is the same on both sides, as names are, a quarter.

    Parameters
    ----------
    parallel_text : ParallelText
    links : Links
    max_length : int
        The most words on either side.
    min_count : int
        How often a pair must be extracted.
    top : int
        The most translations of one term.

    Returns
    -------
    DataFrame
        ``source``, ``target``, ``count``, ``probability`` of the target given the source, and the
        term's ``score``, best first. Each row has two or more words on at least one side.
    """
    import pandas as pd

    min_count, top = checks.integer("min_count", min_count), checks.integer("top", top)
    scorer = Scorer(parallel_text, links, max_length, False, None)

    def candidates(starts: np.ndarray) -> tuple[Text, Text, np.ndarray]:
        entries = scorer.entries(starts)
        part = scorer.table(entries)
        words = part.source_phrases.lengths[part.source] + entries.target_lengths
        kept = np.flatnonzero((entries.counts[:, 2] >= min_count) & (words > 2))
        f, e = part.source_phrases[part.source[kept]], part.target_phrases[part.target[kept]]
        return f, e, entries.counts[kept]

    parts = progress(map_threads(candidates, scorer.parts), "finding terms", len(scorer.parts))
    sources, targets, counts = zip(*parts, strict=True)
    f, e, (_, totals, count) = concatenated(sources), concatenated(targets), np.vstack(counts).T
    if not len(f):
        return pd.DataFrame(columns=["source", "target", "count", "probability", "score"])
    fit = np.sqrt(
        _cohesion(f, count, parallel_text.source) * _cohesion(e, count, parallel_text.target)
    )
    score = np.sqrt(count) * fit * _independence(f, parallel_text.source) / (1 + (f.lengths == 1))
    kept = np.argsort(-count * fit, kind="stable")[: np.count_nonzero(fit)]
    frame = pd.DataFrame({"source": [*map(" ".join, f[kept])], "target": [*map(" ".join, e[kept])]})
    frame["count"], frame["probability"] = count[kept], (count / totals)[kept]
    frame["score"] = score[kept] / np.where(frame.source == frame.target, 4, 1)
    frame["score"] = frame.groupby("source").score.transform("first")
    ranked = frame.groupby("source").head(top)
    return ranked.sort_values(["score", "source"], ascending=[False, True], ignore_index=True)
