"""A user's own files as a corpus for the book."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from alignlib._support.checks import choice
from alignlib._support.files import FilePath
from alignlib.corpus.cache import cached_corpus
from alignlib.corpus.splits import Corpus, hold_out
from alignlib.formats.lines import listed
from alignlib.formats.link_files import read_links
from alignlib.formats.parallel import PairReader
from alignlib.text.languages import language_code, language_name

MAX_TOKENS = 200
MIN_PAIRS = 10
_SWITCHES = ("tokenize", "header", "swap-links")
_VALUES = ("links", "encoding", "format", "languages", "columns", "count-from", "links-encoding")


def locate(path: FilePath) -> Path:
    """Find a path typed in a shell, whose folder (PWD) a notebook's kernel has since left."""
    # Windows' "Copy as path" and a file dragged to a terminal come in quotation marks.
    quoted = None if os.path.exists(path) else re.fullmatch("[\"'“‘](.+)[\"'”’]", os.fspath(path))
    given = Path(quoted[1] if quoted else path).expanduser()
    from_shell = os.environ.get("PWD", "") / given
    return from_shell if from_shell.exists() and not given.exists() else given


def parse_setting(setting: str) -> dict[str, Any]:
    """The arguments of `own_corpus` in ``SOURCE[,TARGET[,LINKS]][,OPTION=VALUE]...``."""
    if os.path.exists(locate(setting)):  # One file, whatever is in its name.
        return {"source": setting}
    items = [item.strip() for item in setting.split(",")]
    options = [item for item in items if re.match(r"[\w-]+\s*=", item)]
    files = [item for item in items if item and item not in options]
    if not 1 <= len(files) <= 3:
        raise ValueError(f"a corpus is one to three files and then options, not {setting!r}")
    arguments: dict[str, Any] = dict(zip(("source", "target", "links"), files, strict=False))
    for option in options:
        name, _, value = map(str.strip, option.partition("="))
        name = choice("a corpus option", name.replace("_", "-"), _VALUES + _SWITCHES)
        key = name.replace("-", "_")
        if name in _SWITCHES:
            arguments[key] = choice(name, value, ("yes", "no")) == "yes"
        elif name == "count-from":
            arguments[key] = int(choice(name, value, ("0", "1")))
        else:
            arguments[key] = value.split(":") if name in ("languages", "columns") else value
    return arguments


def own_corpus(
    source: FilePath,
    target: FilePath | None = None,
    links: FilePath | None = None,
    *,
    tokenize: bool | None = None,
    count_from: int | None = None,
    swap_links: bool = False,
    links_encoding: str | None = None,
    **options: Any,
) -> Corpus:
    """Lowercase your own parallel text, and hold out dev and test pairs.

    Pairs with an empty side or over 200 tokens on a side are left out.

    Parameters
    ----------
    source, target : path
        As for `read_parallel`.
    links : path, optional
        Reference links for all the pairs, as ``i-j`` lines or a GIZA++ ``A3`` file.
    tokenize : bool, optional
        By default text is tokenised, unless it comes with links, whose positions would move.
    count_from, swap_links, links_encoding
        As ``count_from``, ``swap`` and ``encoding`` for `read_gold`.
    **options
        ``format``, ``encoding``, ``languages``, ``columns`` and ``header``, for `read_parallel`.
    """
    if links and tokenize:
        raise ValueError("tokenize cannot be used with links: it would move their positions")
    files = [locate(path) for path in (source, target) if path]
    link_files = [locate(links)] if links else []
    name = " and ".join(path.name for path in files)

    def build() -> Corpus:
        raw = not links if tokenize is None else tokenize
        reader = PairReader(*files, tokenize=raw, lowercase=True, **options)
        text, labels = reader.read(), reader.languages
        lengths = np.stack([text.source.lengths, text.target.lengths])
        usable = np.flatnonzero((lengths.min(0) > 0) & (lengths.max(0) <= MAX_TOKENS))
        distinct = len({tuple(sentence) for sentence in text.source[usable[:100_000]]})
        if distinct < MIN_PAIRS:
            raise ValueError(
                f"{name}: the book needs at least {MIN_PAIRS} different pairs with 1 to "
                f"{MAX_TOKENS} tokens a side, and found {distinct}"
            )
        kept = text.source[usable]
        preferred = (kept.lengths >= 5) & (kept.lengths <= 50)
        sizes = min(max(distinct // 20, 2), 1000), min(max(distinct // 10, 2), 2000)
        rows = [usable[split] for split in hold_out(kept, preferred, *sizes)]
        train, dev, test = (text[split].compacted() for split in rows)
        reference: dict[str, Any] = {}
        for path in link_files:
            encoding = links_encoding or options.get("encoding")
            found = read_links(
                path, text, encoding=encoding, count_from=count_from, swap=swap_links
            )
            reference = {"links": found[rows[0]], "links_origin": f"the file {path.name}"}
        about = [f"your own text, {len(text):,} pairs", *reader.notes]
        if len(usable) < len(text):
            unusable = np.setdiff1d(np.arange(len(text)), usable) + 1
            about.append(
                f"left out {len(unusable):,} that are empty or over {MAX_TOKENS} tokens "
                f"(pair {listed(unusable.tolist())})"
            )
        first, second = (language_code(label or "") for label in labels)
        languages = language_name(first, "source"), language_name(second, "target")
        codes = first or "en", second or "en"
        return Corpus(name, "; ".join(about), languages, codes, train, dev, test, **reference)

    links_name = [path.name for path in link_files]
    setting = repr((name, links_name, tokenize, count_from, swap_links, links_encoding, options))
    return cached_corpus(setting, files + link_files, build)
