"""A head start for a linear machine with many more rows than features.

The dual has a variable for each row and SMO moves them a few at a time. The primal has only w
and b. With the hinge's corner rounded off over a width h, Newton's method solves it in a few
steps, and the slope of the loss at each row is that row's α. Narrowing h leaves almost every
α at its final value. The dual solver then finishes, and alone decides what has converged.
"""

from __future__ import annotations

import numpy as np
from scipy.optimize import brentq

from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.solver.threads import WorkerPool, single_threaded_blas

_WIDTHS = (4.0, 1.0, 0.25, 0.06, 0.015, 0.004)
_STEPS_PER_WIDTH = 25
_SETTLED = 0.3  # A step that moves no row by more than this part of the width is not taken.
_ROWS_AT_ONCE = 1024


def suits_primal(rows: int, features: int) -> bool:
    return features <= 600 and rows >= 8 * features


def rounded_hinge_alpha(z: Floats, y: Floats, limits: Floats, crew: WorkerPool) -> Floats:
    """Nearly optimal α. `z` holds the rows; its last column is 0, and stands for b."""
    primal = _Primal(z, y, limits, crew)
    with single_threaded_blas(), np.errstate(all="ignore"):
        for width in _WIDTHS:
            primal.minimise(width)
    return np.nan_to_num(primal.share) * limits


class _Primal:
    """`slack` is 1 − y·f and `share` is α / C. Rows on the rounded corner are `curved`.

    `pull` = Σ αyz and `bend` = Σ Czzᵀ over the curved rows are updated from the rows that change.
    """

    def __init__(self, z: Floats, y: Floats, limits: Floats, crew: WorkerPool) -> None:
        self.z, self.y, self.limits, self.crew = z, y, limits, crew
        rows, depth = z.shape
        self.w, self.pull, self.bend = np.zeros(depth), np.zeros(depth), np.zeros((depth, depth))
        self.slack, self.share, self.curved = np.ones(rows), np.zeros(rows), np.zeros(rows, bool)
        self.ridge = np.append(np.ones(depth - 1), 0.0)  # b is not penalised.

    def minimise(self, width: float) -> None:
        if self.curved.any():
            # Most curved rows stay so as the corner narrows: first step as if they all did.
            self._set_share(np.where(self.curved, self.slack / width + 0.5, self.share))
            self._move(*self._newton_direction(width))
        for _ in range(_STEPS_PER_WIDTH):
            self._set_share(np.clip(self.slack / width + 0.5, 0.0, 1.0))
            self._set_curved((self.share > 0) & (self.share < 1))
            direction, rate = self._newton_direction(width)
            if not np.abs(rate).max() > _SETTLED * width:
                return
            slope, curvature = float(direction @ self._gradient()), float(direction**2 @ self.ridge)
            length = _line_search(self.slack, rate, self.limits, width, slope, curvature)
            self._move(length * direction, length * rate)

    def _gradient(self) -> Floats:
        return self.ridge * self.w - self.pull

    def _move(self, direction: Floats, rate: Floats) -> None:
        self.w += direction
        self.slack -= rate

    def _newton_direction(self, width: float) -> tuple[Floats, Floats]:
        """The step in w and b, and what it adds to each y·f."""
        self.crew.check()
        hessian = self.bend / width
        steadying = 1e-12 * np.abs(hessian.diagonal())
        steadying[-1] += 0.01 * self.limits.max() / width  # With no curved row, nothing holds b.
        direction = np.linalg.solve(hessian + np.diag(self.ridge + steadying), -self._gradient())
        return direction, self.y * (self.z @ direction + direction[-1])

    def _set_share(self, share: Floats) -> None:
        change, self.share = (share - self.share) * self.limits * self.y, share
        changed = np.flatnonzero(change)
        rows = changed if len(changed) < len(change) // 4 else slice(None)
        self.pull += change[rows] @ self.z[rows]
        self.pull[-1] += change.sum()

    def _set_curved(self, curved: Bools) -> None:
        if np.count_nonzero(curved != self.curved) > np.count_nonzero(curved):
            self.bend, self.curved = np.zeros_like(self.bend), np.zeros_like(curved)
        for sign, marked in ((1, curved & ~self.curved), (-1, self.curved & ~curved)):
            rows = np.flatnonzero(marked)
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                self.crew.check()
                some = rows[start : start + _ROWS_AT_ONCE]
                scaled = self.z[some]
                scaled[:, -1] = 1.0
                scaled *= np.sqrt(self.limits[some])[:, None]
                self.bend += sign * (scaled.T @ scaled)
        self.curved = curved


def _line_search(
    slack: Floats, rate: Floats, limits: Floats, width: float, slope: float, curvature: float
) -> float:
    """Where the objective stops falling, up to a full step. Its slope there is piecewise linear."""
    start, speed = slack / width + 0.5, rate / width
    share = np.clip(start, 0.0, 1.0)
    moving = np.flatnonzero(share != np.clip(start - speed, 0.0, 1.0))
    start, speed, share, pull = start[moving], speed[moving], share[moving], (limits * rate)[moving]

    def slope_at(length: float) -> float:
        eased = share - np.clip(start - length * speed, 0.0, 1.0)
        return slope + length * curvature + float(pull @ eased)

    if not slope < 0 < slope_at(1.0):
        return 1.0
    return float(brentq(slope_at, 0.0, 1.0, xtol=1e-14, rtol=0.02, disp=False))
