"""Score links against gold links: precision, recall and alignment error rate, in per cent."""

import argparse
import warnings
from typing import TYPE_CHECKING

from alignlib.cli._options import add_encoding, add_link_options, link_options
from alignlib.cli._streams import Input

if TYPE_CHECKING:
    from alignlib.corpus import Links

_SUSPICIOUS_GAIN = 0.15  # in AER. Misreading a file that was read correctly only loses.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gold",
        type=Input,
        metavar="GOLD",
        help="i-j lines (i?j or ipj if possible), NAACL rows or GIZA++ A3",
    )
    parser.add_argument(
        "links", type=Input, metavar="LINKS", help="i-j lines counted from 0, as from align"
    )
    parser.add_argument(
        "--text",
        type=Input,
        nargs="+",
        metavar="FILE",
        help="the sentences, in one file or two, to check that all links fall inside them",
    )
    add_encoding(parser)
    add_link_options(parser, "GOLD")


def _check_conventions(links: Links, sure: Links, possible: Links, aer: float) -> None:
    """Warn if the files seem to number links differently, which neither shows by itself."""
    from alignlib.alignment import score_links
    from alignlib.corpus import Links

    def shifted(by: int) -> Links:
        inside = (links.pairs + by >= 0).all(axis=1)
        return Links.from_arrays(links.rows[inside], links.pairs[inside] + by, len(links))

    readings = {
        "the two files give opposite sides first (see --swap-links)": links.swapped(),
        "GOLD counts from 1 (see --count-from)": shifted(1),
        "LINKS counts from 1 (it is read from 0, and --count-from is for GOLD)": shifted(-1),
    }
    other, cause = min((score_links(v, sure, possible).aer, k) for k, v in readings.items())
    if other < aer - _SUSPICIOUS_GAIN:
        warnings.warn(f"AER would be {100 * other:.2f} if {cause}", stacklevel=1)


def run(arguments: argparse.Namespace) -> None:
    from alignlib.alignment import score_links
    from alignlib.corpus import read_gold, read_links, read_parallel
    from alignlib.formats.lines import file_name

    if len(arguments.text or ()) > 2:
        raise ValueError("--text takes one file or two")
    text = read_parallel(*arguments.text, encoding=arguments.encoding) if arguments.text else None
    links = read_links(arguments.links, text, encoding=arguments.encoding, expect_zero=False)
    sure, possible = read_gold(
        arguments.gold, text, sentences=len(links), **link_options(arguments)
    )
    if len(sure) != len(links):
        raise ValueError(
            f"{file_name(arguments.gold)} has {len(sure):,} sentence pairs "
            f"but {file_name(arguments.links)} has {len(links):,}"
        )
    score = score_links(links, sure, possible)
    _check_conventions(links, sure, possible, score.aer)
    print(f"precision {100 * score.precision:.2f}")
    print(f"recall {100 * score.recall:.2f}")
    print(f"AER {100 * score.aer:.2f}")
