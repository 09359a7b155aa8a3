"""Score links against gold links: precision, recall and alignment error rate, in per cent."""

import argparse
import math
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

from alignlib.cli._options import add_link_options, add_reading_options, link_options, open_corpus
from alignlib.cli._streams import Input

if TYPE_CHECKING:
    from alignlib.text.links import Links

_SUSPICIOUS_GAIN = 0.15  # in AER. Misreading a file that was read correctly only loses.
_ENOUGH_LINKS = 10  # Fewer can gain that much by chance.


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
    add_reading_options(parser)
    add_link_options(parser, "GOLD")


def _check_conventions(
    arguments: argparse.Namespace, links: Links, sure: Links, possible: Links, aer: float
) -> None:
    """Refuse files that seem to number links differently, which neither shows by itself."""
    from alignlib.alignment.evaluation import score_links
    from alignlib.text.links import Links

    def shifted(by: int) -> Links:
        inside = (links.pairs + by >= 0).all(axis=1)
        return Links.from_arrays(links.rows[inside], links.pairs[inside] + by, len(links))

    swap, first = arguments.swap_links, arguments.count_from
    # Each reading, and whether an option has already ruled it out.
    readings = {
        "the two files give opposite sides first; give --swap-links if so, or else "
        "--no-swap-links": (links.swapped(), swap is not None),
        "GOLD counts from 1; give --count-from 1 if so, or else --count-from 0": (
            shifted(1),
            first is not None,
        ),
        "LINKS counts from 1; it is read from 0, so renumber it, or else give GOLD's "
        "--count-from": (shifted(-1), first == 0),
    }
    other, cause = min((score_links(v[0], sure, possible).aer, k) for k, v in readings.items())
    if other < aer - _SUSPICIOUS_GAIN:
        message = f"AER would be {100 * other:.2f}, not {100 * aer:.2f}, if {cause}"
        gained = (aer - other) * (len(links.pairs) + len(sure.pairs)) / 2
        if not readings[cause][1] and (gained >= _ENOUGH_LINKS or (gained > 1.5 and not other)):
            raise ValueError(message)
        warnings.warn(message.partition(";")[0], stacklevel=1)


def run(arguments: argparse.Namespace) -> None:
    from alignlib.alignment.evaluation import score_links
    from alignlib.formats.link_files import fitted_text, read_link_file

    if len(arguments.text or ()) > 2:
        raise ValueError("--text takes one file or two")
    found = read_link_file(arguments.links, encoding=arguments.encoding, evidence=math.inf)
    found = replace(found, has_options=False)
    gold = read_link_file(
        arguments.gold, sentences=found.count, evidence=1, **link_options(arguments)
    )
    count = max(found.count, gold.count)
    if arguments.text:
        arguments.source, arguments.target = [*arguments.text, None][:2]
        count = len(fitted_text(open_corpus(arguments), gold, found))
    found, gold = found.extended(count), gold.extended(count)
    gold.check_count(found)
    if not len(gold.pairs) and not len(found.pairs):
        raise ValueError(f"{gold.name} and {found.name} are empty: they hold no links to score")
    links, (sure, possible) = found.all_links(), gold.gold()
    score = score_links(links, sure, possible)
    _check_conventions(arguments, links, sure, possible, score.aer)
    print(f"precision {100 * score.precision:.2f}")
    print(f"recall {100 * score.recall:.2f}")
    print(f"AER {100 * score.aer:.2f}")
