"""Extract a Moses phrase table from text and its word links.

Each line is: source ||| target ||| p(f|e) lex(f|e) p(e|f) lex(e|f) ||| links ||| counts.
"""

import argparse
from contextlib import ExitStack

from alignlib.cli._options import (
    add_corpus_arguments,
    add_link_options,
    add_output,
    link_options,
    read_corpus,
)
from alignlib.cli._streams import Input, Output, open_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument(
        "links", type=Input, metavar="LINKS", help="one line of i-j links for each pair"
    )
    parser.add_argument(
        "--max-length", type=int, default=7, metavar="N", help="words in a phrase (default: 7)"
    )
    parser.add_argument(
        "--reordering",
        type=Output,
        metavar="FILE",
        help="also write a wbe-msd-bidirectional-fe table here",
    )
    parser.add_argument(
        "--only",
        type=Input,
        metavar="FILE",
        help="keep just the source phrases that occur in this text",
    )
    add_link_options(parser, "LINKS")
    add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    from alignlib import phrases
    from alignlib._support import checks
    from alignlib.corpus import ParallelText, Text, read_lines, read_links
    from alignlib.phrases.table import MAX_LENGTH

    checks.integer("--max-length", arguments.max_length, maximum=MAX_LENGTH)
    text = read_corpus(arguments)
    links = read_links(arguments.links, text, **link_options(arguments))
    text = ParallelText(phrases.escaped(text.source), phrases.escaped(text.target))
    only = None
    if arguments.only:
        only = phrases.escaped(Text.from_sentences(read_lines(arguments.only, arguments.encoding)))
    formats = {arguments.output: phrases.format_phrase_table}
    if reordering := bool(arguments.reordering):
        formats[arguments.reordering] = phrases.format_reordering_table
    with ExitStack() as stack:
        # Opened first, so that a wrong path is reported at once.
        files = [stack.enter_context(open_output(path)) for path in formats]
        table = phrases.phrase_table(text, links, arguments.max_length, reordering, only=only)
        for file, chunks in zip(files, formats.values(), strict=True):
            file.writelines(chunk.decode() for chunk in chunks(table))
