"""Write the bilingual dictionary that the aligner learns from a parallel text.

Each row has a source word, a target word, their expected number of links, and the probability of
each given the other. The table is tab-separated, or CSV for a spreadsheet if -o ends in .csv.
With --terms, the rows are terms of several words, such as climate change, best first.
"""

import argparse
import math

from alignlib._support import checks
from alignlib._support.files import write_text
from alignlib.cli._aligning import add_keep_case
from alignlib.cli._options import add_corpus_arguments, add_output, read_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    add_output(parser)
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--model", action="store_true", help="SOURCE is a model from align --save")
    add_keep_case(model)
    parser.add_argument("--terms", action="store_true", help="rank terms of two to four words")
    parser.add_argument(
        "--min-links",
        type=float,
        metavar="N",
        help="leave out pairs with fewer expected links (default: 0.5, or 2 for terms)",
    )
    parser.add_argument(
        "--top", type=int, metavar="N", help="translations of each (default: all, or 1 for terms)"
    )


def run(arguments: argparse.Namespace) -> None:
    from alignlib.alignment import Aligner
    from alignlib.alignment.screening import one_sided, warn_of_pairs
    from alignlib.formats.spreadsheets import start_table, write_rows

    default = 2 if arguments.terms else 0.5
    least = default if arguments.min_links is None else arguments.min_links
    checks.number("--min-links", least)
    if arguments.top is not None:
        checks.integer("--top", arguments.top)
    if arguments.model and arguments.target is not None:
        raise ValueError("--model takes one saved model, and no text")
    if arguments.model and arguments.terms:
        raise ValueError("--terms needs the text, because a model keeps only single words")
    with write_text(arguments.output) as output:
        if arguments.model:
            aligner = Aligner.load(arguments.source)
        else:
            text = read_corpus(arguments)
            warn_of_pairs(one_sided(text), "a side is empty")
            aligner = Aligner(lowercase=not arguments.keep_case).fit(text)
        if arguments.terms:
            from alignlib.phrases import terms

            text = text if arguments.keep_case else text.lowercased()
            links, count = aligner.align(text).links, max(math.ceil(least), 1)
            table = terms(text, links, min_count=count, top=arguments.top or 1)
        else:
            table = aligner.lexicon(least, arguments.top)
        delimiter = start_table(output, arguments.output, table.columns)
        write_rows(output, table.round(4).itertuples(index=False), delimiter)
