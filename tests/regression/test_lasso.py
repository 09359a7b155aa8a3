import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Lasso

from alignlib.regression import (
    ConvergenceWarning,
    distinct_columns,
    lam_max,
    lasso,
    lasso_path,
    stagewise,
)
from alignlib.regression.gram import Gram
from alignlib.regression.lasso import gram_lasso
from tests.regression.conftest import lasso_qp

pytestmark = pytest.mark.filterwarnings("error::alignlib.regression.ConvergenceWarning")
seeds = st.integers(0, 2**32 - 1)


def tied(seed, m=12, features=40, responses=4):
    """0/1 columns, many of them equal, proportional or sums of others."""
    rng = np.random.default_rng(seed)
    X = (rng.random((m, features)) < rng.choice([0.05, 0.15, 0.5], features)).astype(float)
    X[0, 0] = 1
    X = np.hstack([X, X[:, rng.integers(features, size=features)] * rng.integers(1, 3, features)])
    Y = (rng.random((m, responses)) < 0.3).astype(float)
    Y[0] = 1
    return X, Y


def objective(X, Y, H, lam):
    residual = sparse.csr_array(Y - X @ H.T)
    return (residual**2).sum() + lam * abs(H).sum()


def by_cvxpy(X, Y, lam, positive=False):
    cp = pytest.importorskip("cvxpy")
    H = cp.Variable((Y.shape[1], X.shape[1]), nonneg=positive)
    return cp.Problem(cp.Minimize(cp.sum_squares(Y - X @ H.T) + lam * cp.sum(cp.abs(H)))).solve(
        cp.CLARABEL
    )


def by_sklearn(X, Y, lam, positive=False):
    alpha = lam / (2 * X.shape[0])
    model = Lasso(alpha, fit_intercept=False, tol=1e-9, max_iter=10**6, positive=positive)
    return objective(X, Y, model.fit(X, Y).coef_, lam)


def assert_optimal(X, Y, H, lam, positive=False):
    """The KKT conditions, which hold only at a minimum."""
    C = sparse.csr_array(2 * (Y - X @ H.T).T @ X)
    assert (C if positive else abs(C)).max() <= lam * (1 + 1e-4)
    signs = H.sign()
    assert abs(C.multiply(signs) - lam * abs(signs)).max() <= lam * 1e-4


@given(seeds, st.sampled_from([0.9, 0.5, 0.1, 0.01]), st.booleans())
def test_objective_matches_cvxpy_and_sklearn_under_ties(seed, share, positive):
    X, Y = tied(seed)
    lam = share * lam_max(X, Y)
    H = lasso(X, Y, lam, positive)
    assert H.nnz and H.data.all() and (not positive or H.data.min() > 0)
    assert objective(X, Y, H, lam) == pytest.approx(by_cvxpy(X, Y, lam, positive), rel=1e-6)
    assert objective(X, Y, H, lam) == pytest.approx(by_sklearn(X, Y, lam, positive), rel=1e-6)


@given(seeds, st.sampled_from([0.02, 0.2, 1]), st.sampled_from([0.3, 1e-2, 1e-4]), st.booleans())
def test_signed_columns_of_mixed_scales(seed, density, share, positive):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 90)) * (rng.random((40, 90)) < density) * 10 ** rng.uniform(-1, 1, 90)
    Y = rng.normal(size=(40, 3)) * (rng.random((40, 3)) < [0.1, 0.5, 1])
    lam = share * lam_max(X, Y)
    assert_optimal(X, Y, lasso(X, Y, lam, positive), lam, positive)


@pytest.mark.parametrize(("m", "lam"), [(50, 1), (100, 4), (100, 20)])
def test_real_selections_match_cvxpy_and_sklearn(selection, m, lam):
    X, Y = selection(m)
    chosen = np.argsort(-Y.sum(axis=0))[np.r_[:4, 10:400:80]]
    H, Y = lasso(X, Y, lam)[chosen], Y[:, chosen].toarray()
    ours = objective(X, Y, H, lam)
    assert H.nnz
    assert ours == pytest.approx(by_cvxpy(X, Y, lam), rel=1e-6)
    assert ours == pytest.approx(by_sklearn(sparse.csc_matrix(X.toarray()), Y, lam), rel=1e-6)
    assert ours == pytest.approx(objective(X, Y, lasso_qp(X, Y, lam), lam), rel=1e-6)


