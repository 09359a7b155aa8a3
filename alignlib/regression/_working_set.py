"""Solving one response after another: choose columns, descend on them, check all the others."""

from typing import NamedTuple

import numpy as np

from alignlib.regression._descent import WorkingSet, descend, violation
from alignlib.regression._design import (
    Correlations,
    Count,
    Design,
    add_row,
    add_scaled,
    inner_kernel,
    plain_kernel,
)
from alignlib.regression._ties import Vectors

_ROUNDING = 1e-14  # Error in a correlation, relative to the lengths of column and response.
_GROWTH = 4  # The least number of columns that a set may gain.
_SMALL = 16  # A set of this size is solved exactly even if it will change.
_LOOSE = 0.2  # A larger one, only until its violations fall to this share.
_FAR = 300  # A mu this many times below the correlations is approached in stages.
_STAGE = 0.2  # Each stage's mu, relative to the one before.
_STAGE_TOLERANCE = 0.01
_HEAVY = 4  # A column is heavy if it has an instance for every so many members of the set.
# Where a column ties at the threshold, the solver may leave it a speck of a coefficient.
_SPECK = 1e-6


class Settings(NamedTuple):
    """What to solve: each of ``mus`` in turn, starting from the solution before."""

    mus: np.ndarray
    positive: bool
    tol: float
    max_iter: int
    candidates: int  # If not 0, solve on this many columns and look no further.


class Scratch(NamedTuple):
    """One thread's memory."""

    ws: WorkingSet
    correlations: Correlations
    h: np.ndarray
    instances: np.ndarray  # Those where the residual may be non-zero.
    is_listed: np.ndarray
    candidates: np.ndarray
    candidate_c: np.ndarray
    scores: np.ndarray
    initial: np.ndarray  # X^T y, if the response is wide.
    sizes: np.ndarray  # The heavy and total members of the set, for a path that is resumed.

    @classmethod
    def for_design(cls, design: Design) -> Scratch:
        """Room to solve any response."""
        instances, columns = len(design.rows.starts) - 1, len(design.squares)
        products = min(design.gram.size, _HEAVY * len(design.columns.values))
        return cls(
            WorkingSet.zeros(instances, columns, products),
            Correlations.zeros(columns),
            np.zeros(columns),
            np.empty(instances + 1, np.uint32),
            np.zeros(instances, np.uint8),
            np.empty(columns, np.uint32),
            np.empty(columns),
            np.empty(columns),
            np.empty(columns),
            np.zeros(2, np.int64),
        )


@inner_kernel
def _add_to_residual(vectors: Vectors, j: int, weight: float, s: Scratch, count: int) -> int:
    for e in range(vectors.starts[j], vectors.starts[j + 1]):
        i = vectors.indices[e]
        s.ws.fit[i] += weight * vectors.values[e]
        s.instances[np.uint64(count)] = i
        count += 1 - s.is_listed[i]
        s.is_listed[i] = 1
    return count


@inner_kernel
def _is_wide(design: Design, instances: int) -> bool:
    """Whether so many instances are likely to reach most columns."""
    return instances * len(design.rows.values) > len(design.squares) * (len(design.rows.starts) - 1)


@inner_kernel
def _add_row_unlisted(rows: Vectors, i: int, weight: float, c: np.ndarray) -> None:
    for e in range(rows.starts[i], rows.starts[i + 1]):
        c[rows.indices[e]] += weight * rows.values[e]


@inner_kernel
def _correlate_light(
    design: Design, responses: Vectors, response: int, s: Scratch, heavy: int, size: int
) -> int:
    """Correlate with the residual of the light members. Return the number of columns reached."""
    ws, rows, c = s.ws, design.rows, s.correlations.values
    wide = _is_wide(design, np.int64(responses.starts[response + 1] - responses.starts[response]))
    listed: Count = np.int64(0)
    if wide:
        add_scaled(s.initial, 1.0, c, len(c))
    else:
        listed = _add_to_residual(responses, response, 1.0, s, listed)
    for k in range(heavy, size):
        if ws.h[k] != 0:
            listed = _add_to_residual(design.columns, np.int64(ws.members[k]), -ws.h[k], s, listed)
    everywhere = wide or _is_wide(design, listed)
    reached: Count = np.int64(0)
    for i in s.instances[:listed]:
        residual = ws.fit[i]
        if everywhere:
            _add_row_unlisted(rows, i, residual, c)
        else:
            reached = add_row(rows, i, residual, s.correlations, reached)
        ws.fit[i] = 0.0
        s.is_listed[i] = 0
    return -1 if everywhere else reached


