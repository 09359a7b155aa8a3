"""The paper's measures of a coefficient matrix, against a reference phrase table."""

import sys
import time
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numba.core import event
from scipy import sparse

from alignlib._cache import cached
from alignlib._support import checks
from alignlib._support.kernels import on_one_thread
from alignlib.problem import Coefficients, Problem, TrainingSet
from alignlib.text.links import Links

RECALL_SETS = ("table", "selected", "positive")
PAPER_NAMES = {"ridge": "L2", "lasso": "QP", "lasso_qp": "QP", "stagewise": "FSR"}


class Linked(Protocol):
    """What a `Reference` needs of a corpus."""

    @property
    def links(self) -> Links | None: ...
    @property
    def links_origin(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Reference:
    """The paper's PT: the product of the two lexical weights of each pair of features."""

    weights: sparse.csr_array  # source features by target features of a TrainingSet
    origin: str
    fingerprint: str

    @classmethod
    def of(cls, corpus: Linked, training: TrainingSet) -> Reference:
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


def _top3(scores: np.ndarray, listed: np.ndarray, over: str) -> float:
    """The share of each row's three best positive scores that are listed.

    Targets tied for the last place share it, so that the order of features does not matter.
    """
    third = np.sort(scores)[:, -3] if scores.shape[1] >= 3 else np.zeros(len(scores))
    tie = 1e-9
    row, target = np.nonzero(scores > (third - tie).clip(0)[:, None])
    above = scores[row, target] > third[row] + tie
    left, tied = 3 - np.bincount(row, above), np.bincount(row, ~above)
    places = np.where(above, 1, (left / tied.clip(1)).clip(max=1)[row])
    if over == "links":
        return _ratio(places @ listed[row, target], places.sum())
    return _ratio(places / np.bincount(row, places)[row] @ listed[row, target], len(scores))


def coverage(problem: Problem) -> float:
    """The share of the translation's distinct n-grams that are among the target features."""
    tokens, order = problem.target.tokens, len(problem.target.spectrum.keys)
    ngrams = {
        tuple(tokens[i : i + n]) for n in range(1, order + 1) for i in range(len(tokens) - n + 1)
    }
    return _ratio(len(problem.target.present), len(ngrams))


def evaluate(
    H: Any,
    problem: Problem,
    reference: Reference,
    recall_over: str = "table",
    top3_over: str = "features",
) -> dict[str, float]:
    """Precision, recall, F, top3% and sqLoss (equations 6 to 8). A ratio of nothing is 0.

    S is the sentence's features. T is the targets that the table pairs with a feature of S and
    for which that coefficient is positive.

    Recall divides by the weight that the whole ``"table"`` gives to S. ``recall_over`` can narrow
    that to the ``"selected"`` targets, or to T, the ``"positive"`` ones. top3% is a mean over all
    ``"features"`` of S, where one with no positive target scores 0. ``top3_over="links"`` pools
    the best targets instead, so that such a feature costs nothing.
    """
    checks.choice("recall_over", recall_over, RECALL_SETS)
    checks.choice("top3_over", top3_over, ("features", "links"))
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
        "top3%": _top3(scores, table > 0, top3_over),
        "sqLoss": float(residual @ residual),
    }


def _timed(problem: Problem, *setting: Any, **options: Any) -> tuple[Coefficients, float]:
    """A solution and its CPU seconds. A call that compiled or imported code is timed again."""
    for _ in range(2):
        modules = len(sys.modules)
        with event.install_recorder("numba:compiler_lock") as compiling:
            started = time.thread_time()
            H = on_one_thread(problem.solve, *setting, **options)
            seconds = time.thread_time() - started
        if not compiling.buffer and len(sys.modules) == modules:
            break
    return H, seconds


def measure(
    problem: Problem,
    reference: Reference,
    solver: Any,
    strength: Any,
    name: str | None = None,
    *,
    symmetrize: bool = True,
    **options: Any,
) -> list[dict[str, Any]]:
    """Solve a problem, and return a row of every metric.

    Parameters
    ----------
    solver, strength
        As for `Problem.solve`, so a function or a scikit-learn estimator of your own will do.
    name
        The row's ``method``. The default is the paper's name for the solver, or else its own.
    symmetrize
        Add a second row for the symmetrized H, with an S after the name.
    **options
        ``recall_over`` and ``top3_over`` go to `evaluate`, and the rest to `Problem.solve`.

    Notes
    -----
    ``time`` is CPU seconds on one thread, without compiling. The second row counts both directions.
    """
    readings = {key: options.pop(key) for key in ("recall_over", "top3_over") if key in options}
    H, seconds = _timed(problem, solver, strength, **options)
    own_name = getattr(solver, "__name__", type(solver).__name__)
    name = name or (PAPER_NAMES[solver] if isinstance(solver, str) else own_name)
    solutions = [(name, H, seconds)]
    if symmetrize:
        reverse, more = _timed(problem.reverse(), solver, strength, **options)
        solutions.append((f"{name}S", H.symmetrized(reverse), seconds + more))
    m, source_count = problem.X.shape
    shared = {"m": m, "N_X": source_count, "N_Y": problem.Y.shape[1], "ipf": problem.selection.ipf}
    shared["coverage"] = coverage(problem)
    return [
        {"method": method, **shared}
        | evaluate(solution, problem, reference, **readings)
        | {"time": seconds}
        for method, solution, seconds in solutions
    ]
