"""From a problem's coefficients and gradient to b, the objectives and a finished machine."""

from __future__ import annotations

import math

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.compiling import compiled
from svm_desktop.solver.ensemble import Machine, Status
from svm_desktop.solver.layout import Cut, Layout
from svm_desktop.solver.problem import COEF, GRADIENT, HIGH, LOW, Y


@compiled
def intercept(state: Floats) -> tuple[float, float]:
    """b and the violation. b is the mean g of the free rows, else the middle of its interval."""
    largest = 0.0
    for i in range(state.shape[1]):
        largest = max(largest, abs(state[COEF, i]))
    dust = 1e-11 * largest  # A row this near a bound is free only by rounding.
    top, bottom, free_sum, free = -math.inf, math.inf, 0.0, 0
    for i in range(state.shape[1]):
        coef, g = state[COEF, i], state[GRADIENT, i]
        rises, falls = coef < state[HIGH, i] - dust, coef > state[LOW, i] + dust
        top = max(top, g if rises else -math.inf)
        bottom = min(bottom, g if falls else math.inf)
        free_sum += g if rises & falls else 0.0
        free += rises & falls
    if not math.isfinite(top - bottom):  # One class is absent, as from a small fold.
        return (top if math.isfinite(top) else bottom if math.isfinite(bottom) else 0.0), 0.0
    return free_sum / free if free else (top + bottom) / 2, max(top - bottom, 0.0)


def as_machine(
    layout: Layout, cut: Cut, state: Floats, penalties: Floats, status: Status, steps: int
) -> Machine:
    coef, g, y = state[COEF], state[GRADIENT], state[Y]
    b, violation = intercept(state)
    square = float((coef * (y - g)).sum())  # ‖w‖² = βᵀKβ
    dual = float(np.abs(coef).sum()) - square / 2
    on = np.flatnonzero(coef)
    on = on[np.argsort(layout.order.source[cut.rows[on]])]
    positions, real = cut.rows[on], layout.order.real[cut.rows]
    limits = penalties[layout.order.codes[cut.rows]]
    norm = gap = None
    if layout.embedding.kernel.has_feature_space:
        norm = math.sqrt(max(square, 0.0))
        primal = _primal(square, (1 - y * (g - b))[real], limits[real], violation)
        gap = min(max(1 - dual / primal, 0.0), 1.0) if primal > 0 else 0.0
    if layout.is_linear:  # Undo the centring.
        b -= np.einsum(
            "i,ij,j->", coef[on], layout.points.z[positions, :-1], layout.embedding.centre
        )
    return Machine(
        support=layout.order.source[positions],
        coef=cut.sign * coef[on],
        bounded=np.abs(coef[on]) >= limits[on],
        intercept=cut.sign * float(b),
        status=status,
        violation=violation,
        steps=steps,
        dual=dual,
        weight_norm=norm,
        gap=gap,
    )


def _primal(square: float, margins: Floats, limits: Floats, violation: float) -> float:
    """An upper bound on the optimum, from the rows' y·f.

    At large C the tolerance alone shows up as costly slack, which w and b stretched by as much
    do not have. Any stretch gives a true bound, so the better one counts.
    """

    def objective(stretch: float) -> float:
        slack = 1 - stretch * margins
        with np.errstate(over="ignore"):
            return stretch**2 * square / 2 + float((limits[slack > 0] * slack[slack > 0]).sum())

    return min(objective(1.0), objective((1 + 1e-9) / (1 - min(violation, 0.5))))
