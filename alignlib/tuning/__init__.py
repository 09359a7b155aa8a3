"""Tuning the weights of a translation system on n-best lists."""

from alignlib.translation.nbest import NBestList
from alignlib.translation.nbest_file import format_nbest, read_nbest
from alignlib.translation.weights import format_weights, read_weights
from alignlib.tuning.batch_mira import mira
from alignlib.tuning.bleu_score import bleu, bleu_statistics, corpus_bleu, sentence_bleu
from alignlib.tuning.envelope import Line, line_search
from alignlib.tuning.error_rate import mert, smoothed_mert
from alignlib.tuning.oracles import oracle
from alignlib.tuning.outer_loop import Round, tune_system
from alignlib.tuning.svm import SvmObjective, structural_svm
from alignlib.tuning.tuning_set import Tuned, TuningSet
from alignlib.tuning.validation import Validation, cross_validate, svm_settings

__all__ = [
    "Line",
    "NBestList",
    "Round",
    "SvmObjective",
    "Tuned",
    "TuningSet",
    "Validation",
    "bleu",
    "bleu_statistics",
    "corpus_bleu",
    "cross_validate",
    "format_nbest",
    "format_weights",
    "line_search",
    "mert",
    "mira",
    "oracle",
    "read_nbest",
    "read_weights",
    "sentence_bleu",
    "smoothed_mert",
    "structural_svm",
    "svm_settings",
    "tune_system",
]
