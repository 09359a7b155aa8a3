"""The paper's measures of a coefficient matrix, against a reference phrase table."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib.experiments.cache import cached
from alignlib.problem import Coefficients, Problem, TrainingSet
from alignlib.text.links import Links

if TYPE_CHECKING:
    from alignlib.corpus import Corpus

RECALL_SETS = ("positive", "selected", "table")
PAPER_NAMES = {"ridge": "L2", "lasso": "QP", "lasso_qp": "QP", "stagewise": "FSR"}


@dataclass(frozen=True, eq=False)
class Reference:
    """The paper's PT: the product of the two lexical weights of each pair of features."""

    weights: sparse.csr_array  # source features by target features of a TrainingSet
    origin: str
    fingerprint: str

    @classmethod
    def of(cls, corpus: Corpus, training: TrainingSet) -> Reference:
        """Extract it from the corpus's links or, if it has none, from IBM-1 and HMM links."""
        origin = f"a phrase table from the links of {corpus.links_origin}"
        weights = _lexical_products(training, corpus.links)
        return cls(weights, origin, f"{corpus.fingerprint} {training.fingerprint}")


@cached
def _lexical_products(training: TrainingSet, links: Links | None) -> sparse.csr_array:
    from alignlib.alignment import hmm_links
    from alignlib.phrases import phrase_table

    links = hmm_links(training.pairs) if links is None else links
    table = phrase_table(training.pairs, links, max_length=len(training.source.keys))
    source = training.source.identify(table.source_phrases)[table.source]
    target = training.target.identify(table.target_phrases)[table.target]
    known = (source >= 0) & (target >= 0)
    products = table.scores[known, 1].astype(float) * table.scores[known, 3]
    shape = (len(training.source), len(training.target))
    return sparse.csr_array((products, (source[known], target[known])), shape=shape)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def _top3(scores: np.ndarray, listed: np.ndarray) -> float:
    """The share of each row's three best positive scores that are listed.

    Targets tied for the last place share it, so that the order of features does not matter.
    """
    third = np.sort(scores)[:, -3] if scores.shape[1] >= 3 else np.zeros(len(scores))
    tie = 1e-9
    row, target = np.nonzero(scores > (third - tie).clip(0)[:, None])
    above = scores[row, target] > third[row] + tie
    left, tied = 3 - np.bincount(row, above), np.bincount(row, ~above)
    places = np.where(above, 1, (left / tied.clip(1)).clip(max=1)[row])
    return _ratio(places @ listed[row, target], places.sum())


def coverage(problem: Problem) -> float:
    """The share of the translation's distinct n-grams that are among the target features."""
    tokens, order = problem.target.tokens, len(problem.target.spectrum.keys)
    ngrams = {
        tuple(tokens[i : i + n]) for n in range(1, order + 1) for i in range(len(tokens) - n + 1)
    }
    return _ratio(len(problem.target.present), len(ngrams))


def evaluate(
    H: Any, problem: Problem, reference: Reference, recall_over: str = "positive"
) -> dict[str, float]:
    """Precision, recall, F, top3% and sqLoss (equations 6 to 8). A ratio of nothing is 0.

    S is the sentence's features. T is the targets that the table pairs with a feature of S and
    for which that coefficient is positive. ``recall_over`` widens recall's denominator from T to
    all ``"selected"`` targets, or to the whole ``"table"``.
    """
    checks.choice("recall_over", recall_over, RECALL_SETS)
    H, S = Coefficients.of(H), problem.source.present
    expected = (problem.Y.shape[1], problem.X.shape[1])
    if H.shape != expected:
        raise ValueError(f"H has shape {H.shape}, but the problem needs {expected}")
    columns = H.toarray(S)
    residual = problem.target.phi - columns @ problem.source.phi[S]
    entries = reference.weights[problem.source.features[S]]
    positive = columns > 1e-12  # Ridge leaves rounding error in place of zero.
    rows = np.flatnonzero(positive.any(axis=1))
    scores = (columns[rows] * positive[rows]).T
    table = entries[:, problem.target.features[rows]].toarray()
    T = (table * scores).any(axis=0)

    agreed = (table * scores).sum()
    precision = _ratio(agreed, H.positive_row_sums()[rows[T]].sum())
    if recall_over == "selected":
        entries = entries[:, problem.target.features]
    recall = _ratio(agreed, (table[:, T] if recall_over == "positive" else entries.data).sum())
    return {
        "precision": precision,
        "recall": recall,
        "F": _ratio(2 * precision * recall, precision + recall),
        "top3%": _top3(scores, table > 0),
        "sqLoss": float(residual @ residual),
    }


def measure(
    problem: Problem,
    reference: Reference,
    solver: str,
    strength: float,
    *,
    symmetrize: bool = True,
    **options: Any,
) -> list[dict[str, Any]]:
    """Solve a problem as `Problem.solve` does, and return a row of every metric.

    With ``symmetrize``, a second row follows for the symmetrized H. Each row has the paper's name
    for its ``method``, and its ``time``: the CPU seconds of this thread, for both directions in
    the second row. `alignlib.experiments.grid` keeps each call on one thread.
    """
    m, source_count = problem.X.shape
    shared = {"m": m, "N_X": source_count, "N_Y": problem.Y.shape[1], "ipf": problem.selection.ipf}
    shared["coverage"] = coverage(problem)
    started = time.thread_time()
    H = problem.solve(solver, strength, **options)
    solutions = [("", H, time.thread_time() - started)]
    if symmetrize:
        both = H.symmetrized(problem.reverse().solve(solver, strength, **options))
        solutions.append(("S", both, time.thread_time() - started))
    return [
        {"method": PAPER_NAMES[solver] + suffix, **shared}
        | evaluate(solution, problem, reference)
        | {"time": seconds}
        for suffix, solution, seconds in solutions
    ]
