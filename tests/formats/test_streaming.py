"""Reading in batches, and copying pairs in their file's own form."""

import io
import sys
import tracemalloc

import pytest

from alignlib.corpus import read_parallel
from alignlib.formats.parallel import PairReader
from tests.formats.test_parallel import EXPECTED, FILES
from tests.formats.test_translators_files import CAR, po, tmx


def copied(reader, keep=lambda index: True):
    stream = io.StringIO()
    with reader.copier(stream) as copy:
        for batch in reader.batches(1):
            copy(batch.records if keep(batch.start) else [])
    return stream.getvalue()


def pipe(monkeypatch, text):
    stream = io.BufferedReader(io.BytesIO(text.encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    return stream


@pytest.mark.parametrize("name", FILES)
def test_batches_and_pipes_give_what_a_whole_read_gives(write, monkeypatch, name):
    path, options = write(name, FILES[name]), {"tokenize": True, "lowercase": True}
    whole = PairReader(path, **options)
    pipe(monkeypatch, FILES[name])
    piped = PairReader("-", format=whole.format, rereadable=True, **options)
    batches = list(piped.batches(3))
    assert [batch.start for batch in batches] == [0, 3]
    assert [pair for b in batches for pair in b.text] == list(whole.read()) == list(piped.read())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", FILES)
def test_a_copy_is_unchanged_and_a_part_reads_back(write, name, newline):
    content = FILES[name].replace("\n", newline)
    path = write(name, content)
    assert copied(PairReader(path)).rstrip() == content.rstrip()
    part = write(f"part-{name}", copied(PairReader(path), lambda index: index % 2))
    assert list(read_parallel(part)) == EXPECTED[1::2]


def test_a_copy_declares_the_encoding_that_it_is_in(write):
    plural = 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] "é"\nmsgstr[1] "ü"\n'
    catalogue = write("a.po", po(plural, charset="CP1252").encode("cp1252"))
    assert copied(PairReader(catalogue)) == po(plural)
    memory = write("a.tmx", tmx(CAR, encoding="UTF-16").encode("utf-16"))
    assert copied(PairReader(memory)) == tmx(CAR)
    sheet = write("a.csv", "en,fr\nsummer,été\n".encode("cp1252"))
    assert copied(PairReader(sheet, encoding="cp1252")) == "\ufeffen,fr\nsummer,été\n"


def test_two_files_are_copied_to_two_or_to_one(write):
    paths = write("a", "x  y\nz\n"), write("b", "u\n|||\n")
    reader, streams = PairReader(*paths), (io.StringIO(), io.StringIO())
    with reader.copier(*streams) as copy:
        copy(next(reader.batches()).records)
    assert [stream.getvalue() for stream in streams] == ["x  y\nz\n", "u\n|||\n"]
    assert copied(reader, lambda index: not index) == "x  y ||| u\n"
    with pytest.raises(ValueError, match="b, line 2"):
        copied(reader)


def test_unequal_files_in_batches(write):
    with pytest.raises(ValueError, match="a has 4 lines but .*b has 1"):
        list(PairReader(write("a", "x\n" * 4), write("b", "y\n")).batches())


def test_a_pipe_gives_its_first_batch_before_it_ends(monkeypatch):
    stream = pipe(monkeypatch, "a b ||| c d\n" * 200_000)
    next(PairReader("-").batches(10))
    assert stream.read()


@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "a.csv", "a.tmx"])
def test_memory_does_not_grow_with_the_file(write, name):
    def peak(count):
        row = {"txt": "{0} ||| {0}\n", "tsv": "{0}\t{0}\n", "csv": "{0},{0}\n"}.get(name[2:])
        sentence = "word " * 200
        content = row and row.format(sentence) * count or tmx(*[CAR | {"en": sentence * 2}] * count)
        path = write(name, content)
        tracemalloc.start()
        try:
            assert sum(len(batch.text) for batch in PairReader(path).batches(50)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(500) * 1.3 > peak(2000)


@pytest.mark.parametrize("content", ["", "\n\n", "en\tde\n", "a\t\nb\t\n"])
def test_input_without_pairs_is_refused(write, content):
    path = write("a.tsv", content)
    for whole in (PairReader.read, lambda reader: list(reader.batches())):
        with pytest.raises(ValueError, match="a.tsv: the input is empty"):
            whole(PairReader(path))


def test_two_files_against_the_order_of_their_languages(write):
    with pytest.raises(ValueError, match="in the same order"):
        read_parallel(write("a.en", "a"), write("a.de", "b"), languages=("de", "en"))
