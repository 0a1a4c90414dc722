"""A Cholesky factor RᵀR = H that gains and loses one variable at a time.

R is upper triangular and `size` square. Around it, up to whole lanes, its array holds zeros.
"""

from __future__ import annotations

import math

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.lanes import LANES, item, load, spread, store, total


@inner
def dot(a: Floats, b: Floats, size: int) -> float:
    result = 0.0
    for k in range(size):
        result += item(a, k) * item(b, k)
    return result


@inner
def solve_transposed(factor: Floats, size: int, right: Floats, out: Floats) -> None:
    """Solve Rᵀ `out` = `right`, which is used up."""
    for k in range(size):
        value = item(right, k) / item(factor, (k, k))
        out[k] = value
        for j in range(k & -LANES, size, LANES):
            store(right, j, load(right, j) - load(factor, (k, j)) * value)


@inner
def solve(factor: Floats, size: int, right: Floats, out: Floats) -> None:
    """Solve R `out` = `right`."""
    for j in range(0, size, LANES):
        store(out, j, 0.0)
    for k in range(size - 1, -1, -1):
        near = k & -LANES
        far = spread(0.0)
        for j in range(near + LANES, size, LANES):
            far = far + load(factor, (k, j)) * load(out, j)
        value = item(right, k) - total(far)
        for j in range(min(near + LANES, size) - 1, k, -1):
            value -= item(factor, (k, j)) * item(out, j)
        out[k] = value / item(factor, (k, k))


@inner
def append(factor: Floats, size: int, column: Floats, corner: float) -> None:
    for k in range(size):
        if size % LANES == 0:
            store(factor, (k, size), 0.0)
        factor[k, size] = column[k]
    store(factor, (size, size & -LANES), 0.0)
    factor[size, size] = corner


@inner
def remove(factor: Floats, size: int, place: int, solved: Floats) -> None:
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