@pytest.mark.parametrize("positive", [False, True])
def test_every_response_of_a_large_selection_is_optimal(selection, positive):
    X, Y = selection(300)
    assert_optimal(X, Y, lasso(X, Y, 1, positive), 1, positive)


@pytest.mark.parametrize("solve", [lasso, lasso_qp])
def test_equal_columns_share_and_smaller_multiples_get_nothing(solve):
    x = np.array([1.0, 1, 0])
    H = solve(np.column_stack([2 * x, x, 2 * x, [0, 0, 1]]), 3 * x, 4)
    assert H.toarray()[0] == pytest.approx([0.625, 0, 0.625, 0])
    assert H.nnz == 2


@given(seeds, st.sampled_from([(lasso, 1), (stagewise, 0.05)]))
def test_column_order_changes_nothing(seed, case):
    (solve, strength), (X, Y) = case, tied(seed)
    rng = np.random.default_rng(seed)
    columns, rows = rng.permutation(X.shape[1]), rng.permutation(Y.shape[1])
    shuffled = solve(X[:, columns], Y[:, rows], strength).toarray()
    assert np.array_equal(shuffled, solve(X, Y, strength).toarray()[rows][:, columns])


@given(seeds, st.sampled_from([(lasso, 1), (stagewise, 0.05)]))
def test_merging_first_or_solving_alone_changes_nothing(seed, case):
    (solve, strength), (X, Y) = case, tied(seed)
    X = X[:, X.any(axis=0)]
    H, merged = solve(X, Y, strength).toarray(), distinct_columns(X)
    assert np.array_equal(merged.matrix.toarray()[:, merged.groups], X)
    assert merged.matrix.shape == np.unique(X, axis=1).shape
    shared = solve(merged.matrix, Y, strength).toarray() / np.bincount(merged.groups)
    assert shared[:, merged.groups] == pytest.approx(H, abs=1e-12)
    assert np.array_equal(solve(X, Y[:, 2], strength).toarray()[0], H[2])


@given(seeds, st.sampled_from([0.5, 0.05]))
def test_qp_reaches_the_same_objective(seed, share):
    X, Y = tied(seed, responses=2)
    lam = share * lam_max(X, Y)
    expected = objective(X, Y, lasso(X, Y, lam), lam)
    assert objective(X, Y, lasso_qp(X, Y, lam), lam) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_qp_has_exact_zeros_where_the_lasso_does(seed):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(20, 50)), rng.normal(size=(20, 3))
    assert np.array_equal(lasso_qp(X, Y, 5).toarray() != 0, lasso(X, Y, 5).toarray() != 0)


def test_a_column_exactly_at_the_threshold_stays_zero():
    X, y = np.array([[2.0, 0, 1], [0, 3, 1], [0, 0, 1]]), np.array([2, 2, 1 / 6])
    for solve in lasso, lasso_qp:  # The residual (1/2, 1/3, 1/6) gives the last column 2c = lam.
        assert solve(X, y, 2).indices.tolist() == [0, 1]


@given(seeds, st.integers(1, 12), st.booleans())
def test_candidates_is_the_lasso_on_the_best_columns(seed, count, positive):
    rng = np.random.default_rng(seed)
    X, y = rng.random((30, 50)) * (rng.random((30, 50)) < 0.3), rng.normal(1, 1, 30)
    gains = ((X.T @ y if positive else abs(X.T @ y)) - 0.05) / np.linalg.norm(X, axis=0)
    best, expected = np.argsort(-gains)[:count], np.zeros(50)
    expected[best] = lasso(X[:, best], y, 0.1, positive).toarray()[0]
    assert lasso(X, y, 0.1, positive, candidates=count).toarray()[0] == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("entries", [0, 200])
def test_little_or_no_stored_gram_matrix(monkeypatch, entries):
    X, Y = tied(1, m=40)
    steps = stagewise(X, Y, 0.05).toarray()
    monkeypatch.setattr(Gram, "of", lambda X, limit=0, of=Gram.of: of(X, entries))
    assert_optimal(X, Y, lasso(X, Y, 0.5), 0.5)
    assert np.array_equal(stagewise(X, Y, 0.05).toarray(), steps)


