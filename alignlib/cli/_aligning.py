"""What the commands that use an aligner share."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alignlib.alignment import Aligner
    from alignlib.corpus import ParallelText

# Repeated from alignlib.alignment, which is too slow to import for --help.
HEURISTICS = ("intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `aligner_for`."""
    options = parser.add_argument_group("the model").add_mutually_exclusive_group()
    options.add_argument("--model", metavar="FILE", help="use a saved model, and do not train")
    options.add_argument(
        "--keep-case", action="store_true", help="train without lowercasing words internally"
    )


def aligner_for(arguments: argparse.Namespace, text: "ParallelText | None") -> "Aligner":
    """The saved model, or else one trained on ``text``."""
    from alignlib.alignment import Aligner

    if text is None or arguments.model is not None:
        return Aligner.load(arguments.model)
    return Aligner(lowercase=not arguments.keep_case).fit(text)
