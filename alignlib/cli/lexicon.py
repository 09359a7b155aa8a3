"""Write the bilingual dictionary that the aligner learns from a parallel text.

Each row has a source word, a target word, their expected number of links, and the probability of
each given the other. The table is tab-separated, or CSV for a spreadsheet if -o ends in .csv.
"""

import argparse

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
    parser.add_argument(
        "--min-links",
        type=float,
        default=0.5,
        metavar="N",
        help="leave out pairs with fewer expected links (default: 0.5)",
    )
    parser.add_argument("--top", type=int, metavar="N", help="translations for each source word")


def run(arguments: argparse.Namespace) -> None:
    from alignlib.alignment import Aligner
    from alignlib.alignment.screening import one_sided, warn_of_pairs
    from alignlib.formats.spreadsheets import start_table, write_rows

    checks.number("--min-links", arguments.min_links)
    if arguments.top is not None:
        checks.integer("--top", arguments.top)
    if arguments.model and arguments.target is not None:
        raise ValueError("--model takes one saved model, and no text")
    with write_text(arguments.output) as output:
        if arguments.model:
            aligner = Aligner.load(arguments.source)
        else:
            text = read_corpus(arguments)
            warn_of_pairs(one_sided(text), "a side is empty")
            aligner = Aligner(lowercase=not arguments.keep_case).fit(text)
        table = aligner.lexicon(arguments.min_links, arguments.top).round(4)
        delimiter = start_table(output, arguments.output, table.columns)
        write_rows(output, table.itertuples(index=False), delimiter)
