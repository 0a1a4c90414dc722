"""Starts a fit from an earlier one, after rows, labels, C or γ have changed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.ensemble import Ensemble, Machine
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.layout import Cut, Order
from svm_desktop.solver.multiclass import Scheme
from svm_desktop.solver.problem import COEF, HIGH, LOW, PENDING, Y

_GAMMA_RATIO = 4.5


@dataclass(frozen=True, eq=False)
class WarmStart:
    """`rows[k]` is the position in the new x of the ensemble's k-th training row; −1 if gone.

    A start changes how long a fit takes, not the optimum that it finds.
    """

    ensemble: Ensemble
    rows: Ints

    def suits(self, kernel: Kernel, scheme: Scheme) -> bool:
        """Whether the old coefficients are likely to be nearer the optimum than zeros."""
        old, new = self.ensemble.kernel.form, kernel.form
        return (
            self.ensemble.scheme.sides == scheme.sides
            and (self.ensemble.kernel.name, self.ensemble.kernel.degree)
            == (kernel.name, kernel.degree)
            and 1 / _GAMMA_RATIO < old.scale / new.scale < _GAMMA_RATIO
        )


def seed(state: Floats, order: Order, cut: Cut, old: Machine, rows: Ints) -> None:
    """Put the old coefficients into a new problem's `state`, made feasible."""
    by_row = np.zeros(len(order.source) + 1)  # Rows that are gone land in the last entry.
    by_row[rows[old.support]] = cut.sign * old.coef
    y, limits = state[Y], state[HIGH] - state[LOW]
    alpha = np.maximum(y * by_row[order.source[cut.rows]], 0.0)  # 0 if the label has changed.
    if old.bounded.any():
        by_row[rows[old.support[~old.bounded]]] = 0.0
        at_c = (y * by_row[order.source[cut.rows]] > 0) & (limits > 0)
        ratio = np.median(limits[at_c] / alpha[at_c]) if at_c.any() else 1.0
        if ratio < 1 or (old.bounded.mean() > 0.5 and ratio < 100):
            alpha = np.where(at_c, limits, alpha * ratio)
    alpha = np.minimum(alpha, limits)
    _balance(alpha, y, limits)
    state[COEF] = state[PENDING] = y * alpha


def _balance(alpha: Floats, y: Floats, limits: Floats) -> None:
    """Restore Σαy = 0 by taking from the heavier class, from its free rows first."""
    excess = (alpha * y).sum()
    if abs(excess) <= 1e-14 * alpha.sum():
        return
    heavy = np.flatnonzero((alpha > 0) & (y * excess > 0))
    heavy = heavy[np.argsort(-(alpha[heavy] / limits[heavy]), kind="stable")]
    wanted = alpha[y * excess < 0].sum()
    before = np.cumsum(alpha[heavy]) - alpha[heavy]
    alpha[heavy] = np.clip(wanted - before, 0.0, alpha[heavy])
