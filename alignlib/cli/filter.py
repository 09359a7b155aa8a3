"""Keep the pairs of a parallel text that are translations, and write them unchanged.

Drops untranslated copies, pairs that do not match, and pairs with a side cut short. One file comes
out in its own form, and two as source ||| target lines unless --target-output is given.
"""

import argparse
from collections.abc import Iterable

from alignlib._support import checks
from alignlib._support.files import Outputs
from alignlib.cli._aligning import STREAMED_PAIRS, add_encoder
from alignlib.cli._options import add_corpus_arguments, add_output, open_corpus
from alignlib.cli._streams import Input, Output, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    add_output(parser)
    parser.add_argument(
        "--target-output", type=Output, metavar="FILE", help="for TARGET's lines; -o gets SOURCE's"
    )
    parser.add_argument(
        "--rejected", type=Output, metavar="FILE", help="a table of the other pairs, with reasons"
    )
    parser.add_argument(
        "--threshold",
        type=float,
        default=0.69,
        metavar="Q",
        help="the quality that a pair must reach, where a typical pair has 1 (default: 0.69)",
    )
    parser.add_argument(
        "--model",
        type=Input,
        metavar="FILE",
        help="use a saved model, and do not train",
    )
    add_encoder(parser)


def run(arguments: argparse.Namespace) -> None:
    from alignlib._support.progress import progress
    from alignlib.alignment import Aligner, filter_pairs
    from alignlib.formats.lines import listed
    from alignlib.formats.spreadsheets import start_table, write_rows
    from alignlib.text.sentences import ParallelText

    threshold = checks.number("--threshold", arguments.threshold, maximum=1)
    if arguments.target_output and arguments.target is None:
        raise ValueError("--target-output is for a text in two files")
    with Outputs() as outputs:
        streams = [outputs.text(p) for p in (arguments.output, arguments.target_output) if p]
        rejected = arguments.rejected and outputs.text(arguments.rejected)
        reader = open_corpus(arguments, rereadable=True)
        texts: Iterable[ParallelText]
        if arguments.model:
            texts = (batch.text for batch in progress(reader.batches(STREAMED_PAIRS), "scoring"))
            aligner = Aligner.load(arguments.model, arguments.encoder)
        else:
            texts = [text := reader.read()]
            aligner = Aligner(encoder=arguments.encoder).fit(text)
        verdicts = filter_pairs(texts, aligner, threshold)
        kept, reasons, quality = verdicts.kept, verdicts.reasons, verdicts.quality.round(3)
        header = ["line", "reason", "quality", "source", "target"]
        delimiter = start_table(rejected, arguments.rejected, header) if rejected else ""
        with reader.copier(*streams) as copy:
            for n, record in enumerate(reader.records()):
                if kept[n]:
                    copy([record])
                elif rejected:
                    row = record.line, reasons[n], quality[n], record.source, record.target
                    write_rows(rejected, [row], delimiter)
    note(f"kept {kept.sum():,} of {len(kept):,} pairs")
    for reason in sorted(set(reasons[~kept])):
        numbers = (reasons == reason).nonzero()[0] + 1
        which = "" if rejected else f", counted from 1: {listed(numbers.tolist(), 10)}"
        note(f"dropped {len(numbers):,} for the reason '{reason}'{which}")
    if not rejected and not kept.all():
        note("--rejected FILE lists them all")
