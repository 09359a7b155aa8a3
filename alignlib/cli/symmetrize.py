"""Merge the links of two directions, as fast_align's atools does."""

import argparse

from alignlib.cli._aligning import HEURISTICS
from alignlib.cli._options import add_encoding, add_link_options, add_output, link_options
from alignlib.cli._streams import Input, open_output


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
    add_encoding(parser)
    add_link_options(parser, "both files")
    add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    from alignlib.alignment import symmetrize_links
    from alignlib.corpus import format_links, read_links
    from alignlib.formats.lines import file_name

    paths = arguments.forward, arguments.reverse
    forward, reverse = (read_links(path, **link_options(arguments)) for path in paths)
    if len(forward) != len(reverse):
        raise ValueError(
            f"{file_name(paths[0])} has {len(forward):,} sentence pairs "
            f"but {file_name(paths[1])} has {len(reverse):,}"
        )
    with open_output(arguments.output) as output:
        output.write(format_links(symmetrize_links(forward, reverse, arguments.heuristic)))
