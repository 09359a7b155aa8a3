"""The package, installed outside the checkout with no compiler and no extras."""

import os
import shutil
import subprocess
import sys
import venv
from contextlib import chdir

import pytest

from alignlib.cli import build_parsers
from tests.examples import COMMAND_PAGES, ROOT, blocks, run_shell, runs_offline, shell_lines

pytestmark = pytest.mark.packaging


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with the working tree's files, so that building leaves the checkout alone."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    ignore = shutil.ignore_patterns("__pycache__")
    for name in ("alignlib", "tests", "book"):
        shutil.copytree(ROOT / name, folder / name, ignore=ignore)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *step, cwd=folder)
    return folder


def install(requirement, folder):
    """A new environment with the requirement in it. Returns its programs and the package."""
    venv.create(folder / "env", with_pip=True, symlinks=True)
    programs = folder / "env" / "bin"
    pins = ["--constraint", ROOT / "requirements.txt", "--only-binary", ":all:"]
    run(programs / "pip", "install", "--no-compile", *pins, requirement, cwd=folder)
    (package,) = folder.glob("env/lib/*/site-packages/alignlib")
    return programs, package


def files_in(package):
    files = (path for path in package.rglob("*") if path.is_file())
    return {path.relative_to(package) for path in files if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def from_wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--outdir", folder, source, cwd=folder)
    (wheel,) = folder.glob("*-py3-none-any.whl")
    return install(wheel, folder)


def test_the_wheel_holds_the_whole_package_and_no_extras(from_wheel):
    _, package = from_wheel
    assert files_in(package) == files_in(ROOT / "alignlib")
    assert files_in(package.with_name("alignbook")) == files_in(ROOT / "book" / "alignbook")
    assert (package / "py.typed").exists()
    installed = {path.name for path in package.parent.iterdir()}
    assert not installed & {"jupyter_book", "sphinx", "ipywidgets", "sklearn", "tests", "book"}
    assert not installed & {"cvxpy", "dask", "torch"}


def test_the_library_works_without_the_extras(from_wheel, tmp_path):
    programs, _ = from_wheel
    code = """if True:
        import alignlib, alignlib.display, alignlib.experiments, alignlib.metrics
        from alignlib import *
        from alignlib.corpus import load_corpus
        print(ridge([[1.0]], [[2.0]], 1).round(3), lasso([[1.0]], [[2.0]], 1).toarray().round(3))
        print(len(alignlib.display.recorded("published-table-1")))
        try:
            lasso_qp([[1.0]], [[2.0]], 1)
        except ImportError as error:
            print(error)
        try:
            load_corpus("sample")
        except FileNotFoundError as error:
            print(error)
    """
    numbers, rows, extra, advice = run(programs / "python", "-c", code, cwd=tmp_path).splitlines()
    assert numbers == "[[1.]] [[1.5]]"
    assert rows == "24"
    assert ".[cvxpy]" in extra
    assert "plone.app.locales" in advice


def test_every_command_works_from_a_read_only_folder(from_wheel, tmp_path):
    programs, package = from_wheel
    # Permissions don't bind root, but nobody can write below a file.
    for folder in {path.parent for path in package.rglob("*.py")}:
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        (folder / "__pycache__").touch()
    before = set(package.rglob("*"))
    run("chmod", "-R", "a-w", package, cwd=tmp_path)
    own = ("ALIGNLIB_", "NUMBA_CACHE", "PYTHONPATH", "XDG_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    environment["HOME"] = str(tmp_path)
    lines, namespace = [], {}
    try:
        for language, code in (block for page in COMMAND_PAGES for block in blocks(page)):
            if language == "python":  # It makes the input files from the sample, an extra.
                with chdir(tmp_path):
                    exec(code, namespace)
                continue
            for line in filter(runs_offline, shell_lines(code)):
                run_shell(line, tmp_path, programs, environment)
                lines.append(line)
    finally:
        run("chmod", "-R", "u+w", package, cwd=tmp_path)
    assert all(any(f"alignlib {name}" in line for line in lines) for name in build_parsers()[1])
    assert set(package.rglob("*")) == before


def test_a_git_url_installs_the_same_package(source, tmp_path):
    programs, package = install(f"git+{source.as_uri()}", tmp_path)
    assert files_in(package) == files_in(ROOT / "alignlib")
    (tmp_path / "links").write_text("0-0 1-1\n")
    merged = run(programs / "alignlib", "symmetrize", "links", "links", cwd=tmp_path)
    assert merged == "0-0 1-1\n"
