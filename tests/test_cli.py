"""What all commands share: start-up, errors, output, limits and Ctrl-C."""

import gzip
import os
import signal
import subprocess
import sys
import time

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
    ("content", "message"), [(None, "No such file"), (b"sch\xf6n\nx\n", "line 1: .*-encoding")]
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


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("align a.en a.de -o ./a.de", "the output ./a.de is also the input a.de"),
        ("align a.en a.de --save a.en", "is also the input a.en"),
        ("align a.en a.de -o out --forward ./out", "is also the output out"),
        ("align a.en a.de --scores -", "only one result can go to standard output"),
        ("lexicon a.en a.de -o a.en", "is also the input"),
        ("phrases a.en a.de a.align --reordering a.align", "is also the input"),
        ("phrases a.en a.de a.align --reordering missing/out", "folder does not exist"),
        ("symmetrize a.align a.align -o a.align", "is also the input"),
        ("symmetrize - -", "only one input can be standard input"),
        ("translate -f a.de a.en -o a.en", "is also the input"),
        ("tune a.en a.de --initial a.align -o a.align", "is also the input"),
        ("align a.en", "give the translations as a second file"),
    ],
)
def test_files_that_clash_are_refused_before_any_is_written(files, capsys, command, message):
    before = {path: path.read_bytes() for path in files.iterdir()}
    assert main(command.split()) == 1
    output, errors = capsys.readouterr()
    assert message in errors and not output
    assert {path: path.read_bytes() for path in files.iterdir()} == before


@posix
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.align a.align >> a.align", "standard output is also the input a.align"),
        ("- /dev/null -o a.align < a.align", "is also standard input"),
        ("a.align a.align >&-", "standard output is closed"),
        ("a.align a.align -o /proc/out", "error: /proc/out: "),
    ],
)
def test_redirections(files, arguments, message):
    command = ["sh", "-c", f'"$@" symmetrize {arguments}', "sh", *ALIGNLIB]
    assert message in subprocess.run(command, capture_output=True, text=True).stderr
    assert (files / "a.align").read_text() == "0-0 1-1\n0-0 1-1\n"


@posix
def test_a_stream_given_by_name_keeps_what_it_holds(files):
    with (files / "log").open("a") as log:
        print("old", file=log, flush=True)
        assert main(["symmetrize", "a.align", "a.align", "-o", f"/dev/fd/{log.fileno()}"]) == 0
    assert (files / "log").read_text() == "old\n0-0 1-1\n0-0 1-1\n"


@posix
def test_a_replaced_file_keeps_its_permissions_whatever_its_name(files):
    private = files / ("n" * 255)
    private.touch(0o600)
    assert main(["symmetrize", "a.align", "a.align", "-o", private.name]) == 0
    assert private.read_text() and private.stat().st_mode & 0o777 == 0o600


def test_a_read_only_file_is_not_replaced(files, monkeypatch, capsys):
    (files / "out").write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # A superuser may write anywhere.
    assert main(["symmetrize", "a.align", "a.align", "-o", "out"]) == 1
    assert "out: Permission denied" in capsys.readouterr().err
    assert (files / "out").read_text() == "old"


def test_the_reordering_table_can_go_to_standard_output(capsys):
    assert main(["phrases", "a.en", "a.de", "a.align", "-o", "out", "--reordering", "-"]) == 0
    assert "cat ||| 猫 ||| 0.6 0.2 0.2 0.6 0.2 0.2\n" in capsys.readouterr().out


@posix
def test_termination_leaves_no_unfinished_file(files):
    before = set(files.iterdir())
    with subprocess.Popen([*ALIGNLIB, "lexicon", "-", "-o", "out"], stdin=subprocess.PIPE) as job:
        while set(files.iterdir()) == before and job.poll() is None:
            time.sleep(0.05)
        job.terminate()
    assert job.returncode == 143
    assert set(files.iterdir()) == before


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_a_lack_of_memory_gives_one_line(monkeypatch, capsys, error):
    def fail(*_):
        raise error

    monkeypatch.setattr("alignlib.alignment.symmetrize_links", fail)
    assert main(["symmetrize", "a.align", "a.align"]) == 1
    assert capsys.readouterr().err == "alignlib: error: not enough memory for this input\n"
