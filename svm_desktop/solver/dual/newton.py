"""An active-set Newton method on a subproblem, for when SMO zigzags.

The variables that move form the free set. A step heads for the optimum over that set and stops
where a variable meets a bound or 0, and that one leaves. At the optimum, the worst violator joins.

The Cholesky factor RᵀR = K + shift × 11ᵀ + a tiny ridge gains and loses one variable at a time. It
acts as K does on steps that keep Σβ. R is upper triangular, with zeros around it up to whole
vectors. Each step is an exact line search with K itself, so a poor factor costs only time.
"""

from __future__ import annotations

import math
from typing import Any

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.dual.problem import (
    COEF,
    DIAGONAL,
    GRADIENT,
    HIGH_MASK,
    LOW_MASK,
    NEWTON_ROWS,
    TUBE,
    Subproblem,
    is_free,
)
from svm_desktop.solver.dual.smo import ceiling, floor, move
from svm_desktop.solver.kernels.simd import (
    LANES,
    broadcast,
    item,
    load,
    nonliteral,
    reduce_sum,
    store,
)
from svm_desktop.solver.kernels.tiles import add_rows

# _SIDE is the sign that a variable keeps while it is in the free set, and 0 for the others.
_SIDE, _ONES, _RIGHT, _SOLVED, _DIRECTION, _K_DIRECTION = NEWTON_ROWS
_RIDGE = 2e-14
_DEPENDENT = 50.0
_MAX_FAILED_STEPS = 4


@inner
def newton_cost(free: int, size: int) -> float:
    """The work of factoring `free` variables and taking a few steps."""
    return free**3 / 16 + 30.0 * free * free + 8 * _step_cost(free, size)


@inner
def _step_cost(count: int, size: int) -> float:
    return count * (size / 4 + count / 2 + 80) + 4 * size


@inner
def start_newton(
    subproblem: Subproblem, size: int, stats: Any, tolerance: float, budget: float
) -> None:
    for i in range(size):
        subproblem.state[_SIDE, i] = 0.0
    stats.factored, stats.scanned, stats.may_add = 0, 0, True
    stats.newton_tolerance, stats.newton_budget = tolerance, budget


@inner
def run_newton(subproblem: Subproblem, size: int, stats: Any, until: float) -> float:
    """Step until the optimum or the end of the budget, but pause after `until` work.

    Returns the work. While `stats.newton_budget` is above 0, another call goes on from there.
    """
    state, shift, tolerance = subproblem.state, 1e-100, stats.newton_tolerance
    for i in range(size):
        shift += abs(state[DIAGONAL, i]) / size
    count, scanned, may_add = stats.factored, stats.scanned, stats.may_add
    work, failed = 0.0, 0
    while work < until and failed < _MAX_FAILED_STEPS and stats.steps < stats.max_steps:
        if may_add:
            while scanned < size and not is_free(state, scanned):
                scanned += 1
            filling = scanned < size
            variable, way = (
                (scanned, 0.0) if filling else _worst_violator(subproblem, size, count, tolerance)
            )
            scanned += 1
            if variable < 0:
                break
            if not state[_SIDE, variable]:
                pivot = _add_variable(subproblem, count, variable, shift)
                work += count * (count / 5 + 40)
                if pivot == 0:
                    failed += 0 if filling else _MAX_FAILED_STEPS
                    continue
                coef = state[COEF, variable]
                state[_SIDE, variable] = math.copysign(1.0, coef) if coef else way
                count += 1
                # One that depends on the others is stepped at once, which keeps the set small.
                if count < 2 or (filling and pivot > _DEPENDENT):
                    continue
        length = _step(subproblem, size, count)
        stats.steps += 1
        work += _step_cost(count, size)
        failed = 0 if length > 0 or scanned < size else failed + 1
        before, count = count, _remove_bounded(subproblem, count)
        may_add = count == before or count < 2 or scanned < size
    stats.factored, stats.scanned, stats.may_add = count, scanned, may_add
    is_paused = work >= until and failed < _MAX_FAILED_STEPS
    stats.newton_budget = stats.newton_budget - work if is_paused else 0.0
    return work


