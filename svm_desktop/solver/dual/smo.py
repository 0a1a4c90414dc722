"""Sequential minimal optimisation of one subproblem, with LIBSVM's second-order choice of pair.

β is optimal when no variable that may rise has a larger slope than one that may fall. The largest
such difference is the violation. Each step raises one coefficient and lowers another by as much,
and stops where either meets a bound or 0.
"""

from __future__ import annotations

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.dual.problem import (
    COEF,
    DIAGONAL,
    GRADIENT,
    HIGH,
    HIGH_MASK,
    LOW,
    LOW_MASK,
    MASKED,
    TUBE,
)
from svm_desktop.solver.kernels.simd import (
    LANES,
    broadcast,
    index_of,
    item,
    load,
    maximum,
    nonliteral,
    reduce_max,
    store,
    with_index,
)

_ROUNDING = 2e-14


@inner
def run_smo(
    matrix: Floats,
    state: Floats,
    size: int,
    tolerance: float,
    min_curvature: float,
    max_steps: int,
    relaxation: float,
) -> int:
    """Step until the violation is within `tolerance`, at most `max_steps` times. Returns the count.

    Curvature below `min_curvature` is rounding, or a kernel with no feature space. Steps go
    `relaxation` times as far as is best for their pair; anything below 2 still gains.
    """
    i = j = nonliteral(0)
    step = 0.0
    for steps in range(max_steps):
        g_max = _update_gradient(matrix, state, size, i, j, step)
        if not g_max > -MASKED / 2:
            return steps
        i = index_of(g_max)
        j, violation = _select_partner(matrix, state, size, i, min_curvature)
        if not violation > tolerance:
            return steps
        curvature = max(state[DIAGONAL, i] + state[DIAGONAL, j] - 2 * matrix[i, j], min_curvature)
        rising, falling = state[COEF, i], state[COEF, j]
        room = min(ceiling(state, i, rising) - rising, falling - floor(state, j, falling))
        slope = state[GRADIENT, i] - state[HIGH_MASK, i] - (state[GRADIENT, j] + state[LOW_MASK, j])
        step = min(relaxation * slope / curvature, room)
        move(state, i, step)
        move(state, j, -step)
    _update_gradient(matrix, state, size, i, j, step)
    return max_steps


@inner
def _update_gradient(
    matrix: Floats, state: Floats, size: int, i: int, j: int, step: float
) -> float:
    """Apply the last step to g. Returns the largest rising slope, with its index."""
    g_max = broadcast(-MASKED)
    for k in range(0, size, LANES):
        g = load(state, (GRADIENT, k)) - (load(matrix, (i, k)) - load(matrix, (j, k))) * step
        store(state, (GRADIENT, k), g)
        g_max = maximum(with_index(g - load(state, (HIGH_MASK, k)), k), g_max)
    return reduce_max(g_max)


@inner
def _select_partner(
    matrix: Floats, state: Floats, size: int, i: int, min_curvature: float
) -> tuple[int, float]:
    """The variable whose step with `i` gains most, slope² / curvature, and the violation."""
    g, k_ii = item(state, (GRADIENT, i)) - item(state, (HIGH_MASK, i)), item(state, (DIAGONAL, i))
    best = steepest = broadcast(0.0)
    for k in range(0, size, LANES):
        slope = maximum(g - load(state, (GRADIENT, k)) - load(state, (LOW_MASK, k)), 0.0)
        curvature = k_ii + load(state, (DIAGONAL, k)) - load(matrix, (i, k)) * 2.0
        best = maximum(with_index(slope * slope / maximum(curvature, min_curvature), k), best)
        steepest = maximum(slope, steepest)
    return index_of(reduce_max(best)), reduce_max(steepest)


@inner
def ceiling(state: Floats, i: int, side: float) -> float:
    """Where a rise stops, for a coefficient that has the sign of `side`."""
    return 0.0 if side < 0 else item(state, (HIGH, i))


@inner
def floor(state: Floats, i: int, side: float) -> float:
    """Where a fall stops, for a coefficient that has the sign of `side`."""
    return 0.0 if side > 0 else item(state, (LOW, i))


@inner
def move(state: Floats, i: int, change: float) -> None:
    """Add to a coefficient. One that ends within rounding of a bound or 0 lands on it exactly."""
    old, tube = state[COEF, i], state[TUBE, i]
    new, low, high = old + change, floor(state, i, old), ceiling(state, i, old)
    near = _ROUNDING * (abs(old) + abs(change))
    if change > 0 and new >= high - near:
        new = high
    elif change < 0 and new <= low + near:
        new = low
    state[COEF, i] = new
    state[HIGH_MASK, i] = (tube if new >= 0 else -tube) if new < state[HIGH, i] else MASKED
    state[LOW_MASK, i] = (tube if new <= 0 else -tube) if new > state[LOW, i] else MASKED
