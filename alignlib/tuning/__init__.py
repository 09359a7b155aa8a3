"""Tuning the weights of a translation system on n-best lists."""

from alignlib.tuning.bleu_score import bleu, bleu_statistics, corpus_bleu, sentence_bleu
from alignlib.tuning.nbest import NBestList
from alignlib.tuning.nbest_file import format_nbest, read_nbest
from alignlib.tuning.tuning_set import TuningSet
from alignlib.tuning.weights import format_weights, read_ini, read_weights

__all__ = [
    "NBestList",
    "TuningSet",
    "bleu",
    "bleu_statistics",
    "corpus_bleu",
    "format_nbest",
    "format_weights",
    "read_ini",
    "read_nbest",
    "read_weights",
    "sentence_bleu",
]
