"""The tokeniser, under the package from which users import it."""

from alignlib.text.tokenizer import tokenize

__all__ = ["tokenize"]
