"""The README and the reference say what the package does."""

import re
import shlex
import shutil
import sys
import tomllib
from contextlib import chdir
from importlib import import_module
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from alignlib import __version__
from alignlib.cli import build_parsers
from alignlib.corpus import load_corpus
from tests.examples import (
    COMMAND_PAGES,
    COMMANDS_PAGE,
    PAGES,
    ROOT,
    blocks,
    run_shell,
    runs_offline,
    shell_lines,
)

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PARSER, COMMANDS = build_parsers()


def check_without_running(line):
    for target in re.findall(r"\bmake ([a-z-]+)", line):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8"), line
    for extra in re.findall(r"\.\[(\w+)\]", line):
        assert extra in PROJECT["optional-dependencies"], line
    if line.startswith("alignlib "):
        PARSER.parse_args(shlex.split(line)[1:])
    if setting := re.match(r"ALIGNLIB_CORPUS=(corpus\S+)", line):
        assert len(load_corpus(setting[1]).train) > 1000


def run_page(page, folder):
    namespace = {}
    with chdir(folder):
        for language, code in blocks(page):
            if language == "python":
                exec(compile(code, str(page), "exec"), namespace)
                continue
            for line in shell_lines(code):
                if runs_offline(line):
                    run_shell(line, folder, Path(sys.executable).parent)
                else:
                    check_without_running(line)


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    """The folder as the page on the command line leaves it. Other pages use its files."""
    folder = tmp_path_factory.mktemp("examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALIGNLIB_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
        for page in COMMAND_PAGES:
            run_page(page, folder)
    return folder


def test_the_command_examples_give_results(example_files):
    assert all(path.stat().st_size for path in example_files.iterdir())
    lines = [(example_files / f"corpus.{end}").read_bytes().count(b"\n") for end in ("en", "align")]
    assert lines[0] == lines[1] > 1000


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page not in COMMAND_PAGES and blocks(page)],
    ids=lambda p: p.name,
)
def test_examples_run(page, example_files, tmp_path):
    run_page(page, shutil.copytree(example_files, tmp_path / "examples"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    page = "".join(page.read_text("utf-8") for page in COMMAND_PAGES)
    assert f"alignlib {name}" in page
    options = set(re.findall(r"--[a-z][a-z-]+", COMMANDS[name].format_help())) - {"--help"}
    assert options <= set(re.findall(r"--[a-z][a-z-]+", page))


def test_every_documented_option_exists():
    helps = " ".join(parser.format_help() for parser in [PARSER, *COMMANDS.values()])
    for page in [*COMMAND_PAGES, COMMANDS_PAGE.with_name("formats.md")]:
        named = re.findall(r"--[a-z][a-z-]+", page.read_text("utf-8"))
        assert set(named) <= set(re.findall(r"--[a-z][a-z-]+", helps))


def test_every_public_module_is_in_the_api_reference_with_docstrings():
    page = "".join(page.read_text("utf-8") for page in PAGES if page.parent.name == "api")
    public = {path.stem for path in (ROOT / "alignlib").glob("[a-z]*") if path.suffix != ".typed"}
    for name in public - {"cli", "formats", "text"}:
        assert f"automodule:: alignlib.{name}\n" in page
        module = import_module(f"alignlib.{name}")
        members = (getattr(module, member) for member in getattr(module, "__all__", ()))
        assert not [member for member in members if callable(member) and not member.__doc__]


def test_the_pins_satisfy_the_declared_dependencies():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    versions = {canonicalize_name(pin.name): str(pin.specifier).lstrip("=") for pin in pins}
    extras = (
        PROJECT["optional-dependencies"][name]
        for name in ("book", "cvxpy", "dask", "sample", "sklearn", "test")
    )
    for needed in map(Requirement, sum(extras, PROJECT["dependencies"])):
        if needed.name != "alignlib":
            assert versions[canonicalize_name(needed.name)] in needed.specifier
    assert PROJECT["version"] == __version__
