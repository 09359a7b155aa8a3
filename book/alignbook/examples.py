"""Choosing a sentence and a word for a chapter to follow."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from alignlib.corpus import Corpus
from alignlib.problem import Problem, TrainingSet
from alignlib.selection import near_length


def example_sentence(corpus: Corpus, training: TrainingSet, length: int = 10) -> str:
    """A test sentence of about ``length`` tokens, of which something can be learned."""
    pairs = list(near_length(corpus.test, length, 100))
    skipped = 5 if corpus.is_sample and length == 10 else 0  # The sample's first are jargon.
    for sentence, _ in pairs[skipped:]:
        if training.problem(sentence, n=2).Y.nnz:
            return " ".join(sentence)
    raise ValueError(
        f"{corpus.name}: the corpus is too small for this chapter, which needs a test sentence "
        "with words that occur at least three times in the training pairs"
    )


def known_translation(corpus: Corpus, sentence: str | list[str]) -> list[str]:
    """The translation of a test sentence, or no tokens for any other sentence."""
    tokens = sentence.split() if isinstance(sentence, str) else list(sentence)
    return next((list(target) for source, target in corpus.test if list(source) == tokens), [])


def clearest_words(problem: Problem, count: int) -> list[str]:
    """The target features that go most closely with a feature of the sentence.

    Words of the known translation come first, and single words before longer n-grams.
    """
    present = problem.source.present
    worded = [i for i in present if problem.source.names[i][0].isalpha()]
    X, Y = problem.X[:, worded or present], problem.Y
    if X.nnz == 0 or Y.nnz == 0:
        raise ValueError(
            f"nothing can be learned about {' '.join(problem.source.tokens)!r}: none of its words "
            "is frequent enough in the corpus to be a feature. Try commoner words"
        )
    lengths = np.outer(sparse.linalg.norm(Y, axis=0), sparse.linalg.norm(X, axis=0))
    cosines = (Y.T @ X).toarray() / lengths
    clarity = cosines.max(axis=1) * np.minimum((Y > 0).sum(axis=0), 5)
    ranks = {
        name: (name.isalpha(), name in problem.target.tokens, score)
        for name, score in zip(problem.target.names, clarity.round(9), strict=True)
    }
    return sorted(ranks, key=ranks.__getitem__, reverse=True)[:count]


def clearest_word(problem: Problem) -> str:
    """The first of `clearest_words`."""
    return clearest_words(problem, 1)[0]


@dataclass(frozen=True, eq=False)
class OneWord:
    """The regression for one target feature, as dense arrays."""

    problem: Problem
    word: str
    X: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, problem: Problem, word: str | None = None) -> OneWord:
        """For ``word``, or else for the problem's clearest."""
        names, word = problem.target.names, word or clearest_word(problem)
        if not problem.target.tokens and word not in names and word.lower() not in names:
            raise ValueError(
                f"{word!r} is not a feature: it is too rare, or in none of the selected instances. "
                f"Those that go best with the sentence are: {clearest_words(problem, 20)}"
            )
        column = problem.target.column(word)
        return cls(problem, names[column], problem.X.toarray(), problem.Y[:, column].toarray())

    @property
    def names(self) -> list[str]:
        """The n-gram of each column of X."""
        return self.problem.source.names

    @property
    def sentences(self) -> dict[str, str]:
        """The sentence, and its translation if that is known, as labelled lines for `say`."""
        sides = {"Source": self.problem.source, "Target": self.problem.target}
        return {label: " ".join(side.tokens) for label, side in sides.items() if side.tokens}