@inner
def _worst_violator(
    subproblem: Subproblem, size: int, count: int, tolerance: float
) -> tuple[int, float]:
    """Of the worst pair, the one whose slope is further from the free set's, and the way it wants
    to move. At the optimum the variable is −1."""
    state = subproblem.state
    g_max, g_min, i_max, i_min = -math.inf, math.inf, 0, 0
    for i in range(size):
        g = item(state, (GRADIENT, i))
        if g - item(state, (HIGH_MASK, i)) > g_max:
            g_max, i_max = g - item(state, (HIGH_MASK, i)), i
        if g + item(state, (LOW_MASK, i)) < g_min:
            g_min, i_min = g + item(state, (LOW_MASK, i)), i
    if not g_max - g_min > tolerance:
        return -1, 0.0
    reference = _slope(state, subproblem.free_set[0]) if count else g_min
    return (i_max, 1.0) if g_max - reference > reference - g_min else (i_min, -1.0)


@inner
def _slope(state: Floats, i: int) -> float:
    """The objective's slope along a variable of the free set."""
    return item(state, (GRADIENT, i)) - item(state, (_SIDE, i)) * item(state, (TUBE, i))


@inner
def _room(state: Floats, i: int, direction: float) -> float:
    """The most that a variable of the free set can change in a `direction`."""
    side = item(state, (_SIDE, i))
    stop = ceiling(state, i, side) if direction > 0 else floor(state, i, side)
    return stop - item(state, (COEF, i))


@inner
def _add_variable(subproblem: Subproblem, count: int, variable: int, shift: float) -> float:
    """Add to the free set. Returns the pivot over the ridge, or 0 if it is not positive."""
    state = subproblem.state
    right, column, ones = state[_RIGHT], state[_SOLVED], state[_ONES]
    for k in range(count):
        right[k] = subproblem.matrix[variable, subproblem.free_set[k]] + shift
    _solve_transposed(subproblem.factor, count, right, column)
    own = state[DIAGONAL, variable] + shift
    ridge = _RIDGE * abs(own)
    pivot = own + ridge - _dot(column, column, count)
    if not pivot > ridge / 4:
        return 0.0
    corner = math.sqrt(pivot)
    _append_column(subproblem.factor, count, column, corner)
    ones[count] = (1 - _dot(column, ones, count)) / corner
    subproblem.free_set[count] = variable
    return pivot / ridge


@inner
def _find_direction(subproblem: Subproblem, count: int) -> float:
    """Find the direction d with Kd = g − b and Σd = 0. Returns the slope g·d."""
    state, free_set = subproblem.state, subproblem.free_set
    right, solved, ones, direction = state[_RIGHT], state[_SOLVED], state[_ONES], state[_DIRECTION]
    reference = _slope(state, free_set[0])
    for k in range(count):
        right[k] = _slope(state, free_set[k]) - reference
    _solve_transposed(subproblem.factor, count, right, solved)
    b = _dot(solved, ones, count) / _dot(ones, ones, count)
    for k in range(0, count, LANES):
        store(solved, k, load(solved, k) - load(ones, k) * b)
    _solve(subproblem.factor, count, solved, direction)
    others = slope = 0.0
    for k in range(1, count):
        others += direction[k]
        slope += direction[k] * (_slope(state, free_set[k]) - reference)
    direction[0] = -others
    return slope


