"""Solves a problem of many variables: a cheap head start, shrinking, and threads within one fit.

Shrinking solves for the variables that may still move while the others are held. The whole
gradient is then brought up to date, and only the whole problem can be found to have converged.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.dual.coordinates import descend
from svm_desktop.solver.dual.decomposition import advance
from svm_desktop.solver.dual.gradient import apply_update
from svm_desktop.solver.dual.handover import Handover
from svm_desktop.solver.dual.memory import JobMemory, ThreadState, clear_cache
from svm_desktop.solver.dual.primal import estimate_from_primal, suits_primal
from svm_desktop.solver.dual.problem import (
    COEF,
    CONVERGED,
    GRADIENT,
    HIGH,
    LOW,
    PENDING,
    RUNNING,
    STATE_ROWS,
    UPDATE_DUE,
    DualProblem,
    active_variables,
    new_tile,
    restart,
)
from svm_desktop.solver.kernels.simd import aligned, padded
from svm_desktop.solver.kernels.tiles import IDENTITY, as_panels
from svm_desktop.solver.threads import WORK_SLICE, WorkerPool

OnPause = Callable[[Callable[[], Floats]], None]
"""Called between slices of work, with a function that gives the state as it stands."""

_SHARED_UPDATE = 1.5e6  # Less work than this is over before another thread has woken.
_SMALL, _SMALL_LINEAR = 5000, 2000  # Up to so many variables, shrinking loses more than it saves.
_SAMPLE_FROM, _SAMPLE_STRIDE, _SAMPLE_TOLERANCE = 8000, 5, 0.3
_WORK_PER_NEW_VALUE = 8
_TRIAL_ROUNDS, _FEW, _NEAR = 24, 300, 0.5


def max_small_size(memory: JobMemory) -> int:
    """The most variables of a problem that is better solved in one piece."""
    if memory.matrix is not None:
        return sys.maxsize
    if memory.variables.is_linear and memory.variables.points.is_sparse:
        return 0
    return _SMALL_LINEAR if memory.variables.is_linear else _SMALL


def max_update_work(pool: WorkerPool) -> float:
    """The most work of an update that is not worth splitting."""
    return _SHARED_UPDATE if pool.has_idle else WORK_SLICE


def update_on_threads(problem: DualProblem, thread: ThreadState, pool: WorkerPool) -> None:
    def update(first: int, last: int) -> None:
        apply_update(problem, thread.scratch, new_tile(problem.points.z.shape[1]), first, last)

    pool.split(len(problem.panel_ids), update, problem.stats[0]["update_work"])


@dataclass(frozen=True)
class LargeSolver:
    thread: ThreadState
    pool: WorkerPool
    handover: Handover

    def solve(self, on_pause: OnPause, is_first: bool) -> int:
        """Solve the thread's problem and return its status. The gradient is left up to date.

        The coefficients of one that `is_first` do no more than meet the sum.
        """
        problem = self.thread.problem()
        self._head_start(problem, on_pause, is_first or not problem.state[COEF].any())
        status = self._solve(problem, on_pause)
        if status == CONVERGED and self.handover.make_sparse(problem):
            status = self._solve(problem, on_pause)
        return status

    def _head_start(self, problem: DualProblem, on_pause: OnPause, is_cold: bool) -> None:
        """Come near the optimum by cheaper means, so that shrinking pays from the start."""
        state, stats, z = problem.state, problem.stats[0], problem.points.z
        size = len(problem.positions)
        if problem.points.profile == IDENTITY and problem.points.is_sparse:
            if self._advance(problem, 0.0) == RUNNING:
                descend(problem, self.thread.scratch.w_change, self.pool, on_pause)
        elif suits_primal(problem):
            if not self._is_near_optimum(problem, is_cold):
                own = z if size == len(z) else z[problem.positions]
                state[COEF] = estimate_from_primal(own, state, self.pool, self.handover.on_step)
                restart(state, stats["total"])
        elif is_cold and size >= _SAMPLE_FROM:
            state[COEF] = state[PENDING] = 0.0
            self._solve_part(problem, np.arange(0, size, _SAMPLE_STRIDE), on_pause, is_sample=True)
            if stats["total"] > 0:
                self._advance(problem, 0.0)
                _fill_steepest(state, stats["total"])

    def _is_near_optimum(self, problem: DualProblem, is_cold: bool) -> bool:
        """Well separated classes need only a few rounds, and have few support vectors."""
        state, stats = problem.state, problem.stats[0]
        self._advance(problem, 0.0)
        for _ in range(_TRIAL_ROUNDS * is_cold):
            stats["next_review"] = stats["work"] + WORK_SLICE
            if stats["violation"] <= _NEAR or np.count_nonzero(state[COEF]) > _FEW:
                break
            self._advance(problem, 21.0 * state.shape[1])  # One round.
        return bool(stats["violation"] <= _NEAR)

    def _solve(self, problem: DualProblem, on_pause: OnPause) -> int:
        stats, size = problem.stats[0], len(problem.positions)
        small = _SMALL_LINEAR if problem.points.profile == IDENTITY else _SMALL
        work_before, next_work = stats["work"], 0.0
        while True:
            problem = self._with_larger_cache(problem, stats["work"] - work_before)
            status = self._advance(problem, next_work)
            next_work = min(WORK_SLICE, 500.0 * size) if size > small else WORK_SLICE
            if status != RUNNING:
                return status
            on_pause(problem.state.copy)
            may_shrink = size > small and stats["newton_budget"] <= 0
            if self.handover.review(problem):
                next_work = 0.0
            elif may_shrink and len(active := active_variables(problem)) < size / 2:
                self._solve_part(problem, active, on_pause)
                next_work = 0.0

    def _advance(self, problem: DualProblem, work: float) -> int:
        until, scratch, pool = problem.stats[0]["work"] + work, self.thread.scratch, self.pool
        pool.check()
        while (status := advance(problem, scratch, until, max_update_work(pool))) == UPDATE_DUE:
            update_on_threads(problem, self.thread, pool)
        return status

    def _with_larger_cache(self, problem: DualProblem, work: float) -> DualProblem:
        """With a cache for all its free variables, once `work` dwarfs the cost of filling that."""
        size, slots = len(problem.positions), len(problem.cache.owner)
        free, stride = problem.stats[0]["free"], self.thread.cache_stride(size)
        wanted = min(size, 2 * free, self.thread.max_cache // stride)
        if free < slots or wanted <= slots or work < _WORK_PER_NEW_VALUE * wanted * stride:
            return problem
        self.thread.grow(wanted * stride)
        clear_cache(problem)
        return problem._replace(cache=self.thread.new_cache(size))

    def _solve_part(
        self, problem: DualProblem, indices: Ints, on_pause: OnPause, is_sample: bool = False
    ) -> None:
        """Solve for some variables alone. The whole gradient catches up in the next update."""
        part = self._part(problem, indices)

        def merged(part_state: Floats) -> Floats:
            whole = problem.state.copy()
            whole[:, indices] = part_state[:, : len(indices)]
            return whole

        def on_part_pause(state: Callable[[], Floats]) -> None:
            on_pause(lambda: merged(state()))

        if is_sample:
            part.stats["tolerance"] = _SAMPLE_TOLERANCE
            part.stats["total"] *= part.state[HIGH].sum() / (problem.state[HIGH].sum() or 1.0)
            restart(part.state, part.stats[0]["total"])
            self._head_start(part, on_part_pause, is_cold=True)
        self._solve(part, on_part_pause)
        clear_cache(problem)  # The part has used the cache's memory, and the subproblem's.
        problem.stats["working_size"] = 0
        coef = part.state[COEF, : len(indices)]
        problem.state[PENDING, indices] = coef - problem.state[COEF, indices]
        problem.state[COEF, indices] = coef
        for name in ("steps", "work", "next_review", "marked_work", "marked_steps"):
            problem.stats[name] = part.stats[name]
        problem.stats["rounds"] += 1 + part.stats["rounds"] // 8

    def _part(self, problem: DualProblem, indices: Ints) -> DualProblem:
        size = padded(len(indices))
        with_padding = np.resize(indices, size)
        state = aligned(STATE_ROWS, size)
        np.take(problem.state, with_padding, axis=1, out=state, mode="clip")
        state[[COEF, LOW, HIGH], len(indices) :] = 0.0
        stats = problem.stats.copy()
        # A part never rebuilds or verifies its gradient, to which held variables contribute.
        stats["rounds"], stats["working_size"], stats["summed_changes"] = 0, 0, -math.inf
        stats["best_violation"], stats["best_dual"] = math.inf, -math.inf
        positions = problem.positions[with_padding]
        points, panels, singles = problem.points, problem.panels, problem.singles
        if len(singles.z):
            singles = singles._replace(panels=as_panels(singles.z, positions))
        else:
            panels = as_panels(points.z, positions)
        cache = self.thread.new_cache(size)
        return DualProblem(points, panels, singles, cache.columns, positions, state, stats, cache)


def _fill_steepest(state: Floats, total: float) -> None:
    """Meet a positive sum afresh, with the variables of the largest g at their upper bounds."""
    order, coef = np.argsort(-state[GRADIENT], kind="stable"), np.empty(state.shape[1])
    high = state[HIGH, order]
    coef[order] = np.clip(total - (high.cumsum() - high), 0.0, high)
    state[PENDING], state[COEF] = coef - state[COEF], coef
