"""The 1-slack structural SVM of Hayashi, Watanabe, Tsukada and Isozaki."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from alignlib._support import checks
from alignlib.tuning.bleu_score import sentence_bleu
from alignlib.tuning.climbing import Ray, climb, random_points, spread, whitened_basis
from alignlib.tuning.cutting_planes import minimize_with_planes
from alignlib.tuning.envelope import Line
from alignlib.tuning.oracles import ascend, oracle
from alignlib.tuning.tuning_set import Tuned, TuningSet

# The values of lam and q worth trying with each optimizer. The middle ones are its defaults.
GRIDS = {
    "envelope": ((3, 30, 300), (10, 100, 1000)),
    "augmented": ((0.01, 0.1, 1), (0.03, 0.1, 0.3)),
    "cutting-plane": ((0.01, 0.1, 1), (0.03, 0.1, 0.3)),
}
_INSET = 1e-3  # An interval's ends are ties, so a step stays this share of its width inside.


class Terms(NamedTuple):
    """The three parts of the objective, signed so that they add up to it."""

    regularizer: float  # lam / 2 * ||w||^2
    loss: float  # q * (BLEU(oracle) - BLEU(rival))
    margin: float  # minus the oracle's margin: the sentences' mean of <w, h(rival) - h(oracle)>


@dataclass(frozen=True, eq=False)
class SvmObjective:
    """F(w) = lam / 2 ||w||^2 + q (BLEU(oracle) - BLEU(rival)) - mean <w, h(oracle) - h(rival)>.

    BLEU is the corpus's, from 0 to 100. The rival should be the output that maximises F, and each
    optimizer stands in for that maximum in its own way. See `structural_svm`.
    """

    dev: TuningSet
    lam: float
    q: float
    optimizer: str = "envelope"

    def __post_init__(self) -> None:
        checks.choice("optimizer", self.optimizer, GRIDS)
        checks.number("lam", self.lam, strict=self.optimizer == "cutting-plane")
        checks.number("q", self.q, strict=True)

    @cached_property
    def _oracle(self) -> tuple[float, np.ndarray]:
        rows = oracle(self.dev)
        return self.dev.bleu_of_rows(rows), self.dev.mean_features(rows)

    @cached_property
    def _sentence_loss(self) -> np.ndarray:
        return -self.q * sentence_bleu(self.dev.stats)

    def _augmented(self, scores: np.ndarray) -> np.ndarray:
        return scores if self.optimizer == "envelope" else scores + self._sentence_loss

    def constraint(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss of the rival at ``weights``, and its mean features less the oracle's."""
        dev, (oracle_bleu, oracle_features) = self.dev, self._oracle
        scores = dev.scores(weights)
        rows = dev.argmax(self._augmented(scores))
        if self.optimizer == "cutting-plane":
            rows = ascend(dev, scores / len(dev), -self.q, rows)
        loss = self.q * (oracle_bleu - dev.bleu_of_rows(rows))
        return loss, (dev.mean_features(rows) - oracle_features) * dev.varies

    def terms(self, weights: Any) -> Terms:
        """The parts of F at a point."""
        weights = self.dev.checked("weights", weights) * self.dev.varies
        loss, difference = self.constraint(weights)
        return Terms(self.lam / 2 * float(weights @ weights), loss, float(weights @ difference))

    def value(self, weights: np.ndarray) -> float:
        """-F at a point."""
        return -sum(self.terms(weights))

    def step(self, ray: Ray) -> tuple[float, float]:
        """The step that minimises F along a line, and -F there. F is quadratic on each interval."""
        (oracle_bleu, oracle_features), count = self._oracle, len(self.dev)
        weights, direction, intercepts, slopes, reach = ray
        line = Line.of(self.dev, self._augmented(intercepts), slopes, reach)
        constant = self.q * (oracle_bleu - line.bleu) + line.sums(intercepts) / count
        constant += (self.lam / 2 * weights - oracle_features) @ weights
        linear = line.sums(slopes) / count + (self.lam * weights - oracle_features) @ direction
        curvature = self.lam * (direction @ direction)
        low, high = line.edges[:-1].copy(), line.edges[1:].copy()
        inset = np.minimum(high - low, 1) * _INSET
        low += inset
        high -= inset
        if curvature:
            alphas = (-linear / curvature).clip(low, high)
        else:  # The margin never falls towards infinity, so the outer intervals are cut short.
            low[0], high[-1] = line.middles[0], line.middles[-1]
            alphas = np.where(linear > 0, low, high)
        values = constant + alphas * (linear + curvature / 2 * alphas)
        best = values.argmin()
        return float(alphas[best]), -float(values[best])

    @property
    def tolerance(self) -> float:
        """A gain too small to go on for: what 0.005 BLEU is worth."""
        return 0.005 * self.q

    @property
    def scale_free(self) -> bool:
        """False: F depends on the scale of the weights."""
        return False


def structural_svm(
    dev: TuningSet,
    initial: Any,
    *,
    lam: float | None = None,
    q: float | None = None,
    optimizer: str = "envelope",
    restarts: int = 20,
    seed: int = 0,
) -> Tuned:
    """Minimise `SvmObjective` subject to ``<w, u> = 1``, where u is ``initial`` at length 1.

    Without that constraint, shrinking w would remove the regularizer and the margin and leave
    plain MERT. With it, ``||w||^2 = 1 + ||w - u||^2``, so ``lam`` pulls towards ``initial``.

    Parameters
    ----------
    dev : TuningSet
    initial : array of shape (features,)
    lam, q : float
        The weights of the regularizer and of a point of BLEU. `svm_settings` chooses them. The
        defaults are 30 and 100 for ``"envelope"``, and 0.1 and 0.1 for the other optimizers.
    optimizer : {"envelope", "augmented", "cutting-plane"}
        ``"envelope"`` takes the model's own best translations as the rival, and minimises F exactly
        along lines. ``"augmented"`` does so with rivals picked by score less ``q`` times sentence
        BLEU. ``"cutting-plane"`` finds rivals by coordinate ascent on corpus BLEU and solves a
        quadratic program over them. Only it takes thousands of features.
    restarts, seed : int
        Random starts to add to the line searches, and the seed of starts and directions.
    """
    lams, qs = GRIDS[checks.choice("optimizer", optimizer, GRIDS)]
    lam, q = lams[1] if lam is None else lam, qs[1] if q is None else q
    objective = SvmObjective(dev, lam, q, optimizer)
    initial = dev.start(initial)
    random = np.random.default_rng(checks.integer("seed", seed, minimum=0))
    length = np.linalg.norm(initial * dev.varies)
    if length == 0:
        raise ValueError("initial weights are all zero, so they cannot fix the SVM's scale")
    anchor = initial * dev.varies / length
    if optimizer == "cutting-plane":
        weights = minimize_with_planes(objective.constraint, anchor, lam, objective.tolerance / 5)
    else:
        basis = whitened_basis(dev)
        # A rotation that leaves one direction with all of the anchor, and the rest with none.
        basis = np.linalg.svd((basis @ anchor)[None])[2][1:] @ basis
        draws = random_points(basis, restarts, random) * spread(dev, anchor)
        weights = climb(dev, objective, [anchor, *(anchor + draws)], basis, random)
    return Tuned.of(dev, np.where(dev.varies, weights, initial / length))
