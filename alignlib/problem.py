"""From a corpus and one sentence to a small regression problem, and its coefficients."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from alignlib import regression
from alignlib._support import checks
from alignlib.features import Spectrum
from alignlib.regression.adapters import as_solver
from alignlib.selection import Index, Selection
from alignlib.text.sentences import ParallelText, Sentence, Text, tokens_of
from alignlib.text.tokenizer import tokenize

if TYPE_CHECKING:
    import pandas as pd

SELECTIONS = ("sentence", "dynamic", "printed", "length", "matching", "common", "decay")
SOLVERS = ("ridge", "lasso", "lasso_qp", "stagewise")


def _tokens_like(text: Text, sentence: Sentence, language: str = "en") -> list[str]:
    """The sentence's tokens. In a string, words that ``text`` lacks are split and lowercased."""
    if not isinstance(sentence, str):
        return tokens_of(sentence)
    known, tokens = text.word_ids, []
    for word in tokens_of(sentence):
        whole = word in known or word.lower() in known
        tokens += [word] if whole else tokenize([word], language)[0]
    return [token if token in known else token.lower() for token in tokens]


@dataclass(frozen=True, eq=False)
class Side:
    """One language's half of a `Problem`."""

    spectrum: Spectrum
    features: np.ndarray  # the spectrum's feature for each column, ascending
    matrix: sparse.csc_array  # instances by columns
    tokens: list[str]  # the sentence to translate, or its known translation

    @classmethod
    def of(cls, spectrum: Spectrum, rows: sparse.csr_array, tokens: list[str], least: int) -> Side:
        """Keep the columns of ``rows`` whose n-gram occurs in them ``least`` times or more."""
        features, columns = np.unique(rows.indices, return_inverse=True)
        shape = (rows.shape[0], len(features))
        matrix = sparse.csr_array((rows.data, columns, rows.indptr), shape=shape).tocsc()
        matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # for scikit-learn
        if least > 1:
            keep = (matrix.sum(axis=0) / spectrum.weights[features]).round() >= least
            features, matrix = features[keep], matrix[:, keep]
        return cls(spectrum, features, matrix, tokens)

    @cached_property
    def names(self) -> list[str]:
        """The n-gram of each column."""
        return self.spectrum.names(self.features)

    def column(self, ngram: str) -> int:
        """The column of an n-gram. If it is not a feature, the error lists those that are."""
        name = " ".join(_tokens_like(self.spectrum.text, ngram))
        if name in self.names:
            return self.names.index(name)
        listed = ", ".join(repr(self.names[column]) for column in self.present) or "none"
        raise ValueError(
            f"{ngram!r} is not a feature: it is too rare, or in none of the selected instances. "
            f"The features of {' '.join(self.tokens)!r} are: {listed}"
        )

    @cached_property
    def phi(self) -> np.ndarray:
        """The feature vector of ``tokens``, over these columns."""
        found = self.spectrum.locate([self.tokens])
        found = found[np.isin(found, self.features, kind="sort")]
        columns = np.searchsorted(self.features, found)
        return np.bincount(columns, self.spectrum.weights[found], len(self.features))

    @cached_property
    def present(self) -> np.ndarray:
        """The columns whose n-gram is in ``tokens``."""
        return np.flatnonzero(self.phi)

    @cached_property
    def ties(self) -> tuple[sparse.csc_array, np.ndarray]:
        """The distinct columns, and which of them each column is."""
        distinct = regression.distinct_columns(self.matrix)
        return distinct.matrix, distinct.groups


