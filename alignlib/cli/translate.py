"""Translate text with a phrase-based model in Moses' formats.

Writes one translation for each line of input, or an n-best list.
"""

import argparse

from alignlib.cli._options import add_encoding, add_output
from alignlib.cli._streams import Input, open_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        type=Input,
        metavar="INPUT",
        nargs="?",
        default="-",
        help="one sentence a line, cased as the model is (default: standard input)",
    )
    parser.add_argument(
        "-f",
        "--config",
        type=Input,
        metavar="INI",
        required=True,
        help="a moses.ini, or its folder",
    )
    parser.add_argument(
        "--n-best",
        type=int,
        metavar="N",
        help="write up to N distinct translations of each line, with their features and scores",
    )
    parser.add_argument(
        "--weights",
        type=Input,
        metavar="FILE",
        help="a [weight] section to use, such as tune prints",
    )
    parser.add_argument(
        "--beam", type=int, metavar="N", help="partial translations in a stack (default: 100)"
    )
    parser.add_argument("--tokenize", action="store_true", help="split punctuation from words")
    parser.add_argument("--language", default="en", help="for --tokenize (default: en)")
    parser.add_argument("--lowercase", action="store_true", help="lowercase the input")
    add_encoding(parser)
    add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    from alignlib._support import checks
    from alignlib.corpus import Text, read_lines, tokenize
    from alignlib.translation.system import BEAM, MAX_BEAM, MAX_N, System
    from alignlib.tuning import format_nbest, read_weights

    n = 1 if arguments.n_best is None else arguments.n_best
    beam = BEAM if arguments.beam is None else arguments.beam
    checks.integer("--n-best", n, maximum=MAX_N)
    checks.integer("--beam", beam, maximum=MAX_BEAM)
    weights = read_weights(arguments.weights, arguments.encoding) if arguments.weights else None
    text = Text.from_sentences(read_lines(arguments.input, arguments.encoding))
    if arguments.tokenize:
        text = tokenize(text, arguments.language)
    if arguments.lowercase:
        text = text.lowercased()
    with open_output(arguments.output) as output:
        system = System.load(arguments.config, only=text, encoding=arguments.encoding)
        nbest = system.decode(text, weights, n, beam=beam)
        if arguments.n_best is None:
            output.writelines(" ".join(words) + "\n" for words in nbest.hypotheses)
        else:
            output.writelines(format_nbest(nbest))
