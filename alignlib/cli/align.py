"""Align the words of a parallel text.

Trains on the text itself, and writes one line of i-j links for each pair: the source position,
then the target position, counted from 0. With --encoder, a single pair is enough.
"""

import argparse
from collections.abc import Iterable
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from alignlib._support import checks
from alignlib._support.files import Outputs
from alignlib.cli._aligning import HEURISTICS, STREAMED_PAIRS, add_encoder, add_keep_case
from alignlib.cli._options import (
    add_corpus_arguments,
    add_link_options,
    add_output,
    link_options,
    open_corpus,
)
from alignlib.cli._streams import Input, Output

if TYPE_CHECKING:
    from alignlib.alignment.aligner import Aligner
    from alignlib.alignment.results import Alignments
    from alignlib.formats.parallel import Batch
    from alignlib.text.sentences import ParallelText

_EXTRA_FILES = {
    "forward": "also write the forward links, at most one for each target word",
    "reverse": "also write the reverse links, at most one for each source word",
    "scores": "also write a score from 0 to 1 for each pair; low means not a translation",
    "tokens": "also write the tokens that the positions count, as source ||| target",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    add_output(parser)
    model = parser.add_mutually_exclusive_group()
    model.add_argument(
        "--model", type=Input, metavar="FILE", help="use a saved model, and do not train"
    )
    add_keep_case(model)
    add_encoder(parser)
    parser.add_argument(
        "--gold", type=Input, metavar="LINKS", help="links for the first pairs, to learn from"
    )
    add_link_options(parser, "the gold links")
    group = parser.add_argument_group("choosing links")
    group.add_argument(
        "--heuristic",
        choices=("posterior", "forward", "reverse", *HEURISTICS),
        default="posterior",
        metavar="NAME",
        help="posterior (the default, and the most accurate); one direction, forward or reverse; "
        f"or the two merged by {', '.join(HEURISTICS)}",
    )
    group.add_argument(
        "--threshold",
        type=float,
        default=0.5,
        metavar="P",
        help="the probability that a link must pass (default: 0.5)",
    )
    group.add_argument(
        "--no-attach",
        action="store_true",
        help="do not let a word with no counterpart, such as an article, share the next one's link",
    )
    group = parser.add_argument_group("other results")
    group.add_argument("--probabilities", action="store_true", help="write links as i-j:p")
    group.add_argument("--save", type=Output, metavar="FILE", help="keep the model, for --model")
    for name, about in _EXTRA_FILES.items():
        group.add_argument(f"--{name}", type=Output, metavar="FILE", help=about)


def run(arguments: argparse.Namespace) -> None:
    from alignlib._support.progress import progress
    from alignlib.alignment import Aligner
    from alignlib.formats.link_files import format_links

    threshold = checks.number("--threshold", arguments.threshold, maximum=1)
    if arguments.gold is not None and arguments.model is not None:
        raise ValueError("--gold is for training, so it cannot go with --model")
    with Outputs() as outputs:
        # Opened before training, so that a wrong path is reported at once.
        output = outputs.text(arguments.output)
        paths = {name: getattr(arguments, name) for name in _EXTRA_FILES}
        files = {name: outputs.text(path) for name, path in paths.items() if path}
        model_path = outputs.path(arguments.save) if arguments.save else None
        texts: Iterable[ParallelText]
        if arguments.model is not None:
            aligner = Aligner.load(arguments.model, arguments.encoder)
            batches = progress(open_corpus(arguments).batches(STREAMED_PAIRS), "aligning")
            texts = (batch.text for batch in batches)
        else:
            aligner, texts = _trained(arguments)
        if model_path:
            aligner.save(model_path)

        directions = [name for name in ("forward", "reverse") if name in files]
        heuristics, attach = [arguments.heuristic, *directions], not arguments.no_attach
        for found, *others in aligner.stream(texts, heuristics, threshold=threshold, attach=attach):
            output.write(_weighted(found) if arguments.probabilities else format_links(found.links))
            for name, other in zip(directions, others, strict=True):
                files[name].write(format_links(other.links))
            if "scores" in files:
                files["scores"].writelines(f"{score:.4f}\n" for score in found.scores)
            if "tokens" in files:
                lines = (f"{' '.join(s)} ||| {' '.join(t)}\n" for s, t in found.text)
                files["tokens"].writelines(lines)


def _trained(arguments: argparse.Namespace) -> tuple[Aligner, Iterable[ParallelText]]:
    """An aligner that has learned from the text, and the text in parts."""
    from alignlib.alignment.aligner import ENCODER_TRAINING_PAIRS, Aligner
    from alignlib.formats.link_checks import check_fit, check_tokenized
    from alignlib.formats.link_files import read_link_file
    from alignlib.text.sentences import ParallelText

    reader = open_corpus(arguments)
    rest: Iterable[Batch] = ()
    if arguments.encoder is None:
        untokenized = reader.untokenized()
    else:  # It trains on the first pairs only, so the rest can stream.
        rest = reader.batches(STREAMED_PAIRS)
        first = islice(rest, ENCODER_TRAINING_PAIRS // STREAMED_PAIRS)
        untokenized = ParallelText.from_pairs(
            (record.source, record.target) for batch in first for record in batch.records
        )
    text, gold = reader.prepared(untokenized), None
    if arguments.gold is not None:
        found = read_link_file(arguments.gold, evidence=1, **link_options(arguments))
        check_fit(found, text[: found.count])
        gold = found.gold()
        if reader.tokenize and found.text is None:
            check_tokenized(gold[1], untokenized, text, found.name)
    aligner = Aligner(lowercase=not arguments.keep_case, encoder=arguments.encoder)
    return aligner.fit(text, gold=gold), chain([text], (batch.text for batch in rest))


def _weighted(found: Alignments) -> str:
    """A line of ``i-j:p`` links for each pair."""
    columns = *found.links.pairs.T.tolist(), found.probabilities.tolist()
    links = [f"{i}-{j}:{p:.3f}" for i, j, p in zip(*columns, strict=True)]
    return "".join(" ".join(links[a:b]) + "\n" for a, b in pairwise(found.links.offsets))