@dataclass(frozen=True, eq=False)
class Coefficients:
    """H with each set of identical rows or columns stored once. ``toarray`` gives all of it."""

    core: Any
    rows: np.ndarray  # the row of core for each target feature
    columns: np.ndarray  # the column of core for each source feature

    @classmethod
    def of(cls, H: Any) -> Coefficients:
        """Wrap a plain matrix, dense or sparse."""
        if isinstance(H, Coefficients):
            return H
        core = sparse.csr_array(H) if sparse.issparse(H) else np.asarray(H, float)
        return cls(core, np.arange(core.shape[0]), np.arange(core.shape[1]))

    @property
    def shape(self) -> tuple[int, int]:
        """(N_Y, N_X)."""
        return len(self.rows), len(self.columns)

    def toarray(self, columns: Any = slice(None)) -> np.ndarray:
        """H, or some of its columns, as a dense array."""
        chosen = self.core[:, self.columns[columns]]
        return (chosen.toarray() if sparse.issparse(chosen) else chosen)[self.rows]

    def positive_row_sums(self) -> np.ndarray:
        """The sum of the positive entries in each row of H."""
        positive = self.core.maximum(0) if sparse.issparse(self.core) else self.core.clip(0)
        return (positive @ np.bincount(self.columns, minlength=self.core.shape[1]))[self.rows]

    def symmetrized(self, reverse: Coefficients) -> Coefficients:
        """`alignlib.regression.symmetrize` with the solution of the reverse problem."""
        return replace(self, core=regression.symmetrize(self.core, reverse.core))


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """The regression problem for one sentence: predict ``Y`` from ``X``."""

    source: Side
    target: Side
    selection: Selection

    @property
    def X(self) -> sparse.csc_array:
        """Source features of the selected instances, m by N_X."""
        return self.source.matrix

    @property
    def Y(self) -> sparse.csc_array:
        """Target features of the selected instances, m by N_Y."""
        return self.target.matrix

    def __repr__(self) -> str:
        return f"<Problem: m = {self.X.shape[0]}, N_X = {self.X.shape[1]}, N_Y = {self.Y.shape[1]}>"

    def reverse(self) -> Problem:
        """The problem of predicting ``X`` from ``Y``."""
        return Problem(self.target, self.source, self.selection)

    def solve(self, solver: Any, strength: Any, **options: Any) -> Coefficients:
        """Learn H. Identical columns get equal shares of their weight, whatever the solver.

        Parameters
        ----------
        solver
            ``"ridge"``, ``"lasso"``, ``"lasso_qp"`` or ``"stagewise"``; or any function
            ``(X, Y, strength) -> H``, for sparse X and Y, with H dense or sparse and of shape
            (N_Y, N_X); or a linear scikit-learn estimator, which is fitted with no intercept.
        strength
            λ or ε. An estimator gets it as its ``alpha``, which for scikit-learn's lasso is
            λ / 2m. None leaves an estimator as it is.
        **options
            The solver's further arguments. ``merge`` speeds up a solver of your own: see
            `alignlib.regression.solve_with_ties`.
        """
        if not isinstance(solver, str):
            merge = options.pop("merge", "none")
            regress = as_solver(solver, **options)
            return Coefficients(
                *regression.solve_with_ties(regress, self.X, self.Y, strength, merge)
            )
        regress = getattr(regression, checks.choice("solver", solver, SOLVERS))
        (X, columns), (Y, rows) = self.source.ties, self.target.ties
        if 0 in X.shape + Y.shape:
            return Coefficients(np.zeros((Y.shape[1], X.shape[1])), rows, columns)
        copies = np.bincount(columns).astype(float)
        if solver == "ridge":  # Sharing a coefficient among c copies divides its L2 penalty by c.
            root = np.sqrt(copies)
            core = regress(X @ sparse.diags_array(root), Y, strength, **options)
            core /= root
        else:
            core = regress(X, Y, strength, **options)
            core.data /= copies[core.indices]
        return Coefficients(core, rows, columns)

    def translations(self, H: Any, top: int = 3) -> pd.DataFrame:
        """For each feature of the sentence, the targets with the largest positive coefficients."""
        import pandas as pd

        top = checks.integer("top", top)
        present = self.source.present
        rows = []
        for column, weights in zip(present, Coefficients.of(H).toarray(present).T, strict=True):
            best = np.argsort(-weights.round(9), kind="stable")[:top]
            best = best[weights[best] > 0]
            (source,) = self.source.spectrum.names([self.source.features[column]])
            targets = self.target.spectrum.names(self.target.features[best])
            rows += [(source, *found) for found in zip(targets, weights[best], strict=True)]
        types = {"source": str, "target": str, "coefficient": float}
        return pd.DataFrame(rows, columns=list(types)).astype(types)


