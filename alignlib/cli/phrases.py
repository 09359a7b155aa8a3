"""Extract a Moses phrase table from text and its word links.

Each line is: source ||| target ||| p(f|e) lex(f|e) p(e|f) lex(e|f) ||| links ||| counts.
"""

import argparse

from alignlib.cli._options import (
    add_corpus_arguments,
    add_link_options,
    add_output,
    link_options,
    open_output,
    read_corpus,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument("links", metavar="LINKS", help="one line of i-j links for each pair")
    parser.add_argument(
        "--max-length", type=int, default=7, metavar="N", help="words in a phrase (default: 7)"
    )
    parser.add_argument(
        "--reordering", metavar="FILE", help="also write a wbe-msd-bidirectional-fe table here"
    )
    parser.add_argument(
        "--only", metavar="FILE", help="keep just the source phrases that occur in this text"
    )
    add_link_options(parser, "LINKS")
    add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    from alignlib import _checks, phrases
    from alignlib.corpus import ParallelText, Text, read_lines, read_links
    from alignlib.phrases.table import MAX_LENGTH

    _checks.integer("--max-length", arguments.max_length, maximum=MAX_LENGTH)
    text = read_corpus(arguments)
    links = read_links(arguments.links, text, **link_options(arguments))
    text = ParallelText(phrases.escaped(text.source), phrases.escaped(text.target))
    only = None
    if arguments.only:
        only = phrases.escaped(Text.from_sentences(read_lines(arguments.only, arguments.encoding)))
    with open_output(arguments) as output:
        reordering = bool(arguments.reordering)
        table = phrases.phrase_table(text, links, arguments.max_length, reordering, only=only)
        output.writelines(chunk.decode() for chunk in phrases.format_phrase_table(table))
        if reordering:
            phrases.write_reordering_table(table, arguments.reordering)
