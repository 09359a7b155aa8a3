import importlib.util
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
from alignlib.metrics import Reference, evaluate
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


def test_a_changed_library_is_a_new_key(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(alignlib.__file__).parent, tmp_path / "alignlib", ignore=ignore)
    code = "from alignlib.experiments.cache import result_path; print(result_path(1))"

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


@pytest.mark.skipif(not importlib.util.find_spec("distributed"), reason="needs dask")
def test_dask_gives_the_same_numbers(tmp_path, monkeypatch):
    from distributed import Client

    corpus = load_corpus("sample")
    training = TrainingSet(corpus.train)
    reference = Reference.of(corpus, training)

    def score(row, lam):
        problem = training.problem(*corpus.dev[row])
        return evaluate(problem.solve("lasso", lam), problem, reference) | {"process": os.getpid()}

    local = grid(score, row=range(3), lam=[1, 4])
    monkeypatch.setenv("ALIGNLIB_CACHE", str(tmp_path))
    with (
        Client(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ),
        joblib.parallel_config(backend="dask"),
    ):
        remote = grid(score, row=range(3), lam=[1, 4])
    assert os.getpid() not in set(remote.pop("process")) and local["F"].max() > 0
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
