"""Translate text with a phrase-based model in Moses' formats.

Writes one translation for each line of input, or an n-best list.
"""

import argparse

from alignlib.cli._options import add_encoding, add_output
from alignlib.cli._streams import Input, check_files, note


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
    parser.add_argument(
        "--model-encoding",
        default="utf-8",
        metavar="NAME",
        help="of the model's files and the weights, which --encoding leaves alone (default: utf-8)",
    )
    add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    from alignlib._support import checks
    from alignlib._support.files import write_text
    from alignlib.formats.lines import file_name, read_lines
    from alignlib.text.sentences import Text
    from alignlib.text.tokenizer import tokenize
    from alignlib.translation.config import read_config
    from alignlib.translation.nbest_file import format_nbest
    from alignlib.translation.system import BEAM, MAX_BEAM, MAX_N, System
    from alignlib.translation.weights import read_weights

    n = 1 if arguments.n_best is None else arguments.n_best
    beam = BEAM if arguments.beam is None else arguments.beam
    checks.integer("--n-best", n, maximum=MAX_N)
    checks.integer("--beam", beam, maximum=MAX_BEAM)
    encoding = arguments.model_encoding
    config = read_config(arguments.config, encoding)
    check_files(arguments, {config.ini, *config.paths.values()} - {arguments.config})
    weights = read_weights(arguments.weights, encoding) if arguments.weights else None
    text = Text.from_sentences(read_lines(arguments.input, arguments.encoding))
    if not len(text):
        empty = f"{file_name(arguments.input)} has no lines to translate"
        if arguments.output != "-":
            raise ValueError(f"{empty}, so {arguments.output} was not written")
        note(empty)
    if arguments.tokenize:
        text = tokenize(text, arguments.language)
    if arguments.lowercase:
        text = text.lowercased()
    with write_text(arguments.output) as output:
        system = System.load(config, only=text, encoding=encoding)
        nbest = system.decode(text, weights, n, beam=beam)
        if arguments.n_best is None:
            output.writelines(" ".join(words) + "\n" for words in nbest.hypotheses)
        else:
            output.writelines(format_nbest(nbest))
