"""Word alignment of a whole corpus, and merging and scoring links."""

from alignlib.alignment.aligner import Aligner, hmm_links
from alignlib.alignment.evaluation import LinkScore, score_links
from alignlib.alignment.filtering import Verdicts, filter_pairs
from alignlib.alignment.heuristics import HEURISTICS, symmetrize_links
from alignlib.alignment.results import Alignment, Alignments
from alignlib.alignment.screening import SmallCorpusWarning
from alignlib.alignment.starts import WordScores

__all__ = [
    "HEURISTICS",
    "Aligner",
    "Alignment",
    "Alignments",
    "LinkScore",
    "SmallCorpusWarning",
    "Verdicts",
    "WordScores",
    "filter_pairs",
    "hmm_links",
    "score_links",
    "symmetrize_links",
]
