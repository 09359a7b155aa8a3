"""A compact phrase-based translation system: a language model and a beam decoder."""

from alignlib.translation.arpa import read_arpa, write_arpa
from alignlib.translation.baseline import Baseline, baseline_lists, baseline_system
from alignlib.translation.ngram_model import LanguageModel
from alignlib.translation.smoothing import kneser_ney
from alignlib.translation.system import System

__all__ = [
    "Baseline",
    "LanguageModel",
    "System",
    "baseline_lists",
    "baseline_system",
    "kneser_ney",
    "read_arpa",
    "write_arpa",
]
