"""Phrase tables: extraction, Moses' scores, and Moses' files."""

from alignlib.phrases.escaping import escaped
from alignlib.phrases.files import (
    format_phrase_table,
    format_reordering_table,
    read_phrase_table,
    write_phrase_table,
    write_reordering_table,
)
from alignlib.phrases.scoring import phrase_table
from alignlib.phrases.table import PhraseTable
from alignlib.phrases.terminology import terms

__all__ = [
    "PhraseTable",
    "escaped",
    "format_phrase_table",
    "format_reordering_table",
    "phrase_table",
    "read_phrase_table",
    "terms",
    "write_phrase_table",
    "write_reordering_table",
]