@inner
def _step(subproblem: Subproblem, size: int, count: int) -> float:
    """Move along the Newton direction to its best point within the box. Returns how far."""
    state, free_set = subproblem.state, subproblem.free_set[:count]
    direction, k_direction = state[_DIRECTION], state[_K_DIRECTION]
    slope = _find_direction(subproblem, count)
    for j in range(0, size, LANES):
        store(k_direction, j, 0.0)
    zero = nonliteral(0)
    add_rows(subproblem.matrix, free_set, direction, zero, k_direction, zero, size)
    curvature, length = 0.0, math.inf
    for k in range(count):
        i, d = free_set[k], direction[k]
        curvature += d * k_direction[i]
        if d != 0:
            length = min(length, _room(state, i, d) / d)
    if curvature > 0:
        length = min(length, slope / curvature)
    if not (slope > 0 and 0 < length < math.inf):
        return 0.0
    for k in range(count):
        move(state, free_set[k], length * direction[k])
    for j in range(0, size, LANES):
        store(state, (GRADIENT, j), load(state, (GRADIENT, j)) - load(k_direction, j) * length)
    return length


@inner
def _remove_bounded(subproblem: Subproblem, count: int) -> int:
    """Take out the variables that press against a bound or 0. Returns how many stay."""
    state, free_set = subproblem.state, subproblem.free_set
    for k in range(count - 1, -1, -1):
        if _room(state, free_set[k], state[_DIRECTION, k]) == 0:
            state[_SIDE, free_set[k]] = 0.0
            _remove_column(subproblem.factor, count, k, state[_ONES])
            count -= 1
            for later in range(k, count):
                free_set[later] = free_set[later + 1]
    return count


@inner
def _dot(a: Floats, b: Floats, size: int) -> float:
    result = 0.0
    for k in range(size):
        result += item(a, k) * item(b, k)
    return result


@inner
def _solve_transposed(factor: Floats, size: int, right: Floats, out: Floats) -> None:
    """Solve Rᵀ `out` = `right`, which is used up."""
    for k in range(size):
        value = item(right, k) / item(factor, (k, k))
        out[k] = value
        for j in range(k & -LANES, size, LANES):
            store(right, j, load(right, j) - load(factor, (k, j)) * value)


@inner
def _solve(factor: Floats, size: int, right: Floats, out: Floats) -> None:
    """Solve R `out` = `right`."""
    for j in range(0, size, LANES):
        store(out, j, 0.0)
    for k in range(size - 1, -1, -1):
        near = k & -LANES
        far = broadcast(0.0)
        for j in range(near + LANES, size, LANES):
            far = far + load(factor, (k, j)) * load(out, j)
        value = item(right, k) - reduce_sum(far)
        for j in range(min(near + LANES, size) - 1, k, -1):
            value -= item(factor, (k, j)) * item(out, j)
        out[k] = value / item(factor, (k, k))


@inner
def _append_column(factor: Floats, size: int, column: Floats, corner: float) -> None:
    for k in range(size):
        if size % LANES == 0:
            store(factor, (k, size), 0.0)
        factor[k, size] = column[k]
    store(factor, (size, size & -LANES), 0.0)
    factor[size, size] = corner


@inner
def _remove_column(factor: Floats, size: int, place: int, solved: Floats) -> None:
    """Close the gap, then rotate R back to a triangle. `solved`, some R⁻ᵀv, is kept true."""
    for k in range(size):
        if k % LANES == 0 and k > place:
            store(factor, (k, k - LANES), 0.0)
        for j in range(max(place, k - 1), size - 1, LANES):
            store(factor, (k, j), load(factor, (k, j + 1)))
        store(factor, (k, size - 1), 0.0)
    for k in range(place, size - 1):
        a, b = factor[k, k], factor[k + 1, k]
        length = math.sqrt(a * a + b * b)
        cos, sin = a / length, b / length
        for j in range(k & -LANES, size - 1, LANES):
            upper, lower = load(factor, (k, j)), load(factor, (k + 1, j))
            store(factor, (k, j), upper * cos + lower * sin)
            store(factor, (k + 1, j), lower * cos - upper * sin)
        factor[k + 1, k] = 0.0
        a, b = solved[k], solved[k + 1]
        solved[k], solved[k + 1] = a * cos + b * sin, b * cos - a * sin
