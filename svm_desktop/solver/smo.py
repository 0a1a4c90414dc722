"""Sequential minimal optimisation of one block.

With β = αy and the gradient g = y − Kβ, the dual problem is

    maximise y·β − ½ βᵀKβ   subject to   low ≤ β ≤ high,  Σβ = 0.

β is optimal when no row that may rise has a larger g than a row that may fall. The largest such
difference is the violation. Each step raises one coefficient and lowers another by as much.
"""

from __future__ import annotations

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.block import (
    BARRED,
    COEF,
    DIAGONAL,
    GRADIENT,
    HIGH,
    LOW,
    NO_FALL,
    NO_RISE,
    move,
)
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.lanes import (
    LANES,
    item,
    larger,
    largest,
    load,
    plain,
    spread,
    store,
    tag_of,
    tagged,
)


@inner
def smo_steps(
    matrix: Floats,
    state: Floats,
    size: int,
    tolerance: float,
    flat: float,
    limit: int,
    overshoot: float,
) -> int:
    """Step until the violation is within `tolerance`, at most `limit` times; return how often.

    Curvature below `flat` is rounding, or a kernel with no feature space. Steps go `overshoot`
    times as far as is best for their pair; anything below 2 still gains.
    """
    i = j = plain(0)
    step = 0.0
    for steps in range(limit):
        top = _shift_gradient(matrix, state, size, i, j, step)
        if not top > -BARRED / 2:
            return steps
        i = tag_of(top)
        j, violation = _best_partner(matrix, state, size, i, flat)
        if not violation > tolerance:
            return steps
        curvature = max(state[DIAGONAL, i] + state[DIAGONAL, j] - 2 * matrix[i, j], flat)
        room = min(state[HIGH, i] - state[COEF, i], state[COEF, j] - state[LOW, j])
        step = min(overshoot * (state[GRADIENT, i] - state[GRADIENT, j]) / curvature, room)
        move(state, i, step)
        move(state, j, -step)
    _shift_gradient(matrix, state, size, i, j, step)
    return limit


@inner
def _shift_gradient(matrix: Floats, state: Floats, size: int, i: int, j: int, step: float) -> float:
    """Apply the last step to g. Returns the largest g that may rise, tagged with its row."""
    top = spread(-BARRED)
    for k in range(0, size, LANES):
        g = load(state, (GRADIENT, k)) - (load(matrix, (i, k)) - load(matrix, (j, k))) * step
        store(state, (GRADIENT, k), g)
        top = larger(tagged(g - load(state, (NO_RISE, k)), k), top)
    return largest(top)


@inner
def _best_partner(
    matrix: Floats, state: Floats, size: int, i: int, flat: float
) -> tuple[int, float]:
    """The row whose step with `i` gains most, slope² / curvature, and the violation."""
    g, own = item(state, (GRADIENT, i)), item(state, (DIAGONAL, i))
    best = steepest = spread(0.0)
    for k in range(0, size, LANES):
        slope = larger(g - load(state, (GRADIENT, k)) - load(state, (NO_FALL, k)), 0.0)
        curvature = larger(own + load(state, (DIAGONAL, k)) - load(matrix, (i, k)) * 2.0, flat)
        best = larger(tagged(slope * slope / curvature, k), best)
        steepest = larger(slope, steepest)
    return tag_of(largest(best)), largest(steepest)
