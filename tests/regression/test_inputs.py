import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from alignlib import regression
from alignlib.regression import (
    lam_max,
    lasso,
    lasso_path,
    ridge,
    stagewise,
    stagewise_path,
)
from tests.regression.conftest import lasso_qp

pytestmark = pytest.mark.filterwarnings("error")
solvers = pytest.mark.parametrize("solve", [ridge, lasso, lasso_qp, stagewise])

_rng = np.random.default_rng(0)
X, Y = _rng.integers(0, 3, (7, 5)).astype(float), _rng.integers(0, 4, (7, 3)).astype(float)


def full(H):
    return H.toarray() if sparse.issparse(H) else H


def untidy(matrix):
    """Columns with repeated, unsorted and zero entries."""
    m, n = matrix.shape
    values = np.tile(matrix[::-1].T / 2, 2).ravel()
    return sparse.csc_array((values, np.tile(np.arange(m)[::-1], 2 * n), np.arange(n + 1) * 2 * m))


def read_only(matrix):
    matrix = np.asfortranarray(matrix)
    matrix.flags.writeable = False
    return matrix


@solvers
@pytest.mark.parametrize(
    "form",
    [
        np.float32,
        np.int8,
        np.uint64,
        np.ndarray.tolist,
        pd.DataFrame,
        read_only,
        untidy,
        sparse.lil_matrix,
        sparse.dok_array,
        lambda matrix: sparse.csr_matrix(matrix.astype(np.int8)),
    ],
)
def test_every_form_gives_the_same_answer(solve, form):
    assert full(solve(form(X), form(Y), 0.1)) == pytest.approx(full(solve(X, Y, 0.1)), abs=1e-12)


@solvers
def test_inputs_are_left_unchanged(solve):
    given, plain = untidy(X), Y.copy()
    solve(given, plain, 0.1)
    assert np.array_equal(plain, Y)
    for part in "data", "indices", "indptr":
        assert np.array_equal(getattr(given, part), getattr(untidy(X), part))


@solvers
def test_zero_columns_and_responses_get_zeros(solve):
    H = full(solve(np.insert(X, 2, 0, axis=1), np.insert(Y, 0, 0, axis=1), 0.1))
    expected = np.pad(np.insert(full(solve(X, Y, 0.1)), 2, 0, axis=1), ((1, 0), (0, 0)))
    assert expected.any() and pytest.approx(expected) == H


@solvers
@pytest.mark.parametrize("shape", [(0, 2, 3), (4, 0, 3), (4, 2, 0), (4, 2, 3)])
@pytest.mark.parametrize("fills", [(0, 0), (0, 1), (1, 0)])
def test_empty_and_all_zero_problems(solve, shape, fills):
    m, features, responses = shape
    H = full(solve(np.full((m, features), fills[0]), np.full((m, responses), fills[1]), 0.1))
    assert H.shape == (responses, features) and not H.any()


def test_paths_of_zero_problems():
    for path in lasso_path(0 * X, Y), lasso_path(X, 0 * Y), stagewise_path(X, 0 * Y, 0.1):
        assert path[-1].shape == (3, 5) and not path.l1_norms.any()


@pytest.mark.parametrize(
    ("solve", "expected"),
    [(ridge, 6 / 4.5), (lasso, 5.75 / 4), (lasso_qp, 5.75 / 4), (stagewise, 1.5)],
)
def test_one_instance_and_a_vector_response(solve, expected):
    assert full(solve([[2]], [3], 0.5)) == pytest.approx(np.array([[expected]]))


@pytest.mark.parametrize("solve", [lasso, lasso_qp])
def test_lam_max_is_where_the_solution_vanishes(solve):
    top = lam_max(X, Y)
    assert solve(X, Y, top).nnz == solve(X, Y, 1e300).nnz == 0 < solve(X, Y, 0.999 * top).nnz


@pytest.mark.parametrize("solve", [lasso, lasso_qp])
def test_no_penalty_is_least_squares(solve):
    assert full(solve(X, Y, 0)) == pytest.approx(np.linalg.lstsq(X, Y)[0].T, abs=1e-6)
    assert pytest.approx(Y[:5], abs=1e-6) == X.T @ full(solve(X.T, Y[:5], 0)).T


@pytest.mark.parametrize(("a", "b"), [(1e-9, 1e-9), (1e-100, 1), (1, 1e-100), (1e60, 1e-60)])
def test_scale_changes_only_the_units(a, b):
    for solve, strength in (ridge, a * a), (lasso, a * b), (lasso_qp, a * b):
        scaled = full(solve(a * X, b * Y, strength))
        assert scaled * a / b == pytest.approx(full(solve(X, Y, 1)), abs=1e-6)
    scaled = full(stagewise(a * X, b * Y, 0.01 * b / a, 2.5 * b / a))
    assert scaled * a / b == pytest.approx(full(stagewise(X, Y, 0.01)))


@solvers
@pytest.mark.parametrize(
    ("design", "responses", "message"),
    [
        (X * np.nan, Y, "X contains NaN"),
        (X, sparse.csr_array(Y + np.inf), "Y contains NaN or infinity"),
        (X, Y[1:], "X has 7 rows and Y has 6"),
        (X[:, 0], Y, "X must have two dimensions"),
        (X, Y[..., None], "Y must have two dimensions"),
        (X * 1j, Y, "X must hold real numbers"),
        (X, [["a"]] * 7, "Y must hold real numbers"),
        ([[1], [1, 2]], Y, "X must be a matrix"),
        (X * 1e200, Y, "X must be rescaled"),
    ],
)
def test_bad_matrices_are_named(solve, design, responses, message):
    with pytest.raises(ValueError, match=message):
        solve(design, responses, 0.1)


@pytest.mark.parametrize(
    ("solve", "arguments", "name"),
    [
        *((f, {"lam": lam}, "lam") for f in (ridge, lasso, lasso_qp) for lam in (-1, np.nan, "1")),
        *((stagewise, {"eps": eps}, "eps") for eps in (0, -1, np.inf, 1e-12)),
        (stagewise, {"eps": 1, "budget": -1}, "budget"),
        (lasso, {"lam": 1, "tol": -1}, "tol"),
        (lasso, {"lam": 1, "max_iter": 0}, "max_iter"),
        (lasso, {"lam": 1, "candidates": 0}, "candidates"),
        *((lasso_path, {"lams": lams}, "lams") for lams in ([], [1, -1], 3)),
        (lasso_path, {"ratio": 0}, "ratio"),
        (lasso_path, {"points": 10**9}, "points"),
        (stagewise_path, {"eps": 1, "points": 1}, "points"),
    ],
)
def test_bad_settings_are_named(solve, arguments, name):
    with pytest.raises(ValueError, match=name):
        solve(X, Y, **arguments)


def test_without_cvxpy_the_qp_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cvxpy", None)
    with pytest.raises(ImportError, match=r"lasso_qp needs cvxpy.*\[cvxpy\]"):
        regression.lasso_qp(X, Y, 1)
