"""Word alignment of a whole corpus."""

from alignlib.alignment.aligner import hmm_links
from alignlib.alignment.evaluation import LinkScore, score_links
from alignlib.alignment.heuristics import HEURISTICS, symmetrize_links

__all__ = ["HEURISTICS", "LinkScore", "hmm_links", "score_links", "symmetrize_links"]
