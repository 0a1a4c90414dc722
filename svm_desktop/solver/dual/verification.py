"""Verifies in float64 a solution whose gradient was built from float32 kernel values.

The error of each g has a known bound. A variable that is further than that from violating cannot
matter. For the others, the doubtful ones, g is computed afresh from all support vectors.
"""

from __future__ import annotations

import math
from typing import Any

from svm_desktop.contracts.arrays import Ints
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.dual.problem import (
    COEF,
    GRADIENT,
    HIGH,
    LINEAR,
    LOW,
    SOURCES,
    TEMPORARY,
    TUBE,
    UNCACHED_AT_ONCE,
    DualProblem,
    Scratch,
    Tile,
    falling_slope,
    rising_slope,
)
from svm_desktop.solver.kernels.simd import LANES, item, nonliteral
from svm_desktop.solver.kernels.singles import value_error
from svm_desktop.solver.kernels.tiles import add_rows, kernel_rows, pack


@inner
def is_verified(stats: Any) -> bool:
    """Whether every slope between the two extremes is a float64 one."""
    least, most = min(stats.g_min, stats.g_max), max(stats.g_min, stats.g_max)
    return stats.verified_from <= least and most <= stats.verified_to


@inner
def plan_verification(problem: DualProblem, scratch: Scratch) -> None:
    """List the support vectors, with their weights, and note the work."""
    state, stats = problem.state, problem.stats[0]
    stats.verified_from = min(stats.g_min, stats.g_max) - stats.tolerance
    stats.verified_to = max(stats.g_min, stats.g_max) + stats.tolerance
    support = doubtful = 0
    for i in range(state.shape[1]):
        coef = item(state, (COEF, i))
        scratch.lists[SOURCES, support], state[TEMPORARY, support] = problem.positions[i], -coef
        support += coef != 0
        doubtful += _is_doubtful(problem, i)
    stats.uncached, stats.update_work = support, support * doubtful * problem.points.cost
    # Should the rounds go on, their progress is not to be measured against the inexact g.
    stats.newton_budget, stats.best_violation, stats.best_dual = 0.0, math.inf, -math.inf


@inner
def _is_doubtful(problem: DualProblem, i: int) -> bool:
    state, stats = problem.state, problem.stats[0]
    coef, g, tube = item(state, (COEF, i)), item(state, (GRADIENT, i)), item(state, (TUBE, i))
    error = stats.summed_changes * value_error(problem.points, item(problem.positions, i))
    rises, falls = coef < item(state, (HIGH, i)), coef > item(state, (LOW, i))
    return (rises & (rising_slope(coef, g, tube) + error >= stats.verified_from)) | (
        falls & (falling_slope(coef, g, tube) - error <= stats.verified_to)
    )


@inner
def verify(problem: DualProblem, scratch: Scratch, tile: Tile, first: int, last: int) -> None:
    """Carry out the plan for the panels from `first` to `last`."""
    count = 0
    for i in range(LANES * first, LANES * last):
        tile.variables[count] = i
        count += _is_doubtful(problem, i)
        if count == len(tile.variables) or (count and i == LANES * last - 1):
            _recompute(problem, scratch, tile, tile.variables[:count])
            count = 0


@inner
def _recompute(problem: DualProblem, scratch: Scratch, tile: Tile, variables: Ints) -> None:
    state, g, width, zero = problem.state, tile.gradient, len(tile.variables), nonliteral(0)
    for k in range(width):  # A short list repeats its last.
        i = variables[min(k, len(variables) - 1)]
        tile.positions[k], g[k] = problem.positions[i], state[LINEAR, i]
    pack(problem.points.z, tile.positions, tile.panels)
    support, panel_ids = problem.stats[0].uncached, scratch.arange[: len(tile.panels)]
    for top in range(0, support, UNCACHED_AT_ONCE):
        rows = scratch.lists[SOURCES][top : min(top + UNCACHED_AT_ONCE, support)]
        slots = scratch.arange[: len(rows)]
        kernel_rows(problem.points, rows, tile.panels, panel_ids, tile.values, slots, zero)
        add_rows(tile.values, slots, state[TEMPORARY][top:], zero, g, zero, width)
    for k in range(len(variables)):
        state[GRADIENT, variables[k]] = g[k]
