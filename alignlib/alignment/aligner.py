"""Word links for a whole corpus."""

import os
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from alignlib._support import checks
from alignlib._support.files import FilePath
from alignlib._support.kernels import map_threads
from alignlib._support.progress import progress
from alignlib.alignment import screening
from alignlib.alignment.decoding import DECODINGS, decode, pair_scores
from alignlib.alignment.encoder import load_encoder
from alignlib.alignment.evidence import TOKEN_CELLS, Candidates, blank_model, find_candidates
from alignlib.alignment.gold import Gold, gold_pairs, taught
from alignlib.alignment.heuristics import concatenate
from alignlib.alignment.model import Batch, Model, Posteriors
from alignlib.alignment.results import Alignments
from alignlib.alignment.scorer import Pass, rescored, shipped_passes
from alignlib.alignment.starts import STARTS, WordScores
from alignlib.alignment.storage import load_model, save_model
from alignlib.alignment.training import first_model, in_pieces, train
from alignlib.text.links import Links
from alignlib.text.scripts import check_segmented
from alignlib.text.sentences import ParallelText, Sentence, Text

if TYPE_CHECKING:
    import pandas as pd

Side = Iterable[Sentence] | Text
# Beside an encoder the HMMs learn from this many pairs at most, so that memory is bounded.
ENCODER_TRAINING_PAIRS = 100_000


