import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import alignlib
from alignlib._support.kernels import thread_count
from alignlib.corpus import load_corpus
from alignlib.experiments import Interval, cached, grid, paired_bootstrap, remembered, verdict
from alignlib.problem import TrainingSet

NOTEBOOK = """
import functools, uuid
OFFSET = 1
@functools.cache
def helper(x):
    return x + OFFSET
def step(x):
    return {"y": [helper(x) for _ in range(1)][0], "run": uuid.uuid4().hex}
"""


def step_of(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["step"]


@pytest.mark.parametrize("run", [lambda f: cached(f)(1), lambda f: grid(f, x=[1]).loc[0].to_dict()])
def test_results_are_kept_until_anything_they_use_changes(run):
    first = run(step_of(NOTEBOOK))
    assert first["y"] == 2
    assert run(step_of("\n\n" + NOTEBOOK)) == first
    assert run(step_of(NOTEBOOK.replace("OFFSET = 1", "OFFSET = 5")))["y"] == 6
    assert run(step_of(NOTEBOOK.replace("x + OFFSET", "x - OFFSET")))["y"] == 0


@pytest.mark.parametrize("keep", [cached, remembered])
def test_a_changed_array_is_a_new_key(keep):
    data = np.arange(5000.0)
    total = keep(lambda: (data.sum(), os.urandom(8)))
    before = total()
    assert total() == before
    data[2500] += 1
    assert total()[0] == before[0] + 1


def in_a_grid(function):
    return lambda: grid(lambda x: {"y": function()}, x=[1])["y"][0]


KEEPERS = pytest.mark.parametrize("keep", [cached, remembered, in_a_grid])


@KEEPERS
def test_two_corpora_share_one_cache(keep, monkeypatch):
    name = keep(lambda: f"{load_corpus().name} {os.urandom(8).hex()}")
    seen = []
    for corpus in ["sample", "sample-fr-en"] * 2:
        monkeypatch.setenv("ALIGNLIB_CORPUS", corpus)
        seen.append(name())
    assert [text.split()[0] for text in seen[:2]] == ["sample", "sample-fr-en"]
    assert seen[2:] == seen[:2]


@KEEPERS
def test_a_corpus_that_is_edited_is_read_again(keep, write, monkeypatch):
    size = keep(lambda: len(load_corpus().train))
    sizes = []
    for count in 400, 500:
        path = write("own.txt", "".join(f"a b{n} c ||| d e{n} f\n" for n in range(count)))
        monkeypatch.setenv("ALIGNLIB_CORPUS", str(path))
        sizes.append(size())
        assert sizes[-1] == len(load_corpus().train)
    assert sizes[0] < sizes[1]


@KEEPERS
@pytest.mark.parametrize("inner", [lambda function: function, cached, in_a_grid])
def test_a_result_expires_with_the_files_that_it_read(keep, inner, write, tmp_path):
    read = inner(lambda: sum(int(path.read_text()) for path in tmp_path.glob("*.txt")))
    write("a.txt", "1")
    read()  # So that the outer function may open nothing itself.
    total = keep(lambda: f"{read()} {os.urandom(8).hex()}")
    assert total() == total()
    write("a.txt", "2")
    assert total().split()[0] == "2"
    write("b.txt", "3")
    assert total().split()[0] == "5"


@pytest.mark.parametrize(
    "source",
    [
        "import mine\ndef step(x): return mine.value()",
        "def step(x):\n    from mine import value\n    return value()",
        "import os\ndef step(x): return int(os.environ['ANSWER'])",
        """
from dataclasses import dataclass
@dataclass
class Base:
    size: int = 0
    @staticmethod
    def value(): return ANSWER_HERE
class Mine(Base): pass
def step(x): return Mine().value()
""",
    ],
)
def test_the_readers_modules_classes_and_variables_count(source, write, tmp_path):
    def run(answer):
        write("mine.py", f"def value(): return {answer}")
        code = source.replace("ANSWER_HERE", answer)
        code += "\nfrom alignlib.experiments import cached\nprint(cached(step)(1))"
        environment = os.environ | {"ANSWER": answer}
        return subprocess.check_output([sys.executable, write("run.py", code)], env=environment)

    assert [int(run(answer)) for answer in ("1", "22")] == [1, 22]


@pytest.mark.parametrize("keep", [cached, in_a_grid])
def test_a_damaged_or_unwritable_cache_only_costs_time(keep, tmp_path, monkeypatch):
    monkeypatch.setenv("ALIGNLIB_CACHE", str(tmp_path))
    word = keep(lambda: "right")
    word()
    (path,) = tmp_path.glob("results/*/*")
    whole = path.read_bytes()
    for damaged in b"", whole[:-9], whole.replace(b"right", b"wrong"):
        path.write_bytes(damaged)
        assert word() == "right" and path.read_bytes() == whole
    monkeypatch.setenv("ALIGNLIB_CACHE", str(path / "below a file"))
    assert word() == "right"


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_can_run_its_own_parallel_code():
    code = """if True:
        import multiprocessing, numba, numpy as np, alignlib
        mine = numba.njit(parallel=True)(lambda values: values.sum())
        alignlib.lasso(np.eye(3), np.eye(3), 0.1)
        child = multiprocessing.get_context("fork").Process(target=mine, args=[np.ones(9)])
        child.start(), child.join()
        print(child.exitcode)
    """
    assert subprocess.check_output([sys.executable, "-c", code]) == b"0\n"


def test_a_changed_library_is_a_new_key(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(alignlib.__file__).parent, tmp_path / "alignlib", ignore=ignore)
    code = "from alignlib._cache import result_path; print(result_path(1))"

    def key():
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)

    before = key()
    assert key() == before
    with open(tmp_path / "alignlib" / "metrics.py", "a") as source:
        source.write("# edited\n")
    assert key() != before


