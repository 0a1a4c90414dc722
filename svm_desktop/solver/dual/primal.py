"""A head start for a linear kernel with many more variables than features.

SMO moves the dual's variables a few at a time. The primal has only w and b, and a hinge loss for
each sign that a variable may take. With the hinge's corner rounded off over a width h, Newton's
method solves it in a few steps, and the slope of each loss is that variable's β. Narrowing h leaves
almost every β at its final value. The dual solver then finishes, and alone decides what has
converged.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy.optimize import brentq

from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.solver.dual.problem import HIGH, LINEAR, LOW, TUBE, DualProblem, hinges
from svm_desktop.solver.kernels.tiles import IDENTITY
from svm_desktop.solver.threads import WorkerPool, single_threaded_blas

_WIDTHS = (4.0, 1.0, 0.25, 0.06, 0.015, 0.004)
_WIDTHS_TO_FINISH = 3  # The dual solver then takes about as long as so many more would.
_STEPS_PER_WIDTH = 25
_MIN_STEP = 0.3  # A step that moves no slack by more than this part of the width is not taken.
_ROWS_AT_ONCE = 1024
_MOST_COLUMNS = 1500  # Beyond that, solving for one step would hold up Cancel.


def suits_primal(problem: DualProblem) -> bool:
    """The method needs finite bounds and Σβ = 0, and measures its widths by the range of p."""
    state, stats, columns = problem.state, problem.stats[0], problem.points.z.shape[1]
    return bool(
        problem.points.profile == IDENTITY
        and columns <= min(_MOST_COLUMNS, state.shape[1] / 8)
        and (state[HIGH] - state[LOW]).max() < stats["max_coef"]
        and stats["total"] == 0
        and np.ptp(state[LINEAR]) > 0
    )


def estimate_from_primal(
    z: Floats, state: Floats, pool: WorkerPool, on_step: Callable[[float], None]
) -> Floats:
    """Nearly optimal β. `z` holds the variables' points; its last column is 0, and stands for b.

    `on_step` gets the share of the fit's remaining work that each width has done.
    """
    p, bounds = state[LINEAR], hinges(state)
    signs = np.sign(np.where(bounds != 0, bounds, p))
    slack = signs * p - state[TUBE]
    primal = _Primal(z, signs.ravel(), slack.ravel(), np.abs(bounds).ravel(), pool)
    with single_threaded_blas(), np.errstate(all="ignore"):
        for done, width in enumerate(_WIDTHS):
            primal.minimise(width * np.ptp(p) / 2)
            on_step(1 / (len(_WIDTHS) + _WIDTHS_TO_FINISH - done))
    return (np.nan_to_num(primal.fraction).reshape(bounds.shape) * bounds).sum(axis=0)


class _Primal:
    """For each hinge, `slack` is sign × (p − f) − ε and `fraction` is |β| / its limit. The hinges
    run through the rows of `z` once or twice.

    `dual_w` = Σ βz, and `gram` = Σ limit × zzᵀ over the variables on the rounded corner, are
    updated from the variables that change.
    """

    def __init__(
        self, z: Floats, signs: Floats, slack: Floats, limits: Floats, pool: WorkerPool
    ) -> None:
        self.z, self.signs, self.limits, self.pool = z, signs, limits, pool
        hinges, columns = len(slack), z.shape[1]
        self.w, self.dual_w = np.zeros((2, columns))
        self.gram = np.zeros((columns, columns))
        self.slack, self.fraction, self.on_corner = slack, np.zeros(hinges), np.zeros(hinges, bool)
        self.ridge = np.append(np.ones(columns - 1), 0.0)  # b is not penalised.

    def minimise(self, width: float) -> None:
        if self.on_corner.any():
            # Most stay on the corner as it narrows: first step as if they all did.
            self._set_fraction(np.where(self.on_corner, self.slack / width + 0.5, self.fraction))
            self._move(*self._newton_direction(width))
        for _ in range(_STEPS_PER_WIDTH):
            self._set_fraction(np.clip(self.slack / width + 0.5, 0.0, 1.0))
            self._set_on_corner((self.fraction > 0) & (self.fraction < 1))
            direction, rate = self._newton_direction(width)
            if not np.abs(rate).max() > _MIN_STEP * width:
                return
            slope, curvature = float(direction @ self._gradient()), float(direction**2 @ self.ridge)
            length = _line_search(self.slack, rate, self.limits, width, slope, curvature)
            self._move(length * direction, length * rate)

    def _gradient(self) -> Floats:
        return self.ridge * self.w - self.dual_w

    def _move(self, direction: Floats, rate: Floats) -> None:
        self.w += direction
        self.slack -= rate

    def _newton_direction(self, width: float) -> tuple[Floats, Floats]:
        """The step in w and b, and what it takes from each slack."""
        self.pool.check()
        hessian = self.gram / width
        damping = 1e-12 * np.abs(hessian.diagonal())
        damping[-1] += 0.01 * self.limits.max() / width  # With none on the corner, nothing holds b.
        direction = np.linalg.solve(hessian + np.diag(self.ridge + damping), -self._gradient())
        by_row = self.z @ direction + direction[-1]
        return direction, (self.signs.reshape(-1, len(by_row)) * by_row).ravel()

    def _set_fraction(self, fraction: Floats) -> None:
        change, self.fraction = (fraction - self.fraction) * self.limits * self.signs, fraction
        change = reduce(np.add, change.reshape(-1, len(self.z)))
        changed = np.flatnonzero(change)
        rows = changed if len(changed) < len(change) // 4 else slice(None)
        self.dual_w += change[rows] @ self.z[rows]
        self.dual_w[-1] += change.sum()

    def _set_on_corner(self, on_corner: Bools) -> None:
        if np.count_nonzero(on_corner != self.on_corner) > np.count_nonzero(on_corner):
            self.gram, self.on_corner = np.zeros_like(self.gram), np.zeros_like(on_corner)
        for sign, marked in ((1, on_corner & ~self.on_corner), (-1, self.on_corner & ~on_corner)):
            rows = np.flatnonzero(marked)
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                self.pool.check()
                some = rows[start : start + _ROWS_AT_ONCE]
                scaled = self.z[some % len(self.z)]
                scaled[:, -1] = 1.0
                scaled *= np.sqrt(self.limits[some])[:, None]
                self.gram += sign * (scaled.T @ scaled)
        self.on_corner = on_corner


def _line_search(
    slack: Floats, rate: Floats, limits: Floats, width: float, slope: float, curvature: float
) -> float:
    """Where the objective stops falling, up to a full step. Its slope there is piecewise linear."""
    start, speed = slack / width + 0.5, rate / width
    fraction = np.clip(start, 0.0, 1.0)
    moving = np.flatnonzero(fraction != np.clip(start - speed, 0.0, 1.0))
    start, speed, fraction = start[moving], speed[moving], fraction[moving]
    weights = (limits * rate)[moving]

    def slope_at(length: float) -> float:
        decrease = fraction - np.clip(start - length * speed, 0.0, 1.0)
        return slope + length * curvature + float(weights @ decrease)

    if not slope < 0 < slope_at(1.0):
        return 1.0
    return float(brentq(slope_at, 0.0, 1.0, xtol=1e-14, rtol=0.02, disp=False))