@dataclass(eq=False)
class Aligner:
    """A word aligner that learns from sentence pairs alone.

    A non-negative lasso in each direction scores pairs of words. Those scores start two HMMs,
    which are then trained to agree. Nothing is random, and no result depends on the thread count.

    Parameters
    ----------
    start : {"lasso", "dice", "ibm1"}
        Where the first scores come from.
    lam : float
        The lasso's penalty. Each stem is regressed on the 30 that correlate best with it.
    rounds : int
        Rounds of training after the start.
    lowercase : bool
        Treat words that differ only in case as one. Positions are never changed.
    encoder : str or path, optional
        A pretrained encoder, as a Hugging Face name such as ``sentence-transformers/LaBSE`` or a
        folder. The lasso then also runs on each pair's word vectors, and `align` needs no `fit`,
        though it gains from one. Needs the ``encoder`` extra.

    Attributes
    ----------
    word_scores : WordScores or None
        The start's scores, after `fit`. A model file does not keep them.

    Examples
    --------
    >>> english = ["the house", "the book", "a book"]
    >>> german = ["das Haus", "das Buch", "ein Buch"]
    >>> print(Aligner().fit(english, german).align(["a house"], ["ein Haus"])[0])
    0-0 1-1
    """

    start: str = "lasso"
    lam: float = 0.05
    rounds: int = 3
    lowercase: bool = True
    encoder: FilePath | None = None

    def __post_init__(self) -> None:
        checks.choice("start", self.start, STARTS)
        self.lam = checks.number("lam", self.lam, strict=True)
        self.rounds = checks.integer("rounds", self.rounds, minimum=0)
        self.lowercase = bool(self.lowercase)
        self.word_scores: WordScores | None = None
        self._model: Model | None = None
        self._passes: list[Pass] = []
        if self.encoder is not None:
            if not isinstance(self.encoder, str | os.PathLike) or not self.encoder:
                raise ValueError(f"encoder must be a name or a folder, not {self.encoder!r}")
            name = os.path.expanduser(self.encoder)
            self.encoder = os.path.abspath(name) if os.path.isdir(name) else name
            self._passes = shipped_passes()

    def fit(
        self, source: Side | ParallelText, target: Side | None = None, *, gold: Gold | None = None
    ) -> Aligner:
        """Learn from sentence pairs, and return this aligner.

        Parameters
        ----------
        source, target : list of sentences
            Each sentence is a list of tokens, or a string of them separated by white space.
            ``source`` may instead be a `ParallelText` that holds both sides. Pairs with an empty
            side, or a side of more than 1,000 tokens, are left out. Fewer than 200 pairs are too
            few to learn from, and a warning says so, unless there is an encoder.
        gold : Links, (sure, possible) as from `read_gold`, or lists of (i, j), optional
            Links for the first pairs, whose conventions the aligner then follows. A pair with no
            link counts as not yet linked. Of more than 1,000 pairs, 1,000 are used.
        """
        text = _parallel(source, target)
        examples = None if gold is None else gold_pairs(gold, text)
        (last,) = deque(self.stages(text), maxlen=1)
        if examples is not None:
            pairs, sure, possible = examples
            runs = [
                (last._candidates(pairs[rows], batch), sure[rows], possible[rows])
                for rows, batch in progress(last._runs(pairs), "reading the gold pairs")
            ]
            last._passes = taught(runs, last._passes)
        self._model, self._passes, self.word_scores = last._model, last._passes, last.word_scores
        return self

    def stages(self, source: Side | ParallelText, target: Side | None = None) -> Iterator[Aligner]:
        """Train as `fit` does, yielding a new aligner after the start and after each round."""
        text = _parallel(source, target)
        check_segmented(text)
        screening.warn_of_long_pairs(text)
        if self.encoder:
            load_encoder(str(self.encoder))  # A wrong name is reported before training.
            text = text[:ENCODER_TRAINING_PAIRS]
        text = in_pieces(screening.normalised(text, self.lowercase))
        if not (self.encoder and len(text)):
            screening.check_size(len(text))
        model, scores = first_model(text, self.start, self.lam)

        def stage(rounds: int, learned: Model) -> Aligner:
            aligner = replace(self, rounds=rounds)
            aligner._model, aligner.word_scores = learned, scores
            return aligner

        yield stage(0, model)
        for number, learned in enumerate(train(model, text, self.rounds), 1):
            yield stage(number, learned)

    def align(
        self,
        source: Side | ParallelText,
        target: Side | None = None,
        *,
        heuristic: str | None = None,
        threshold: float = 0.5,
        attach: bool = True,
    ) -> Alignments:
        """Link the words of sentence pairs, seen in training or not.

        Parameters
        ----------
        source, target : list of sentences
            As for `fit`. A pair with an empty side gets no links. Nor does one with a side of more
            than 1,000 tokens, and a warning says so.
        heuristic : str, optional
            By default, ``posterior``: the links whose mean probability under the two HMMs passes
            the threshold. ``forward`` gives each target word at most one link, and ``reverse``
            each source word. The names of `symmetrize_links` merge those two.
        threshold : float
            The probability that a link must pass. Raise it for precision, lower it for recall.
        attach : bool
            With ``posterior``, let a word that seldom has a counterpart, such as an English
            article against Czech, share the link of the word after it. With an encoder or gold
            links, the link scorer decides that, and this has no effect.

        Returns
        -------
        Alignments
            Links with probabilities, and a score for each pair.

        Raises
        ------
        ValueError
            If the text has the model's two languages the other way round.
        """
        text, name = _parallel(source, target), "posterior" if heuristic is None else heuristic
        parts = [
            (found.links, found.probabilities, found.scores)
            for (found,) in self.stream([text], [name], threshold=threshold, attach=attach)
        ]
        links, probabilities, scores = zip(*parts, strict=True)
        return Alignments(
            text, concatenate(links), np.concatenate(probabilities), np.concatenate(scores)
        )

    def stream(
        self,
        texts: Iterable[ParallelText],
        heuristics: Sequence[str] = ("posterior",),
        *,
        threshold: float = 0.5,
        attach: bool = True,
    ) -> Iterator[list[Alignments]]:
        """As `align`, for a text that comes in parts, in memory that does not grow with it.

        Yields
        ------
        list of Alignments
            For each run of a few hundred pairs in turn, its links by each of ``heuristics``.
        """
        names = [checks.choice("heuristic", name, DECODINGS) for name in heuristics]
        threshold = checks.number("threshold", threshold, maximum=1)
        model, done = self._fitted(), 0
        model.prepare()
        attachments = model.attachments if attach and not self._passes else None
        spread = map if self.encoder else map_threads  # An encoder has threads of its own.

        def link(text: ParallelText, run: tuple[slice, Batch]) -> list[Alignments]:
            pairs, batch = text[run[0]], run[1]
            found = model.infer(batch)
            scores = pair_scores(batch, found)
            if self._passes:
                found = rescored(self._candidates(pairs, batch, found), self._passes)
                scores = pair_scores(batch, found) if self.encoder else scores
            decoded = (decode(batch, found, name, threshold, attachments) for name in names)
            return [Alignments(pairs, *links, scores) for links in decoded]

        for text in texts:
            if not done:  # Later, a few pairs that fail these checks are only noise.
                check_segmented(text)
                if self._model:
                    screening.check_direction(model, text, self.lowercase)
            screening.warn_of_long_pairs(text, done)
            runs = self._runs(text)
            yield from progress(spread(partial(link, text), runs), "aligning", len(runs))
            done += len(text)

    def lexicon(self, min_links: float = 0.5, top: int | None = None) -> pd.DataFrame:
        """The bilingual dictionary that training has found.

        Parameters
        ----------
        min_links : float
            Leave out pairs of words with fewer expected links than this.
        top : int, optional
            Keep only this many translations of each source word.

        Returns
        -------
        pandas.DataFrame
            Columns ``source``, ``target``, ``links``, ``p(target|source)`` and
            ``p(source|target)``, sorted by source word and then by falling count.
        """
        import pandas as pd

        min_links = checks.number("min_links", min_links)
        model = self._fitted()
        if not model.source.words:
            raise ValueError("a lexicon comes from a corpus: call fit first")
        counts = model.counts[model.source.entries[:, -1]][:, model.target.entries[:, -1]]
        counts = counts.astype(float).tocoo()
        kept = counts.data >= min_links
        rows, columns, links = counts.row[kept], counts.col[kept], counts.data[kept]
        table = pd.DataFrame(
            {
                "source": np.array(model.source.words, object)[rows],
                "target": np.array(model.target.words, object)[columns],
                "links": links,
                "p(target|source)": links / counts.sum(1)[rows],
                "p(source|target)": links / counts.sum(0)[columns],
            }
        ).sort_values(["source", "links", "target"], ascending=[True, False, True])
        if top is not None:
            table = table.groupby("source").head(checks.integer("top", top))
        return table.reset_index(drop=True)

    def save(self, path: FilePath) -> None:
        """Write the model to one file, which appears only when it is whole."""
        save_model(path, self._fitted(), asdict(self), self._passes)

    @classmethod
    def load(cls, path: FilePath, encoder: FilePath | None = None) -> Aligner:
        """Read a model that `save` wrote. It gives the same links, and loading runs no code.

        A model keeps only its encoder's name. ``encoder`` replaces that, as for a folder that has
        moved, or adds an encoder to a model that had none.
        """
        model, settings, passes = load_model(path)
        if encoder is not None:
            if passes and not settings.get("encoder"):
                raise ValueError(f"{path} learned from gold links without an encoder: train again")
            settings["encoder"] = encoder
        try:
            aligner = cls(**settings)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path} has damaged settings: {error}") from error
        aligner._model = model if model.source.words else None
        aligner._passes = passes or aligner._passes
        return aligner

    def _fitted(self) -> Model:
        if self._model is None and self.encoder:
            return blank_model()
        if self._model is None:
            raise ValueError("this Aligner has learned nothing yet: call fit, or use Aligner.load")
        return self._model

    def _runs(self, text: ParallelText) -> list[tuple[slice, Batch]]:
        batch = self._fitted().encode(screening.normalised(text, self.lowercase))
        return batch.split(TOKEN_CELLS if self.encoder else 1)

    def _candidates(
        self, pairs: ParallelText, batch: Batch, found: Posteriors | None = None
    ) -> Candidates:
        model = self._fitted()
        encoder = load_encoder(str(self.encoder)) if self.encoder else None
        return find_candidates(pairs, batch, found or model.infer(batch), model, encoder)


def hmm_links(text: ParallelText) -> Links:
    """Links that owe nothing to regression, for use as a reference.

    IBM Model 1 starts the `Aligner`'s two HMMs, and grow-diag-final-and merges their links.
    """
    with warnings.catch_warnings(action="ignore", category=screening.SmallCorpusWarning):
        aligner = Aligner(start="ibm1").fit(text)
    return aligner.align(text, heuristic="grow-diag-final-and").links


def _parallel(source: Side | ParallelText, target: Side | None) -> ParallelText:
    if isinstance(source, ParallelText):
        if target is None:
            return source
    elif target is not None:
        return ParallelText.from_sentences(source, target)
    raise ValueError("target must be given unless source is a ParallelText, and only then")
