"""A phrase-based translation system: its models, its weights, and what they translate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from alignlib._support import checks
from alignlib._support.files import FilePath
from alignlib._support.fingerprints import fingerprint
from alignlib._support.progress import progress
from alignlib.phrases.escaping import one_spelling, without_pipes
from alignlib.phrases.scoring import phrase_table
from alignlib.phrases.table import PhraseTable
from alignlib.text.joining import concatenated
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, Sentence, Text, offsets_of
from alignlib.translation.config import (
    DISTORTION_LIMIT,
    LABELS,
    REORDERING,
    TABLE,
    TABLE_LIMIT,
    UNKNOWN_WORDS,
    Config,
    format_config,
    read_config,
)
from alignlib.translation.decoder import Translations, decode
from alignlib.translation.nbest import NBestList
from alignlib.translation.ngram_model import LanguageModel
from alignlib.translation.search import MAX_DISTORTION
from alignlib.translation.smoothing import kneser_ney
from alignlib.translation.storage import read_models, write_models
from alignlib.translation.weights import Weights

if TYPE_CHECKING:
    import pandas as pd

BEAM = 100
MAX_BEAM = MAX_N = 10_000
MAX_SEARCH = 1_000_000  # a sentence's words times the larger of beam and n
UNTUNED = {  # what Moses' training script writes
    "LexicalReordering0": [0.3] * 6,
    "Distortion0": [0.3],
    "LM0": [0.5],
    "WordPenalty0": [-1.0],
    "PhrasePenalty0": [0.2],
    "TranslationModel0": [0.2] * 4,
}


@dataclass(frozen=True, eq=False)
class System:
    """A phrase-based translation system with Moses' features. Make one with `train` or `load`.

    A translation's score is its features times their weights, less 100 for each word that is
    copied because the table has no translation of it. As in Moses, ``|`` is spelled ``&#124;``.

    Attributes
    ----------
    table : PhraseTable
    language_model : LanguageModel
    weights : dict
        The weights under each label, such as ``{"LM0": [0.5], ...}``.
    distortion_limit : int
        The longest jump in the source from one phrase to the next, up to 40.
    table_limit : int
        How many translations of each source phrase the search considers.
    names : dict
        The label of each of Moses' feature types that the system has.
    """

    table: PhraseTable
    language_model: LanguageModel
    weights: Weights = field(default_factory=lambda: {k: list(v) for k, v in UNTUNED.items()})
    distortion_limit: int = DISTORTION_LIMIT
    table_limit: int = TABLE_LIMIT
    names: Mapping[str, str] = field(
        default_factory=lambda: {**LABELS, UNKNOWN_WORDS: f"{UNKNOWN_WORDS}0"}
    )

    def __post_init__(self) -> None:
        checks.integer("distortion_limit", self.distortion_limit, minimum=0, maximum=MAX_DISTORTION)
        checks.integer("table_limit", self.table_limit)
        self._vector(None)

    @classmethod
    def train(
        cls,
        parallel_text: ParallelText,
        links: Links | None = None,
        *,
        only: Iterable[Sentence] | Text | None = None,
        max_length: int = 7,
        order: int = 4,
        translations: int = 40,
    ) -> System:
        """Align a corpus, extract its phrases, and model its target side. Weights are untuned.

        Parameters
        ----------
        parallel_text : ParallelText
        links : Links, optional
            By default `alignlib.Aligner` makes them.
        only : sentences, optional
            All that the system will translate. It then needs far less time and memory.
        max_length : int
            The most words in a phrase.
        order : int
            Of the language model.
        translations : int
            How many to keep for each source phrase, by the product of their four scores.
        """
        checks.integer("translations", translations)
        pairs = ParallelText(
            without_pipes(parallel_text.source), one_spelling(parallel_text.target)
        )
        model = kneser_ney(pairs.target, order)
        if links is None:
            from alignlib.alignment import Aligner

            links = Aligner().fit(pairs).align(pairs).links
        wanted = None if only is None else without_pipes(Text.from_sentences(only))
        table = phrase_table(pairs, links, max_length, True, only=wanted)
        return cls(table.best(translations), model)

    @classmethod
    def load(
        cls,
        path: FilePath | Config,
        *,
        only: Iterable[Sentence] | Text | None = None,
        encoding: str = "utf-8",
    ) -> System:
        """Read a moses.ini, or the one in a folder, and the text files that it names.

        ``only`` keeps just the phrases that some sentences need.
        """
        config = path if isinstance(path, Config) else read_config(path, encoding)
        models = read_models(config, only, encoding)
        limits = config.distortion_limit, config.table_limit
        try:
            return cls(*models, config.weights, *limits, config.names)
        except ValueError as error:
            raise ValueError(f"{config.ini}: {error}") from None

    def save(self, folder: FilePath) -> None:
        """Write moses.ini, the two tables and the ARPA file into a folder: all, or none."""
        weights = {**self._fixed_weights, **self.weights}
        limits = self.distortion_limit, self.table_limit
        ini = format_config(self.names, weights, self.language_model.order, *limits)
        write_models(folder, ini, self.table, self.language_model, REORDERING in self.names)

    @property
    def _fixed_weights(self) -> Weights:
        return {self.names[UNKNOWN_WORDS]: [1.0]} if UNKNOWN_WORDS in self.names else {}

    @cached_property
    def _columns(self) -> dict[str, range]:
        """The decoder's columns under each label."""
        widths = {REORDERING: 6, TABLE: self.table.scores.shape[1]}
        bounds = offsets_of([widths.get(kind, 1) for kind in LABELS])
        columns = zip(LABELS, map(range, bounds[:-1], bounds[1:], strict=False), strict=True)
        return {self.names[kind]: own for kind, own in columns if kind in self.names}

    @property
    def labels(self) -> dict[str, int]:
        """The number of features under each label, in the order of an n-best list."""
        return {label: len(columns) for label, columns in self._columns.items()}

    @property
    def fingerprint(self) -> str:
        """A digest of the models and settings, for cache keys."""
        settings = self.weights, self.distortion_limit, self.table_limit, self.names
        return fingerprint([self._models_fingerprint, settings])

    @cached_property
    def _models_fingerprint(self) -> str:
        table, model = self.table, self.language_model
        phrases = table.source_phrases, table.target_phrases, table.source, table.target
        scores = table.scores, table.reordering, model.log_prob, model.backoff
        return fingerprint([phrases, scores, model.words, model.ngrams.keys])

    def _vector(self, changes: Weights | None) -> np.ndarray:
        """A weight for each of the decoder's columns, and last the one for unknown words."""
        if not isinstance(changes, Mapping | None):
            raise ValueError("weights must be a dict such as {'LM0': [0.5]}")
        weights = {**self._fixed_weights, **self.weights, **(changes or {})}
        end = self._columns[self.names[TABLE]].stop
        columns = self._columns | dict.fromkeys(self._fixed_weights, range(end, end + 1))
        vector = np.zeros(end + 1)
        for label in {**weights, **columns}:
            if label not in columns:
                raise ValueError(f"weights name {label}, but the features are {', '.join(columns)}")
            values, own = np.ravel(weights.get(label, [])).tolist(), columns[label]
            if len(values) != len(own):
                raise ValueError(f"{label} needs {len(own)} weight(s), not {len(values)}")
            vector[own] = [checks.number(label, v, minimum=-1e30, maximum=1e30) for v in values]
        return vector

    def _search(
        self, text: Text, weights: Weights | None, n: int, beam: int
    ) -> Iterable[Translations]:
        n = checks.integer("n", n, maximum=MAX_N)
        beam = checks.integer("beam", beam, maximum=MAX_BEAM)
        most = MAX_SEARCH // max(n, beam, BEAM)
        for row in np.flatnonzero(text.lengths > most)[:1]:
            raise ValueError(
                f"sentence {row + 1} has {text.lengths[row]:,} words; "
                f"with a beam of {beam} and {n}-best lists the limit is {most:,}"
            )
        models = self.table, self.language_model
        limits = beam, int(self.distortion_limit), int(self.table_limit)
        found = decode(*models, without_pipes(text), self._vector(weights), n, *limits)
        return progress(found, "translating", len(text))

    def decode(
        self,
        sentences: Iterable[Sentence] | Text,
        weights: Weights | None = None,
        n: int = 100,
        *,
        beam: int = BEAM,
    ) -> NBestList:
        """The best distinct translations of each sentence, best first, with their features.

        Parameters
        ----------
        sentences
            Tokenised and cased as the training text was. Their ids count from 0.
        weights : dict, optional
            Replaces the system's weights under these labels.
        n : int
            The most translations of one sentence.
        beam : int
            How many partial translations are kept for each number of words covered.
        """
        found = list(self._search(Text.from_sentences(sentences), weights, n, beam))
        if not found:
            return NBestList.build([], [], np.empty((0, sum(self.labels.values()))), self.labels)
        return NBestList.build(
            np.repeat(np.arange(len(found)), [len(one.totals) for one in found]),
            concatenated([one.hypotheses for one in found]),
            self._listed(np.concatenate([one.features for one in found])),
            self.labels,
            totals=np.concatenate([one.totals for one in found]),
        )

    def _listed(self, features: np.ndarray) -> np.ndarray:
        return features.take([c for own in self._columns.values() for c in own], axis=1)

    def translate(
        self,
        sentences: Iterable[Sentence] | Text,
        weights: Weights | None = None,
        *,
        beam: int = BEAM,
    ) -> Text:
        """The best translation of each sentence. Arguments are those of `decode`."""
        return self.decode(sentences, weights, 1, beam=beam).hypotheses

    def explain(
        self, sentence: Sentence, weights: Weights | None = None, *, beam: int = BEAM
    ) -> pd.DataFrame:
        """The phrases of the best translation, in its order, and what each adds to the features.

        The columns are ``start`` and ``stop`` in the sentence, ``source``, ``target``, and one
        for each feature.
        """
        import pandas as pd

        text = Text.from_sentences([sentence])
        (best,) = self._search(text, weights, 1, beam)
        steps = pd.DataFrame(best.spans, columns=["start", "stop"])
        steps["source"] = [" ".join(text[0][start:stop]) for start, stop in best.spans]
        steps["target"] = [*map(" ".join, best.phrases)]
        steps[list(self.decode([]).names)] = self._listed(best.phrase_features)
        return steps
