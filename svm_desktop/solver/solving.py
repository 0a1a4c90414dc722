"""Drives one two-class problem to its verdict, with threads and shrinking where it is large."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.embedding import as_panels
from svm_desktop.solver.gradient import apply_update
from svm_desktop.solver.lanes import LANES, aligned, padded
from svm_desktop.solver.problem import (
    AT_CEILING,
    COEF,
    GRADIENT,
    HIGH,
    LOW,
    PENDING,
    RUNNING,
    UPDATE_DUE,
    Desk,
    Problem,
    empty_cache,
    new_scratch,
)
from svm_desktop.solver.stairs import NO_STAIRS, Stairs, ascend, climb
from svm_desktop.solver.threads import SLICE, Crew

Watcher = Callable[[Callable[[], Floats]], None]
"""Called between slices of work, with a function that gives the state as it stands."""

_SHARED_UPDATE = 1.5e6
SHRINK_FROM = 3000
MARGIN = 0.25
FRACTION = 0.5


def solve(problem: Problem, desk: Desk, crew: Crew, watch: Watcher) -> int:
    """Returns CONVERGED, STALLED or AT_CEILING, with the gradient up to date."""
    tally = problem.tally[0]
    size = len(problem.rows)
    shrinks = _shrinks(problem)
    while True:
        stint = min(SLICE, 500.0 * size) if shrinks else SLICE
        verdict = _advance(problem, desk, crew, tally["work"] + stint)
        if verdict == RUNNING:
            watch(lambda: problem.state)
            rows = _rows_in_play(problem) if shrinks else None
            if rows is not None and len(rows) < FRACTION * size:
                verdict = _solve_part(problem, rows, desk, crew, watch)
                if verdict != AT_CEILING:
                    continue
        if verdict == AT_CEILING:
            _advance(problem, desk, crew, 0.0)
        if verdict != RUNNING:
            return verdict


def solve_stairs(problem: Problem, stairs: Stairs, desk: Desk, crew: Crew) -> None:
    """Fill in every step of `stairs`. `problem` is set up for the first."""
    if _shrinks(problem):
        while climb(problem, stairs, solve(problem, desk, crew, lambda current: None)):
            pass
    else:
        while _advance(problem, desk, crew, problem.tally[0]["work"] + SLICE, stairs) == RUNNING:
            pass


def _shrinks(problem: Problem) -> bool:
    return len(problem.rows) >= SHRINK_FROM and not (problem.cache.slot >= 0).all()


def _advance(
    problem: Problem, desk: Desk, crew: Crew, until: float, stairs: Stairs = NO_STAIRS
) -> int:
    largest_update = _SHARED_UPDATE if crew.threads > 1 else SLICE

    def update(first: int, last: int) -> None:
        apply_update(problem, desk.bench, new_scratch(), first, last)

    crew.check()
    while (verdict := ascend(problem, desk.bench, stairs, until, largest_update)) == UPDATE_DUE:
        crew.split(len(problem.chosen), update, problem.tally[0]["update_work"])
    return verdict


def _rows_in_play(problem: Problem) -> Ints:
    """The rows that are free, or at a bound that they may yet leave."""
    state, tally = problem.state, problem.tally[0]
    coef, g = state[COEF], state[GRADIENT]
    rises, falls = coef < state[HIGH], coef > state[LOW]
    free = rises & falls
    level = g[free].mean() if tally["free"] else (tally["top"] + tally["bottom"]) / 2
    level = min(max(level, tally["bottom"]), tally["top"])
    reach = MARGIN * min(tally["violation"], 4.0) + 0.05
    return np.flatnonzero((rises & (g > level - reach)) | (falls & (g < level + reach)))


def _solve_part(problem: Problem, rows: Ints, desk: Desk, crew: Crew, watch: Watcher) -> int:
    """Solve for `rows` alone. The other rows' gradient catches up in the next update."""
    size = padded(len(rows))
    filled = np.resize(rows, size)
    state = aligned(len(problem.state), size)
    np.take(problem.state, filled, axis=1, out=state, mode="clip")
    state[[COEF, LOW, HIGH], len(rows) :] = 0.0
    tally = problem.tally.copy()
    # The part cannot rebuild its gradient, to which the held rows contribute; the whole will.
    tally["rounds"], tally["hand"], tally["size"], tally["drift"] = 0, 0, 0, -math.inf
    places = problem.rows[filled]
    capacity = size if len(problem.cache.owner) else 0
    part = Problem(
        problem.points,
        as_panels(problem.points.z[places]),
        np.arange(size // LANES),
        places,
        state,
        tally,
        empty_cache(desk.kernel_space(capacity, size)),
    )

    def merged(inner: Floats) -> Floats:
        whole = problem.state.copy()
        whole[:, rows] = inner[:, : len(rows)]
        return whole

    verdict = solve(part, desk, crew, lambda current: watch(lambda: merged(current())))
    problem.cache.slot.fill(-1)  # The part has used the cache's memory.
    problem.cache.owner.fill(-1)
    problem.state[PENDING, rows] = state[COEF, : len(rows)] - problem.state[COEF, rows]
    problem.state[COEF, rows] = state[COEF, : len(rows)]
    problem.tally["steps"], problem.tally["work"] = tally["steps"], tally["work"]
    problem.tally["rounds"] += 1 + tally["rounds"] // 8
    return verdict
