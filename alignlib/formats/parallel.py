"""One reader for parallel text in any format."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from alignlib._support.checks import choice
from alignlib._support.files import FilePath
from alignlib.formats import po, tmx
from alignlib.formats.lines import TextFile, extension, line_error
from alignlib.formats.records import Contents, Record
from alignlib.formats.tables import read_table
from alignlib.text.languages import language_code
from alignlib.text.scripts import check_segmented
from alignlib.text.sentences import ParallelText
from alignlib.text.tokenizer import tokenize

FORMATS = ("fast_align", "tsv", "csv", "tmx", "po")
# Files that users bring and that are not read: their extensions, how they start, and the cure.
_UNREAD = {
    "a workbook": ("xls[xmb]?|ods|numbers", rb"PK\x03\x04|\xd0\xcf\x11", "save it as CSV in UTF-8"),
    "XLIFF": (r"\w*xli?f+", rb"\W*(<[?!][^>]*>\s*)*<xliff\b", "export it as TMX"),
    "JSON": ("jsonl?|ndjson", rb'[^\w{]*\{\s*"[^"]*"\s*:', "convert it to CSV or TSV"),
}
_BATCH_CHARACTERS = 4_000_000


def read_parallel(
    source: FilePath,
    target: FilePath | None = None,
    *,
    format: str | None = None,
    encoding: str | None = None,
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
    encoding : str, optional
        The files' encoding. By default it is what a TMX or PO file declares, or else UTF-8.
    tokenize : bool
        Whether to split punctuation from words. Otherwise tokens end only at white space.
    lowercase : bool
        Whether to lowercase the tokens.
    languages : (str, str), optional
        Source and target, such as ``("en", "pt-BR")``. They choose the direction and the varieties
        in a file that names its languages, and the tokeniser's rules. By default the file or its
        name says, or else English.
    columns : (str or int, str or int), optional
        The source and target columns of a table, by name or counted from 1.
    header : bool, optional
        Whether a table's first row is a header. By default it is if it names two languages, or
        source and target. A row that could be either is refused.

    Returns
    -------
    ParallelText
        One pair for each line, row, unit or translated message, including empty ones.
    """
    layout = {"format": format, "columns": columns, "header": header}
    treatment = {"tokenize": tokenize, "lowercase": lowercase, "check": False}
    options: dict[str, Any] = {"encoding": encoding, "languages": languages, **layout, **treatment}
    return PairReader(source, target, **options).read()


class Batch(NamedTuple):
    """Some consecutive pairs: the index of the first, their tokens, and their records."""

    start: int
    text: ParallelText
    records: list[Record]


