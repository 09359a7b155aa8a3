"""Where files are kept, and writing them so that no reader sees half of one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

FilePath = str | os.PathLike[str]


def cache_folder() -> Path:
    """The folder for results that can be computed again: ALIGNLIB_CACHE, or the user's cache."""
    chosen = os.environ.get("ALIGNLIB_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("alignlib")


@contextmanager
def atomic_path(path: FilePath) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` only if the block succeeds."""
    given = Path(path)
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        yield given
        return
    final = given.resolve()
    if not final.parent.is_dir():
        raise FileNotFoundError(f"cannot write {given}: its folder does not exist")
    scratch = final.with_name(f".partial-{secrets.token_hex(4)}-{final.name}")
    try:
        yield scratch
        scratch.replace(final)
    finally:
        scratch.unlink(missing_ok=True)
