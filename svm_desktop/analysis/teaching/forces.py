"""The multipliers of a linear machine as forces on its band, and as the parts of w."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Forces:
    """One entry per support vector, the positive side first. `rows` are positions in the table."""

    rows: Ints
    x: Floats
    y: Floats
    alpha: Floats

    def total(self, side: int) -> float:
        return float(self.alpha[self.y == side].sum())

    @property
    def partial_sums(self) -> Floats:
        """(support vectors + 1, features): from 0 to w, adding one α y x at a time."""
        terms = (self.alpha * self.y)[:, None] * self.x
        return np.vstack([np.zeros(self.x.shape[1]), terms.cumsum(axis=0)])


def forces_of(model: Model, x: Floats, machine: int) -> Forces:
    """`x` is every row of the table, encoded."""
    own = model.expansions.machines[machine]
    order = np.argsort(own.coef < 0, kind="stable")
    rows, coef = model.training_rows[own.support[order]], own.coef[order]
    return Forces(rows, x[rows], np.sign(coef), np.abs(coef))
