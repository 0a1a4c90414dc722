"""Brings the whole gradient up to date, from the kernel rows of the changed coefficients only.

Such a row is cached (and new, if it has yet to be computed) or uncached: computed tile by tile,
used and forgotten. For a linear kernel the uncached rows add up to one change in w, and no kernel
row is computed at all.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.dual.problem import (
    CHANGED,
    GRADIENT,
    NEW_ROWS,
    NEW_SLOTS,
    PENDING,
    SOURCES,
    TEMPORARY,
    UNCACHED_AT_ONCE,
    DualProblem,
    Scratch,
    Tile,
    is_free,
    list_nonzero,
)
from svm_desktop.solver.dual.verification import verify
from svm_desktop.solver.kernels.cells import add_row, dot_row
from svm_desktop.solver.kernels.simd import LANES, broadcast, item, load, nonliteral, store
from svm_desktop.solver.kernels.singles import single_rows
from svm_desktop.solver.kernels.tiles import (
    IDENTITY,
    TILE_PANELS,
    Points,
    add_rows,
    dense_features,
    kernel_rows,
)

_PANELS_AT_ONCE = 256


@inner
def plan_update(problem: DualProblem, scratch: Scratch) -> None:
    """Sort the pending changes into cached and uncached rows, and note the work that they need."""
    state, stats, slots = problem.state, problem.stats[0], problem.cache.slot
    size, points, lists = state.shape[1], problem.points, scratch.lists
    cached = new = uncached = 0
    # A bounded variable seldom moves again, so it is cached only with room to spare.
    cache_bounded, has_room = 3 * len(problem.cache.owner) >= size, True
    changed = scratch.lists[CHANGED]
    for i in changed[: list_nonzero(state[PENDING], changed)]:
        change = item(state, (PENDING, i))
        stats.summed_changes += abs(change)
        if slots[i] < 0 and has_room and (cache_bounded or is_free(state, i)):
            has_room = _claim_slot(problem, i)
            lists[NEW_ROWS, new], lists[NEW_SLOTS, new] = problem.positions[i], slots[i]
            new += has_room
        if slots[i] >= 0:
            lists[SOURCES, cached], state[TEMPORARY, cached] = slots[i], -change
            cached += 1
        else:
            uncached += 1
            lists[SOURCES, size - uncached] = problem.positions[i]
            state[TEMPORARY, size - uncached] = -change
    for i in range(0, size, LANES):
        store(state, (PENDING, i), 0.0)
    if cached or uncached:
        stats.verified_from = math.inf
    stats.cached, stats.new, stats.uncached = cached, new, uncached
    stats.update_work = size * (cached + (new + uncached) * points.cost)
    if uncached and problem.points.profile == IDENTITY:
        stats.update_work = size * (points.z.shape[1] + len(points.cells.values) / len(points.z))
        for k in range(len(scratch.w_change)):
            scratch.w_change[k] = 0.0
        for r in range(size - uncached, size):
            add_point(points, lists[SOURCES, r], state[TEMPORARY, r], scratch.w_change)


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
def apply_update(problem: DualProblem, scratch: Scratch, tile: Tile, first: int, last: int) -> None:
    """Carry out the plan for the panels from `first` to `last`. Threads may each take a range."""
    if problem.stats[0].is_verifying:
        verify(problem, scratch, tile, first, last)
    elif len(problem.singles.z):
        cache, values = problem.cache.values.view(np.float32), tile.values.view(np.float32)
        _add_singles(problem, scratch, cache, values, first, last)
    else:
        _add_doubles(problem, scratch, problem.cache.values, tile.values, first, last)
        if problem.stats[0].uncached and problem.points.profile == IDENTITY:
            _add_w_change(problem, scratch.w_change, first, last)


def _update_loop(compute: Any) -> Any:
    """Adds the planned rows to g. `compute` writes kernel rows, in the precision of `values`."""

    def add(
        problem: DualProblem, scratch: Scratch, values: Any, tile: Any, first: int, last: int
    ) -> None:
        stats, columns, lists = problem.stats[0], problem.cache.columns, scratch.lists
        gradient, weights = problem.state[GRADIENT], problem.state[TEMPORARY]
        new, cached, start = lists[NEW_ROWS][: stats.new], lists[SOURCES][: stats.cached], first
        while start < last:
            stop, limit = start + 1, min(last, start + _PANELS_AT_ONCE)
            while stop < limit and columns[stop] == columns[stop - 1] + 1:
                stop += 1
            column = LANES * columns[start]
            compute(problem, new, problem.panel_ids[start:stop], values, lists[NEW_SLOTS], column)
            add_rows(values, cached, weights, column, gradient, LANES * start, LANES * stop)
            start = stop
        size, zero = len(gradient), nonliteral(0)
        for start in range(
            first, first if problem.points.profile == IDENTITY else last, TILE_PANELS
        ):
            stop = min(start + TILE_PANELS, last)
            for top in range(size - stats.uncached, size, UNCACHED_AT_ONCE):
                rows = lists[SOURCES][top : min(top + UNCACHED_AT_ONCE, size)]
                slots = scratch.arange[: len(rows)]
                compute(problem, rows, problem.panel_ids[start:stop], tile, slots, zero)
                add_rows(tile, slots, weights[top:], zero, gradient, LANES * start, LANES * stop)

    add.__qualname__ += compute.__name__  # Cached machine code is linked by name.
    return inner(add)


@inner
def _doubles(problem: DualProblem, rows: Ints, ids: Ints, out: Any, slots: Ints, at: int) -> None:
    kernel_rows(problem.points, rows, problem.panels, ids, out, slots, at)


@inner
def _singles(problem: DualProblem, rows: Ints, ids: Ints, out: Any, slots: Ints, at: int) -> None:
    single_rows(problem.singles, rows, ids, out, slots, at)


_add_doubles, _add_singles = _update_loop(_doubles), _update_loop(_singles)


@inner
def _add_w_change(problem: DualProblem, w_change: Floats, first: int, last: int) -> None:
    gradient = problem.state[GRADIENT]
    for p in range(first, last):
        panel, change = problem.panel_ids[p], broadcast(0.0)
        for k in range(dense_features(problem.points)):
            change = change + load(problem.panels, (panel, k, 0)) * item(w_change, k)
        store(gradient, LANES * p, load(gradient, LANES * p) + change)
    cells, w = problem.points.cells, w_change[problem.points.z.shape[1] :]
    for i in range(LANES * first, LANES * last if len(cells.starts) else 0):
        gradient[i] += dot_row(cells, problem.positions[i], w)
