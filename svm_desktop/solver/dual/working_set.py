"""Selects the working set, the variables of one round, and copies them in and out of a subproblem.

Most of them were in the last working set. They keep their places, and so their kernel values.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.dual.problem import (
    COEF,
    DIAGONAL,
    GRADIENT,
    HIGH,
    LOW,
    PENDING,
    SELECTED,
    TEMPORARY,
    TUBE,
    DualProblem,
    Scratch,
    Subproblem,
    is_free,
    rising_slope,
)
from svm_desktop.solver.dual.smo import move
from svm_desktop.solver.kernels.simd import LANES, item, load, minimum, nonliteral, reduce_max
from svm_desktop.solver.kernels.tiles import kernel_rows, pack

SMALL_PROBLEM = 192
"""A problem with no more variables than this is its own working set."""

_MOST_FREE = 512
_OUT, _KEPT, _NEW = 0.0, 1.0, 2.0
_GATHER_FROM = 10  # At a lower cost, computing a value again beats fetching it from the cache.
_COLUMNS, _ROWS, _SLOTS, _NEW_PLACES = range(4)


@inner
def load_working_set(problem: DualProblem, scratch: Scratch) -> int:
    """Select the working set and copy it in. Returns its size, padded to whole vectors."""
    state, stats, subproblem = problem.state, problem.stats[0], scratch.subproblem
    if state.shape[1] > SMALL_PROBLEM:
        count = _select(state, stats, len(subproblem.variables), scratch.lists[_ROWS])
        _assign_places(problem, scratch, scratch.lists[_ROWS][:count])
    elif stats.working_size == 0:
        stats.is_complete = False
        _assign_places(problem, scratch, scratch.arange[: state.shape[1]])
    size, local = (stats.working_size + LANES - 1) & -LANES, subproblem.state
    for k in range(size):
        i, real = subproblem.variables[k], k < stats.working_size
        local[COEF, k] = state[COEF, i] * real
        local[LOW, k], local[HIGH, k] = state[LOW, i] * real, state[HIGH, i] * real
        local[GRADIENT, k], local[DIAGONAL, k] = state[GRADIENT, i], subproblem.matrix[k, k]
        local[TUBE, k] = state[TUBE, i]
        move(local, k, 0.0)
    return size


@inner
def _select(state: Floats, stats: Any, capacity: int, selected: Ints) -> int:
    """The free variables and the worst violators on each side. Returns how many are `selected`.

    Where the free ones are too many, those that were new in the last round stand for them.
    """
    size, marks = state.shape[1], state[SELECTED]
    each_side = min(max(size // 48, 24), 128, capacity // 4)
    all_free = stats.free <= min(capacity - 2 * each_side, _MOST_FREE)
    if stats.wants_complete:
        all_free = size <= capacity or stats.free <= capacity - 2 * each_side
        each_side = each_side if all_free else capacity // 8
    stats.is_complete = stats.wants_complete and all_free
    for i in range(size):
        marks[i] = _KEPT if is_free(state, i) and (all_free or marks[i] == _NEW) else _OUT
    keys = state[TEMPORARY][:each_side]
    _mark_violators(state, nonliteral(HIGH), 1.0, stats.g_min, keys, selected)
    _mark_violators(state, nonliteral(LOW), -1.0, -stats.g_max, keys, selected)
    count = 0
    for i in range(size):
        if item(marks, i) != _OUT and count < capacity:
            selected[count] = i
            count += 1
    return count


@inner
def _mark_violators(
    state: Floats, bound: int, sign: float, threshold: float, keys: Floats, heap: Ints
) -> None:
    """Mark the variables off `bound` with the largest `sign` × slope above `threshold`."""
    count, tube = len(keys), state[TUBE, 0]
    for k in range(count):
        keys[k], heap[k] = threshold, -1
    for first in range(0, state.shape[1], LANES):
        # Most vectors hold no candidate. The mask is hugely negative at the bound, else huge.
        mask = (load(state, (bound, first)) - load(state, (COEF, first))) * (sign * 1e308) - 1e40
        if not reduce_max(minimum(load(state, (GRADIENT, first)) * sign + tube, mask)) > keys[0]:
            continue
        for i in range(first, first + LANES):
            coef = item(state, (COEF, i))
            eligible = coef != item(state, (bound, i))
            key = rising_slope(sign * coef, sign * item(state, (GRADIENT, i)), tube)
            if eligible & (key > item(keys, 0)) & (item(state, (SELECTED, i)) == _OUT):
                _replace_least(keys, heap, key, i)
    for k in range(count):
        if heap[k] >= 0:
            state[SELECTED, heap[k]] = _NEW


@inner
def _replace_least(keys: Floats, heap: Ints, key: float, variable: int) -> None:
    at, child, count = 0, 1, len(keys)
    while child < count:
        child += item(keys, min(child + 1, count - 1)) < item(keys, child)
        if item(keys, child) >= key:
            break
        keys[at], heap[at] = item(keys, child), item(heap, child)
        at, child = child, 2 * child + 1
    keys[at], heap[at] = key, variable


@inner
def _assign_places(problem: DualProblem, scratch: Scratch, selected: Ints) -> None:
    """Make `selected` the working set, and load the places whose variable changes."""
    stats, variables = problem.stats[0], scratch.subproblem.variables
    places, unplaced = scratch.lists[_NEW_PLACES], problem.state[TEMPORARY]
    count, before = len(selected), min(stats.working_size, len(selected))
    for k in range(before):
        unplaced[variables[k]] = 0.0
    for i in selected:
        unplaced[i] = 1.0
    changed = 0
    for k in range((count + LANES - 1) & -LANES):
        if k < before and unplaced[variables[k]]:
            unplaced[variables[k]] = 0.0
        else:
            places[changed], variables[k] = k, selected[0]  # Places past the count are padding.
            changed += 1
    filled = 0
    for i in selected:
        if unplaced[i]:
            variables[places[filled]] = i
            filled += 1
    stats.working_size = count
    _load_matrix(problem, scratch, places[:changed])


@inner
def _load_matrix(problem: DualProblem, scratch: Scratch, places: Ints) -> None:
    """The kernel values of some `places`: from the cache where that is quicker, else computed."""
    stats, cache, z = problem.stats[0], problem.cache, problem.points.z
    variables, matrix = scratch.subproblem.variables, scratch.subproblem.matrix
    size = (stats.working_size + LANES - 1) & -LANES
    columns, rows, slots = scratch.lists[_COLUMNS], scratch.lists[_ROWS], scratch.lists[_SLOTS]
    for k in range(size):
        columns[k] = LANES * cache.columns[variables[k] // LANES] + variables[k] % LANES
    missing = 0
    for k in places:
        slot = cache.slot[variables[k]]
        if slot >= 0 and problem.points.cost > _GATHER_FROM:
            target = matrix[k]
            for j in range(size):
                target[np.uint64(j)] = item(cache.values, (slot, item(columns, j)))
        else:
            rows[missing], slots[missing] = problem.positions[variables[k]], k
            missing += 1
    stats.work += size * (4 * len(places) + missing * (problem.points.cost - 3))
    if missing:
        for k in range(size):
            columns[k] = problem.positions[variables[k]]
        pack(z, columns[:size], scratch.panels)
    panel_ids, zero = scratch.arange[: size // LANES], nonliteral(0)
    kernel_rows(problem.points, rows[:missing], scratch.panels, panel_ids, matrix, slots, zero)
    _mirror(scratch.subproblem, size, places)


@inner
def _mirror(subproblem: Subproblem, size: int, places: Ints) -> None:
    """Copy the rows of the new `places` into their columns."""
    passed = 0
    for k in range(size):
        if passed < len(places) and places[passed] == k:
            passed += 1
            continue
        row = subproblem.matrix[k]
        for place in places:
            row[np.uint64(place)] = item(subproblem.matrix, (place, k))


@inner
def store_working_set(problem: DualProblem, subproblem: Subproblem) -> None:
    state = problem.state
    for k in range(problem.stats[0].working_size):
        i, coef = subproblem.variables[k], subproblem.state[COEF, k]
        state[PENDING, i], state[COEF, i] = coef - state[COEF, i], coef
