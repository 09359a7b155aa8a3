"""What a download says of itself: its file name, its corpus and its settings."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from alignlib._support.digests import digest
from alignlib._support.files import FilePath, atomic_path

_KINDS = {
    "csv": ("CSV", "text/csv"),
    "tex": ("LaTeX", "application/x-tex"),
    "svg": ("SVG", "image/svg+xml"),
    "pdf": ("PDF", "application/pdf"),
}


@dataclass
class Origin:
    """The corpus and the settings behind a result."""

    corpus: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        settings = ", ".join(f"{name} = {_text(value)}" for name, value in self.settings.items())
        parts = {"Corpus": self.corpus, "Settings": settings}
        return " ".join(f"{label}: {text}." for label, text in parts.items() if text)

    def file_stem(self, name: str | None, caption: str) -> str:
        """Without a ``name``, a digest tells apart captions that start alike."""
        parts = [name or f"{' '.join(caption.split()[:5])[:40]} {digest(caption)[:4]}"]
        parts += [self.corpus[:30], *(f"{k}={_text(v)[:20]}" for k, v in self.settings.items())]
        stem = "_".join("-".join(re.findall(r"[\w.=-]*\w", part.lower())) for part in parts if part)
        return stem.encode()[:200].decode(errors="ignore")


def _text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


PAGE = Origin()  # `provenance` names its corpus, except inside `drawing`.
CURRENT = ContextVar("origin", default=PAGE)


def origin_of(corpus: str | None = None, settings: Mapping[str, Any] | None = None) -> Origin:
    """The origin of what is being drawn, with any corrections."""
    known = CURRENT.get()
    return Origin(
        known.corpus if corpus is None else corpus, {**known.settings, **(settings or {})}
    )


@contextmanager
def drawing(origin: Origin) -> Iterator[None]:
    """Tables and figures made inside the block come from ``origin``."""
    with CURRENT.set(origin):
        yield


def link(file_name: str, content: bytes | None, label: str | None = None) -> str:
    """A link that saves a file. Without ``content``, the page's script makes it on a click."""
    kind, media = _KINDS[file_name.rpartition(".")[2]]
    address = "#" if content is None else f"data:{media},{quote(content, ',.=:/()')}"
    return f'<a download="{escape(file_name)}" href="{address}">{escape(label or kind)}</a>'


def caption_html(caption: str, name: str | None, origin: Origin, files: Mapping[str, Any]) -> str:
    """A caption with a link for each suffix in ``files``, on a line of their own."""
    stem = origin.file_stem(name, caption)
    links = " ".join(link(f"{stem}.{suffix}", content) for suffix, content in files.items())
    return (
        f'<figcaption><span>{escape(caption)}</span>\n<span class="downloads" '
        f'title="{escape(str(origin))}">{links}</span>\n</figcaption>'
    )


def save(path: FilePath, files: Mapping[str, Any]) -> None:
    """Write what ``files[suffix]()`` returns, for the suffix of ``path``."""
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in files:
        raise ValueError(f"path must end in .{' or .'.join(files)}, not {str(path)!r}")
    with atomic_path(path) as scratch:
        scratch.write_bytes(files[suffix]())