@inner_kernel
def _find_candidates(
    design: Design, s: Scratch, heavy: int, size: int, reached: int, mu: float, positive: bool
) -> int:
    """List the columns that are in use or whose correlation passes ``mu``. Return how many.

    The heavy members' fit is nowhere above ``reach``, so it moves a column's correlation by at most
    ``reach`` times the column's sum. That rules out most columns without looking at them.
    """
    ws, c = s.ws, s.correlations.values
    reach = 0.0
    for k in range(heavy):
        reach += abs(ws.h[k]) * design.peaks[ws.members[k]]
    if positive and design.nonnegative:
        reach = 0.0  # The fit can only lower a correlation.
    head, tail = 0, len(c)
    while head < tail and reached >= 0:
        middle = (head + tail) // 2
        if design.sums[middle] * reach > mu:
            head = middle + 1
        else:
            tail = middle
    head = tail
    for k in range(heavy):
        j = ws.members[k]
        if ws.h[k] != 0:
            add_scaled(design.gram[design.gram_row[j]], -ws.h[k], c, head)
            if j >= head and not s.correlations.is_reached[j]:
                s.correlations.reached[reached] = j
                reached += 1
    count = 0
    for column in range(head):
        if (abs(c[column]) > mu) | (s.h[column] != 0):
            s.candidates[count], s.candidate_c[count] = column, c[column]
            count += 1
    for j in s.correlations.reached[: max(reached, 0)]:
        correlation = c[j]
        c[j], s.correlations.is_reached[j] = 0.0, 0
        if j >= head and (abs(correlation) + design.sums[j] * reach > mu or s.h[j] != 0):
            for k in range(heavy):
                if ws.h[k] != 0:
                    correlation -= ws.h[k] * design.gram[design.gram_row[ws.members[k]], j]
            if abs(correlation) > mu or s.h[j] != 0:
                s.candidates[count], s.candidate_c[count] = j, correlation
                count += 1
    for column in range(head):
        c[column] = 0.0
    return count


@inner_kernel
def _score(
    design: Design, s: Scratch, count: int, mu: float, positive: bool, slack: float, noise: float
) -> tuple[float, int, bool]:
    """Score each unused candidate by the root of what it would gain alone.

    Return the worst violation that is beyond its slack, the number of columns in use, and whether
    any other should be.
    """
    worst, used, growing = 0.0, 0, False
    for n in range(count):
        j = s.candidates[n]
        excess = violation(s.h[j], s.candidate_c[n], mu, positive)
        violates = excess > slack + noise * design.norms[j]
        if violates:
            worst = max(worst, excess)
        if s.h[j] != 0:
            s.scores[n] = np.inf
            used += 1
        else:
            s.scores[n] = excess / design.norms[j]
            growing |= violates
    return worst, used, growing


@inner_kernel
def _keep_best(s: Scratch, count: int, room: int, spare: int) -> int:
    """Keep the ``room`` best candidates, with their ties or up to ``spare`` more. Count them."""
    cut, high = 0.0, 0.0
    for n in range(count):
        if high < s.scores[n] < np.inf:
            high = s.scores[n]
    high *= 2
    for _ in range(
        50 if count > room + spare else 0
    ):  # Bisection needs no memory, as sorting does.
        middle, above = (cut + high) / 2, 0
        for n in range(count):
            above += s.scores[n] > middle
        if above < room:
            high = middle
        else:
            cut = middle
            if above <= room + spare:
                break
    kept = 0
    for n in range(count):
        s.candidates[kept], s.candidate_c[kept] = s.candidates[n], s.candidate_c[n]
        kept += s.scores[n] > cut
    return kept


