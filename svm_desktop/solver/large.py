"""Solves a problem of many rows: a cheap head start, shrinking, and threads within one fit.

Shrinking solves for the rows near the margin while the others are held. Every row's gradient is
then brought up to date, and only the whole problem can be found to have converged.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.embedding import as_panels
from svm_desktop.solver.gradient import apply_update
from svm_desktop.solver.kernels import IDENTITY
from svm_desktop.solver.lanes import aligned, padded
from svm_desktop.solver.memory import Desk, Memory
from svm_desktop.solver.primal import rounded_hinge_alpha, suits_primal
from svm_desktop.solver.problem import (
    COEF,
    GRADIENT,
    HIGH,
    LOW,
    PENDING,
    RUNNING,
    STATE_ROWS,
    UPDATE_DUE,
    Problem,
    Y,
    new_scratch,
)
from svm_desktop.solver.rounds import advance
from svm_desktop.solver.threads import SLICE, WorkerPool
from svm_desktop.solver.warm import restart

Watcher = Callable[[Callable[[], Floats]], None]
"""Called between slices of work, with a function that gives the state as it stands."""

_SHARED_UPDATE = 1.5e6  # Less work than this is over before another thread has woken.
_SMALL, _SMALL_LINEAR = 5000, 2000  # Up to so many rows, shrinking loses more than it saves.
_SAMPLE_FROM, _SAMPLE_STRIDE, _SAMPLE_TOLERANCE = 8000, 5, 0.3
_REACH = 0.25  # A row is in play within this share of the violation from the margin.
_WORK_PER_FRESH_VALUE = 8


def small_limit(memory: Memory) -> int:
    """The most rows of a problem that is better solved in one piece."""
    if memory.matrix is not None:
        return sys.maxsize
    return _SMALL_LINEAR if memory.layout.is_linear else _SMALL


def largest_update(crew: WorkerPool) -> float:
    """The most work of an update that is not worth splitting."""
    return _SHARED_UPDATE if crew.has_idle else SLICE


def update_on_threads(problem: Problem, desk: Desk, crew: WorkerPool) -> None:
    def update(first: int, last: int) -> None:
        apply_update(problem, desk.bench, new_scratch(), first, last)

    crew.split(len(problem.chosen), update, problem.tally[0]["update_work"])


@dataclass(frozen=True)
class LargeSolver:
    desk: Desk
    crew: WorkerPool

    def solve_machine(self, watch: Watcher) -> int:
        """The verdict on the desk's problem, whose gradient is left up to date."""
        problem = self.desk.problem()
        self._head_start(problem, watch)
        return self._solve(problem, watch)

    def _head_start(self, problem: Problem, watch: Watcher) -> None:
        """Come near the optimum by cheaper means, so that shrinking bites at once."""
        state, z = problem.state, problem.points.z
        size, limits = len(problem.rows), state[HIGH] - state[LOW]
        is_cold, is_soft = not state[COEF].any(), limits.max() < problem.tally[0]["ceiling"]
        if problem.points.profile == IDENTITY and is_soft and suits_primal(size, z.shape[1]):
            if not is_cold:
                self._advance(problem, 0.0)
            if is_cold or problem.tally[0]["violation"] > 0.5:
                rows = z if size == len(z) else z[problem.rows]
                state[COEF] = state[Y] * rounded_hinge_alpha(rows, state[Y], limits, self.crew)
                restart(state)
        elif is_cold and size >= _SAMPLE_FROM:
            self._solve_part(problem, np.arange(0, size, _SAMPLE_STRIDE), watch, is_sample=True)

    def _solve(self, problem: Problem, watch: Watcher) -> int:
        tally, size = problem.tally[0], len(problem.rows)
        small = _SMALL_LINEAR if problem.points.profile == IDENTITY else _SMALL
        begun, stint = tally["work"], 0.0
        while True:
            problem = self._with_earned_cache(problem, tally["work"] - begun)
            verdict = self._advance(problem, stint)
            stint = min(SLICE, 500.0 * size) if size > small else SLICE
            if verdict != RUNNING:
                return verdict
            watch(problem.state.copy)
            if size > small and len(rows := _rows_in_play(problem)) < size / 2:
                self._solve_part(problem, rows, watch)
                stint = 0.0

    def _advance(self, problem: Problem, work: float) -> int:
        until, bench = problem.tally[0]["work"] + work, self.desk.bench
        self.crew.check()
        while (verdict := advance(problem, bench, until, largest_update(self.crew))) == UPDATE_DUE:
            update_on_threads(problem, self.desk, self.crew)
        return verdict

    def _with_earned_cache(self, problem: Problem, work: float) -> Problem:
        """The problem with a cache for all its free rows, once `work` dwarfs the cost of that."""
        size, held, free = len(problem.rows), len(problem.cache.owner), problem.tally[0]["free"]
        wanted = min(size, 2 * free, self.desk.room // size)
        if free < held or wanted <= held or work < _WORK_PER_FRESH_VALUE * wanted * size:
            return problem
        self.desk.grow(wanted * size)
        _forget_rows(problem)
        return problem._replace(cache=self.desk.new_cache(size))

    def _solve_part(
        self, problem: Problem, rows: Ints, watch: Watcher, is_sample: bool = False
    ) -> None:
        """Solve for `rows` alone. The whole gradient catches up in the next update."""
        part = self._part(problem, rows)

        def merged(inner: Floats) -> Floats:
            whole = problem.state.copy()
            whole[:, rows] = inner[:, : len(rows)]
            return whole

        def watch_part(state: Callable[[], Floats]) -> None:
            watch(lambda: merged(state()))

        if is_sample:
            part.tally["tolerance"] = _SAMPLE_TOLERANCE
            self._head_start(part, watch_part)
        self._solve(part, watch_part)
        _forget_rows(problem)  # The part has used the cache's memory, and the block.
        problem.tally["size"] = 0
        coef = part.state[COEF, : len(rows)]
        problem.state[PENDING, rows] = coef - problem.state[COEF, rows]
        problem.state[COEF, rows] = coef
        problem.tally["steps"], problem.tally["work"] = part.tally["steps"], part.tally["work"]
        problem.tally["rounds"] += 1 + part.tally["rounds"] // 8

    def _part(self, problem: Problem, rows: Ints) -> Problem:
        size = padded(len(rows))
        filled = np.resize(rows, size)
        state = aligned(STATE_ROWS, size)
        np.take(problem.state, filled, axis=1, out=state, mode="clip")
        state[[COEF, LOW, HIGH], len(rows) :] = 0.0
        tally = problem.tally.copy()
        # A part never rebuilds its gradient, to which the held rows contribute. The whole does.
        tally["rounds"], tally["size"], tally["drift"] = 0, 0, -math.inf
        places = problem.rows[filled]
        panels, cache = as_panels(problem.points.z, places), self.desk.new_cache(size)
        return Problem(problem.points, panels, cache.columns, places, state, tally, cache)


def _forget_rows(problem: Problem) -> None:
    problem.cache.slot.fill(-1)
    problem.cache.owner.fill(-1)


def _rows_in_play(problem: Problem) -> Ints:
    """The rows that are free, or at a bound that they may yet leave."""
    state, tally = problem.state, problem.tally[0]
    coef, g = state[COEF], state[GRADIENT]
    rises, falls = coef < state[HIGH], coef > state[LOW]
    level = g[rises & falls].mean() if tally["free"] else (tally["top"] + tally["bottom"]) / 2
    level = min(max(level, tally["bottom"]), tally["top"])
    reach = _REACH * min(tally["violation"], 4.0) + 0.05
    return np.flatnonzero((rises & (g > level - reach)) | (falls & (g < level + reach)))
