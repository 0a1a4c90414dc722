"""SMO as a textbook gives it: plain numpy, the whole kernel matrix, one pair at a time.

    maximise Σαᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ   subject to   0 ≤ αᵢ ≤ Cᵢ,  Σαᵢyᵢ = 0

It reaches the same optimum as the compiled solver, slowly enough to watch. On a first start it
also trains small problems until that solver is ready.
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


class Smo:
    """The same problem in β = αy, and a little more general, so that it serves every task:

        maximise Σpᵢβᵢ − ½ ΣΣ βᵢβⱼKᵢⱼ   subject to   lowᵢ ≤ βᵢ ≤ highᵢ,  Σβᵢ as at the start

    The gradient `g` is pᵢ − w·φ(xᵢ): the b that would put row i on its margin plane.
    """

    def __init__(self, k: Floats, p: Floats, low: Floats, high: Floats, start: Floats) -> None:
        self.k, self.low, self.high = k, low, high
        self.beta, self.g = start.copy(), p - k @ start
        self._diagonal = k.diagonal().copy()
        self._measure()

    def step(self) -> tuple[int, int, float]:
        """Raise βᵢ and lower βⱼ by as much. Returns i, j and the best move but for the bounds."""
        # Take the row that wants b highest, and the partner with which it gains most.
        k, beta, i = self.k, self.beta, int(self._rising.argmax())
        slope = np.maximum(self.g[i] - self._falling, 0)
        curvature = np.maximum(k[i, i] + self._diagonal - 2 * k[i], 1e-12)
        j = int((slope**2 / curvature).argmax())

        best, above, below = slope[j] / curvature[j], self.high[i] - beta[i], beta[j] - self.low[j]
        t = min(best, above, below)
        beta[i] = self.high[i] if above <= t * (1 + 1e-13) else beta[i] + t
        beta[j] = self.low[j] if below <= t * (1 + 1e-13) else beta[j] - t
        self.g -= t * (k[i] - k[j])
        self._measure()
        return i, j, best

    @property
    def intercept(self) -> float:
        """What the free rows agree on or, with none, the middle of what the others allow."""
        free = (self.low < self.beta) & (self.beta < self.high)
        ends = np.array([self._rising.max(), self._falling.min()])
        return float(self.g[free].mean() if free.any() else ends[np.isfinite(ends)].mean())

    def _measure(self) -> None:
        self._rising = np.where(self.beta < self.high, self.g, -np.inf)
        self._falling = np.where(self.beta > self.low, self.g, np.inf)
        self.violation = max(float(self._rising.max() - self._falling.min()), 0.0)


def smo_steps(
    k: Floats, y: Floats, c: Floats | float, tolerance: float = 1e-3
) -> Iterator[SmoStep]:
    """Steps from α = 0 to the optimum, for kernel matrix `k`, labels ±1 and each row's C.

    A hard margin on overlapping classes has no optimum: the caller must then stop asking.
    """
    limits, alpha = np.broadcast_to(np.asarray(c, dtype=float), y.shape), np.zeros(len(y))
    smo = Smo(k, y, np.minimum(y * limits, 0), np.maximum(y * limits, 0), alpha)
    while smo.violation > tolerance:
        i, j, best = smo.step()
        # Along the line, αᵢ = before + yᵢt and αⱼ = before − yⱼt.
        before, direction, box = alpha[[i, j]], np.array([y[i], -y[j]]), limits[[i, j]]
        ahead = abs(np.where(direction > 0, box, 0) - before).min()
        behind = abs(np.where(direction > 0, 0, box) - before).min()

        alpha, b = abs(smo.beta), smo.intercept
        f, square = y - smo.g + b, smo.beta @ (y - smo.g)
        slack = 1 - y * f
        charged = slack > np.where(np.isinf(limits), tolerance, 0)
        yield SmoStep(
            pair=(i, j),
            before=_pair(before),
            after=_pair(alpha[[i, j]]),
            unclipped=_pair(before + direction * best),
            box=_pair(box),
            segment=(_pair(before - direction * behind), _pair(before + direction * ahead)),
            alpha=alpha,
            f=f,
            b=b,
            primal=float(square / 2 + limits[charged] @ slack[charged]),
            dual=float(alpha.sum() - square / 2),
            violation=smo.violation,
            converged=smo.violation <= tolerance,
        )


def _pair(values: Floats) -> Pair:
    return float(values[0]), float(values[1])
