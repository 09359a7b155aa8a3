"""Reading parallel text and word links, and the book's data sets."""

from alignlib.corpus.datasets import data_folder, load_corpus, load_translation_corpus
from alignlib.corpus.download import download_corpus
from alignlib.corpus.lines import read_lines
from alignlib.corpus.link_files import check_links, format_links, read_gold, read_links
from alignlib.corpus.links import Links
from alignlib.corpus.own import own_corpus
from alignlib.corpus.parallel import read_parallel
from alignlib.corpus.splits import Corpus
from alignlib.corpus.text import ParallelText, Text, tokens_of
from alignlib.corpus.tokenizer import tokenize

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