def test_big_sparse_problem_whose_gram_matrix_is_full():
    rng = np.random.default_rng(0)
    X = sparse.random_array((50_000, 200_000), density=4e-5, rng=rng)
    X = sparse.vstack([np.full((1, 200_000), 0.01), X]).tocsc()
    Y = X[:, :300] + X[:, 300:600]
    H = lasso(X, Y, 0.2)
    assert H.nnz > 300
    assert_optimal(X, Y[:, :5], H[:5], 0.2)


@pytest.mark.parametrize(("solve", "strength"), [(lasso, 1), (stagewise, 0.05)])
def test_thread_count_changes_nothing(monkeypatch, solve, strength):
    X, Y = tied(2, m=60, features=100, responses=600)
    results = []
    for threads in 1, 3:
        monkeypatch.setattr("alignlib._support.kernels.thread_count", lambda n=threads: n)
        results.append(solve(X, Y, strength).toarray())
    assert results[0].any() and np.array_equal(*results)


@pytest.mark.parametrize("shared", [0, 30])
def test_tiny_lam_with_more_columns_than_instances(shared):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(50, 200)) + shared * rng.normal(size=(50, 1)), rng.normal(size=(50, 2))
    lam = 1e-6 * lam_max(X, Y)
    assert_optimal(X, Y, lasso(X, Y, lam), lam)


@pytest.mark.parametrize("solve", [lasso, stagewise])
def test_a_result_too_full_to_hold_is_refused(solve):
    ones = np.ones((1, 100_000))
    with pytest.raises(ValueError, match="10,000,000,000 non-zeros"):
        solve(ones, ones, 0.1)


def test_running_out_of_iterations_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        lasso(*tied(0, m=60, features=200), 0.01, max_iter=1)


@given(seeds, st.booleans())
def test_path_is_optimal_at_every_point_under_ties(seed, positive):
    X, Y = tied(seed)
    path = lasso_path(X, Y, positive=positive, points=12)
    assert path.positions[0] == lam_max(X, Y, positive) == 2 * (X.T @ Y).max()
    assert path[0].nnz == 0 < path[1].nnz
    for lam, H in zip(path.positions, path, strict=True):
        assert_optimal(X, Y, H, lam, positive)
    assert (np.diff(path.l1_norms, axis=0) > -1e-6).all()
    assert np.array_equal(path.coefficients(1), [H.toarray()[1] for H in path])


def test_path_keeps_the_given_order():
    X, Y = tied(3)
    path = lasso_path(X, Y, [1, 4, 0.5, 4])
    assert path.positions.tolist() == [1, 4, 0.5, 4]
    for lam, H in zip(path.positions, path, strict=True):
        assert objective(X, Y, H, lam) == pytest.approx(by_cvxpy(X, Y, lam), rel=1e-6)


def test_a_long_path_does_not_drift():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 60)), rng.normal(size=(100, 1))
    path = lasso_path(X, y, points=3000)
    assert path.stack.nnz > 10**5
    for point in range(1, 3000, 97):
        assert_optimal(X, y, path[point], path.positions[point])


@given(seeds, st.booleans())
def test_lam_max_with_signs(seed, positive):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(6, 9)), rng.normal(size=(6, 30))
    expected = 2 * (X.T @ Y if positive else abs(X.T @ Y)).max()
    assert lam_max(X, Y, positive) == pytest.approx(expected)


def test_rows_that_outgrow_their_buffer_are_solved_again():
    X, y = np.random.default_rng(0).normal(size=(60, 80)), np.eye(60)[:, :1]
    H = lasso(X, y, 0.01)
    assert H.nnz > 32
    assert_optimal(X, y, H, 0.01)


@given(seeds, st.booleans())
def test_the_gram_form_is_the_same_lasso(seed, positive):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(30, 8)) * (np.arange(8) != 3), rng.normal(size=(30, 4))
    H = gram_lasso(X.T @ X, Y.T @ X, 2, positive)
    assert H.any() and pytest.approx(lasso(X, Y, 2, positive).toarray(), abs=1e-5) == H
