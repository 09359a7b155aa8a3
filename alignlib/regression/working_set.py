"""The lasso on many columns: descend on a small working set, then check all the others.

This is the outer loop of celer (Massias et al., 2018) and skglm (Bertrand et al., 2022). As in
`descent`, ``c`` holds the correlations with the residual, and ``threshold`` is lam / 2.
"""

from typing import Any, NamedTuple

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.regression.descent import Columns, coordinate_descent, kkt_violation
from alignlib.regression.gram import DENSE_SPEEDUP, Gram, add_gram_row, correlate, gram_block
from alignlib.regression.responses import append_row
from alignlib.regression.subspace import subspace_step
from alignlib.regression.vectors import Vectors, add_vector

_ZERO: Any = np.int64(0)  # numba would compile again for a literal 0.
_ROUNDING = 1e-14  # Error in a correlation, relative to the lengths of column and response.
_GROWTH = 5  # A working set may gain this many columns, or double.
_EPOCHS = 3  # Between two subspace steps.
_CHUNK = 32  # Correlations are tested this many at a time, by vector instructions.
_SMALL = 16  # A larger set that is still growing is solved only roughly:
_ROUGHLY = 0.2  # until its worst violation falls to this share.
_FAR = 300  # A threshold this many times below the correlations is approached in stages,
_STAGE = 0.3  # each this share of the last (continuation).
_NEGLIGIBLE = 1e-6  # A column that ties at the threshold may be left this much of a coefficient.


class Settings(NamedTuple):
    """Solve at each of ``thresholds`` in turn, starting from the solution before."""

    thresholds: np.ndarray
    positive: bool
    tol: float
    max_iter: int
    candidates: int


class State(NamedTuple):
    """One thread's memory. All but ``fit`` have an entry for each column."""

    h: np.ndarray
    c: np.ndarray
    members: np.ndarray  # The working set comes first.
    scratch: np.ndarray
    fit: np.ndarray

    @classmethod
    def zeros(cls, instances: int, columns: int) -> State:
        """At h = 0."""
        h, c, scratch = np.zeros(columns), np.zeros(columns), np.zeros(columns + 1)
        return cls(h, c, np.zeros(2 * columns + 1, np.uint32), scratch, np.zeros(instances))


