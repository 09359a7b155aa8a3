"""Choosing the few training pairs that matter for one sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib.features import Spectrum
from alignlib.text.sentences import ParallelText, Sentence, Text, take_rows

QUOTAS = ("dynamic", "printed", "length")
_DECAY_POOL = 1000


@dataclass(frozen=True, eq=False)
class Selection:
    """Training instances, as rows of the corpus.

    If only parts of the instances are kept, ``spans`` holds each source's (start, stop), and
    ``target_spans`` each target's where the selection gives them. ``ipf`` is the number of
    instances over the number of features that they were chosen for.
    """

    rows: np.ndarray
    ipf: float = float("nan")
    spans: np.ndarray | None = None
    target_spans: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def instances(
        self, corpus: ParallelText, margin: int | None = 2, source_margin: int | None = None
    ) -> ParallelText:
        """The selected text.

        A matching part is paired with the same relative stretch of its target, and both are
        widened by ``margin`` tokens each way. ``source_margin`` gives the source another margin.
        ``margin=None`` pairs the bare match with the whole target.
        """
        whole = corpus[self.rows]
        source, target, spans = whole.source, whole.target, self.spans
        if spans is None:
            return whole
        if self.target_spans is not None:
            return ParallelText(_cut(source, spans, 0), _cut(target, self.target_spans, 0))
        if margin is not None:
            stretch = spans * target.lengths[:, None] / source.lengths[:, None]
            target = _cut(target, stretch, checks.integer("margin", margin, minimum=0))
        wider = (margin or 0) if source_margin is None else source_margin
        source = _cut(source, spans, checks.integer("source_margin", wider, minimum=0))
        return ParallelText(source, target)


def _cut(text: Text, spans: np.ndarray, margin: int) -> Text:
    """A span of each sentence, rounded outwards and widened."""
    start = (np.floor(spans[:, 0]) - margin).clip(0)
    stop = (np.ceil(spans[:, 1]) + margin).clip(max=text.lengths)
    edges = (text.offsets[:-1, None] + np.column_stack([start, stop]).astype(int)).ravel()
    positions, offsets = take_rows(edges, slice(None, None, 2))
    return Text(text.words, text.ids[positions], offsets)


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """Positions of the highest scores, best first, with ties in their given order."""
    bar = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    contenders = np.flatnonzero(scores >= bar)
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


class Index:
    """Inverted indexes over the source side of a corpus, by word and by feature.

    ``min_ipf`` is the least `quota` of a feature. Biçici's thesis has 1, and the sizes in the
    paper's Table 2 imply 3.
    """

    def __init__(self, spectrum: Spectrum, min_ipf: int = 1) -> None:
        self.spectrum, self.min_ipf = spectrum, checks.integer("min_ipf", min_ipf)
        self.text = text = spectrum.text
        rows = np.repeat(np.arange(len(text)), text.lengths)
        counts = sparse.csc_array(
            (np.ones(len(rows)), (rows, text.ids)), shape=(len(text), len(text.words))
        )
        frequency = np.diff(counts.indptr)
        self.idf = np.where(frequency, np.log(max(len(text), 1) / frequency.clip(1)), 0.0)
        counts.data *= np.repeat(self.idf, frequency)
        norms = np.sqrt(np.bincount(counts.indices, counts.data**2, len(text)))
        counts.data /= np.where(norms, norms, 1)[counts.indices]
        self._by_word = counts
        self._by_feature = spectrum.matrix.tocsc()

    def _ids(self, sentence: Sentence) -> np.ndarray:
        return Text.from_sentences([sentence]).ids_in(self.text)

    def features(self, sentence: Sentence) -> np.ndarray:
        """The sentence's features, in ascending order."""
        found = self.spectrum.locate([sentence])
        return np.unique(found[found >= 0])

    def containing(self, feature: int) -> np.ndarray:
        """The rows of the corpus that contain a feature."""
        starts = self._by_feature.indptr
        return self._by_feature.indices[starts[feature] : starts[feature + 1]]

    def similarity(self, sentence: Sentence) -> np.ndarray:
        """The tf-idf cosine between the sentence and every source sentence of the corpus."""
        ids = self._ids(sentence)
        words, counts = np.unique(ids[ids >= 0], return_counts=True)
        query = counts * self.idf[words]
        cosines = self._by_word[:, words] @ (query / (np.linalg.norm(query) or 1))
        return cosines.round(12)  # So that corpus order, not rounding error, breaks ties.

    def quota(self, features: np.ndarray, n: int, rule: str = "dynamic") -> np.ndarray:
        """Instances per feature (ipf) under a rule.

        ``"length"`` is n times the feature's order. ``"dynamic"`` is n / ln(1 + 9 / idfScore),
        rounded up, which gives rare features more. ``"printed"`` has idfScore / 9 in its place, as
        the paper prints it, and gives them fewer.
        """
        n = checks.integer("n", n)
        if checks.choice("rule", rule, QUOTAS) == "length":
            return (n * self.spectrum.orders[features]).clip(self.min_ipf)
        score = np.array([self.idf[self.spectrum.word_ids(f)].sum() for f in features])
        with np.errstate(divide="ignore"):
            share = n / np.log1p(9 / score if rule == "dynamic" else score / 9)
        return np.ceil(share).clip(self.min_ipf, max(len(self.text), self.min_ipf)).astype(int)

    def per_sentence(self, sentence: Sentence, n: int) -> Selection:
        """Selection (i): the n most similar instances."""
        return Selection(_best(self.similarity(sentence), checks.integer("n", n)))

    def _pick(self, sentence: Sentence, n: int, rule: str) -> dict[int, list[int]]:
        """Each feature's `quota` of instances, the most similar first."""
        similarity, features = self.similarity(sentence), self.features(sentence)
        picks = {}
        for feature, quota in zip(features.tolist(), self.quota(features, n, rule), strict=True):
            rows = self.containing(feature)
            picks[feature] = rows[_best(similarity[rows], quota)].tolist()
        return picks

    def per_feature(self, sentence: Sentence, n: int, rule: str = "dynamic") -> Selection:
        """Selection (ii): for each feature, its `quota` of the most similar instances with it."""
        picks = self._pick(sentence, n, rule)
        rows = np.array(sorted(set().union(*picks.values())), int)
        order = np.argsort(-self.similarity(sentence)[rows], kind="stable")
        return Selection(rows[order], len(rows) / max(len(picks), 1))

    def matching_parts(self, sentence: Sentence, n: int, rule: str = "dynamic") -> Selection:
        """Selection (iii): as `per_feature`, but cut to the longest match around each feature."""
        picks = self._pick(sentence, n, rule)
        ours = self._ids(sentence).tolist()
        found, offsets = self.spectrum.locate([sentence]), self.text.offsets
        parts = set()
        for feature, rows in picks.items():
            level = self.spectrum.orders[feature] - 1
            here = np.flatnonzero(found[level] == feature).tolist()
            for row in rows:
                tokens = slice(offsets[row], offsets[row + 1])
                there = np.flatnonzero(self.spectrum.found[level, tokens] == feature).tolist()
                matches = _matches(ours, here, self.text.ids[tokens].tolist(), there)
                parts.add((row, *max(matches, key=lambda span: span[1] - span[0])))
        table = np.array(sorted(parts), int).reshape(-1, 3)
        return Selection(table[:, 0], len(table) / max(len(picks), 1), table[:, 1:])

    def common_parts(self, sentence: Sentence, n: int, target: Text) -> Selection:
        """Selection (iii), read as matches between the instances, whose targets are ``target``.

        Each feature's most similar instance stays whole. Its others keep, on each side, only their
        longest run of tokens in common with that one. So a larger n brings no new feature.
        """
        picks = self._pick(sentence, n, "dynamic")
        parts = {
            (row, *_common(self.text, row, rows[0]), *_common(target, row, rows[0]))
            for rows in picks.values()
            for row in rows
        }
        table = np.array(sorted(parts), int).reshape(-1, 5)
        return Selection(table[:, 0], len(table) / max(len(picks), 1), table[:, 1:3], table[:, 3:])

    def feature_decay(
        self, sentence: Sentence, n: int, decay: float = 0.5, length_power: float = 1.0
    ) -> Selection:
        """Feature decay selection (FDA): n instances, each chosen for what it adds.

        A feature of the sentence starts at its idf, and its value is multiplied by ``decay`` each
        time a chosen instance contains it. An instance scores the sum of its features' values
        over ``length ** length_power``. Instances that share no feature are never chosen.
        """
        n = checks.integer("n", n)
        decay = checks.number("decay", decay, maximum=1, strict=True)
        length_power = checks.number("length_power", length_power, maximum=10)
        present = self._by_feature[:, self.features(sentence)].sign()
        values = np.log1p(len(self.text) / np.diff(present.indptr))
        present = present.tocsr()
        worth = self.text.lengths.clip(1) ** -length_power * (np.diff(present.indptr) > 0)
        chosen: list[int] = []
        n = min(n, int(np.count_nonzero(worth)))
        while len(chosen) < n:
            # Scores only fall, so the best of a pool is the best of all until it drops to `bar`.
            scores = np.where(worth, present @ values * worth, -1)
            ranked = _best(scores, _DECAY_POOL)
            bar, pool = scores[ranked[-1]], np.sort(ranked[worth[ranked] > 0])
            features, row = present[pool].toarray(), ranked[0]
            while len(chosen) < n:
                chosen.append(row)
                worth[row] = 0
                values[features[np.searchsorted(pool, row)] > 0] *= decay
                current = features @ values * worth[pool]
                if current.max() <= max(bar, 0):
                    break
                row = pool[current.argmax()]
        return Selection(np.array(chosen, int))


def _common(text: Text, row: int, other: int) -> tuple[int, int]:
    """The span of a sentence that is its longest run in common with another."""
    matcher = SequenceMatcher(None, text[row], text[other], autojunk=False)
    start, _, length = matcher.find_longest_match()
    return start, start + length


def _matches(
    ours: list[int], here: list[int], theirs: list[int], there: list[int]
) -> Iterator[tuple[int, int]]:
    """The span of ``theirs`` that agrees with ``ours`` around each pair of positions."""
    for i in here:
        for j in there:
            shift, start, stop = i - j, j, j
            while min(start, start + shift) > 0 and theirs[start - 1] == ours[start - 1 + shift]:
                start -= 1
            while stop < min(len(theirs), len(ours) - shift) and theirs[stop] == ours[stop + shift]:
                stop += 1
            yield start, stop


def near_length(pairs: ParallelText, length: int, count: int) -> ParallelText:
    """The first ``count`` pairs with ``length`` source tokens, then the nearest in length."""
    distance = np.abs(pairs.source.lengths - checks.integer("length", length))
    return pairs[np.argsort(distance, kind="stable")[: checks.integer("count", count)]]
