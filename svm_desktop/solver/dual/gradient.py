"""Brings the whole gradient up to date, from the kernel rows of the changed coefficients only.

Such a row is cached (and new, if it has yet to be computed) or uncached: computed tile by tile,
used and forgotten. For a linear kernel the uncached rows add up to one change in w, and no kernel
row is computed at all.
"""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.dual.problem import (
    GRADIENT,
    PENDING,
    TEMPORARY,
    UNCACHED_AT_ONCE,
    DualProblem,
    Scratch,
    is_free,
)
from svm_desktop.solver.kernels.cells import add_row, dot_row
from svm_desktop.solver.kernels.simd import LANES, broadcast, item, load, nonliteral, store
from svm_desktop.solver.kernels.tiles import (
    IDENTITY,
    TILE_PANELS,
    Points,
    add_rows,
    dense_features,
    kernel_rows,
)

# Rows of `Scratch.lists`. Cached slots fill _SOURCES from the front and uncached rows from the
# back, and their weights lie at the same places in the state's TEMPORARY row.
_SOURCES, _NEW_ROWS, _NEW_SLOTS = range(3)
_PANELS_AT_ONCE = 256


@inner
def plan_update(problem: DualProblem, scratch: Scratch) -> None:
    """Sort the pending changes into cached and uncached rows, and note the work that they need."""
    state, stats, slots = problem.state, problem.stats[0], problem.cache.slot
    size, points, lists = state.shape[1], problem.points, scratch.lists
    cached = new = uncached = 0
    # A bounded variable seldom moves again, so it is cached only with room to spare.
    cache_bounded, has_room = 3 * len(problem.cache.owner) >= size, True
    for i in range(size):
        change = item(state, (PENDING, i))
        if change == 0:
            continue
        stats.summed_changes += abs(change)
        if slots[i] < 0 and has_room and (cache_bounded or is_free(state, i)):
            has_room = _claim_slot(problem, i)
            lists[_NEW_ROWS, new], lists[_NEW_SLOTS, new] = problem.positions[i], slots[i]
            new += has_room
        if slots[i] >= 0:
            lists[_SOURCES, cached], state[TEMPORARY, cached] = slots[i], -change
            cached += 1
        else:
            uncached += 1
            lists[_SOURCES, size - uncached] = problem.positions[i]
            state[TEMPORARY, size - uncached] = -change
    for i in range(size):
        state[PENDING, i] = 0.0
    stats.cached, stats.new, stats.uncached = cached, new, uncached
    stats.update_work = size * (cached + (new + uncached) * points.cost)
    if uncached and problem.points.profile == IDENTITY:
        stats.update_work = size * (points.z.shape[1] + len(points.cells.values) / len(points.z))
        for k in range(len(scratch.w_change)):
            scratch.w_change[k] = 0.0
        for r in range(size - uncached, size):
            add_point(points, lists[_SOURCES, r], state[TEMPORARY, r], scratch.w_change)


@inner
def add_point(points: Points, row: int, weight: float, w: Floats) -> None:
    """w += `weight` × a point. The weights of any cells follow those of z's columns."""
    for k in range(dense_features(points)):
        w[np.uint64(k)] += weight * item(points.z, (row, k))
    if len(points.cells.starts):
        add_row(points.cells, row, weight, w[points.z.shape[1] :])


@inner
def _claim_slot(problem: DualProblem, i: int) -> bool:
    """Give variable i the next slot that is empty, or whose variable rests at a bound."""
    state, cache, stats = problem.state, problem.cache, problem.stats[0]
    for _ in range(len(cache.owner)):
        # The last cache may have been larger than this one.
        slot = stats.next_slot if stats.next_slot < len(cache.owner) else 0
        stats.next_slot = slot + 1
        old = cache.owner[slot]
        if old >= 0:
            if state[PENDING, old] != 0 or is_free(state, old):
                continue
            cache.slot[old] = -1
        cache.slot[i], cache.owner[slot] = slot, i
        return True
    return False


@compiled
def apply_update(
    problem: DualProblem, scratch: Scratch, tile: Floats, first: int, last: int
) -> None:
    """Carry out the plan for the panels from `first` to `last`. Threads may each take a range."""
    stats, cache, lists = problem.stats[0], problem.cache, scratch.lists
    gradient, weights = problem.state[GRADIENT], problem.state[TEMPORARY]
    start = first
    while start < last:
        stop, limit = start + 1, min(last, start + _PANELS_AT_ONCE)
        while stop < limit and cache.columns[stop] == cache.columns[stop - 1] + 1:
            stop += 1
        column, panel_ids = LANES * cache.columns[start], problem.panel_ids[start:stop]
        new, slots = lists[_NEW_ROWS][: stats.new], lists[_NEW_SLOTS]
        kernel_rows(problem.points, new, problem.panels, panel_ids, cache.values, slots, column)
        cached = lists[_SOURCES][: stats.cached]
        add_rows(cache.values, cached, weights, column, gradient, LANES * start, LANES * stop)
        start = stop
    if stats.uncached and problem.points.profile == IDENTITY:
        for p in range(first, last):
            panel, change = problem.panel_ids[p], broadcast(0.0)
            for k in range(dense_features(problem.points)):
                change = change + load(problem.panels, (panel, k, 0)) * item(scratch.w_change, k)
            store(gradient, LANES * p, load(gradient, LANES * p) + change)
        cells, w = problem.points.cells, scratch.w_change[problem.points.z.shape[1] :]
        for i in range(LANES * first, LANES * last if len(cells.starts) else 0):
            gradient[i] += dot_row(cells, problem.positions[i], w)
        return
    size, zero = len(gradient), nonliteral(0)
    for start in range(first, last, TILE_PANELS):
        stop = min(start + TILE_PANELS, last)
        panel_ids = problem.panel_ids[start:stop]
        for top in range(size - stats.uncached, size, UNCACHED_AT_ONCE):
            rows = lists[_SOURCES][top : min(top + UNCACHED_AT_ONCE, size)]
            slots = scratch.arange[: len(rows)]
            kernel_rows(problem.points, rows, problem.panels, panel_ids, tile, slots, zero)
            add_rows(tile, slots, weights[top:], zero, gradient, LANES * start, LANES * stop)
