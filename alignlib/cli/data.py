"""Download and build the book's full-scale corpora.

They go under ALIGNLIB_DATA, or else the user's cache folder. A corpus that is there is left alone.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        metavar="NAME",
        nargs="*",
        help="news-de-en (a download of about 100 MB) or europarl-fr-en (660 MB); default: both",
    )
    parser.add_argument("--list", action="store_true", help="only say which corpora are present")


def run(arguments: argparse.Namespace) -> None:
    from alignlib._support.checks import choice
    from alignlib.corpus.datasets import NAMED, data_folder
    from alignlib.corpus.download import download_corpus

    for name in [choice("NAME", name, NAMED) for name in arguments.names or NAMED]:
        folder = data_folder() / name if arguments.list else download_corpus(name)
        print(name, "present" if folder.is_dir() else "absent", folder, sep="\t", flush=True)
