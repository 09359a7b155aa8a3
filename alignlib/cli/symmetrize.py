"""Merge the links of two directions, as fast_align's atools does."""

import argparse
from typing import TYPE_CHECKING, Any

from alignlib._support.files import write_text
from alignlib.cli._aligning import HEURISTICS
from alignlib.cli._options import add_encoding, add_link_options, add_output, link_options
from alignlib.cli._streams import Input, note

if TYPE_CHECKING:
    from alignlib.formats.link_checks import LinkFile

_ENOUGH_LINKS = 5  # Fewer can agree by chance.
_SAMPLE = 50_000  # links


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "forward", type=Input, metavar="FORWARD", help="one line of i-j links for each pair"
    )
    parser.add_argument(
        "reverse", type=Input, metavar="REVERSE", help="likewise, with the same side first"
    )
    parser.add_argument(
        "--heuristic",
        choices=HEURISTICS,
        default="grow-diag-final-and",
        metavar="NAME",
        help=f"{', '.join(HEURISTICS)} (the default)",
    )
    parser.add_argument(
        "--swap-reverse",
        action=argparse.BooleanOptionalAction,
        help="whether REVERSE gives the other side first (default: as A3 files show, or else no)",
    )
    add_encoding(parser)
    add_link_options(parser, "both files")
    add_output(parser)


def _turned(forward: LinkFile, reverse: LinkFile, swap: bool | None) -> LinkFile:
    """``reverse``, with the same side first as ``forward``."""
    import numpy as np

    from alignlib.formats import giza

    if swap is not None:
        return reverse.swapped() if swap else reverse
    if forward.text and reverse.text:
        present: list[Any] = [forward.present, reverse.present]
        shared, ours, theirs = np.intersect1d(*present, return_indices=True)
        first, second = forward.text[ours], reverse.text[theirs]
        if giza.is_reversed(first, second):
            note(f"{reverse.name} is from GIZA++'s other direction, and was turned round")
            reverse, second = reverse.swapped(), second.swapped()
        if (row := giza.first_misfit(first, second)) is not None:
            raise ValueError(f"{forward.name} and {reverse.name} differ in pair {shared[row] + 1}")
        return reverse
    some, others = (
        {
            (r, i, j)
            for r, (i, j) in zip(
                file.rows[:_SAMPLE].tolist(), file.pairs[:_SAMPLE].tolist(), strict=True
            )
            if i != j
        }
        for file in (forward, reverse)
    )
    agree, crossed = len(some & others), len(some & {(row, j, i) for row, i, j in others})
    if crossed > 2 * agree and (crossed >= _ENOUGH_LINKS or crossed == len(some) > 1):
        raise ValueError(
            f"{forward.name} and {reverse.name} seem to give opposite sides first; "
            "give --swap-reverse if so, or else --no-swap-reverse"
        )
    return reverse


def run(arguments: argparse.Namespace) -> None:
    from alignlib.alignment import symmetrize_links
    from alignlib.formats.link_files import format_links, read_link_file

    paths = arguments.forward, arguments.reverse
    forward, reverse = (read_link_file(path, **link_options(arguments)) for path in paths)
    forward, reverse = forward.extended(reverse.count), reverse.extended(forward.count)
    forward.check_count(reverse)
    reverse = _turned(forward, reverse, arguments.swap_reverse)
    merged = symmetrize_links(forward.all_links(), reverse.all_links(), arguments.heuristic)
    with write_text(arguments.output) as output:
        output.write(format_links(merged))
