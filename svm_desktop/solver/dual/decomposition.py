"""The decomposition method: rounds of selecting a working set, solving it and updating g.

`advance` does a bounded amount of work and returns, which is all that progress, Cancel and the
live boundary need.
"""

from __future__ import annotations

import math
from typing import Any

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.dual.gradient import apply_update, plan_update
from svm_desktop.solver.dual.newton import newton_cost, run_newton, start_newton
from svm_desktop.solver.dual.problem import (
    COEF,
    CONVERGED,
    GRADIENT,
    LINEAR,
    MASKED,
    PENDING,
    RUNNING,
    STALLED,
    TUBE,
    UNBOUNDED,
    UPDATE_DUE,
    DualProblem,
    Scratch,
    Subproblem,
    free_vector,
    is_free,
    slope_vectors,
)
from svm_desktop.solver.dual.smo import run_smo
from svm_desktop.solver.dual.verification import is_verified, plan_verification
from svm_desktop.solver.dual.working_set import SMALL_PROBLEM, load_working_set, store_working_set
from svm_desktop.solver.kernels.simd import (
    LANES,
    broadcast,
    load,
    maximum,
    nonliteral,
    reduce_max,
    reduce_sum,
)

EPSILON = 2.0**-52
NEAR_STALL = 0.9
_SUBPROBLEM_WORK = 6e7
_RELAXATION = 1.4  # Over-relaxation shortens a zigzag. The first steps go without it.


@compiled
def advance(problem: DualProblem, scratch: Scratch, until: float, max_update_work: float) -> int:
    """Do rounds until the problem ends, or `stats.work` reaches `until` or the next review.

    An update of more work than `max_update_work` is left to the caller, as UPDATE_DUE.
    """
    state, stats = problem.state, problem.stats[0]
    stats.is_verifying = False
    while True:
        if stats.is_verifying:
            plan_verification(problem, scratch)
        else:
            plan_update(problem, scratch)
        stats.work += stats.update_work
        if stats.update_work > max_update_work:
            return UPDATE_DUE
        stats.work += 20.0 * state.shape[1]
        apply_update(problem, scratch, scratch.tile, nonliteral(0), len(problem.panel_ids))
        stats.is_verifying = False
        _measure(state, stats)
        if stats.largest_coef >= stats.max_coef:
            return UNBOUNDED
        if stats.violation <= stats.tolerance:
            if len(problem.singles.z) and stats.summed_changes > 0 and not is_verified(stats):
                stats.is_verifying = True
            elif stats.summed_changes * stats.max_kernel * EPSILON < stats.tolerance / 100:
                return CONVERGED
            else:
                _rebuild_gradient(problem)
        elif stats.work >= min(until, stats.next_review):
            return RUNNING
        elif stats.steps >= stats.max_steps:
            return STALLED
        elif stats.newton_budget > 0:
            size = (stats.working_size + LANES - 1) & -LANES
            stats.work += run_newton(scratch.subproblem, size, stats, _SUBPROBLEM_WORK)
            store_working_set(problem, scratch.subproblem)
        elif _has_stalled(stats, state.shape[1]):
            return STALLED
        else:
            size = load_working_set(problem, scratch)
            solve_subproblem(scratch.subproblem, size, stats, state.shape[1] <= SMALL_PROBLEM)
            store_working_set(problem, scratch.subproblem)


