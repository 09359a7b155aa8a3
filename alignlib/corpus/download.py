"""Building the named corpora from their public origins."""

import html
import re
import shutil
import tarfile
import tempfile
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from alignlib._support.checks import choice
from alignlib._support.files import write_text
from alignlib._support.progress import progress
from alignlib.corpus.datasets import NAMED, data_folder
from alignlib.formats.lines import read_lines
from alignlib.formats.records import Pair
from alignlib.text.tokenizer import tokenize

_MAX_WORDS = 80  # Moses' usual limit for training pairs.


@dataclass(frozen=True)
class Part:
    """Where one split comes from: an archive, its (source, target) files, and which pairs."""

    url: str
    checksum: str
    members: tuple[str, str]
    rows: tuple[int, int] | None = None  # Among the usable pairs. A test set is kept whole.


def origins(name: str) -> list[Part]:
    """The origin of each split of a named corpus, in the order of its layout."""
    from sacrebleu.dataset import DATASETS

    def test_set(key: str) -> Part:
        known: Any = DATASETS[key]
        source, target = known.langpairs["-".join(NAMED[name].codes)]
        return Part(known.data[0], f"md5:{known.md5[0]}", (source, target))

    if name == "news-de-en":
        stem = "training/news-commentary-v8.de-en"
        train = Part(
            "http://www.statmt.org/wmt13/training-parallel-nc-v8.tgz",
            "sha256:df5801d6776190ea48e7241ee97100d81e2f89d7c352c9cd11432c8855c73c28",
            (f"{stem}.en", f"{stem}.de"),
            (0, 80_000),
        )
        return [train, test_set("wmt08"), test_set("wmt09")]
    europarl = (
        "http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz",
        "sha256:0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7",
        ("training/europarl-v7.fr-en.fr", "training/europarl-v7.fr-en.en"),
    )
    train, dev = Part(*europarl, (0, 200_000)), Part(*europarl, (300_000, 302_000))
    return [train, dev, test_set("wmt08/europarl"), test_set("wmt08")]


def download_corpus(name: str) -> Path:
    """Build ``news-de-en`` or ``europarl-fr-en`` under `data_folder`, unless it is there.

    Archives are checked against their checksums and kept in ``downloads``. The corpus's folder,
    which is returned, appears only when it is complete. Train holds no dev or test sentence.
    """
    layout = NAMED[choice("name", name, NAMED)]
    folder = data_folder() / name
    if folder.exists():
        for path in (path for pair in layout.files(folder) for path in pair):
            if not path.is_file():
                raise FileNotFoundError(f"{path} is missing; move {folder} away to build it anew")
        return folder
    downloads = folder.parent / "downloads"
    downloads.mkdir(parents=True, exist_ok=True)
    parts = origins(name)
    archives = {part.url: _fetch(part, downloads) for part in parts}
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
        building = Path(scratch, name)
        building.mkdir()
        held_out: set[tuple[int, str]] = set()
        # Training pairs come last, since they must leave out the sentences of the others.
        for part, paths in reversed([*zip(parts, layout.files(building), strict=True)]):
            pairs = _pairs(part, _unpack(archives[part.url], part.members, Path(scratch)))
            if part is parts[0]:
                pairs = (pair for pair in pairs if held_out.isdisjoint(_sides(pair)))
            chosen = list(islice(pairs, *part.rows or (None,)))
            if not chosen:
                raise ValueError(f"{archives[part.url]} holds too few sentences")
            if part is not parts[0]:
                held_out.update(side for pair in chosen for side in _sides(pair))
            for path, code, lines in zip(
                paths, layout.codes, zip(*chosen, strict=True), strict=True
            ):
                rows = (
                    tokenize(lines, code).lowercased()
                    if layout.tokenised
                    else map(str.split, lines)
                )
                with write_text(path) as file:
                    file.writelines(" ".join(row) + "\n" for row in rows)
        building.rename(folder)
    return folder


def _fetch(part: Part, downloads: Path) -> Path:
    import pooch

    archive = downloads / urlsplit(part.url).path.strip("/").replace("/", "-")
    try:
        pooch.retrieve(part.url, part.checksum, archive.name, downloads, progressbar=True)
    except OSError as error:
        response = getattr(error, "response", None)
        if error.errno:  # The disk's fault, since requests' errors have no number.
            raise
        cause = "no connection, or it broke" if response is None else f"HTTP {response.status_code}"
        raise OSError(
            f"could not download {part.url} ({cause}); try again when you are online, or save "
            f"the file as {archive}. Until then the book runs on its sample"
        ) from None
    except ValueError:
        raise ValueError(f"{part.url} does not match its checksum, and was discarded") from None
    return archive


def _unpack(archive: Path, members: tuple[str, str], scratch: Path) -> list[Path]:
    """Copy two files out of an archive, to names of our own choosing."""
    paths = {member: scratch / Path(member).name for member in members}
    wanted = {member for member, path in paths.items() if not path.exists()}
    with tarfile.open(archive, "r|gz") as entries:
        for entry in progress(entries if wanted else (), f"unpacking {archive.name}"):
            member = entry.name.removeprefix("./")
            if member in wanted and (stream := entries.extractfile(entry)):
                with paths[member].open("wb") as file:
                    shutil.copyfileobj(stream, file)
                wanted.remove(member)
                if not wanted:
                    break
    if wanted:
        raise ValueError(f"{archive} does not hold {min(wanted)}")
    return list(paths.values())


def _sentences(path: Path) -> Iterator[str]:
    if path.suffix != ".sgm":
        return read_lines(path)
    return (
        found[1] for line in read_lines(path) if (found := re.match("<seg .*?>(.*)</seg>", line))
    )


def _pairs(part: Part, paths: list[Path]) -> Iterator[Pair]:
    pairs = zip(_sentences(paths[0]), _sentences(paths[1]), strict=True)
    if part.rows is None:
        return pairs
    return (pair for pair in pairs if all(0 < len(side.split()) <= _MAX_WORDS for side in pair))


def _sides(pair: Pair) -> list[tuple[int, str]]:
    """Each side's letters and digits, so that no case, spacing or punctuation hides a copy."""
    folded = (unicodedata.normalize("NFKC", html.unescape(side)).casefold() for side in pair)
    return [(side, re.sub(r"\W", "", text)) for side, text in enumerate(folded)]
