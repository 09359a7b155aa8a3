"""Align the words of a parallel text.

Trains on the text itself, and writes one line of i-j links for each pair: the source position,
then the target position, counted from 0.
"""

import argparse
from contextlib import ExitStack

from alignlib._support import checks
from alignlib._support.files import atomic_path
from alignlib.cli._aligning import HEURISTICS, add_keep_case
from alignlib.cli._options import add_corpus_arguments, add_output, read_corpus
from alignlib.cli._streams import Input, Output, open_output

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
    from alignlib.alignment import Aligner
    from alignlib.corpus import format_links

    threshold = checks.number("--threshold", arguments.threshold, maximum=1)
    text = read_corpus(arguments)
    with ExitStack() as stack:
        # Opened before training, so that a wrong path is reported at once.
        output = stack.enter_context(open_output(arguments.output))
        files = {
            name: stack.enter_context(open_output(path))
            for name in _EXTRA_FILES
            if (path := getattr(arguments, name))
        }
        model_path = stack.enter_context(atomic_path(arguments.save)) if arguments.save else None
        if arguments.model is not None:
            aligner = Aligner.load(arguments.model)
        else:
            aligner = Aligner(lowercase=not arguments.keep_case).fit(text)
        if model_path:
            aligner.save(model_path)

        found = aligner.align(
            text, heuristic=arguments.heuristic, threshold=threshold, attach=not arguments.no_attach
        )
        for name in files.keys() & {"forward", "reverse"}:
            links = aligner.align(text, heuristic=name, threshold=threshold).links
            files[name].write(format_links(links))
        if "scores" in files:
            files["scores"].writelines(f"{score:.4f}\n" for score in found.scores)
        if "tokens" in files:
            files["tokens"].writelines(f"{' '.join(s)} ||| {' '.join(t)}\n" for s, t in text)
        if arguments.probabilities:
            for pair in found:
                weighted = zip(pair.links, pair.probabilities or (), strict=True)
                print(*(f"{i}-{j}:{p:.3f}" for (i, j), p in weighted), file=output)
        else:
            output.write(format_links(found.links))
