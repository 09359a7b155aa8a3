"""Score links against gold links: precision, recall and alignment error rate, in per cent."""

import argparse

from alignlib.cli._options import add_encoding, add_link_options, link_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gold", metavar="GOLD", help="i-j lines (i?j or ipj if possible), NAACL rows or GIZA++ A3"
    )
    parser.add_argument("links", metavar="LINKS", help="i-j lines counted from 0, as from align")
    parser.add_argument(
        "--text",
        nargs="+",
        metavar="FILE",
        help="the sentences, in one file or two, to check that all links fall inside them",
    )
    add_encoding(parser)
    add_link_options(parser, "GOLD")


def run(arguments: argparse.Namespace) -> None:
    from alignlib.alignment import score_links
    from alignlib.corpus import read_gold, read_links, read_parallel

    if len(arguments.text or ()) > 2:
        raise ValueError("--text takes one file or two")
    text = read_parallel(*arguments.text, encoding=arguments.encoding) if arguments.text else None
    links = read_links(arguments.links, text, encoding=arguments.encoding, count_from=0)
    sure, possible = read_gold(
        arguments.gold, text, sentences=len(links), **link_options(arguments)
    )
    if len(sure) != len(links):
        raise ValueError(
            f"{arguments.gold} has {len(sure):,} sentence pairs "
            f"but {arguments.links} has {len(links):,}"
        )
    score = score_links(links, sure, possible)
    print(f"precision {100 * score.precision:.2f}")
    print(f"recall {100 * score.recall:.2f}")
    print(f"AER {100 * score.aer:.2f}")
