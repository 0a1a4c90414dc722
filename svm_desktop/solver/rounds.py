"""The outer level of the solver: rounds of choosing a block, solving it and updating the gradient.

`advance` does a bounded amount of work and returns, which is all that progress, Cancel and the
live boundary need.
"""

from __future__ import annotations

import math
from typing import Any

from svm_desktop.solver import block as b
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.gradient import apply_update, plan_update
from svm_desktop.solver.lanes import plain
from svm_desktop.solver.loading import load_block, unload_block
from svm_desktop.solver.newton import newton_cost, newton_steps
from svm_desktop.solver.problem import (
    AT_CEILING,
    COEF,
    CONVERGED,
    GRADIENT,
    PENDING,
    RUNNING,
    STALLED,
    UPDATE_DUE,
    Bench,
    Problem,
    Y,
)
from svm_desktop.solver.selection import WHOLE_BLOCK, survey
from svm_desktop.solver.smo import smo_steps

_EPSILON = 2.0**-52
_BLOCK_WORK = 6e7
_OVERSHOOT = 1.4  # Over-relaxation shortens a zigzag. A block that is solved at once has none.


@compiled
def advance(problem: Problem, bench: Bench, until: float, largest_update: float) -> int:
    """Do rounds until there is a verdict, or the tally's work reaches `until`.

    An update of more work than `largest_update` is left to the caller, as UPDATE_DUE.
    """
    state, tally = problem.state, problem.tally[0]
    while True:
        plan_update(problem, bench)
        tally.work += tally.update_work + 20.0 * state.shape[1]
        if tally.update_work > largest_update:
            return UPDATE_DUE
        apply_update(problem, bench, bench.scratch, plain(0), len(problem.chosen))
        survey(state, tally)
        if tally.largest >= tally.ceiling:
            return AT_CEILING
        if tally.violation <= tally.tolerance:
            if tally.drift * tally.peak * _EPSILON < tally.tolerance / 100:
                return CONVERGED
            _rebuild_gradient(problem)
        elif tally.work >= until:
            return RUNNING
        elif _has_stalled(tally, state.shape[1]):
            return STALLED
        else:
            size = load_block(problem, bench)
            _solve_block(bench.block, size, tally, state.shape[1] <= WHOLE_BLOCK)
            unload_block(problem, bench.block)


@inner
def _rebuild_gradient(problem: Problem) -> None:
    """Rounding may have built up, so compute g from nothing before trusting it."""
    state, tally = problem.state, problem.tally[0]
    tally.drift = 0.0
    for i in range(state.shape[1]):
        state[GRADIENT, i], state[PENDING, i] = state[Y, i], state[COEF, i]
        tally.drift -= abs(state[COEF, i]) * (1 + 1e-9)  # The update adds this back.


@inner
def _has_stalled(tally: Any, size: int) -> bool:
    """Whether many rounds have gone by in which neither the violation nor the dual improved."""
    if tally.rounds == 0:
        tally.least, tally.best_dual = math.inf, -math.inf
    tally.rounds += 1
    tally.idle += 1
    if tally.violation < 0.9 * tally.least:
        tally.least, tally.idle = tally.violation, 0
    if tally.dual - tally.best_dual > 1e-7 * abs(tally.dual):
        tally.best_dual, tally.idle = tally.dual, 0
    patience = 30 + size // 50
    return tally.idle > patience or tally.rounds > 40 * patience or not math.isfinite(tally.dual)


@inner
def _solve_block(block: b.Block, size: int, tally: Any, is_whole: bool) -> None:
    """SMO until the violation has fallen tenfold; Newton, once SMO has cost as much as it would."""
    tolerance = max(0.95 * tally.tolerance, 0.0 if is_whole else tally.violation / 10)
    burst, flat = size // 2 + 16, _EPSILON * tally.peak
    work = since_newton = 0.0
    reluctance = 1.0
    while work < _BLOCK_WORK:
        steps = smo_steps(
            block.matrix, block.state, size, tolerance, flat, burst, _OVERSHOOT if work else 1.0
        )
        tally.steps += steps
        work += steps * (2.5 * size + 150)
        since_newton += steps * (2.5 * size + 150)
        if steps < burst:
            break
        free = plain(0)
        for k in range(size):
            free += b.is_free(block.state, k)
        if since_newton > reluctance * (newton_cost(free, size) + 2.0 * size * size):
            steps, spent = newton_steps(block, size, tolerance, _BLOCK_WORK)
            tally.steps += steps
            work, since_newton, reluctance = work + spent, 0.0, 1.5 * reluctance
    tally.work += work
