"""The paper's measures of a coefficient matrix, against a reference phrase table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from alignlib import _checks
from alignlib._cache import cached
from alignlib.corpus.links import Links
from alignlib.problem import Coefficients, Problem, TrainingSet

if TYPE_CHECKING:
    from alignlib.corpus import Corpus

RECALL_SETS = ("positive", "selected", "table")


@dataclass(frozen=True, eq=False)
class Reference:
    """The paper's PT: the product of the two lexical weights of each pair of features."""

    weights: sparse.csr_array  # source features by target features of a TrainingSet
    origin: str
    fingerprint: str

    @classmethod
    def of(cls, corpus: "Corpus", training: TrainingSet) -> "Reference":
        """Extract it from the corpus's links or, if it has none, from IBM-1 and HMM links."""
        own = corpus.links is not None
        origin = corpus.links_origin if own else "IBM-1 and HMM links, made by alignlib"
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


def _top3(columns: np.ndarray, listed: np.ndarray) -> float:
    """The share of each column's three best positive entries that are listed.

    Targets tied for the last place share it, so that the order of features does not matter.
    """
    columns = np.vstack([columns.round(9), np.zeros((3, columns.shape[1]))])
    third = np.partition(columns, -3, axis=0)[-3]
    above, tied = columns > third, (columns == third) & (third > 0)
    places = (above + tied * (3 - above.sum(axis=0)) / tied.sum(axis=0).clip(1))[:-3]
    return _ratio(places[listed].sum(), places.sum())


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
    _checks.choice("recall_over", recall_over, RECALL_SETS)
    H, S = Coefficients.of(H), problem.source.present
    expected = (problem.Y.shape[1], problem.X.shape[1])
    if H.shape != expected:
        raise ValueError(f"H has shape {H.shape}, but the problem needs {expected}")
    entries = reference.weights[problem.source.features[S]]
    table = entries[:, problem.target.features].toarray().T
    columns = H.toarray(S)
    positive = np.where(columns > 1e-12, columns, 0)  # Ridge leaves rounding error for zero.
    T = ((table > 0) & (positive > 0)).any(axis=1)

    agreed = (positive * table).sum()
    precision = _ratio(agreed, H.positive_row_sums()[T].sum())
    wanted = {"positive": table[T], "selected": table, "table": entries.data}[recall_over]
    recall = _ratio(agreed, wanted.sum())
    residual = problem.target.phi - columns @ problem.source.phi[S]
    return {
        "precision": precision,
        "recall": recall,
        "F": _ratio(2 * precision * recall, precision + recall),
        "top3%": _top3(positive, table > 0),
        "sqLoss": float(residual @ residual),
    }
