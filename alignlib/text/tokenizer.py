"""Splitting raw text into tokens, as Moses does."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
import regex

from alignlib._support.progress import progress
from alignlib.text.languages import language_code
from alignlib.text.scripts import UNSPACED
from alignlib.text.sentences import Encoder, Sentence, Text, offsets_of, take_rows

_PLAIN_WORD = regex.compile("[0-9A-Za-zÀ-ÖØ-öø-ſ]+")
_CURLY_APOSTROPHE = regex.compile(r"(?<=\w)’(?=\w)")  # Moses' rules know only the straight one.
_CYRILLIC_APOSTROPHE = regex.compile(r"(?<=\p{Cyrillic})'(?=\p{Cyrillic})")  # A letter: м'яч.
# What Moses would set apart, less the letters of newer scripts, combining marks, and the signs
# that stand inside words: soft hyphens and joiners, Catalan's dot, Hebrew's and Armenian's marks.
_SYMBOL = regex.compile(
    r"((?!(?<=[\p{L}\p{M}])(?!\u200b)[\p{Cf}·‐‑׳״՛՜՞]+\p{L})[^\w\s.'`,\-]|[\p{Pc}\p{Me}])"
)
# All that Moses' rules see of the next word: none, or how it begins.
_NEXT_WORDS = ("", "A", "a", "1")
_CONTEXTS = 2 * len(_NEXT_WORDS)
_BLOCK = 20_000  # sentences


def tokenize(lines: Iterable[Sentence] | Text, language: str = "en") -> Text:
    """Split punctuation from words with sacremoses, without escaping or lowercasing.

    Chinese, Japanese, Thai, Lao, Khmer and Burmese are split into characters.

    Parameters
    ----------
    lines : iterable of str, or Text
        Raw sentences.
    language : str
        A code such as ``"de"`` or ``"fr-CA"``, or a name, which decides abbreviations and
        apostrophes.

    Returns
    -------
    Text
        One list of tokens for each line.
    """
    text, code = Text.from_sentences(lines), language_code(language) or language.lower()
    kinds = [2 if word[:1].islower() else 3 if "0" <= word[:1] <= "9" else 1 for word in text.words]
    kind_of = np.array(kinds, np.int8)
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(text), _BLOCK)]
    # sacremoses is slow, so it sees each word once in each context, not each sentence.
    seen = np.zeros(len(text.words) * _CONTEXTS, bool)
    for rows in blocks:
        seen[_keys(text[rows], kind_of)] = True
    pieces = Text.from_sentences(
        _split(text.words[key // _CONTEXTS], key % _CONTEXTS, code)
        for key in progress(np.flatnonzero(seen).tolist(), "tokenising")
    )
    piece_of, tokens = offsets_of(seen), Encoder()
    for rows in blocks:
        block = text[rows]
        positions, ends = take_rows(pieces.offsets, piece_of[_keys(block, kind_of)])
        tokens.extend(Text(pieces.words, pieces.ids[positions], ends[block.offsets]))
    return tokens.text()


def _keys(text: Text, kind_of: np.ndarray) -> np.ndarray:
    """Each word with its context: twice the next word's kind, plus one if a word precedes it."""
    contexts = 2 * np.roll(kind_of[text.ids], -1) + 1
    filled = text.lengths > 0
    contexts[text.offsets[1:][filled] - 1] = 1
    contexts[text.offsets[:-1][filled]] -= 1
    return text.ids * _CONTEXTS + contexts


@cache
def _moses(language: str) -> Any:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language)
    moses.PAD_NOT_ISALNUM = _SYMBOL, r" \1 "
    return moses


def _split(word: str, context: int, language: str) -> list[str]:
    return [word] if _PLAIN_WORD.fullmatch(word) else _moses_split(word, context, language)


@lru_cache(50_000)  # A stream's batches share their common words.
def _moses_split(word: str, context: int, language: str) -> list[str]:
    word = _CYRILLIC_APOSTROPHE.sub("ʼ", _CURLY_APOSTROPHE.sub("'", word))
    word = UNSPACED.sub(r" \g<0> ", word)
    following, inside = divmod(context, 2)
    in_context = f"{'A' * inside} {word} {_NEXT_WORDS[following]}"
    tokens = _moses(language).tokenize(in_context, escape=False)[inside : -1 if following else None]
    if not following and tokens and tokens[-1].endswith("'") and tokens[-1] != "'":
        tokens[-1:] = tokens[-1][:-1], "'"  # sacremoses misses a line's last quotation mark.
    return list(tokens)