@inner_kernel
def _load(design: Design, s: Scratch, size: int, slack: float, noise: float) -> int:
    """Make the first ``size`` candidates the working set. Return how many are heavy."""
    ws, starts = s.ws, design.columns.starts
    heavy, light = 0, size
    for n in range(size):
        j = s.candidates[n]
        if design.gram_row[j] >= 0 and (starts[j + 1] - starts[j]) * _HEAVY >= size:
            k = heavy
            heavy += 1
        else:
            k = light = light - 1
        ws.members[k], ws.h[k], ws.c[k] = j, s.h[j], s.candidate_c[n]
        ws.inverse_squares[k] = 1 / design.squares[j]
        ws.slack[k] = slack + noise * design.norms[j]
    for k in range(heavy):
        stored, row = design.gram[design.gram_row[ws.members[k]]], ws.products[k * size :]
        for n in range(size):
            row[n] = stored[ws.members[n]]
    return heavy


@inner_kernel
def _solve(
    design: Design,
    responses: Vectors,
    response: int,
    settings: Settings,
    s: Scratch,
    mu: float,
    least_noise: float,
) -> float:
    """Carry the working set to the optimum at ``mu``. Return 0, or the violation that is left."""
    ws, positive, final = s.ws, settings.positive, settings.candidates > 0
    # The more a check of all columns costs, the more columns each check should bring in.
    entries = np.int64(responses.starts[response + 1] - responses.starts[response])
    growth = _GROWTH + int(np.sqrt(entries * len(design.rows.values) / len(ws.fit)) / _GROWTH)
    passes, level = np.int64(0), mu
    while True:
        heavy, size = s.sizes[0], s.sizes[1]
        slack = settings.tol * mu if level == mu else _STAGE_TOLERANCE * level
        noise = least_noise
        for k in range(size):  # Large terms that cancel leave more rounding error than y does.
            noise += _ROUNDING / 10 * abs(ws.h[k]) * design.norms[ws.members[k]]
        reached = _correlate_light(design, responses, response, s, heavy, size)
        count = _find_candidates(design, s, heavy, size, reached, level, positive)
        worst, used, growing = _score(design, s, count, level, positive, slack, noise)
        # Going straight to a tiny mu would let in more columns than the data can tell apart.
        if passes == 0 and level == mu > 0 and worst > _FAR * mu and not final:
            level, passes = worst * _STAGE, passes + 1
            continue
        if level > mu and (worst == 0 or passes >= settings.max_iter):
            level = max(mu, level * _STAGE)
            continue
        if worst == 0 or passes >= settings.max_iter:
            return worst
        room = settings.candidates if final else used + max(used, growth)
        size = _keep_best(s, count, room, 0 if final else room // 4)
        heavy = _load(design, s, size, slack, noise)
        loose = _LOOSE * worst if growing and size > _SMALL and not final else 0.0
        limit = settings.max_iter - passes
        passes += descend(design.columns, ws, heavy, size, level, positive, loose, limit)
        for k in range(size):
            s.h[ws.members[k]] = ws.h[k]
        s.sizes[0], s.sizes[1] = heavy, size
        if final and passes < settings.max_iter:
            return 0.0


@plain_kernel
def solve_rows(
    design: Design,
    responses: Vectors,
    settings: Settings,
    misses: np.ndarray,
    s: Scratch,
    first: int,
    out: Vectors,
) -> int:
    """Write a row of coefficients for each response and each mu, from row ``first`` on.

    ``misses`` receives the violation of each row that ran out of passes.
    """
    ws, written = s.ws, 0
    while written + 1 < len(out.starts) and out.starts[written] + len(s.h) <= len(out.values):
        response, point = divmod(first + written, len(settings.mus))
        start, stop = responses.starts[response], responses.starts[response + 1]
        if point == 0:
            for j in ws.members[: s.sizes[1]]:
                s.h[j] = 0.0
            s.sizes[0] = s.sizes[1] = 0
            if _is_wide(design, np.int64(stop - start)):
                for column in range(len(s.initial)):
                    s.initial[column] = 0.0
                for e in range(start, stop):
                    _add_row_unlisted(
                        design.rows, responses.indices[e], responses.values[e], s.initial
                    )
        square = 0.0
        for e in range(start, stop):
            square += responses.values[e] ** 2
        mu, noise = settings.mus[point], _ROUNDING * np.sqrt(square)
        misses[first + written] = _solve(design, responses, response, settings, s, mu, noise)
        end = np.int64(out.starts[written])
        for k in range(s.sizes[1]):
            j = ws.members[k]
            if abs(ws.h[k]) * design.squares[j] > _SPECK * mu + noise * design.norms[j]:
                out.indices[end], out.values[end] = j, ws.h[k]
                end += 1
        written += 1
        out.starts[written] = end
    return written
