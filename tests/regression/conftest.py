import gzip
from itertools import islice

import pytest

from alignlib import regression
from alignlib.problem import TrainingSet
from alignlib.text.sentences import ParallelText, Text


def lasso_qp(*arguments, **options):
    """The library's, but a test that calls it is skipped where cvxpy is missing."""
    pytest.importorskip("cvxpy")
    return regression.lasso_qp(*arguments, **options)


@pytest.fixture(scope="session")
def selection(real_data):
    """A function from m to the X and Y of a real sentence's m nearest instances."""

    def lines(name, count):
        path = real_data / "news-de-en" / f"{name}.gz"
        with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
            return [line.split() for line in islice(file, count)]

    sides = (Text.from_sentences(lines(f"train.{side}", 15_000)) for side in ("en", "de"))
    training = TrainingSet(ParallelText(*sides))
    sentence = next(tokens for tokens in lines("dev.en", 200) if len(tokens) == 20)

    def select(m):
        problem = training.problem(sentence, selection="sentence", n=m)
        return problem.X, problem.Y

    return select