class TrainingSet:
    """A corpus with its features and index, ready to pose a `Problem` for any sentence.

    ``order``, ``weight`` and ``min_count`` are those of `alignlib.features.Spectrum.fit`, and
    ``min_ipf`` is that of `alignlib.selection.Index`.
    """

    def __init__(
        self,
        pairs: ParallelText,
        order: int = 3,
        weight: float = 1.0,
        min_count: int = 3,
        min_ipf: int = 1,
    ) -> None:
        self.pairs = pairs
        self.source = Spectrum.fit(pairs.source, order, weight, min_count)
        self.target = Spectrum.fit(pairs.target, order, weight, min_count)
        self.index = Index(self.source, min_ipf)
        self._settings = (order, weight, min_count, min_ipf)

    @property
    def fingerprint(self) -> str:
        """A digest of the text and settings, for cache keys."""
        return f"{self.pairs.source.fingerprint} {self.pairs.target.fingerprint} {self._settings}"

    def tokens(self, sentence: Sentence, language: str = "en") -> list[str]:
        """A source sentence as the corpus would have it, so that plain text can be typed.

        In a string, each word that the corpus lacks is split from its punctuation, by the rules
        of ``language``, and lowercased. A list of tokens is taken as it is.
        """
        return _tokens_like(self.pairs.source, sentence, language)

    def select(self, sentence: Sentence, selection: str = "dynamic", n: int = 4) -> Selection:
        """Choose instances by one of the methods of `alignlib.selection.Index`.

        ``"sentence"`` is selection (i); ``"dynamic"``, ``"printed"`` and ``"length"`` are the rules
        of selection (ii); ``"matching"`` and ``"common"`` are two readings of selection (iii);
        ``"decay"`` is feature decay.
        """
        sentence = self.tokens(sentence)
        match checks.choice("selection", selection, SELECTIONS):
            case "sentence":
                return self.index.per_sentence(sentence, n)
            case "matching":
                return self.index.matching_parts(sentence, n)
            case "common":
                return self.index.common_parts(sentence, n, self.pairs.target)
            case "decay":
                return self.index.feature_decay(sentence, n)
            case rule:
                return self.index.per_feature(sentence, n, rule)

    def problem(
        self,
        sentence: Sentence,
        translation: Sentence = (),
        selection: str | Selection = "dynamic",
        n: int = 4,
        *,
        margin: int | None = 2,
        source_margin: int | None = None,
        min_selected: int = 1,
    ) -> Problem:
        """The regression problem for a sentence.

        Parameters
        ----------
        sentence
            A plain string or a list of tokens, read as by `tokens`.
        translation
            Its known translation, which only the metrics look at.
        selection, n
            As for `select`, or a ready `Selection`.
        margin, source_margin
            How far matching parts are widened, as in `Selection.instances`.
        min_selected
            Drop features that occur fewer times than this in the selected instances.
        """
        least = checks.integer("min_selected", min_selected)
        if not isinstance(selection, Selection):
            selection = self.select(sentence, selection, n)
        if selection.spans is None:
            X, Y = self.source.matrix[selection.rows], self.target.matrix[selection.rows]
        else:
            parts = selection.instances(self.pairs, margin, source_margin)
            X, Y = self.source.transform(parts.source), self.target.transform(parts.target)
        return Problem(
            Side.of(self.source, X, self.tokens(sentence), least),
            Side.of(self.target, Y, _tokens_like(self.pairs.target, translation), least),
            selection,
        )
