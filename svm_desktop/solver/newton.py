"""Newton steps on the free coefficients of a block, for when SMO zigzags.

The rows that move form the face. A step heads for the optimum over the face and stops at the
first bound, whose row then leaves. At the optimum, the row that is most out of line joins.
The factor is that of K + lift × 11ᵀ + a tiny ridge, which acts as K does while Σβ stays 0.
Each step is an exact line search with K itself, so a poor factor costs time and nothing else.
"""

from __future__ import annotations

import math

from svm_desktop.solver import cholesky
from svm_desktop.solver.block import (
    COEF,
    DIAGONAL,
    GRADIENT,
    HIGH,
    LOW,
    NO_FALL,
    NO_RISE,
    SPARE,
    Block,
    is_free,
    move,
)
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.lanes import LANES, item, load, plain, store
from svm_desktop.solver.tiles import add_rows

_ON_FACE, _ONES, _RIGHT, _SOLVED, _DIRECTION, _EFFECT = range(SPARE, SPARE + 6)
_RIDGE = 2e-14
_DEPENDENT = 50.0
_FRUITLESS_STEPS = 4


@inner
def newton_cost(free: int, size: int) -> float:
    """The work of factoring `free` rows and taking a few steps."""
    return free**3 / 16 + 30.0 * free * free + 8 * _step_cost(free, size)


@inner
def _step_cost(count: int, size: int) -> float:
    return count * (size / 4 + count / 2 + 80) + 4 * size


@inner
def newton_steps(block: Block, size: int, tolerance: float, budget: float) -> tuple[int, float]:
    """Step until the block is optimal or `budget` is spent. Returns the steps and their work."""
    state, lift = block.state, 1e-100
    for i in range(size):
        state[_ON_FACE, i] = 0.0
        lift += abs(state[DIAGONAL, i]) / size
    count = steps = fruitless = unseen = plain(0)
    work, settled = 0.0, True
    while work < budget and fruitless < _FRUITLESS_STEPS:
        if settled:
            while unseen < size and not is_free(state, unseen):
                unseen += 1
            filling = unseen < size
            row = unseen if filling else _most_out_of_line(block, size, count, tolerance)
            unseen += 1
            if row < 0:
                break
            if not state[_ON_FACE, row]:
                pivot = _join(block, count, row, lift)
                work += count * (count / 5 + 40)
                if pivot == 0:
                    fruitless += 0 if filling else _FRUITLESS_STEPS
                    continue
                count += 1
                # A row that depends on the others is stepped at once, which keeps the face small.
                if count < 2 or (filling and pivot > _DEPENDENT):
                    continue
        length = _step(block, size, count)
        steps += 1
        work += _step_cost(count, size)
        fruitless = 0 if length > 0 or unseen < size else fruitless + 1
        before, count = count, _release_bounded(block, count)
        settled = count == before or count < 2 or unseen < size
    return steps, work


@inner
def _most_out_of_line(block: Block, size: int, count: int, tolerance: float) -> int:
    """Of the worst pair, the row further from the face's level; −1 if the block is optimal."""
    state = block.state
    top, bottom, riser, faller = -math.inf, math.inf, 0, 0
    for i in range(size):
        g = item(state, (GRADIENT, i))
        if g - item(state, (NO_RISE, i)) > top:
            top, riser = g - item(state, (NO_RISE, i)), i
        if g + item(state, (NO_FALL, i)) < bottom:
            bottom, faller = g + item(state, (NO_FALL, i)), i
    if not top - bottom > tolerance:
        return -1
    level = state[GRADIENT, block.face[0]] if count else bottom
    return riser if top - level > level - bottom else faller


@inner
def _join(block: Block, count: int, row: int, lift: float) -> float:
    """Put a row on the face. Returns its pivot in ridges, or 0 if it bends the wrong way."""
    state = block.state
    right, column, ones = state[_RIGHT], state[_SOLVED], state[_ONES]
    for k in range(count):
        right[k] = block.matrix[row, block.face[k]] + lift
    cholesky.solve_transposed(block.factor, count, right, column)
    own = state[DIAGONAL, row] + lift
    ridge = _RIDGE * abs(own)
    pivot = own + ridge - cholesky.dot(column, column, count)
    if not pivot > ridge / 4:
        return 0.0
    corner = math.sqrt(pivot)
    cholesky.append(block.factor, count, column, corner)
    ones[count] = (1 - cholesky.dot(column, ones, count)) / corner
    block.face[count], state[_ON_FACE, row] = row, 1.0
    return pivot / ridge


@inner
def _aim(block: Block, count: int) -> float:
    """Find the direction d with Kd = g − b and Σd = 0. Returns the slope g·d."""
    state, face = block.state, block.face
    right, solved, ones, direction = state[_RIGHT], state[_SOLVED], state[_ONES], state[_DIRECTION]
    level = state[GRADIENT, face[0]]
    for k in range(count):
        right[k] = state[GRADIENT, face[k]] - level
    cholesky.solve_transposed(block.factor, count, right, solved)
    b = cholesky.dot(solved, ones, count) / cholesky.dot(ones, ones, count)
    for k in range(0, count, LANES):
        store(solved, k, load(solved, k) - load(ones, k) * b)
    cholesky.solve(block.factor, count, solved, direction)
    others = slope = 0.0
    for k in range(1, count):
        others += direction[k]
        slope += direction[k] * (state[GRADIENT, face[k]] - level)
    direction[0] = -others
    return slope


@inner
def _step(block: Block, size: int, count: int) -> float:
    """Move along the Newton direction to its best point within the box. Returns how far."""
    state, face = block.state, block.face[:count]
    direction, effect = state[_DIRECTION], state[_EFFECT]
    slope = _aim(block, count)
    for j in range(0, size, LANES):
        store(effect, j, 0.0)
    add_rows(block.matrix, face, direction, plain(0), effect, plain(0), size)
    curvature, length = 0.0, math.inf
    for k in range(count):
        i, d = face[k], direction[k]
        curvature += d * effect[i]
        if d != 0:
            length = min(length, (state[HIGH if d > 0 else LOW, i] - state[COEF, i]) / d)
    if curvature > 0:
        length = min(length, slope / curvature)
    if not (slope > 0 and 0 < length < math.inf):
        return 0.0
    for k in range(count):
        move(state, face[k], length * direction[k])
    for j in range(0, size, LANES):
        store(state, (GRADIENT, j), load(state, (GRADIENT, j)) - load(effect, j) * length)
    return length


@inner
def _release_bounded(block: Block, count: int) -> int:
    """Take rows off the face that press against a bound. Returns how many stay."""
    state, face = block.state, block.face
    for k in range(count - 1, -1, -1):
        if state[NO_RISE if state[_DIRECTION, k] > 0 else NO_FALL, face[k]]:
            state[_ON_FACE, face[k]] = 0.0
            cholesky.remove(block.factor, count, k, state[_ONES])
            count -= 1
            for later in range(k, count):
                face[later] = face[later + 1]
    return count
