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
    MASKED,
    PENDING,
    SELECTED,
    TEMPORARY,
    TUBE,
    DualProblem,
    Scratch,
    Subproblem,
    free_vector,
    list_nonzero,
    slope_vectors,
)
from svm_desktop.solver.dual.smo import move
from svm_desktop.solver.kernels.simd import (
    LANES,
    broadcast,
    exceeds,
    has_nonzero,
    item,
    load,
    nonliteral,
    reduce_sum,
    store,
)
from svm_desktop.solver.kernels.tiles import kernel_rows, pack

SMALL_PROBLEM = 192
"""A problem with no more variables than this is its own working set."""

_MOST_FREE = 512
_BISECTIONS = 12
_OUT, _KEPT, _NEW = 0.0, 1.0, 2.0
_GATHER_FROM = 10  # At a lower cost, computing a value again beats fetching it from the cache.
_COLUMNS, _ROWS, _SLOTS, _NEW_PLACES, _OTHERS = range(5)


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
    for i in range(0, size, LANES):
        is_kept = exceeds(load(marks, i), _OUT - 1 if all_free else _KEPT)
        store(marks, i, free_vector(state, i) * is_kept * _KEPT)
    _mark_violators(state, each_side, 1.0, stats.g_min, stats.g_max)
    _mark_violators(state, each_side, -1.0, -stats.g_max, -stats.g_min)
    return min(list_nonzero(marks, selected), capacity)


@inner
def _mark_violators(state: Floats, count: int, sign: float, least: float, most: float) -> None:
    """Mark the `count` variables with the largest keys above `least`; none is above `most`.

    A key is the rising slope or, if the `sign` is −1, the opposite of the falling one. Bisection
    narrows down where the largest keys end, and among those that it cannot tell apart any will do.
    """
    keys, marks = state[TEMPORARY], state[SELECTED]
    for i in range(0, len(keys), LANES):
        rising, falling = slope_vectors(state, i)
        store(keys, i, (rising if sign > 0 else 0.0 - falling) - load(marks, i) * MASKED)
    surely, limit = 0, least
    for _ in range(_BISECTIONS):
        above = broadcast(0.0)
        for i in range(0, len(keys), LANES):
            above = above + exceeds(load(keys, i), limit)
        if reduce_sum(above) > count:
            least = limit
        else:
            most, surely = limit, int(reduce_sum(above))
        if most == least or surely >= count - count // 16:
            break
        limit = (least + most) / 2
    spare = count - surely
    for first in range(0, len(keys), LANES):
        if has_nonzero(exceeds(load(keys, first), least if spare else most)):
            for i in range(first, first + LANES):
                is_spare = (least < item(keys, i)) & (item(keys, i) <= most) & (spare > 0)
                marks[np.uint64(i)] += _NEW * (is_spare | (item(keys, i) > most))
                spare -= is_spare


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
    values = cache.values
    singles = values.view(np.float32)[: len(values) if len(problem.singles.z) else 0]
    fetches, missing = problem.points.cost > _GATHER_FROM, 0
    for k in places:
        if fetches and cache.slot[variables[k]] >= 0:
            slot, target = cache.slot[variables[k]], matrix[k]
            for j in range(size):
                target[np.uint64(j)] = _cached(values, singles, slot, item(columns, j))
        else:
            rows[missing], slots[missing] = problem.positions[variables[k]], k
            missing += 1
    # K is symmetric, so a cached row also gives its column. Only the others' columns are computed.
    others, count = scratch.lists[_OTHERS], 0
    for k in range(size if missing else 0):
        slot = cache.slot[variables[k]]
        if fetches and slot >= 0:
            for j in slots[:missing]:
                matrix[np.uint64(j), k] = _cached(values, singles, slot, item(columns, j))
        else:
            others[count] = k
            count += 1
    for k in range(count):
        columns[k] = problem.positions[variables[others[k]]]
    pack(z, columns[:count], scratch.panels)
    panel_ids, zero = scratch.arange[: (count + LANES - 1) // LANES], nonliteral(0)
    out = matrix if count == size else scratch.subproblem.factor
    kernel_rows(problem.points, rows[:missing], scratch.panels, panel_ids, out, slots, zero)
    for k in slots[: 0 if count == size else missing]:
        for j in range(count):
            matrix[k, np.uint64(item(others, j))] = item(out, (k, j))
    stats.work += 4 * size * len(places) + missing * count * (problem.points.cost - 3)
    _mirror(scratch.subproblem, size, places)


@inner
def _cached(values: Floats, singles: Any, slot: int, column: int) -> float:
    """A value of the cache, which is `singles` unless that is empty."""
    return item(singles, (slot, column)) if len(singles) else item(values, (slot, column))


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