@kernel(forceinline=True)
def _solve(
    gram: Gram, state: State, size: int, threshold: float, settings: Settings, y_norm: float
) -> tuple[int, float]:
    """Carry a working set of ``size`` columns to the optimum.

    Return the size of the support, and the worst KKT violation if the passes ran out.
    """
    h, c, members, scratch, fit = state
    norms, positive, passes, stage = gram.norms, settings.positive, 0, threshold
    tolerance = settings.tol * threshold
    while True:
        # 1. Keep the support. Terms that cancel leave more rounding error than y alone does.
        support, worst, rounding = _ZERO, 0.0, _ROUNDING * y_norm
        for k in range(size):
            j = members[k]
            if h[j] != 0:
                members[support] = j
                support += 1
                rounding += _ROUNDING / 10 * abs(h[j]) * norms[j]
        # 2. Stop if every column meets its KKT condition.
        bound = threshold + tolerance
        count = _list_violators(h, c, norms, bound, positive, members, support, scratch)
        for k in range(count):
            j = members[k]
            violation = kkt_violation(h[j], c[j], threshold, positive)
            if violation > tolerance + rounding * norms[j]:
                worst = max(worst, violation)
        if worst == 0 or passes >= settings.max_iter:
            return support, worst
        # 3. Let the worst violators in.
        room = max(support, _GROWTH)
        size = _keep_best(members, scratch, support, count, room, room // 4)
        # 4. Going straight to a tiny threshold would let in more columns than X can tell apart.
        if passes == 0 and 0 < _FAR * threshold < worst:
            stage = worst
        stage = max(threshold, _STAGE * stage)
        rough = stage > threshold or size > max(support, _SMALL)
        goal = max(tolerance, _ROUGHLY * min(worst, stage)) if rough else tolerance
        # 5. Descend on the working set.
        chosen, limit = members[:size], settings.max_iter - passes
        rates, new, correlations, tolerances = _gather(h, c, norms, chosen, goal, rounding)
        if _gram_is_quicker(gram.columns.starts, chosen, len(fit)):
            block = gram_block(gram, chosen, scratch)
            passes += _descend(
                block, None, rates, new, correlations, stage, positive, tolerances, limit
            )
            for k in range(size):
                if new[k] != h[chosen[k]]:
                    add_gram_row(gram, np.int64(chosen[k]), h[chosen[k]] - new[k], c)
        else:
            columns = Columns(gram.columns, chosen, fit)
            passes += _descend(
                None, columns, rates, new, correlations, stage, positive, tolerances, limit
            )
            _update_through_fit(gram.rows, columns, h, new, c)
        for k in range(size):
            h[chosen[k]] = new[k]


@kernel(forceinline=True)
def _descend(
    gram: np.ndarray | None,
    columns: Columns | None,
    rates: np.ndarray,
    h: np.ndarray,
    c: np.ndarray,
    threshold: float,
    positive: bool,
    tolerances: np.ndarray,
    limit: int,
) -> int:
    """Alternate epochs and subspace steps. Return the passes, which stop soon after ``limit``."""
    passes = epochs = _ZERO + _EPOCHS
    while coordinate_descent(gram, columns, rates, h, c, threshold, positive, tolerances, epochs):
        if passes >= limit:
            break
        passes += epochs + subspace_step(gram, columns, rates, h, c, threshold, tolerances)
    return passes


@kernel(forceinline=True)
def _list_violators(
    h: np.ndarray,
    c: np.ndarray,
    norms: np.ndarray,
    threshold: float,
    positive: bool,
    members: np.ndarray,
    count: int,
    scores: np.ndarray,
) -> int:
    """Append to ``members[:count]`` the unused columns that violate their KKT condition.

    Each is scored by the root of what it would gain alone. Return the new count.
    """
    # Entries are always written, but kept only if they pass: branches would be mispredicted.
    end = np.uint64(count)
    for start in range(0, len(c), _CHUNK):
        first, last, above = np.uint64(start), np.uint64(min(start + _CHUNK, len(c))), 0
        for j in range(first, last):
            above += abs(c[j]) > threshold
        for j in range(first, last if above else first):
            members[end] = j
            end += np.uint64(abs(c[j]) > threshold)
    for k in range(np.uint64(count), end):
        j = members[k]
        violation = kkt_violation(0.0, c[j], threshold, positive)
        members[np.uint64(count)], scores[np.uint64(count)] = j, violation / norms[j]
        count += (violation > 0) & (h[j] == 0)
    return count


@kernel(forceinline=True)
def _keep_best(
    members: np.ndarray, scores: np.ndarray, start: int, stop: int, room: int, spare: int
) -> int:
    """Cut ``members[start:stop]`` to the ``room`` best, with their ties or up to ``spare`` more.

    Return where they now end. The cut is found by bisection, which is quicker than sorting.
    """
    if stop - start <= room + spare:
        return stop
    listed, low, high = scores[start:stop], 0.0, 0.0
    for k in range(len(listed)):
        high = listed[k] if listed[k] > high else high
    for _ in range(50):
        middle, above = (low + high) / 2, 0
        for k in range(len(listed)):
            above += listed[k] > middle
        if above < room:
            high = middle
        else:
            low = middle
            if above <= room + spare:
                break
    end = start
    for k in range(start, stop):
        members[end] = members[k]
        end += scores[k] > low
    return end


@kernel(forceinline=True)
def _gather(
    h: np.ndarray, c: np.ndarray, norms: np.ndarray, chosen: np.ndarray, tol: float, rounding: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The step sizes, coefficients, correlations and tolerances of a working set."""
    parts = np.empty((4, len(chosen)))
    for k in range(len(chosen)):
        j = chosen[k]
        parts[0, k], parts[1, k], parts[2, k] = 1 / (norms[j] * norms[j]), h[j], c[j]
        parts[3, k] = tol + rounding * norms[j]
    return parts[0], parts[1], parts[2], parts[3]


@kernel(forceinline=True)
def _gram_is_quicker(starts: np.ndarray, chosen: np.ndarray, instances: int) -> bool:
    """Whether an epoch costs less on the columns' Gram matrix than on their entries."""
    entries = _ZERO
    for k in range(len(chosen)):
        entries += np.int64(starts[chosen[k] + 1]) - np.int64(starts[chosen[k]])
    return len(chosen) * len(chosen) < 2 * DENSE_SPEEDUP * entries + instances


@kernel(forceinline=True)
def _update_through_fit(
    rows: Vectors, columns: Columns, h: np.ndarray, new: np.ndarray, c: np.ndarray
) -> None:
    """Lower c by X^T X (new - h), in one pass over X however many coefficients have moved."""
    X, members, fit = columns
    for k in range(len(members)):
        add_vector(X, members[k], new[k] - h[members[k]], fit)
    for i in range(len(fit)):
        if fit[i] != 0:
            add_vector(rows, np.uint32(i), -fit[i], c)
            fit[i] = 0.0


@kernel(forceinline=True)
def _start(rows: Vectors, Y: Vectors, response: int, c: np.ndarray) -> float:
    """Set c to X^T y, and return the length of y."""
    for j in range(len(c)):
        c[j] = 0.0
    correlate(rows, Y, response, 1.0, c)
    square = 0.0
    for e in range(Y.starts[response], Y.starts[response + 1]):
        square += Y.values[e] * Y.values[e]
    return square**0.5


@kernel
def solve_paths(
    gram: Gram,
    Y: Vectors,
    settings: Settings,
    violations: np.ndarray,
    state: State,
    first: int,
    last: int,
    out: Vectors,
) -> None:
    """Write a row to ``out`` for each response and threshold. Note unmet ``violations``."""
    h, members, values, norms = state.h, state.members, state.scratch, gram.norms
    points = len(settings.thresholds)
    for response in range(first, last):
        size, y_norm = _ZERO, _start(gram.rows, Y, response, state.c)
        for point in range(points):
            threshold = settings.thresholds[point]
            size, violations[response, point] = _solve(
                gram, state, size, threshold, settings, y_norm
            )
            for k in range(size):
                j = members[k]
                least = _NEGLIGIBLE * threshold / norms[j] + _ROUNDING * y_norm
                values[k] = h[j] if abs(h[j]) * norms[j] > least else 0.0
            append_row(out, (response - first) * points + point, members, values, size)
        for k in range(size):
            h[members[k]] = 0.0


@kernel
def solve_on_candidates(
    gram: Gram,
    Y: Vectors,
    settings: Settings,
    violations: np.ndarray,
    state: State,
    first: int,
    last: int,
    out: Vectors,
) -> None:
    """As `solve_paths` for one threshold, but the first working set is the only one."""
    h, c, members, scratch, _ = state
    threshold, positive = settings.thresholds[0], settings.positive
    for response in range(first, last):
        rounding = _ROUNDING * _start(gram.rows, Y, response, c)
        count = _list_violators(h, c, gram.norms, threshold, positive, members, _ZERO, scratch)
        size = _keep_best(members, scratch, _ZERO, count, settings.candidates, _ZERO)
        chosen, tolerance, limit = members[:size], settings.tol * threshold, settings.max_iter
        rates, new, left, tolerances = _gather(h, c, gram.norms, chosen, tolerance, rounding)
        block = gram_block(gram, chosen, scratch)
        violations[response, 0] = coordinate_descent(
            block, None, rates, new, left, threshold, positive, tolerances, limit
        )
        append_row(out, response - first, members, new, size)
