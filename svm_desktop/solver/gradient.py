"""Brings the whole gradient up to date, from the kernel rows of the changed coefficients only.

A changed row is *kept* in the cache (and *fresh* if it has yet to be computed), or *passing*:
computed tile by tile, used and forgotten. For a linear kernel the passing rows add up to one
change in w, and no kernel row is computed at all.
"""

from __future__ import annotations

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.kernels import IDENTITY
from svm_desktop.solver.lanes import LANES, item, load, plain, spread, store
from svm_desktop.solver.problem import (
    COEF,
    GRADIENT,
    HIGH,
    LOW,
    PASSING_AT_ONCE,
    PENDING,
    WEIGHTS,
    Bench,
    Problem,
)
from svm_desktop.solver.tiles import TILE, add_rows, kernel_rows

_SOURCES, _FRESH_ROWS, _FRESH_SLOTS = range(3)  # Kept slots fill _SOURCES from the front, and
# passing rows from the back; WEIGHTS is laid out in the same way.
_RUN = 256


@inner
def plan_update(problem: Problem, bench: Bench) -> None:
    """Sort the pending changes into kept and passing rows, and note the work that they need."""
    state, tally, slots, z = problem.state, problem.tally[0], problem.cache.slot, problem.points.z
    size, depth, lists = state.shape[1], z.shape[1], bench.lists
    kept = fresh = passing = 0
    # A bounded row seldom moves again, so it is kept only in a cache with room to spare.
    keep_bounded, room = 3 * len(problem.cache.owner) >= size, True
    for i in range(size):
        change = item(state, (PENDING, i))
        if change == 0:
            continue
        tally.drift += abs(change)
        if (
            slots[i] < 0
            and room
            and (keep_bounded or state[LOW, i] < state[COEF, i] < state[HIGH, i])
        ):
            room = _claim_slot(problem, i)
            lists[_FRESH_ROWS, fresh], lists[_FRESH_SLOTS, fresh] = problem.rows[i], slots[i]
            fresh += room
        if slots[i] >= 0:
            lists[_SOURCES, kept], state[WEIGHTS, kept] = slots[i], -change
            kept += 1
        else:
            passing += 1
            lists[_SOURCES, size - passing] = problem.rows[i]
            state[WEIGHTS, size - passing] = -change
    for i in range(size):
        state[PENDING, i] = 0.0
    tally.kept, tally.fresh, tally.passing = kept, fresh, passing
    tally.update_work = size * (kept + (fresh + passing) * (3 + depth / 7))
    if passing and problem.points.profile == IDENTITY:
        tally.update_work = size * depth
        for k in range(depth):
            bench.normal[k] = 0.0
        for r in range(size - passing, size):
            row, weight = lists[_SOURCES, r], state[WEIGHTS, r]
            for k in range(depth):
                bench.normal[k] += weight * item(z, (row, k))


@inner
def _claim_slot(problem: Problem, i: int) -> bool:
    """Give row i the next slot that is empty, or whose row rests at a bound."""
    state, cache, tally = problem.state, problem.cache, problem.tally[0]
    for _ in range(len(cache.owner)):
        slot = tally.hand if tally.hand < len(cache.owner) else 0  # Caches differ in size.
        tally.hand = slot + 1
        old = cache.owner[slot]
        if old >= 0:
            if state[PENDING, old] != 0 or state[LOW, old] < state[COEF, old] < state[HIGH, old]:
                continue
            cache.slot[old] = -1
        cache.slot[i], cache.owner[slot] = slot, i
        return True
    return False


@compiled
def apply_update(problem: Problem, bench: Bench, scratch: Floats, first: int, last: int) -> None:
    """Carry out the plan for the panels from `first` to `last`. Threads may each take a range."""
    tally, cache, lists = problem.tally[0], problem.cache, bench.lists
    gradient, weights = problem.state[GRADIENT], problem.state[WEIGHTS]
    start = first
    while start < last:
        stop = start + 1
        while stop < min(last, start + _RUN) and cache.columns[stop] == cache.columns[stop - 1] + 1:
            stop += 1
        column, chosen = LANES * cache.columns[start], problem.chosen[start:stop]
        fresh, slots = lists[_FRESH_ROWS][: tally.fresh], lists[_FRESH_SLOTS]
        kernel_rows(problem.points, fresh, problem.panels, chosen, cache.values, slots, column)
        kept = lists[_SOURCES][: tally.kept]
        add_rows(cache.values, kept, weights, column, gradient, LANES * start, LANES * stop)
        start = stop
    if tally.passing and problem.points.profile == IDENTITY:
        for p in range(first, last):
            panel, change = problem.chosen[p], spread(0.0)
            for k in range(len(bench.normal)):
                change = change + load(problem.panels, (panel, k, 0)) * item(bench.normal, k)
            store(gradient, LANES * p, load(gradient, LANES * p) + change)
        return
    size, zero = len(gradient), plain(0)
    for start in range(first, last, TILE):
        stop = min(start + TILE, last)
        chosen = problem.chosen[start:stop]
        for top in range(size - tally.passing, size, PASSING_AT_ONCE):
            rows = lists[_SOURCES][top : min(top + PASSING_AT_ONCE, size)]
            slots = bench.counting[: len(rows)]
            kernel_rows(problem.points, rows, problem.panels, chosen, scratch, slots, zero)
            add_rows(scratch, slots, weights[top:], zero, gradient, LANES * start, LANES * stop)
