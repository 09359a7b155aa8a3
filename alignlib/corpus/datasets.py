"""The named corpora, and which corpus each part of the book runs on."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alignlib._support.dependencies import depend_on
from alignlib._support.files import FilePath, cache_folder
from alignlib.corpus.cache import cached_corpus
from alignlib.corpus.own import locate, own_corpus, parse_setting
from alignlib.corpus.sample import alignment_sample, translation_sample
from alignlib.corpus.splits import Corpus
from alignlib.formats.link_files import read_links
from alignlib.formats.parallel import read_parallel
from alignlib.text.languages import language_name


@dataclass(frozen=True)
class Layout:
    """A folder of ``SPLIT.LANGUAGE.gz`` files, with optional ``train.SOURCE-TARGET.align.gz``."""

    description: str
    codes: tuple[str, str]
    splits: tuple[str, ...]  # Train, dev, test and, if there is a fourth, out of domain.
    tokenised: bool

    def files(self, folder: Path) -> list[list[Path]]:
        """The source and target file of each split."""
        return [[folder / f"{split}.{code}.gz" for code in self.codes] for split in self.splits]


NAMED = {
    "news-de-en": Layout(
        "news and commentary from the WMT workshops, standing in for the paper's 80,000 pairs of "
        "WMT09 News Commentary",
        ("en", "de"),
        ("train", "dev", "test"),
        tokenised=True,
    ),
    "europarl-fr-en": Layout(
        "European Parliament debates, with WMT news out of domain, standing in for the talk's "
        "1.28 million pairs of WMT08 data",
        ("fr", "en"),
        ("train", "dev", "test", "news"),
        tokenised=False,
    ),
}
_SAMPLES = {"sample": alignment_sample, "sample-fr-en": translation_sample}


def data_folder() -> Path:
    """The folder of the named corpora: ALIGNLIB_DATA, or ``data`` in the user's cache."""
    chosen = os.environ.get("ALIGNLIB_DATA")
    return locate(chosen) if chosen else cache_folder() / "data"


def load_corpus(name: FilePath | None = None) -> Corpus:
    """The corpus for the first two parts of the book, or any other by name.

    Parameters
    ----------
    name : str, optional
        ``"news-de-en"``, ``"europarl-fr-en"``, ``"sample"``, ``"sample-fr-en"``, or your own
        files as ``SOURCE[,TARGET[,LINKS]][,OPTION=VALUE]...``. The default is ALIGNLIB_CORPUS,
        else ``news-de-en`` if it is in `data_folder`, else the sample.
    """
    name = os.fspath(name or os.environ.get("ALIGNLIB_CORPUS") or _best("news-de-en", "sample"))
    if name in _SAMPLES:
        return _SAMPLES[name]()
    return _load_named(name) if name in NAMED else own_corpus(**parse_setting(name))


def load_translation_corpus() -> Corpus:
    """French to English for the third part: ``europarl-fr-en`` if present, else the sample."""
    return load_corpus(_best("europarl-fr-en", "sample-fr-en"))


def _best(named: str, sample: str) -> str:
    depend_on(data_folder() / named)
    return named if (data_folder() / named).is_dir() else sample


def _load_named(name: str) -> Corpus:
    layout, folder = NAMED[name], data_folder() / name
    files = layout.files(folder)
    texts = [path for pair in files for path in pair]
    if missing := [path for path in texts if not path.is_file()]:
        raise FileNotFoundError(f"{missing[0]} is missing; `alignlib data {name}` builds it")
    link_files = list(folder.glob(f"train.{'-'.join(layout.codes)}.align.gz"))

    def build() -> Corpus:
        splits: list[Any] = [
            read_parallel(source, target, tokenize=not layout.tokenised, lowercase=True)
            for source, target in files
        ]
        reference: dict[str, Any] = {}
        for path in link_files:
            reference = {"links": read_links(path, splits[0]), "links_origin": "GIZA++"}
        first, second = (language_name(code, code) for code in layout.codes)
        return Corpus(name, layout.description, (first, second), layout.codes, *splits, **reference)

    return cached_corpus(str(folder.resolve()), texts + link_files, build)
