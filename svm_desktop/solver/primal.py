"""A head start for a linear machine with many more rows than features.

The dual has a variable for each row and SMO moves them a few at a time. The primal has only w
and b. With the hinge's corner rounded off over a width h, Newton's method solves it in a few
steps, and the slope of the loss at each row is that row's α. Narrowing h leaves almost every
α at its final value. The dual solver then finishes, and alone decides what has converged.
"""

from __future__ import annotations

import numpy as np
from scipy.optimize import brentq

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.threads import Crew, single_threaded_blas

WIDTHS = (1.0, 0.25, 0.06, 0.015, 0.004)
_STEPS_PER_WIDTH = 25
HESSIAN_WORK = 1e8


def suits_primal(rows: int, features: int) -> bool:
    return features <= 600 and rows >= max(2000, 8 * features)


def rounded_hinge_alpha(z: Floats, y: Floats, limits: Floats, crew: Crew) -> Floats:
    """Nearly optimal α. `z` holds the rows; its last column is 0, and stands for b."""
    w, slack = np.zeros(z.shape[1]), np.ones(len(y))
    with single_threaded_blas(), np.errstate(all="ignore"):
        for width in WIDTHS:
            share = _minimise(z, y, limits, width, w, slack, crew)
    return np.nan_to_num(share) * limits


def _minimise(
    z: Floats, y: Floats, limits: Floats, width: float, w: Floats, slack: Floats, crew: Crew
) -> Floats:
    """Move `w`, and `slack` = 1 − y·f with it, to the optimum for one width. Returns α / C."""
    ridge = np.append(np.ones(len(w) - 1), 0.0)  # b is not penalised.
    share, pull = np.zeros(len(y)), np.zeros(len(w))
    for _ in range(_STEPS_PER_WIDTH):
        crew.check()
        old, share = share, np.clip(slack / width + 0.5, 0.0, 1.0)
        changed = np.flatnonzero(share != old)
        rows = changed if len(changed) < len(y) // 4 else slice(None)
        change = ((share - old) * limits * y)[rows]
        pull += change @ z[rows]
        pull[-1] += change.sum()
        gradient = ridge * w - pull

        curved = np.flatnonzero((share > 0) & (share < 1))
        stride = 1 + int(len(curved) * len(w) ** 2 / HESSIAN_WORK)
        sample = curved[::stride]
        scaled = z[sample]
        scaled[:, -1] = 1.0
        scaled *= np.sqrt(limits[sample] * stride / width)[:, None]
        hessian = scaled.T @ scaled
        hessian[np.diag_indices(len(w))] += np.maximum(ridge, 1e-9) + 1e-13 * hessian.diagonal()
        direction = np.linalg.solve(hessian, -gradient)

        rate = y * (z @ direction + direction[-1])
        if not np.abs(rate).max() > STOP * width:
            break
        length = _line_search(
            slack, rate, limits, width, direction @ gradient, direction**2 @ ridge
        )
        w += length * direction
        slack -= length * rate
    return share


STOP = 0.3


def _line_search(
    slack: Floats, rate: Floats, limits: Floats, width: float, slope: float, curvature: float
) -> float:
    """Where the objective stops falling, up to a full step. Its slope there is piecewise linear."""
    start, speed = slack / width + 0.5, rate / width
    share = np.clip(start, 0.0, 1.0)
    moving = np.flatnonzero(share != np.clip(start - speed, 0.0, 1.0))
    start, speed, share, pull = start[moving], speed[moving], share[moving], (limits * rate)[moving]

    def slope_at(length: float) -> float:
        return slope + length * curvature + pull @ (share - np.clip(start - length * speed, 0, 1))

    if not slope < 0 < slope_at(1.0):
        return 1.0
    return float(brentq(slope_at, 0.0, 1.0, xtol=1e-14, rtol=0.02, disp=False))
