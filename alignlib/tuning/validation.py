"""Choosing a tuner's settings by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from alignlib import _checks
from alignlib._kernels import map_threads
from alignlib._progress import progress
from alignlib.tuning.bleu_score import WIDTH, bleu
from alignlib.tuning.tuning_set import Tuner, TuningSet


@dataclass(frozen=True)
class Validation:
    """Every setting that was tried, with the BLEU of its held-out translations taken together."""

    settings: list[dict[str, Any]]
    scores: list[float]

    @property
    def best(self) -> dict[str, Any]:
        """The setting with the highest score."""
        return self.settings[int(np.argmax(self.scores))]


def cross_validate(
    tuner: Tuner,
    dev: TuningSet,
    initial: Any,
    *,
    folds: int = 4,
    seed: int = 0,
    **grid: Sequence[Any],
) -> Validation:
    """Tune on all folds of ``dev`` but one and translate that one, for each fold and setting.

    Parameters
    ----------
    tuner : callable
        Such as `structural_svm`.
    dev : TuningSet
    initial : array of shape (features,)
    folds, seed : int
        How many parts to cut the sentences into, and the seed of the cut and of the tuner.
    **grid
        The values to try for each of the tuner's arguments, such as ``lam=[1, 10], q=[1, 10]``.
    """
    folds = _checks.integer("folds", folds, minimum=2)
    if folds > len(dev):
        raise ValueError(f"folds must be at most the number of sentences, {len(dev)}, not {folds}")
    for name, values in grid.items():
        if np.ndim(values) != 1 or len(values) == 0:
            raise ValueError(f"{name} must be a list of values to try, not {values!r}")
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    random = np.random.default_rng(_checks.integer("seed", seed, minimum=0))
    fold_of = random.permutation(len(dev)) % folds

    def held_out_stats(fold: int) -> np.ndarray:
        train, held = dev[fold_of != fold], dev[fold_of == fold]
        fits = map_threads(lambda setting: tuner(train, initial, seed=seed, **setting), settings)
        return np.array([held.stats[held.best(fit.weights)].sum(axis=0) for fit in fits])

    totals = np.zeros((len(settings), WIDTH))
    for fold in progress(range(folds), "Cross-validation"):
        totals += held_out_stats(fold)
    return Validation(settings, bleu(totals).tolist())
