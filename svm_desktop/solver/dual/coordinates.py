"""A head start for a linear kernel on sparse rows: coordinate descent, as in LIBLINEAR.

With w = Σ βᵢxᵢ at hand, one variable's slope and step each cost only its row's filled cells. A lone
variable cannot move and keep Σβ = s, and LIBLINEAR drops that condition by penalising b. Here the
method of multipliers keeps it: with e = Σβ − s, the objective loses be + ½ρe², and after each pass
over the variables b grows by ρe. The dual solver then finishes, and alone decides what has
converged.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.dual.gradient import add_point
from svm_desktop.solver.dual.problem import (
    COEF,
    GRADIENT,
    HIGH,
    LINEAR,
    LOW,
    TEMPORARY,
    TUBE,
    DualProblem,
    falling_slope,
    restart,
    rising_slope,
)
from svm_desktop.solver.kernels.cells import dot_row
from svm_desktop.solver.kernels.simd import LANES, broadcast, item, load, reduce_sum
from svm_desktop.solver.kernels.tiles import Points, dense_features
from svm_desktop.solver.threads import WORK_SLICE, WorkerPool

_PENALTY = 0.05  # ρ, as a share of the mean ‖x‖².
_LEAST_PASSES, _KERNEL_MATRICES = 100, 3  # Beyond the work of these, SMO and Newton do better.
_HUGE, _SAMPLE = 1000, 256
_DESCENT = np.dtype(
    [(name, float) for name in ("b", "excess", "penalty", "violation", "work")]
    + [("active", np.intp), ("random", np.uint64)]
)
"""`excess` is e and `penalty` is ρ. Only the `active` variables are visited."""


def descend(
    problem: DualProblem,
    w: Floats,
    pool: WorkerPool,
    on_pause: Callable[[Callable[[], Floats]], None],
) -> None:
    """Bring β near the optimum. g must be up to date; `w` is room for the weights."""
    points, state, stats = problem.points, problem.state, problem.stats[0]
    if _has_huge_columns(points):
        return
    order = np.flatnonzero(state[LOW] < state[HIGH])
    descent = np.zeros(1, _DESCENT)
    descent["b"] = (stats["g_max"] + stats["g_min"]) / 2
    cells = len(points.cells.values) / len(points.z) + points.z.shape[1]
    limit = len(order) * (_LEAST_PASSES * 3 * cells + _KERNEL_MATRICES * len(order) * points.cost)
    inputs = points, problem.positions, state, problem.stats, w, order, descent
    while not _descend(*inputs) and descent["work"] < limit and stats["steps"] < stats["max_steps"]:
        pool.check()
        on_pause(state.copy)
    restart(state, stats["total"])


def _has_huge_columns(points: Points) -> bool:
    """Beside unscaled columns, each step is too short for the cells' weights to get anywhere."""
    z, values = points.z[:: 1 + len(points.z) // _SAMPLE, :-2], points.cells.values
    in_cells = np.einsum("i,i", values, values) / len(points.z)
    return bool(np.einsum("ij,ij", z, z) / len(z) > _HUGE * in_cells > 0)


@compiled
def _descend(
    points: Points, positions: Ints, state: Floats, stats: Any, w: Floats, order: Ints, descent: Any
) -> bool:
    """Pass over the variables for a slice of work. Returns whether they are near enough."""
    own, tolerance = descent[0], stats[0].tolerance
    if own.work == 0:
        _start(points, positions, state, w, order, own)
        own.excess -= stats[0].total
    until = own.work + WORK_SLICE
    while own.work < until:
        was_whole = own.active == len(order)
        stats[0].steps += _pass(points, positions, state, w, order, own)
        own.b += own.penalty * own.excess
        # Whichever variable takes up the excess shifts the slopes by as much times K.
        if not own.violation + abs(own.excess) * stats[0].max_kernel > 0.7 * tolerance:
            if was_whole:
                return True
            own.active, own.violation = len(order), math.inf
    return False


@inner
def _start(
    points: Points, positions: Ints, state: Floats, w: Floats, order: Ints, own: Any
) -> None:
    """Find w, Σβ and ρ, and put each ‖x‖² in the state's TEMPORARY row."""
    for k in range(len(w)):
        w[k] = 0.0
    for i in order:
        row, square = positions[i], 0.0
        for k in range(dense_features(points)):
            square += item(points.z, (row, k)) ** 2
        for cell in range(points.cells.starts[row], points.cells.starts[row + 1]):
            square += item(points.cells.values, cell) ** 2
        if state[COEF, i] != 0:
            add_point(points, row, state[COEF, i], w)
        state[TEMPORARY, i] = square
        own.excess += state[COEF, i]
        own.penalty += _PENALTY * (square + 1e-100) / len(order)
    own.active, own.violation = len(order), math.inf


@inner
def _pass(points: Points, positions: Ints, state: Floats, w: Floats, order: Ints, own: Any) -> int:
    """Give each active variable its best value, in a shuffled order. Returns how many moved.

    One that is held at a bound or 0 by more than the last pass's violation stops being active.
    """
    tube, most_rise, most_fall, moved = state[TUBE, 0], 0.0, 0.0, 0
    for place in range(own.active - 1, -1, -1):
        own.random = own.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        drawn = np.intp(own.random >> np.uint64(33)) * (place + 1) >> 31
        i = order[drawn]
        order[drawn], order[place] = order[place], i
        row, coef, low, high = positions[i], state[COEF, i], state[LOW, i], state[HIGH, i]
        state[GRADIENT, i] = state[LINEAR, i] - _dot(points, row, w)
        g = state[GRADIENT, i] - own.b - own.penalty * own.excess
        rise = rising_slope(coef, g, tube) if coef < high else -math.inf
        fall = -falling_slope(coef, g, tube) if coef > low else -math.inf
        most_rise, most_fall = max(most_rise, rise), max(most_fall, fall)
        own.work += 3 * (points.cells.starts[row + 1] - points.cells.starts[row]) + 60
        if max(rise, fall) < -own.violation / 2:
            own.active -= 1
            order[place], order[own.active] = order[own.active], i
        elif max(rise, fall) > 0:
            curvature = state[TEMPORARY, i] + own.penalty
            best = coef + g / curvature
            best = math.copysign(max(abs(best) - tube / curvature, 0.0), best)
            state[COEF, i] = min(max(best, low), high)
            add_point(points, row, state[COEF, i] - coef, w)
            own.excess += state[COEF, i] - coef
            moved += 1
    own.violation, own.work = most_rise + most_fall, own.work + 100
    return moved


@inner
def _dot(points: Points, row: int, w: Floats) -> float:
    features, sums = dense_features(points), broadcast(0.0)
    for k in range(0, features & -LANES, LANES):
        sums = sums + load(points.z, (row, k)) * load(w, k)
    total = reduce_sum(sums) + dot_row(points.cells, row, w[points.z.shape[1] :])
    for k in range(features & -LANES, features):
        total += item(points.z, (row, k)) * item(w, k)
    return total
