"""Extract a Moses phrase table from text and its word links.

Each line is: source ||| target ||| p(f|e) lex(f|e) p(e|f) lex(e|f) ||| links ||| counts.
"""

import argparse

from alignlib.cli._options import (
    add_corpus_arguments,
    add_link_options,
    add_output,
    link_options,
    open_corpus,
)
from alignlib.cli._streams import Input, Output, note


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
    import numpy as np

    from alignlib._support import checks
    from alignlib._support.files import Outputs
    from alignlib._support.kernels import on_one_thread
    from alignlib.formats.lines import listed, read_lines
    from alignlib.formats.link_files import fitted_text, read_link_file
    from alignlib.phrases.escaping import escaped
    from alignlib.phrases.files import format_in_parts
    from alignlib.phrases.scoring import Scorer
    from alignlib.phrases.table import MAX_LENGTH
    from alignlib.text.joining import concatenated
    from alignlib.text.sentences import ParallelText, Text
    from alignlib.text.tokenizer import tokenize

    checks.integer("--max-length", arguments.max_length, maximum=MAX_LENGTH)
    with Outputs() as outputs:
        files = [outputs.text(path) for path in (arguments.output, arguments.reordering) if path]
        reader = open_corpus(arguments)
        found = read_link_file(arguments.links, **link_options(arguments))
        text = fitted_text(reader, found)
        links, only = found.extended(len(text)).all_links(), None
        if arguments.only:
            only = Text.from_sentences(read_lines(arguments.only, arguments.encoding))
            if arguments.tokenize:  # It may be raw, as the corpus is, or tokenised already.
                only = concatenated([only, tokenize(only, reader.languages[0] or "en")])
            only = escaped(only)
        text = ParallelText(escaped(text.source), escaped(text.target))
        # What other threads free stays reserved for them, and would add 40 MB to the peak.
        scorer = on_one_thread(Scorer, text, links, arguments.max_length, len(files) > 1, only)
        written = 0
        for part in format_in_parts(scorer):
            for file, chunk in zip(files, part, strict=True):
                written += file.write(chunk.decode())
        if not written:
            wanted = f" for the text in {arguments.only}" if arguments.only else ""
            raise ValueError(f"the links in {arguments.links} give no phrase pairs{wanted}")
    if len(unlinked := np.flatnonzero(np.diff(links.offsets) == 0)):
        note(f"pairs that have no links gave no phrases: {listed(unlinked + 1)}")
