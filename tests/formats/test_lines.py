import gzip
import io
import os
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.corpus import read_lines
from alignlib.formats import lines

LINES = ["das Haus", "", "schön 猫"]
CLEAN = "das Haus\n\nschön 猫\n".encode()
SAVED = {
    "clean": CLEAN,
    "bom": b"\xef\xbb\xbf" + CLEAN,
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "no final newline": CLEAN[:-1],
    "two files with boms, joined": b"\xef\xbb\xbf" + CLEAN.replace(b"\n\n", b"\n\n\xef\xbb\xbf"),
    "gzip": gzip.compress(CLEAN),
    "gzip in two members": gzip.compress(CLEAN[:4]) + gzip.compress(CLEAN[4:]),
}


@pytest.mark.parametrize("chunk", [1, 2, 1 << 18])
@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_as_the_clean_file(write, monkeypatch, form, chunk):
    monkeypatch.setattr(lines, "_CHUNK", chunk)
    assert list(read_lines(write("text", SAVED[form]))) == LINES


@pytest.mark.parametrize("form", ["crlf", "gzip"])
def test_standard_input(monkeypatch, form):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(SAVED[form]))))
    assert list(read_lines("-")) == LINES


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(SAVED["gzip"],)).start()
    assert list(read_lines(pipe)) == LINES


@pytest.mark.parametrize("inside", ["\r", "\u2028", "\x85", "\f", "\v", "\x1c"])
def test_only_a_line_feed_ends_a_line(write, inside):
    assert list(read_lines(write("text", f"a{inside}b\nc\n"))) == [f"a{inside}b", "c"]


def test_any_lines_survive(write):
    @given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n\r\0\x1f\ufeff"))))
    def check(written):
        assert list(read_lines(write("text", "".join(f"{s}\n" for s in written)))) == written

    check()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-32"])
def test_other_encodings_need_the_option(write, encoding):
    path = write("text", "one\ntwo\nschön\n".encode(encoding))
    with pytest.raises(ValueError, match=r"text, line \d: not utf-8.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, encoding)) == ["one", "two", "schön"]


def test_a_bad_byte_is_placed_far_into_a_file(write):
    with pytest.raises(ValueError, match="line 100001: "):
        list(read_lines(write("text", "schön\n".encode() * 100_000 + b"sch\xf6n\n")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(CLEAN)[:-6], "text: damaged or cut-off gzip"),
        (b"a\rb\rc\r", "line 1: lines end in CR alone"),
        (b"a\n" + b"x " * 600_000 + b"\n", "line 2: longer than the limit of 1,000,000"),
        (gzip.compress(b"x" * 30_000_000, 1), "line 1: longer than the limit"),
        (CLEAN + "猫".encode()[:2], "line 4: not utf-8"),
    ],
    ids=["cut gzip", "old Mac", "long line", "endless line", "cut character"],
)
def test_refusals(write, content, message):
    with pytest.raises(ValueError, match=message):
        list(read_lines(write("text", content)))


@pytest.mark.parametrize("encoding", ["utf-9", "hex"])
def test_unknown_encoding(write, encoding):
    with pytest.raises(ValueError, match="--encoding"):
        list(read_lines(write("text", "a"), encoding))
