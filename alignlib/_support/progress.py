"""One progress bar for all long work."""

import os
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def building_book() -> bool:
    """Whether this process is a kernel of the book's build, with no reader watching."""
    return "ALIGNLIB_BUILD" in os.environ


def progress[Item](items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar on standard error once ``items`` has taken two seconds."""
    hidden = building_book()
    return tqdm(items, label, total, leave=False, delay=2, mininterval=0.5, disable=hidden)
