"""One reader for parallel text in any format."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from alignlib._support.checks import choice
from alignlib._support.files import FilePath
from alignlib.formats.lines import file_name, read_lines
from alignlib.formats.memories import po_pairs, tmx_pairs
from alignlib.formats.tables import Pair, csv_rows, separated_pairs, table_pairs, tsv_rows
from alignlib.text import tokenizer
from alignlib.text.languages import language_code
from alignlib.text.sentences import ParallelText, Text

FORMATS = ("fast_align", "tsv", "csv", "tmx", "po")


def read_parallel(
    source: FilePath,
    target: FilePath | None = None,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    tokenize: bool = False,
    lowercase: bool = False,
    languages: Sequence[str] | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
) -> ParallelText:
    """Read sentence pairs from two files of lines, or from one file that holds both sides.

    Parameters
    ----------
    source, target : path
        Two files with one sentence a line, or only ``source``. Either may be gzipped or a pipe,
        and ``"-"`` is standard input.
    format : {"fast_align", "tsv", "csv", "tmx", "po"}, optional
        The format of a single file. By default its extension says. Any other file holds
        ``source ||| target`` lines (``"fast_align"``), or TSV if it has tabs and no ``|||``.
    encoding : str
        The files' encoding. A TMX file declares its own.
    tokenize : bool
        Whether to split punctuation from words. Otherwise tokens end only at white space.
    lowercase : bool
        Whether to lowercase the tokens.
    languages : (str, str), optional
        Source and target codes, such as ``("en", "de")``, for the tokeniser and to choose among a
        file's languages. By default the file's header or extension says, or else English.
    columns : (str or int, str or int), optional
        The source and target columns of a table, by name or counted from 1.
    header : bool, optional
        Whether a table's first row is a header. By default it is if it names two languages, or
        source and target.

    Returns
    -------
    ParallelText
        One pair for each line, row, unit or translated message, including empty ones.
    """
    text, _ = read_with_languages(
        source,
        target,
        format=format,
        encoding=encoding,
        tokenize=tokenize,
        languages=languages,
        columns=columns,
        header=header,
    )
    return text.lowercased() if lowercase else text


def read_with_languages(
    source: FilePath,
    target: FilePath | None = None,
    *,
    encoding: str = "utf-8",
    tokenize: bool = False,
    languages: Sequence[str] | None = None,
    **layout: Any,
) -> tuple[ParallelText, list[str | None]]:
    """As `read_parallel`, with the codes of the two languages where they are known."""
    for name, value in (("languages", languages), ("columns", layout.get("columns"))):
        if value is not None and (isinstance(value, str) or len(value) != 2):
            raise ValueError(f"{name} must be a (source, target) pair, not {value!r}")
    labels: Sequence[str | None]
    if target is None:
        pairs, labels = _read_one_file(source, encoding, languages, **layout)
        text = ParallelText.from_pairs(pairs)
    else:
        for name, value in layout.items():
            if value is not None:
                raise ValueError(f"{name} (--{name}) applies to one file, but two were given")
        text = _read_two_files(source, target, encoding)
        labels = [_named_language(source), _named_language(target)]
    if tokenize:
        first, second = (label or "en" for label in languages or labels)
        text = ParallelText(
            tokenizer.tokenize(text.source, first), tokenizer.tokenize(text.target, second)
        )
    return text, list(languages or labels)


def _extension(path: FilePath) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix[1:]


def _named_language(path: FilePath) -> str | None:
    """The language in a name such as ``train.fr``, ``train.tok.fr.gz`` or ``french.txt``."""
    *parts, last = Path(path).name.lower().removesuffix(".gz").split(".")
    # Before the extension, "de-en" or "my_text" would pass for a code with a region.
    codes = map(language_code, [last, *filter(str.isalpha, reversed(parts))])
    return next(filter(None, codes), None)


def _read_two_files(source: FilePath, target: FilePath, encoding: str) -> ParallelText:
    if source == target == "-":
        raise ValueError("source and target cannot both be standard input")
    first, second = (Text.from_sentences(read_lines(path, encoding)) for path in (source, target))
    if len(first) != len(second):
        raise ValueError(
            f"{file_name(source)} has {len(first):,} lines but {file_name(target)} has "
            f"{len(second):,}; each line must translate the same line of the other file"
        )
    return ParallelText(first, second)


def _read_one_file(
    path: FilePath,
    encoding: str,
    languages: Sequence[str] | None,
    format: str | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
) -> tuple[Iterable[Pair], Sequence[str | None]]:
    if _extension(path) in ("xlsx", "xls", "ods"):
        raise ValueError(f"{file_name(path)} is a workbook; save it as CSV in UTF-8")
    if format is None and _extension(path) in FORMATS:
        format = _extension(path)
    lines: Iterable[str] = read_lines(path, encoding)
    if format is None:
        head = list(islice(lines, 100))
        lines, start = chain(head, lines), "".join(head)
        format = "tsv" if "\t" in start and "|||" not in start else "fast_align"
    if choice("format", format, FORMATS) in ("tsv", "csv"):
        rows = tsv_rows(path, lines) if format == "tsv" else csv_rows(path, lines)
        return table_pairs(path, rows, columns, header, languages)
    if columns or header:
        raise ValueError(f"columns and header apply to TSV and CSV, not to {file_name(path)}")
    if format == "tmx":
        return tmx_pairs(path, languages)
    if format == "po":
        return po_pairs(path, lines)
    return separated_pairs(path, lines), [None, None]