@inner
def _measure(state: Floats, stats: Any) -> None:
    """Note the violation, the dual objective, the largest |β| and how many variables are free."""
    rising_max = falling_max = broadcast(-MASKED)
    dual = largest = free = broadcast(0.0)
    for i in range(0, state.shape[1], LANES):
        coef, (rising, falling) = load(state, (COEF, i)), slope_vectors(state, i)
        rising_max, falling_max = maximum(rising, rising_max), maximum(0.0 - falling, falling_max)
        size, slopes = (
            maximum(coef, 0.0 - coef),
            load(state, (LINEAR, i)) + load(state, (GRADIENT, i)),
        )
        dual = dual + (coef * slopes * 0.5 - size * load(state, (TUBE, i)))
        largest, free = maximum(size, largest), free + free_vector(state, i)
    stats.g_max, stats.g_min = (
        _unmasked(reduce_max(rising_max)),
        -_unmasked(reduce_max(falling_max)),
    )
    stats.violation = stats.g_max - stats.g_min
    stats.marked_violation = stats.marked_violation or stats.violation
    stats.dual, stats.free, stats.largest_coef = (
        reduce_sum(dual),
        reduce_sum(free),
        reduce_max(largest),
    )


@inner
def _unmasked(slope: float) -> float:
    return slope if slope > -MASKED / 2 else -math.inf


@inner
def _rebuild_gradient(problem: DualProblem) -> None:
    """Rounding may have built up, so compute g from nothing before trusting it."""
    state, stats = problem.state, problem.stats[0]
    stats.summed_changes = stats.newton_budget = 0.0
    for i in range(state.shape[1]):
        state[GRADIENT, i], state[PENDING, i] = state[LINEAR, i], state[COEF, i]
        stats.summed_changes -= abs(state[COEF, i]) * (1 + 1e-9)  # The update adds this back.


@inner
def _has_stalled(stats: Any, size: int) -> bool:
    """Whether many rounds have gone by in which neither the violation nor the dual improved."""
    stats.rounds += 1
    stats.idle_rounds += 1
    if stats.violation < 0.9 * stats.best_violation:
        stats.best_violation, stats.idle_rounds = stats.violation, 0
    if stats.dual - stats.best_dual > 1e-7 * abs(stats.dual):
        stats.best_dual, stats.idle_rounds = stats.dual, 0
    if stall_share(stats, size) >= NEAR_STALL and math.isfinite(stats.next_review):
        stats.next_review = stats.work  # Or the stall could come between two reviews.
    return stall_share(stats, size) > 1 or not math.isfinite(stats.dual)


@inner
def stall_share(stats: Any, size: int) -> float:
    """The share used of the rounds that may pass without progress, or of those allowed in all."""
    return max(stats["idle_rounds"], stats["rounds"] / 40) / (30 + size // 50)


@inner
def solve_subproblem(subproblem: Subproblem, size: int, stats: Any, is_whole: bool) -> None:
    """SMO until the violation has fallen tenfold; Newton, once SMO has cost as much as it would.

    Where the working set is complete, SMO's work in earlier rounds counts too, and Newton's method
    has the budget to reach the optimum over several rounds.
    """
    tolerance = max(0.95 * stats.tolerance, 0.0 if is_whole else stats.violation / 10)
    batch, min_curvature = size // 2 + 16, EPSILON * stats.max_kernel
    matrix, state = subproblem.matrix, subproblem.state
    work, since_newton, backoff = 0.0, stats.smo_work * stats.is_complete, 1.0
    budget = max(_SUBPROBLEM_WORK, float(size) ** 3 * stats.is_complete)
    while work < _SUBPROBLEM_WORK and stats.steps < stats.max_steps:
        relaxation = _RELAXATION if work else 1.0
        max_steps = min(batch, stats.max_steps - stats.steps)
        steps = run_smo(matrix, state, size, tolerance, min_curvature, max_steps, relaxation)
        stats.steps += steps
        work += steps * (2.5 * size + 150)
        since_newton += steps * (2.5 * size + 150)
        if steps < max_steps:
            break
        free = nonliteral(0)
        for k in range(size):
            free += is_free(state, k)
        if since_newton > backoff * (newton_cost(free, size) + 2.0 * size * size):
            start_newton(subproblem, size, stats, tolerance, budget)
            spent = run_newton(subproblem, size, stats, _SUBPROBLEM_WORK)
            work, since_newton, backoff = work + spent, 0.0, 1.5 * backoff
    stats.work, stats.smo_work = stats.work + work, since_newton
