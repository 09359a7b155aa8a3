"""What the reader of each format of parallel text gives."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

Pair = tuple[str, str]


class Record(NamedTuple):
    """A pair as its file has it: the line where it starts, its untokenised sides, and its text."""

    line: int
    source: str
    target: str
    raw: str


class Contents(NamedTuple):
    """A pass over a file's records, and all else that was found in it."""

    records: Callable[[], Iterator[Record]]
    languages: Sequence[str | None] = (None, None)
    notes: Sequence[str] = ()  # What was chosen or left out, for the user.
    head: str = ""  # What a copy needs before its records, and after them.
    tail: str = ""
