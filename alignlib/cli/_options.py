"""Options that several commands share."""

import argparse
from typing import TYPE_CHECKING, Any

from alignlib.cli._streams import Input, Output, note

if TYPE_CHECKING:
    from alignlib.formats.parallel import PairReader
    from alignlib.text.sentences import ParallelText

_SIDES = ("SOURCE", "TARGET")


def add_encoding(parser: argparse.ArgumentParser) -> None:
    """Add --encoding."""
    parser.add_argument("--encoding", default="utf-8", help="of the input files (default: utf-8)")


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    """Add SOURCE, an optional TARGET, and the options of `read_corpus`, with --encoding."""
    parser.add_argument(
        "source",
        type=Input,
        metavar="SOURCE",
        help="one sentence a line, or one file with both sides; - is standard input",
    )
    parser.add_argument(
        "target", type=Input, metavar="TARGET", nargs="?", help="the translations of SOURCE"
    )
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `open_corpus`."""
    parser.add_argument(
        "--encoding", help="of the input files (default: as TMX and PO declare, or else utf-8)"
    )
    group = parser.add_argument_group("reading the text")
    group.add_argument(
        "--tokenize",
        action="store_true",
        help="split punctuation from words, and Chinese, Japanese and Thai into characters",
    )
    group.add_argument(
        "--languages",
        nargs=2,
        metavar=_SIDES,
        help="such as en pt-BR: the direction and varieties to read, and the rules of --tokenize",
    )
    group.add_argument(
        "--format",
        choices=("fast_align", "tsv", "csv", "tmx", "po"),
        help="of a single file (default: by its extension, else source ||| target)",
    )
    group.add_argument(
        "--columns", nargs=2, metavar=_SIDES, help="of a table, by name or counted from 1"
    )
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether a table starts with a header (default: if it names languages or sides)",
    )


def open_corpus(arguments: argparse.Namespace, **more: Any) -> PairReader:
    """Open the text that `add_corpus_arguments` describes, and say what was chosen or skipped."""
    from alignlib.formats.parallel import PairReader

    names = ("source", "target", "format", "encoding", "tokenize", "languages", "columns", "header")
    reader = PairReader(**{name: getattr(arguments, name) for name in names}, **more)
    for message in reader.notes:
        note(f"{reader.name}: {message}")
    return reader


def read_corpus(arguments: argparse.Namespace) -> ParallelText:
    """All the pairs of `open_corpus`."""
    return open_corpus(arguments).read()


def add_link_options(parser: argparse.ArgumentParser, what: str = "the links") -> None:
    """Add the options that errors in a file of links name."""
    parser.add_argument("--links-encoding", metavar="NAME", help=f"of {what} (default: --encoding)")
    parser.add_argument(
        "--count-from", type=int, choices=(0, 1), help=f"the first position in {what} (default: 0)"
    )
    parser.add_argument(
        "--swap-links",
        action=argparse.BooleanOptionalAction,
        help=f"whether the target's position comes first in {what}",
    )


def link_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for `read_links` and `read_gold`."""
    return {
        "encoding": arguments.links_encoding or arguments.encoding or "utf-8",
        "count_from": arguments.count_from,
        "swap": bool(arguments.swap_links),
    }


def add_output(parser: argparse.ArgumentParser) -> None:
    """Add -o."""
    parser.add_argument(
        "-o",
        "--output",
        type=Output,
        default="-",
        metavar="FILE",
        help="gzipped if it ends in .gz (default: standard output)",
    )