class PairReader:
    """Reads parallel text whole or in batches, and copies chosen pairs in their file's own form.

    The options are those of `read_parallel`. With ``check``, input that is empty or has no spaces
    between its words is refused. A pipe is read only once, unless ``rereadable`` keeps it on disk.

    Attributes
    ----------
    format : str
        One of `read_parallel`'s, or ``"two files"``.
    languages : list of str or None
        The two languages, where they are known.
    records : callable
        Starts a pass over the pairs as their file has them, with nothing tokenised.
    notes : list of str
        What was chosen or skipped, such as a header and two columns.
    """

    def __init__(
        self,
        source: FilePath,
        target: FilePath | None = None,
        *,
        format: str | None = None,
        encoding: str | None = None,
        tokenize: bool = False,
        lowercase: bool = False,
        languages: Sequence[str] | None = None,
        columns: Sequence[str | int] | None = None,
        header: bool | None = None,
        check: bool = True,
        rereadable: bool = False,
    ) -> None:
        for name, value in (("languages", languages), ("columns", columns)):
            if value is not None and (isinstance(value, str) or len(value) != 2):
                raise ValueError(f"{name} must be a (source, target) pair, not {value!r}")
        if source == target == "-":
            raise ValueError("source and target cannot both be standard input")
        self.tokenize, self._lowercase, self._check = tokenize, lowercase, check
        self._files = [TextFile(path, encoding) for path in (source, target) if path is not None]
        self.name = " and ".join(file.name for file in self._files)
        for file in self._files if format is None else ():
            _refuse_unread(file)
        file = self._files[0]
        if target is not None:
            for option, given in (("format", format), ("columns", columns), ("header", header)):
                if given is not None:
                    raise ValueError(f"{option} (--{option}) is for one file, but two were given")
            self.format, self._contents = "two files", _two_files(self._files, languages)
        else:
            self.format = choice("format", format or format_of(file), FORMATS)
            if self.format in ("tsv", "csv"):
                self._contents = read_table(file, self.format, languages, columns, header)
            elif columns or header:
                raise ValueError(f"columns and header apply to TSV and CSV, not to {file.name}")
            elif self.format == "fast_align":
                self._contents = Contents(partial(_separated, file))
            else:
                _use_declared_encoding(file, self.format, encoding)
                read = tmx.read_tmx if self.format == "tmx" else po.read_po
                self._contents = read(file, languages)
        self.languages: list[str | None] = list(languages or self._contents.languages)
        self.records, self.notes = self._contents.records, self._contents.notes
        for file in self._files:
            file.last_pass = not rereadable

    def read(self) -> ParallelText:
        """All the pairs."""
        return self.prepared(self.untokenized())

    def untokenized(self) -> ParallelText:
        """All the pairs, split only at white space."""
        text = ParallelText.from_pairs(record[1:3] for record in self.records())
        self._check_words(len(text.source.ids), len(text.target.ids))
        return text

    def prepared(self, text: ParallelText, check: bool = True) -> ParallelText:
        """Pairs from `untokenized`, tokenised and lowercased as the options ask."""
        if self.tokenize:
            text = self.tokenized(text)
        elif self._check and check:
            check_segmented(text)
        return text.lowercased() if self._lowercase else text

    def tokenized(self, text: ParallelText) -> ParallelText:
        """Pairs tokenised by the rules of this reader's languages."""
        first, second = (language or "en" for language in self.languages)
        return ParallelText(tokenize(text.source, first), tokenize(text.target, second))

    def batches(self, size: int = 10_000) -> Iterator[Batch]:
        """The pairs, at most ``size`` at a time, and fewer if they are long."""
        records, start, sources, targets = self.records(), 0, 0, 0
        while batch := list(_limited(islice(records, size))):
            text = ParallelText.from_pairs(record[1:3] for record in batch)
            sources, targets = sources + len(text.source.ids), targets + len(text.target.ids)
            yield Batch(start, self.prepared(text, check=not start), batch)
            start += len(batch)
        self._check_words(sources, targets)

    def _check_words(self, sources: int, targets: int) -> None:
        if self._check and not (sources and targets):
            lacking = "source text" if targets else "translations" if sources else "sentence pairs"
            raise ValueError(f"{self.name}: the input is empty: found no {lacking}")

    @contextmanager
    def copier(self, *streams: TextIO) -> Iterator[Callable[[Iterable[Record]], None]]:
        """Yield a function that writes records as they were read, under the file's own header.

        Give a stream for each file that was read, or one for ``source ||| target`` lines.
        """
        last = None

        def copy(records: Iterable[Record]) -> None:
            nonlocal last
            for record in records:
                if len(streams) == 2:
                    for stream, file, side in zip(streams, self._files, record[1:3], strict=True):
                        stream.write(side + file.newline)
                elif self.format == "two files":
                    streams[0].write(_joined(self._files, record) + "\n")
                elif self.format == "tmx":
                    streams[0].write(record.raw)
                elif record.raw is not last or self.format != "po":  # A plural shares its entry.
                    streams[0].write(f"{record.raw}\n".replace("\n", self._files[0].newline))
                last = record.raw

        file = self._files[0]
        if self.format in ("tsv", "csv") and (file.has_bom or file.encoding.lower() != "utf-8"):
            streams[0].write("\ufeff")  # By this, Excel knows UTF-8.
        newline = "\n" if self.format == "tmx" else file.newline
        streams[0].write(self._contents.head.replace("\n", newline))
        yield copy
        streams[0].write(self._contents.tail)


