"""Solving one response after another: choose columns, descend on them, check all the others."""

from typing import NamedTuple

import numpy as np

from alignlib.regression._descent import WorkingSet, descend, violation
from alignlib.regression._design import (
    Correlations,
    Design,
    add_row,
    add_scaled,
    inner_kernel,
    plain_kernel,
)
from alignlib.regression._ties import Vectors

_ROUNDING = 1e-14  # Error in a correlation, relative to the lengths of column and response.
_FIRST_SET = 4
_HEAVY = 4  # A column is heavy if it has an instance for every so many members of the set.
_DUST = 100  # A coefficient is zero if it moves its own correlation by under so many slacks.


class Settings(NamedTuple):
    """What to solve: each of ``mus`` in turn, starting from the solution before."""

    mus: np.ndarray
    positive: bool
    tol: float
    max_iter: int


class Scratch(NamedTuple):
    """One thread's memory. Between responses it is all zero."""

    ws: WorkingSet
    correlations: Correlations
    h: np.ndarray
    instances: np.ndarray  # Those where the residual may be non-zero.
    is_listed: np.ndarray
    candidates: np.ndarray
    candidate_c: np.ndarray
    scores: np.ndarray

    @classmethod
    def for_design(cls, design: Design) -> "Scratch":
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
def _correlate_light(
    design: Design, responses: Vectors, response: int, s: Scratch, heavy: int, size: int
) -> int:
    """Correlate with the residual of the light members. Return the number of columns reached."""
    ws, rows, c = s.ws, design.rows, s.correlations.values
    listed = _add_to_residual(responses, response, 1.0, s, np.int64(0))
    for k in range(heavy, size):
        if ws.h[k] != 0:
            listed = _add_to_residual(design.columns, np.int64(ws.members[k]), -ws.h[k], s, listed)
    everywhere = listed * len(rows.values) > len(c) * len(ws.fit)
    reached = np.int64(0)
    for i in s.instances[:listed]:
        residual = ws.fit[i]
        if everywhere:
            for e in range(rows.starts[i], rows.starts[i + 1]):
                c[rows.indices[e]] += residual * rows.values[e]
        else:
            reached = add_row(rows, i, residual, s.correlations, reached)
        ws.fit[i] = 0.0
        s.is_listed[i] = 0
    return -1 if everywhere else reached


@inner_kernel
def _find_candidates(
    design: Design, s: Scratch, heavy: int, size: int, reached: int, bar: float, positive: bool
) -> int:
    """List the columns that are in use or whose correlation passes ``bar``. Return how many.

    The heavy members' fit is nowhere above ``reach``, so it moves a column's correlation by at most
    ``reach`` times the column's sum. That rules out most columns without looking at them.
    """
    ws, c = s.ws, s.correlations.values
    reach = 0.0
    for k in range(heavy):
        reach += abs(ws.h[k]) * design.peaks[ws.members[k]]
    if positive and design.nonnegative:
        reach = 0.0  # The fit can only lower a correlation.
    head, tail = np.int64(0), len(c)
    while head < tail and reached >= 0:
        middle = (head + tail) // 2
        if design.sums[middle] * reach > bar:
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
        if (abs(c[column]) > bar) | (s.h[column] != 0):
            s.candidates[count], s.candidate_c[count] = column, c[column]
            count += 1
    for j in s.correlations.reached[: max(reached, 0)]:
        correlation = c[j]
        c[j], s.correlations.is_reached[j] = 0.0, 0
        if j >= head and (abs(correlation) + design.sums[j] * reach > bar or s.h[j] != 0):
            for k in range(heavy):
                if ws.h[k] != 0:
                    correlation -= ws.h[k] * design.gram[design.gram_row[ws.members[k]], j]
            if abs(correlation) > bar or s.h[j] != 0:
                s.candidates[count], s.candidate_c[count] = j, correlation
                count += 1
    for column in range(head):
        c[column] = 0.0
    return count


@inner_kernel
def _choose(
    design: Design, s: Scratch, count: int, mu: float, positive: bool, slack: float, noise: float
) -> tuple[int, float, bool]:
    """Keep the candidates in use and the most promising others, at the front of the list.

    Return their number, the worst violation beyond its slack, and whether a violator is new.
    """
    worst, best, used, growing = 0.0, 0.0, 0, False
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
            best = max(best, s.scores[n])
            growing |= violates
    room = max(2 * used, used + _FIRST_SET)
    cut, high = (-np.inf, best) if count <= room else (-best, best)
    for _ in range(8 if count > room else 0):  # Bisect for a cut that about fills the room.
        middle, above = (cut + high) / 2, 0
        for n in range(count):
            above += s.scores[n] >= middle
        if above >= room:
            cut = middle
        else:
            high = middle
    kept = 0
    for n in range(count):
        s.candidates[kept], s.candidate_c[kept] = s.candidates[n], s.candidate_c[n]
        kept += s.scores[n] >= cut
    return kept, worst, growing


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


@plain_kernel
def solve_rows(
    design: Design,
    responses: Vectors,
    settings: Settings,
    s: Scratch,
    state: np.ndarray,
    misses: np.ndarray,
    first: int,
    out: Vectors,
) -> int:
    """Write a row of coefficients for each response and each mu, from row ``first`` on.

    ``state`` carries the set's sizes to the next call, in case ``out`` fills in mid-path.
    ``misses`` receives the violation of each row that ran out of passes.
    """
    ws, positive = s.ws, settings.positive
    heavy, size = state[0], state[1]
    written = 0
    while written + 1 < len(out.starts) and out.starts[written] + len(s.h) <= len(out.values):
        response, point = divmod(first + written, len(settings.mus))
        mu = settings.mus[point]
        if point == 0:
            for j in ws.members[:size]:
                s.h[j] = 0.0
            heavy = size = np.int64(0)
        square = 0.0
        for e in range(responses.starts[response], responses.starts[response + 1]):
            square += responses.values[e] ** 2
        slack, noise = settings.tol * mu, _ROUNDING * np.sqrt(square)
        passes = np.int64(0)
        while True:
            reached = _correlate_light(design, responses, response, s, heavy, size)
            count = _find_candidates(design, s, heavy, size, reached, NEAR * mu, positive)
            count, worst, growing = _choose(design, s, count, mu, positive, slack, noise)
            if worst == 0 or passes >= settings.max_iter:
                misses[first + written] = worst
                break
            size = count
            heavy = _load(design, s, size, slack, noise)
            loose = (LOOSE * worst if growing else L2 * worst) if size > SMALL else 0.0
            passes += descend(
                design.columns, ws, heavy, size, mu, positive, loose, settings.max_iter - passes
            )
            for k in range(size):
                s.h[ws.members[k]] = ws.h[k]
        end = np.int64(out.starts[written])
        for k in range(size):
            j = ws.members[k]
            if abs(ws.h[k]) * design.squares[j] > _DUST * (slack + noise * design.norms[j]):
                out.indices[end], out.values[end] = j, ws.h[k]
                end += 1
        written += 1
        out.starts[written] = end
    state[0], state[1] = heavy, size
    return written


NEAR = 0.9
LOOSE = 0.1
L2 = 0.0
SMALL = 16
