"""Choosing a tuner's settings by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from alignlib._support import checks
from alignlib._support.kernels import map_threads
from alignlib._support.progress import progress
from alignlib.tuning.bleu_score import WIDTH, bleu
from alignlib.tuning.svm import GRIDS, structural_svm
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
    initial = dev.start(initial)
    folds = checks.integer("folds", folds, minimum=2)
    if folds > len(dev):
        raise ValueError(f"folds must be at most the number of sentences, {len(dev)}, not {folds}")
    for name, values in grid.items():
        if np.ndim(values) != 1 or len(values) == 0:
            raise ValueError(f"{name} must be a list of values to try, not {values!r}")
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    random = np.random.default_rng(checks.integer("seed", seed, minimum=0))
    fold_of = random.permutation(len(dev)) % folds

    def held_out_stats(fold: int) -> np.ndarray:
        train, held = dev[fold_of != fold], dev[fold_of == fold]

        def trial(setting: dict[str, Any]) -> np.ndarray:
            tunable = train.varies.any()
            weights = tuner(train, initial, seed=seed, **setting).weights if tunable else initial
            return held.stats[held.best(weights)].sum(axis=0)

        return np.array(list(map_threads(trial, settings)))

    totals = np.zeros((len(settings), WIDTH))
    for fold in progress(range(folds), "Cross-validation"):
        totals += held_out_stats(fold)
    return Validation(settings, bleu(totals).tolist())


def svm_settings(
    dev: TuningSet,
    initial: Any,
    *,
    lam: float | Sequence[float] | None = None,
    q: float | Sequence[float] | None = None,
    folds: int = 4,
    seed: int = 0,
    **others: Any,
) -> dict[str, Any]:
    """Arguments for `structural_svm`: ``others``, with the best of ``lam`` and ``q``.

    By default three values of each are tried, which suit the optimizer.
    To save time the trials use 2 restarts, and no more folds than there are sentences.
    """
    lams, qs = GRIDS[checks.choice("optimizer", others.get("optimizer", "envelope"), GRIDS)]
    lams = lams if lam is None else np.ravel(lam).tolist()
    qs = qs if q is None else np.ravel(q).tolist()
    folds = min(checks.integer("folds", folds, minimum=2), len(dev))
    if folds == 1 or len(lams) == len(qs) == 1:
        return {**others, "lam": lams[len(lams) // 2], "q": qs[len(qs) // 2]}
    trial = partial(structural_svm, **{**others, "restarts": 2})
    validation = cross_validate(trial, dev, initial, folds=folds, seed=seed, lam=lams, q=qs)
    return others | validation.best
