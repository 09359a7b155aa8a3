"""The sample: people's translations of Plone and JupyterLab, read from the installed packages."""

import html
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import numpy as np

from alignlib.corpus.cache import cached_corpus
from alignlib.corpus.splits import Corpus, hold_out
from alignlib.formats.lines import TextFile
from alignlib.formats.po import entry_pairs, read_po
from alignlib.formats.records import Pair
from alignlib.text.sentences import ParallelText
from alignlib.text.tokenizer import tokenize

_BLOCK_TAG = re.compile(r"</?(?:p|li|ul|ol|div|h\d|br|dd|dt)\b[^<>]*>")
_INLINE_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|code|tt|abbr|q)\b[^<>]*>")
_PLACEHOLDER = re.compile(
    r"""["'«“„(]?\s?(?:\$?\{[\w-]*\}|%\d|%(?:\(\w+\))?[sd])(?:\s?["'»”“)])?"""
)
_CODE = re.compile(r"[<>{}\[\]$%=_|\\*#@~^]|://|&\w|(?<!\w)/\w|\w\.\w+\.\w\w")
_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+(?=[A-ZÄÖÜÉÀ])")
_PLAIN_MARKS = str.maketrans("’‘“”„«»`", '\'\'""""" ')
_LONG_MESSAGE = 24  # Words, past which a message is cut into its sentences.
_MAX_TOKENS = 60


def _catalogues(package: str, pattern: str) -> list[Path]:
    try:
        return sorted(Path(str(distribution(package).locate_file(""))).glob(pattern))
    except PackageNotFoundError:
        raise FileNotFoundError(
            f"the sample corpus is read from the package {package}; install it with pip"
        ) from None


def _plone_files(language: str) -> list[Path]:
    return _catalogues("plone.app.locales", f"plone/app/locales/locales/{language}/*/*.po")


def _plone_messages(files: list[Path]) -> Iterator[Pair]:
    return (record[1:3] for path in files for record in read_po(TextFile(path, "utf-8")).records())


def _pieces(pair: Pair, boundary: re.Pattern[str]) -> list[Pair]:
    """Cut both sides at the boundary, if it gives them equally many pieces."""
    first, second = ([part for part in boundary.split(side) if part.strip()] for side in pair)
    return list(zip(first, second, strict=True)) if len(first) == len(second) else [pair]


def _sentences(messages: Iterable[Pair]) -> Iterator[Pair]:
    for message in messages:
        for block in _pieces(message, _BLOCK_TAG):
            english, other = (
                html.unescape(_INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", side))) for side in block
            )
            if len(english.split()) > _LONG_MESSAGE:
                yield from _pieces((english, other), _SENTENCE_END)
            else:
                yield english, other


def _clean(messages: Iterable[Pair], language: str) -> tuple[ParallelText, np.ndarray]:
    """Distinct English-first pairs of plain prose, and which of them lost no placeholder."""
    pairs, whole = [], []
    for pair in _sentences(messages):
        english, other = (_PLACEHOLDER.sub(" ", side).translate(_PLAIN_MARKS) for side in pair)
        if all(re.search(r"[^\W\d]{2}", s) and not _CODE.search(s) for s in (english, other)):
            pairs.append((english, other))
            whole.append(not _PLACEHOLDER.search(" ".join(pair)))
    raw = ParallelText.from_pairs(pairs)
    text = ParallelText(tokenize(raw.source, "en"), tokenize(raw.target, language)).lowercased()
    rows = []
    seen: set[tuple[int, str]] = set()
    for row, sides in enumerate(text):
        # Without punctuation, so that "Save" and "Save." count as one message.
        first, second = (" ".join(filter(str.isalnum, side)) for side in sides)
        shorter, longer = sorted(map(len, sides))
        translated = first != second and longer <= min(2 * shorter + 2, _MAX_TOKENS)
        if translated and not {(0, first), (1, second)} & seen:
            seen |= {(0, first), (1, second)}
            rows.append(row)
    return text[rows], np.array(whole)[rows]


def _split(
    text: ParallelText, whole: np.ndarray, shortest: int, dev: int, test: int
) -> list[ParallelText]:
    preferred = whole & (text.source.lengths >= shortest) & (text.source.lengths <= 40)
    return [text[rows].compacted() for rows in hold_out(text.source, preferred, dev, test)]


def alignment_sample() -> Corpus:
    """English to German, for the first two parts of the book."""
    files = _plone_files("de")

    def build() -> Corpus:
        train, dev, test = _split(*_clean(_plone_messages(files), "de"), 8, dev=100, test=200)
        about = "messages of the Plone content management system, translated by its community"
        languages = ("English", "German")
        return Corpus("sample", about, languages, ("en", "de"), train, dev, test, is_sample=True)

    return cached_corpus("sample", files, build)


def translation_sample() -> Corpus:
    """French to English, for the third part, with JupyterLab's messages out of domain."""
    files = _plone_files("fr")
    lab_files = _catalogues("jupyterlab-language-pack-fr-FR", "jupyterlab_*_fr_FR/locale/*/*/*.mo")

    def build() -> Corpus:
        import polib

        text, whole = _clean(_plone_messages(files), "fr")
        train, dev, test = _split(text.swapped(), whole, 6, dev=300, test=300)
        entries = (entry for path in lab_files for entry in polib.mofile(str(path)))
        messages = (pair for entry in entries for pair in entry_pairs(entry))
        lab, whole = _clean(messages, "fr")
        known = set(map(tuple, text.target))
        whole &= [tuple(sentence) not in known for sentence in lab.target]
        *_, out_of_domain = _split(lab.swapped(), whole, 6, dev=1, test=400)
        about = (
            "messages of the Plone content management system, with JupyterLab's out of domain, "
            "translated by their communities"
        )
        labels = ("sample-fr-en", about, ("French", "English"), ("fr", "en"))
        return Corpus(*labels, train, dev, test, out_of_domain, is_sample=True)

    return cached_corpus("sample-fr-en", [*files, *lab_files], build)