def test_compiled_code_follows_a_callee_in_another_file(tmp_path):
    head = "from alignlib._support.kernels import kernel\n"
    (tmp_path / "outer.py").write_text(head + "from inner import g\n@kernel\ndef f(): return g()")
    for answer in (1, 22):
        (tmp_path / "inner.py").write_text(head + f"@kernel\ndef g(): return {answer}")
        command = [sys.executable, "-c", "import outer; print(outer.f())"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == answer


def test_grid_crosses_its_axes_and_keeps_finished_points():
    def step(a, b, name):
        if a == 3:
            raise ArithmeticError
        return [{"sign": sign, "y": sign * a * b, "run": os.urandom(8)} for sign in (1, -1)]

    results = grid(step, a=[1, 2], b=range(10, 12), name="fixed")
    assert list(results) == ["a", "b", "name", "sign", "y", "run"]
    assert results["y"].tolist() == [10, -10, 11, -11, 20, -20, 22, -22]
    with pytest.raises(ArithmeticError):
        grid(step, a=[1, 3], b=10, name="fixed")
    assert grid(step, a=1, b=10, name="fixed")["run"][0] == results["run"][0]


@pytest.mark.skipif(thread_count() < 2, reason="needs two threads")
def test_grid_runs_points_side_by_side_unless_told_not_to():
    class Meeting(threading.Barrier):
        fingerprint = "a barrier"

    meeting = Meeting(2, timeout=60)
    assert set(grid(lambda x: {"arrival": meeting.wait()}, x=[1, 2])["arrival"]) == {0, 1}
    with joblib.parallel_config(n_jobs=1):
        alone = grid(lambda x: {"thread": threading.get_ident()}, x=[1, 2])
    assert set(alone["thread"]) == {threading.get_ident()}


def test_dask_gives_the_same_numbers(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    corpus = load_corpus("sample")
    training = TrainingSet(corpus.train)

    def links(row, lam):
        problem = training.problem(*corpus.dev[row])
        return {"sum": alignlib.lasso(problem.X, problem.Y, lam).sum(), "process": os.getpid()}

    local = grid(links, row=range(3), lam=[1, 4])
    monkeypatch.setenv("ALIGNLIB_CACHE", str(tmp_path))
    cluster = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(**cluster, timeout=600), joblib.parallel_config(backend="dask"):
        remote = grid(links, row=range(3), lam=[1, 4])
    assert os.getpid() not in set(remote.pop("process")) and local["sum"].max() > 0
    pd.testing.assert_frame_equal(local.drop(columns="process"), remote, check_exact=True)


def test_bootstrap_agrees_with_scipy():
    a, b = np.random.default_rng(1).normal(size=(2, 200))
    ours = paired_bootstrap(a, b, resamples=20000)
    theirs = stats.bootstrap([a - b], np.mean, method="percentile", random_state=2)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.01)
    with pytest.raises(ValueError, match="a and b"):
        paired_bootstrap(a, b[:5])


def test_verdicts():
    up, flat, down = Interval(2, 1, 3), Interval(1, -1, 3), Interval(-2, -3, -1)
    assert verdict(up, up) == "holds"
    assert verdict(up, flat) == verdict(paired_bootstrap([1])) == "unclear"
    assert verdict(up, flat, down) == "doesn't hold"
    assert f"{flat:+.1f}" == "+1.0 [-1.0, +3.0]"
    assert "-" not in f"{Interval(-0.01, -0.02, 0):.1f}"
