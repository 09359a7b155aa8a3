"""Write the bilingual dictionary that the aligner learns from a parallel text.

Each row has a source word, a target word, their expected number of links, and the probability of
each given the other. The table is tab-separated, or CSV for a spreadsheet if -o ends in .csv.
"""

import argparse

from alignlib._support import checks
from alignlib.cli._aligning import add_keep_case
from alignlib.cli._options import add_corpus_arguments, add_output, read_corpus
from alignlib.cli._streams import open_output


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

    checks.number("--min-links", arguments.min_links)
    if arguments.top is not None:
        checks.integer("--top", arguments.top)
    if arguments.model and arguments.target is not None:
        raise ValueError("--model takes one saved model, and no text")
    with open_output(arguments.output) as output:
        if arguments.model:
            aligner = Aligner.load(arguments.source)
        else:
            aligner = Aligner(lowercase=not arguments.keep_case).fit(read_corpus(arguments))
        lexicon = aligner.lexicon(arguments.min_links, arguments.top).round(4)
        if arguments.output.lower().removesuffix(".gz").endswith(".csv"):
            from alignlib.display import table

            # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
            output.write("\ufeff" + table(lexicon, "").csv)
        else:
            for row in [lexicon.columns, *lexicon.itertuples(index=False)]:
                print(*row, sep="\t", file=output)
