"""Reading parallel text and word links, and the book's data sets."""

from alignlib.corpus.datasets import data_folder, load_corpus, load_translation_corpus
from alignlib.corpus.download import download_corpus
from alignlib.corpus.own import own_corpus
from alignlib.corpus.splits import Corpus
from alignlib.formats.lines import read_lines
from alignlib.formats.link_checks import check_links
from alignlib.formats.link_files import format_links, read_gold, read_links
from alignlib.formats.parallel import read_parallel
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, Text, tokens_of
from alignlib.text.tokenizer import tokenize

__all__ = [
    "Corpus",
    "Links",
    "ParallelText",
    "Text",
    "check_links",
    "data_folder",
    "download_corpus",
    "format_links",
    "load_corpus",
    "load_translation_corpus",
    "own_corpus",
    "read_gold",
    "read_lines",
    "read_links",
    "read_parallel",
    "tokenize",
    "tokens_of",
]
