"""Reading parallel text, and the book's data sets."""

from alignlib.corpus.text import ParallelText, Text, tokens_of

__all__ = ["ParallelText", "Text", "tokens_of"]