def _limited(records: Iterable[Record]) -> Iterator[Record]:
    characters = 0
    for record in records:
        yield record
        characters += len(record.source) + len(record.target)
        if characters > _BATCH_CHARACTERS:
            return


def _refuse_unread(file: TextFile) -> None:
    start = next(file.chunks(), b"")[:2000]
    for kind, (extensions, signature, cure) in _UNREAD.items():
        named = re.fullmatch(extensions, extension(file.path))
        if named or (re.match(signature, start) and b"|||" not in start):
            raise ValueError(f"{file.name} is {kind}; {cure}, since {kind} is not read")


def format_of(file: TextFile) -> str:
    """The format of a file with both sides, by its extension or else its first lines."""
    if (named := extension(file.path).replace("pot", "po")) in FORMATS:
        return named
    start = "".join(islice(file.lines(), 100))
    return "tsv" if "\t" in start and "|||" not in start else "fast_align"


def _use_declared_encoding(file: TextFile, format: str, given: str | None) -> None:
    """Read a file as it declares, unless an encoding is given and the file is not really UTF."""
    declared = tmx.declared_encoding if format == "tmx" else po.declared_encoding
    file.encoding = declared(b"".join(islice(file.chunks(), 2)))
    if given:
        with suppress(ValueError):
            if file.encoding.lower().startswith("utf"):
                deque(file.decoded(), 0)
                return
        file.encoding = given


def _separated(file: TextFile) -> Iterator[Record]:
    """Pairs from ``source ||| target`` lines. A blank line is an empty pair."""
    for number, line in enumerate(file.lines(), 1):
        source, separator, target = line.partition("|||")
        if "|||" in target or (not separator and line.strip()):
            cause = f"expected one ||| separator, found {line.count('|||')}"
            if number == 1 and not separator:
                cause += "; give the translations as a second file, or this file's --format"
            raise line_error(file.path, number, cause)
        yield Record(number, source.removesuffix(" "), target.removeprefix(" "), line)


def _joined(files: list[TextFile], record: Record) -> str:
    for file, side in zip(files, record[1:3], strict=True):
        if "|||" in side:
            raise line_error(file.path, record.line, "this holds |||, so write two files")
    return f"{record.source} ||| {record.target}"


def named_language(path: FilePath) -> str | None:
    """The language in a name such as ``train.fr``, ``train.tok.fr.gz`` or ``french.txt``."""
    *parts, last = Path(path).name.lower().removesuffix(".gz").split(".")
    # Before the extension, "de-en" would pass for a code with a region, and "tok" is Toki Pona.
    codes = map(language_code, [last, *filter(str.isalpha, reversed(parts))])
    return next((code for code in codes if code and len(code) == 2), None)


def _two_files(files: list[TextFile], languages: Sequence[str] | None) -> Contents:
    named = [named_language(file.path) for file in files]
    if languages and named[0] != named[1] and named[::-1] == [*map(language_code, languages)]:
        raise ValueError(
            f"by their names, {files[0].name} and {files[1].name} hold {named[0]} and {named[1]}; "
            "give the files and --languages in the same order"
        )

    def records() -> Iterator[Record]:
        pairs = enumerate(zip_longest(*(file.lines() for file in files)), 1)
        for number, (source, target) in pairs:
            if source is None or target is None:
                longer = number + sum(1 for _ in pairs)
                first, second = (number - 1, longer) if source is None else (longer, number - 1)
                raise ValueError(
                    f"{files[0].name} has {first:,} lines but {files[1].name} has {second:,}; "
                    "each line must translate the same line of the other file"
                )
            yield Record(number, source, target, "")

    return Contents(records, named)
