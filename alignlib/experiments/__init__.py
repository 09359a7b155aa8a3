"""Running experiments, and judging their results."""

from alignlib._cache import cached, remembered
from alignlib.experiments.grids import grid
from alignlib.experiments.intervals import Interval, paired_bootstrap, verdict

__all__ = ["Interval", "cached", "grid", "paired_bootstrap", "remembered", "verdict"]
