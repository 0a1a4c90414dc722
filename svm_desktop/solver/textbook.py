"""SMO as a textbook gives it: plain numpy, the whole kernel matrix, one pair at a time.

    maximise Σαᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ   subject to   0 ≤ αᵢ ≤ Cᵢ,  Σαᵢyᵢ = 0

It reaches the same optimum as the compiled solver, slowly enough to watch.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats

Pair = tuple[float, float]


@dataclass(frozen=True, eq=False)
class SmoStep:
    """One move of (αᵢ, αⱼ) from `before` to `after`, for the rows `pair` = (i, j).

    The pair lives in the box from (0, 0) to `box`. Σαy = 0 keeps it on a line, of which the box
    leaves `segment`, and the dual is highest along that line at `unclipped`. With a hard margin
    the box, and perhaps the segment's far end, are infinite.

    The rest describes the machine after the move; `f` holds its value at every row. `primal` is
    infinite while a hard margin is still broken by more than the tolerance.
    """

    pair: tuple[int, int]
    before: Pair
    after: Pair
    unclipped: Pair
    box: Pair
    segment: tuple[Pair, Pair]
    alpha: Floats
    f: Floats
    b: float
    primal: float
    dual: float
    violation: float
    converged: bool


def smo_steps(
    k: Floats, y: Floats, c: Floats | float, tolerance: float = 1e-3
) -> Iterator[SmoStep]:
    """Steps from α = 0 to the optimum, for kernel matrix `k`, labels ±1 and each row's C.

    A hard margin on overlapping classes has no optimum: the caller must then stop asking.
    """
    limits = np.broadcast_to(np.asarray(c, dtype=float), y.shape)
    alpha = np.zeros(len(y))
    g = y.astype(float)  # yᵢ − w·φ(xᵢ): the b that would put row i on its margin plane.
    rising, falling = _movable(alpha, y, limits, g)
    while rising.max() - falling.min() > tolerance:
        # Take the row that wants b highest, and the partner with which it gains most.
        i = int(rising.argmax())
        slope = np.maximum(g[i] - falling, 0)
        curvature = np.maximum(k[i, i] + k.diagonal() - 2 * k[i], 1e-12)
        j = int((slope**2 / curvature).argmax())

        # Along the line, αᵢ = before + yᵢt and αⱼ = before − yⱼt. Clip the best t to the box.
        before, direction, box = alpha[[i, j]], np.array([y[i], -y[j]]), limits[[i, j]]
        bounds_ahead, bounds_behind = (
            np.where(direction > 0, box, 0),
            np.where(direction > 0, 0, box),
        )
        ahead, behind = abs(bounds_ahead - before), abs(bounds_behind - before)
        best = slope[j] / curvature[j]
        t = min(best, ahead.min())
        alpha = alpha.copy()
        alpha[[i, j]] = np.where(ahead <= t * (1 + 1e-13), bounds_ahead, before + direction * t)
        g = g - t * (k[i] - k[j])

        rising, falling = _movable(alpha, y, limits, g)
        free = (alpha > 0) & (alpha < limits)
        b = g[free].mean() if free.any() else (rising.max() + falling.min()) / 2
        f, square = y - g + b, (alpha * y) @ (y - g)
        slack, violation = 1 - y * f, rising.max() - falling.min()
        charged = slack > np.where(np.isinf(limits), tolerance, 0)
        yield SmoStep(
            pair=(i, j),
            before=_pair(before),
            after=_pair(alpha[[i, j]]),
            unclipped=_pair(before + direction * best),
            box=_pair(box),
            segment=(
                _pair(before - direction * behind.min()),
                _pair(before + direction * ahead.min()),
            ),
            alpha=alpha,
            f=f,
            b=float(b),
            primal=float(square / 2 + limits[charged] @ slack[charged]),
            dual=float(alpha.sum() - square / 2),
            violation=max(float(violation), 0.0),
            converged=bool(violation <= tolerance),
        )


def _movable(alpha: Floats, y: Floats, limits: Floats, g: Floats) -> tuple[Floats, Floats]:
    """g where αy may rise, else −∞; and g where αy may fall, else +∞."""
    below_c, above_0 = alpha < limits, alpha > 0
    rises, falls = np.where(y > 0, below_c, above_0), np.where(y > 0, above_0, below_c)
    return np.where(rises, g, -np.inf), np.where(falls, g, np.inf)


def _pair(values: Floats) -> Pair:
    return float(values[0]), float(values[1])
