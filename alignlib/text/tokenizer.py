"""Splitting raw text into tokens, as Moses does."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from alignlib._support.progress import progress
from alignlib.text.languages import language_code
from alignlib.text.sentences import Sentence, Text, offsets_of, take_rows

_PLAIN_WORD = re.compile("[0-9A-Za-zÀ-ÖØ-öø-ſ]+")
_CURLY_APOSTROPHE = re.compile(r"(?<=\w)’(?=\w)")  # Moses' rules know only the straight one.
# All that Moses' rules see of the next word: none, or how it begins.
_NEXT_WORDS = ("", "A", "a", "1")


def _padded(found: re.Match[str]) -> str:
    """Set a symbol apart. Moses would also cut words at combining marks and joiners."""
    symbol = found[0]
    in_word = unicodedata.category(symbol) in ("Mn", "Mc") or symbol in "\u200c\u200d"
    return symbol if in_word else f" {symbol} "


def tokenize(lines: Iterable[Sentence] | Text, language: str = "en") -> Text:
    """Split punctuation from words with sacremoses, without escaping or lowercasing.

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
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language_code(language) or language.lower())
    moses.PAD_NOT_ISALNUM = moses.PAD_NOT_ISALNUM[0], _padded
    text = Text.from_sentences(lines)
    # sacremoses is slow, so it sees each word once in each context, not each sentence.
    contexts = 2 * len(_NEXT_WORDS)
    keys = text.ids * contexts + _contexts(text)
    seen = np.bincount(keys, minlength=1) > 0

    def split(key: int) -> list[str]:
        word = _CURLY_APOSTROPHE.sub("'", text.words[key // contexts])
        if _PLAIN_WORD.fullmatch(word):
            return [word]
        following, inside = divmod(key % contexts, 2)
        tokens = moses.tokenize(f"{'A' * inside} {word} {_NEXT_WORDS[following]}", escape=False)
        return list(tokens[inside : -1 if following else None])

    pieces = Text.from_sentences(map(split, progress(np.flatnonzero(seen).tolist(), "tokenising")))
    positions, ends = take_rows(pieces.offsets, offsets_of(seen)[keys])
    return Text(pieces.words, pieces.ids[positions], ends[text.offsets]).compacted()


def _contexts(text: Text) -> np.ndarray:
    """For each word: twice the kind of the next word, plus one if a word comes before it."""
    kinds = [2 if word[:1].islower() else 3 if "0" <= word[:1] <= "9" else 1 for word in text.words]
    contexts = 2 * np.roll(np.array(kinds, np.int8)[text.ids], -1) + 1
    filled = text.lengths > 0
    contexts[text.offsets[1:][filled] - 1] = 1
    contexts[text.offsets[:-1][filled]] -= 1
    return contexts
