"""Phrase tables: extraction, Moses' scores, and Moses' files."""

from alignlib.phrases.files import (
    escaped,
    format_phrase_table,
    format_reordering_table,
    read_phrase_table,
    write_phrase_table,
    write_reordering_table,
)
from alignlib.phrases.table import PhraseTable, phrase_table

__all__ = [
    "PhraseTable",
    "escaped",
    "format_phrase_table",
    "format_reordering_table",
    "phrase_table",
    "read_phrase_table",
    "write_phrase_table",
    "write_reordering_table",
]
