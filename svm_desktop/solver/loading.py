"""Copies the rows of a round into the block, and their new coefficients out again.

Most members of a block were in the last one. They keep their seats, and so their kernel values.
"""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Ints
from svm_desktop.solver import block as b
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.embedding import pack
from svm_desktop.solver.lanes import LANES, item, plain
from svm_desktop.solver.problem import COEF, GRADIENT, HIGH, LOW, PENDING, WEIGHTS, Bench, Problem
from svm_desktop.solver.selection import WHOLE_BLOCK, choose_block
from svm_desktop.solver.tiles import kernel_rows

_GATHER_FROM = 24  # With fewer features, computing a value again beats fetching it from the cache.
_COLUMNS, _ROWS, _SLOTS, _NEW_SEATS = range(4)


@inner
def load_block(problem: Problem, bench: Bench) -> int:
    """Choose the block and copy it in. Returns its size, padded to whole lanes."""
    state, tally, block = problem.state, problem.tally[0], bench.block
    if state.shape[1] > WHOLE_BLOCK:
        count = choose_block(state, tally, len(block.members), bench.lists[_ROWS])
        _seat(problem, bench, bench.lists[_ROWS][:count])
    elif tally.size == 0:
        _seat(problem, bench, bench.counting[: state.shape[1]])
    size, own = (tally.size + LANES - 1) & -LANES, block.state
    for k in range(size):
        i, real = block.members[k], k < tally.size
        own[b.COEF, k] = state[COEF, i] * real
        own[b.LOW, k], own[b.HIGH, k] = state[LOW, i] * real, state[HIGH, i] * real
        own[b.GRADIENT, k], own[b.DIAGONAL, k] = state[GRADIENT, i], block.matrix[k, k]
        b.move(own, k, 0.0)
    return size


@inner
def _seat(problem: Problem, bench: Bench, chosen: Ints) -> None:
    """Make the `chosen` rows the members, and load the seats that change hands."""
    tally, members, seats = problem.tally[0], bench.block.members, bench.lists[_NEW_SEATS]
    waiting, count, before = problem.state[WEIGHTS], len(chosen), min(tally.size, len(chosen))
    for k in range(before):
        waiting[members[k]] = 0.0
    for i in chosen:
        waiting[i] = 1.0
    changed = 0
    for k in range((count + LANES - 1) & -LANES):
        if k < before and waiting[members[k]]:
            waiting[members[k]] = 0.0
        else:
            seats[changed], members[k] = k, chosen[0]  # Seats past the count only fill a lane.
            changed += 1
    filled = 0
    for i in chosen:
        if waiting[i]:
            members[seats[filled]] = i
            filled += 1
    tally.size = count
    _load_matrix(problem, bench, seats[:changed])


@inner
def _load_matrix(problem: Problem, bench: Bench, seats: Ints) -> None:
    """The kernel values of some `seats`: from the cache where that is quicker, else computed."""
    tally, cache, z = problem.tally[0], problem.cache, problem.points.z
    members, matrix, depth = bench.block.members, bench.block.matrix, z.shape[1]
    size = (tally.size + LANES - 1) & -LANES
    columns, rows, slots = bench.lists[_COLUMNS], bench.lists[_ROWS], bench.lists[_SLOTS]
    for k in range(size):
        columns[k] = LANES * cache.columns[members[k] // LANES] + members[k] % LANES
    missing = 0
    for k in seats:
        slot = cache.slot[members[k]]
        if slot >= 0 and depth > _GATHER_FROM:
            target = matrix[k]
            for j in range(size):
                target[np.uint64(j)] = item(cache.values, (slot, item(columns, j)))
        else:
            rows[missing], slots[missing] = problem.rows[members[k]], k
            missing += 1
    tally.work += size * (4 * len(seats) + missing * depth / 7)
    if missing:
        for k in range(size):
            columns[k] = problem.rows[members[k]]
        pack(z, columns[:size], bench.block_panels)
    chosen = bench.counting[: size // LANES]
    kernel_rows(problem.points, rows[:missing], bench.block_panels, chosen, matrix, slots, plain(0))
    _mirror_seats(bench.block, size, seats)


@inner
def _mirror_seats(block: b.Block, size: int, seats: Ints) -> None:
    """Copy the rows of the new `seats` into their columns."""
    passed = 0
    for k in range(size):
        if passed < len(seats) and seats[passed] == k:
            passed += 1
            continue
        row = block.matrix[k]
        for seat in seats:
            row[np.uint64(seat)] = item(block.matrix, (seat, k))


@inner
def unload_block(problem: Problem, block: b.Block) -> None:
    state = problem.state
    for k in range(problem.tally[0].size):
        i, coef = block.members[k], block.state[b.COEF, k]
        state[PENDING, i], state[COEF, i] = coef - state[COEF, i], coef
