"""What the commands for word links share."""

import argparse

# Repeated from alignlib.alignment, which is too slow to import for --help.
HEURISTICS = ("intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and")
STREAMED_PAIRS = 10_000  # Read at a time, when there is nothing to train.


def add_keep_case(group: argparse._ActionsContainer) -> None:
    """Add --keep-case."""
    group.add_argument(
        "--keep-case", action="store_true", help="train without lowercasing words internally"
    )


def add_encoder(group: argparse._ActionsContainer) -> None:
    """Add --encoder."""
    group.add_argument(
        "--encoder",
        metavar="NAME",
        help="also use a pretrained encoder: a folder, or a Hugging Face name such as "
        "sentence-transformers/LaBSE. More accurate, and much slower",
    )
