"""Teaching the link scorer a user's conventions, from gold links."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import cast

import numpy as np
from scipy import sparse
from scipy.special import expit

from alignlib.alignment.evidence import Candidates
from alignlib.alignment.scorer import Pass, link_features, log_odds, personal_features, score
from alignlib.formats.link_checks import check_links
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText

type Gold = Links | tuple[Links, Links] | Iterable[Iterable[tuple[int, int]]]

_MOST_PAIRS = 1000
# AER is lowest when links are kept from a probability near 0.43. Counting each sure link this
# many times moves that point to the default threshold of 0.5.
SURE_WEIGHT = 1.3
POSSIBLE_WEIGHT = 0.05  # Finding a merely possible link helps AER only a little.
_LAM = 0.7
_FEW_PAIRS = 15  # With so few the penalty is doubled, since their quirks would pass for rules.


def gold_pairs(gold: Gold, text: ParallelText) -> tuple[ParallelText, Links, Links]:
    """The pairs to learn from, with their sure links and their possible ones."""
    match gold:
        case (Links() as sure, Links() as possible):
            pass
        case _:
            try:
                sure = possible = Links.from_lists(cast("Links", gold))
            except (TypeError, ValueError) as error:
                raise ValueError(
                    "gold must hold a list of (i, j) links for each pair; read_gold reads a file"
                ) from error
    for links in (sure, possible):
        check_links(links, text[: len(sure)], "gold")
    rows = np.flatnonzero(np.diff(sure.offsets))
    if not len(rows):
        raise ValueError("gold has no sure link to learn from")
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_PAIRS), dtype=int)]
    return text[rows], sure[rows], possible[rows]


def labels(found: Candidates, sure: Links, possible: Links) -> tuple[np.ndarray, np.ndarray]:
    """Whether each candidate is a gold link, and how much it counts in the loss."""
    is_sure, is_possible = found.values_of(sure) > 0, found.values_of(possible) > 0
    weights = np.select([is_sure, is_possible], [SURE_WEIGHT, POSSIBLE_WEIGHT], 1)
    return is_sure | is_possible, weights


def taught(runs: Sequence[tuple[Candidates, Links, Links]], passes: Sequence[Pass]) -> list[Pass]:
    """``passes``, and one more that corrects them towards each run's sure and possible links.

    The corrections have an L1 penalty, so whatever the gold gives no reason to change stays.
    """
    columns: dict[str, int] = defaultdict(count().__next__)
    blocks, offsets = [], []
    for found, *_ in runs:
        p = score(found, passes)
        names, values = zip(*personal_features(found, link_features(found, p)), strict=True)
        places = [
            np.full(len(p), columns[name]) if isinstance(name, str) else [columns[n] for n in name]
            for name in names
        ]
        blocks.append((np.stack(values, axis=1), np.array(places, np.int32).T))
        offsets.append(log_odds(p))
    entries, indices = map(np.concatenate, zip(*blocks, strict=True))
    rows, width = entries.shape
    X = sparse.csr_array(
        (entries.ravel(), indices.ravel(), np.arange(rows + 1) * width), (rows, len(columns))
    )
    X.eliminate_zeros()
    y, counts = map(np.concatenate, zip(*(labels(*run) for run in runs), strict=True))
    lam = _LAM * (1 + _FEW_PAIRS / sum(len(sure) for _, sure, _ in runs))
    changes = logistic_lasso(X, y, counts, np.concatenate(offsets), lam).tolist()
    return [
        *passes,
        {"log odds": 1} | {name: changes[n] for name, n in columns.items() if changes[n]},
    ]


def logistic_lasso(
    X: sparse.csr_array, y: np.ndarray, counts: np.ndarray, offset: np.ndarray, lam: float
) -> np.ndarray:
    """Minimise the logistic loss of ``offset + X w``, rows weighted by ``counts``, + lam ||w||_1.

    As in the paper's QP, w is split into two non-negative parts, which makes the penalty smooth.
    """
    from scipy.optimize import Bounds, minimize

    # A column this light can never pay for a weight. The rest are scaled to equal curvature.
    kept = np.flatnonzero(counts @ abs(X) > lam)
    p = expit(offset)
    scales = (1 + (counts * p * (1 - p)) @ X[:, kept].power(2)) ** -0.5
    Z, penalties = (X[:, kept] * scales).tocsr(), np.tile(lam * scales, 2)

    def objective(parts: np.ndarray) -> tuple[float, np.ndarray]:
        z = offset + Z @ np.subtract(*np.split(parts, 2))
        gradient = (counts * (expit(z) - y)) @ Z
        loss = counts @ (np.logaddexp(0, z) - y * z)
        return loss + penalties @ parts, np.concatenate([gradient, -gradient]) + penalties

    w = np.zeros(X.shape[1])
    if len(kept):
        start = np.zeros(len(penalties))
        parts = minimize(
            objective, start, method="L-BFGS-B", jac=True, bounds=Bounds(0), tol=1e-6
        ).x
        w[kept] = scales * np.subtract(*np.split(parts, 2))
    return w
