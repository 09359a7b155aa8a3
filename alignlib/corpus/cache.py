"""Keeping a tokenised corpus on disk."""

import pickle
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from alignlib._support.digests import digest
from alignlib._support.files import atomic_path, cache_folder
from alignlib.corpus.splits import Corpus

_PACKAGES = ("text", "formats", "corpus")
_LIBRARIES = ("babel", "langcodes", "language_data", "numpy", "polib", "regex", "sacremoses")
# Taken on import, since a running kernel keeps this code whatever happens to its files.
_CODE = digest(
    *(
        path.read_bytes()
        for package in _PACKAGES
        for path in sorted(Path(__file__).parent.with_name(package).glob("*.py"))
    )
)


def cached_corpus(setting: str, files: Iterable[Path], build: Callable[[], Corpus]) -> Corpus:
    """``build()``, kept on disk for as long as the files and the code that reads them stand."""
    files = list(files)
    if not all(path.is_file() for path in files):
        return build()  # A pipe can be read only once, and `build` names a missing file.

    def key() -> str:
        contents = (digest(path.read_bytes()) for path in files)
        return digest(_CODE, *map(version, _LIBRARIES), *contents)[:32]

    label, before = digest(setting)[:12], key()
    stored = cache_folder() / "corpora" / f"{label}-{before}.zip"
    # Whatever is wrong with the copy, it is built again. The archive's checksum shows damage.
    with suppress(Exception), zipfile.ZipFile(stored) as archive:
        return pickle.loads(archive.read("corpus"))
    corpus = build()
    with suppress(OSError):  # Without a writable cache, the corpus is built each time.
        if key() == before:  # Otherwise a file changed while it was being read.
            stored.parent.mkdir(parents=True, exist_ok=True)
            for outdated in stored.parent.glob(f"{label}-*"):
                outdated.unlink()
            with atomic_path(stored) as scratch, zipfile.ZipFile(scratch, "w") as archive:
                archive.writestr("corpus", pickle.dumps(corpus))
    return corpus
