"""Measures how far a problem is from its optimum, and chooses the rows of the next block."""

from __future__ import annotations

import math
from typing import Any

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.lanes import item, plain
from svm_desktop.solver.problem import COEF, GRADIENT, HIGH, LOW, PICKED, WEIGHTS, Y

WHOLE_BLOCK = 192
"""A problem with no more rows than this is its own block."""

_MOST_FREE = 512
_OUT, _CHOSEN, _NEW = 0.0, 1.0, 2.0


@inner
def survey(state: Floats, tally: Any) -> None:
    """Note the violation, the dual objective, the largest α and the number of free rows."""
    top, bottom, dual, largest, free = -math.inf, math.inf, 0.0, 0.0, 0
    for i in range(state.shape[1]):
        coef, g = item(state, (COEF, i)), item(state, (GRADIENT, i))
        rises, falls = coef < item(state, (HIGH, i)), coef > item(state, (LOW, i))
        top = max(top, g if rises else -math.inf)
        bottom = min(bottom, g if falls else math.inf)
        dual += coef * (item(state, (Y, i)) + g)
        largest = max(largest, abs(coef))
        free += rises & falls
    tally.top, tally.bottom, tally.violation = top, bottom, top - bottom
    tally.dual, tally.free, tally.largest = dual / 2, free, largest


@inner
def choose_block(state: Floats, tally: Any, capacity: int, chosen: Ints) -> int:
    """The free rows and the worst violators on each side. Returns how many are `chosen`.

    Where the free rows are too many, those that were new in the last block stand for them.
    """
    size, picked = state.shape[1], state[PICKED]
    each_side = min(max(size // 48, 24), 128, capacity // 4)
    all_free = tally.free <= min(capacity - 2 * each_side, _MOST_FREE)
    for i in range(size):
        free = item(state, (LOW, i)) < item(state, (COEF, i)) < item(state, (HIGH, i))
        picked[i] = _CHOSEN if free and (all_free or picked[i] == _NEW) else _OUT
    keys = state[WEIGHTS][:each_side]
    _pick_worst(state, plain(HIGH), 1.0, tally.bottom, keys, chosen)
    _pick_worst(state, plain(LOW), -1.0, -tally.top, keys, chosen)
    count = 0
    for i in range(size):
        if item(picked, i) != _OUT and count < capacity:
            chosen[count] = i
            count += 1
    return count


@inner
def _pick_worst(
    state: Floats, bound: int, sign: float, bar: float, keys: Floats, heap: Ints
) -> None:
    """Pick the rows off `bound` with the largest `sign` × g above `bar`, by a heap of the best."""
    count = len(keys)
    for k in range(count):
        keys[k], heap[k] = bar, -1
    for i in range(state.shape[1]):
        eligible = item(state, (COEF, i)) != item(state, (bound, i))
        key = sign * item(state, (GRADIENT, i))
        if not (eligible & (key > item(keys, 0)) & (item(state, (PICKED, i)) == _OUT)):
            continue
        at, child = 0, 1
        while child < count:
            child += item(keys, min(child + 1, count - 1)) < item(keys, child)
            if item(keys, child) >= key:
                break
            keys[at], heap[at] = item(keys, child), item(heap, child)
            at, child = child, 2 * child + 1
        keys[at], heap[at] = key, i
    for k in range(count):
        if heap[k] >= 0:
            state[PICKED, heap[k]] = _NEW
