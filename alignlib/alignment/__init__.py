"""Word alignment of a whole corpus."""

from alignlib.alignment.evaluation import LinkScore, score_links
from alignlib.alignment.heuristics import HEURISTICS, symmetrize_links

__all__ = ["HEURISTICS", "LinkScore", "score_links", "symmetrize_links"]
