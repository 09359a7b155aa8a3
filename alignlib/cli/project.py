"""Carry markup, labels or character offsets from sentences to their translations.

SOURCE holds the annotated sentences, and TARGET their translations, one a line. The result is the
translations, annotated in the same form. A span that has no clear place is reported and left out.
"""

import argparse
from functools import partial
from typing import Any

from alignlib._support.files import Outputs
from alignlib.cli import _options
from alignlib.cli._aligning import add_encoder
from alignlib.cli._streams import Input, Output, note

_KINDS = {"jsonl": "offsets", "ndjson": "offsets"} | dict.fromkeys(
    ("conll", "bio", "iob", "iob2"), "bio"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_corpus_arguments(parser)
    _options.add_output(parser)
    parser.add_argument(
        "--spans",
        choices=("markup", "bio", "offsets"),
        help="what SOURCE holds: lines with tags, CoNLL columns, or JSON Lines "
        "(default: bio for .conll and .bio, offsets for .jsonl, or else markup)",
    )
    parser.add_argument(
        "--unplaced", type=Output, metavar="FILE", help="list unplaced spans here, as TSV or CSV"
    )
    group = parser.add_argument_group("links (default: learned from these pairs)")
    links = group.add_mutually_exclusive_group()
    links.add_argument("--model", type=Input, metavar="FILE", help="a model from align --save")
    add_encoder(links)
    links.add_argument("--links", type=Input, metavar="FILE", help="finished links")
    _options.add_link_options(parser, "--links")


def run(arguments: argparse.Namespace) -> None:
    from alignlib.formats.lines import extension
    from alignlib.formats.spreadsheets import start_table, write_rows

    kind = arguments.spans or _KINDS.get(extension(arguments.source), "markup")
    with Outputs() as outputs:
        output = outputs.text(arguments.output)
        report = outputs.text(arguments.unplaced) if arguments.unplaced else None
        carry = {"markup": _markup, "bio": _labels, "offsets": _offsets}[kind]
        lost, placed = [], 0
        for number, (source, found, line) in enumerate(carry(arguments), 1):
            print(line, file=output)
            placed += len(found.spans)
            lost += [(number, source[span.start : span.end], why) for span, why in found.unplaced]
        if not placed and not lost:
            raise ValueError(f"{arguments.source} has no spans as {kind}; --spans says what it has")
        if report:
            header = ["sentence", "span", "reason"]
            write_rows(report, lost, start_table(report, arguments.unplaced, header))
        else:
            for number, text, why in lost:
                note(f"sentence {number}: {text[:60]!r} is not placed: {why}")
    note(f"placed {placed:,} of {placed + len(lost):,} spans")


def _settings(arguments: argparse.Namespace, named: Any = (None, None)) -> dict[str, Any]:
    from alignlib.alignment.aligner import Aligner
    from alignlib.formats.link_files import read_links

    links: Any = Aligner.load(arguments.model) if arguments.model else None
    if arguments.encoder:
        links = Aligner(encoder=arguments.encoder)
    elif arguments.links:
        links = partial(read_links, arguments.links, **_options.link_options(arguments))
    languages = [language or "en" for language in arguments.languages or named]
    return {"links": links, "languages": languages, "tokenize": arguments.tokenize}


def _markup(arguments: argparse.Namespace) -> Any:
    from alignlib.projection import project_markup

    reader = _options.open_corpus(arguments, check=False)
    records = list(reader.records())
    source, target = [r.source for r in records], [r.target for r in records]
    found = project_markup(source, target, **_settings(arguments, reader.languages))
    return zip(source, found, (" ".join(one.text.split("\n")) for one in found), strict=True)


def _beside(arguments: argparse.Namespace, read: Any) -> tuple[list[Any], list[str], Any]:
    """What ``read`` finds in SOURCE, the lines of TARGET, and the settings for them."""
    from alignlib.formats.lines import read_lines
    from alignlib.formats.parallel import named_language

    if arguments.target is None:
        raise ValueError("give the translations as a second file, one a line")
    paths, encoding = (arguments.source, arguments.target), arguments.encoding or "utf-8"
    source, target = list(read(paths[0], encoding)), list(read_lines(paths[1], encoding))
    if len(source) != len(target):
        raise ValueError(
            f"{paths[0]} has {len(source):,} sentences but {paths[1]} has {len(target):,} lines"
        )
    return source, target, _settings(arguments, map(named_language, paths))


def _labels(arguments: argparse.Namespace) -> Any:
    from alignlib.projection import files, project_labels

    rows, target, settings = _beside(arguments, files.read_conll)
    source = [" ".join(tokens) for tokens, _ in rows]
    found = project_labels(source, target, [labels for _, labels in rows], **settings)
    return zip(source, found, map(files.format_conll, found), strict=True)


def _offsets(arguments: argparse.Namespace) -> Any:
    from alignlib.projection import files, project

    records, target, settings = _beside(arguments, files.read_annotated)
    source = [record.fields["text"] for record in records]
    found = project(source, target, [record.spans for record in records], **settings)
    lines = map(files.Annotated.translated, records, found, strict=True)
    return zip(source, found, lines, strict=True)
