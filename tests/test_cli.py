"""What all commands share: start-up, errors, output, limits and Ctrl-C."""

import gzip
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from alignlib.cli import build_parsers, main

ALIGNLIB = [sys.executable, "-m", "alignlib"]
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and memory limits")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.en").write_text("nice house\nnice cat\n", "utf-8")
    (tmp_path / "a.de").write_text("schönes Haus\nschöne 猫\n", "utf-8")
    (tmp_path / "a.align").write_text("0-0 1-1\n0-0 1-1\n")
    return tmp_path


def test_help_imports_nothing_heavy():
    code = (
        "import sys, alignlib.cli; alignlib.cli.build_parsers(); "
        "print(*{'numpy', 'numba', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


@pytest.mark.parametrize("name", build_parsers()[1])
def test_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: alignlib {name}")


@pytest.mark.parametrize(
    "command",
    [
        "align BAD a.de -o out",
        "lexicon a.en BAD -o out",
        "phrases a.en a.de BAD -o out",
        "score BAD a.align",
        "symmetrize a.align BAD -o out",
        "translate -f BAD a.en -o out",
        "tune BAD a.de -o out",
    ],
)
@pytest.mark.parametrize(
    ("content", "message"), [(None, "No such file"), (b"sch\xf6n\nx\n", "line 1: .*--encoding")]
)
def test_a_bad_file_gives_one_line_and_no_output(files, capsys, command, content, message):
    if content:
        (files / "BAD").write_bytes(content)
    before = set(files.iterdir())
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("alignlib: error: BAD")
    assert all(part in line for part in message.split(".*"))
    assert set(files.iterdir()) == before


def test_a_failure_keeps_the_old_output(files):
    (files / "out").write_text("old")
    (files / "a.align").write_text("0-0 1-1\n0-0 9-9\n")
    assert main(["phrases", "a.en", "a.de", "a.align", "-o", "out"]) == 1
    assert (files / "out").read_text() == "old"


def test_output_is_utf8_in_any_locale_and_gzipped_by_name(files):
    assert main(["phrases", "a.en", "-o", "out.gz", "a.de", "a.align"]) == 0
    written = gzip.decompress((files / "out.gz").read_bytes())
    assert "cat ||| 猫".encode() in written
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    command = [*ALIGNLIB, "phrases", "a.en", "a.de", "a.align"]
    assert subprocess.check_output(command, env=environment) == written


def test_reading_options_reach_the_reader(files, capsys):
    (files / "a.txt").write_text("key;b;a\n1;C'est;It's\n", "utf-16")
    (files / "a.align").write_text("1-1 2-2\n")
    options = "--format csv --columns a b --encoding utf-16 --tokenize --languages en fr"
    assert (
        main(f"phrases a.txt a.align {options} --count-from 1 --links-encoding utf-8".split()) == 0
    )
    assert "\nIt ||| C' ||| " in capsys.readouterr().out


@posix
def test_a_reader_that_leaves_is_no_error(files):
    (files / "long").write_text("0-0 1-1 2-2\n" * 50_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*ALIGNLIB, "symmetrize", "long", "long"], **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


@posix
def test_an_endless_line_is_refused_under_a_memory_cap(files):
    (files / "huge.gz").write_bytes(gzip.compress(b"word " * 2_000_000) * 400)  # 4 GB unpacked
    command = ["sh", "-c", 'ulimit -v 2000000 && exec "$@"', "sh", *ALIGNLIB, "align", "huge.gz"]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 1
    assert "huge.gz, line 1: longer than the limit" in done.stderr


@posix
def test_ctrl_c_stops_a_long_command(files):
    words = np.random.default_rng(0).integers(0, 5000, (2000, 2, 40)).astype(str)
    text = "".join(f"{' '.join(a)} ||| {' '.join(b)}\n" for a, b in words).encode() * 20
    before = set(files.iterdir())
    with subprocess.Popen(
        [*ALIGNLIB, "align", "-", "-o", "out"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(text)
        process.stdin.close()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith(b"alignlib: interrupted\n")
    assert process.returncode == 130
    assert set(files.iterdir()) == before
