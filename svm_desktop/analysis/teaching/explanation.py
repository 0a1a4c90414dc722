"""One prediction taken apart: f(x) = Σ αᵢyᵢK(xᵢ, x) + b, and where b comes from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress

_ON_THE_PLANE = 2e-3  # Free support vectors miss |f| = 1 by up to the solver's tolerance.


@dataclass(frozen=True, eq=False)
class Explanation:
    """One entry per support vector of `machine`, the largest term first.

    `rows` are positions in the table. `predicted` is the whole model's class, as a code.
    """

    machine: int
    rows: Ints
    coef: Floats
    kernel_values: Floats
    intercept: float
    predicted: int

    @property
    def terms(self) -> Floats:
        return self.coef * self.kernel_values

    @property
    def f(self) -> float:
        return float(self.terms.sum()) + self.intercept

    @property
    def inside_margin(self) -> bool:
        return abs(self.f) < 1 - _ON_THE_PLANE

    @property
    def on_margin(self) -> bool:
        return abs(abs(self.f) - 1) <= _ON_THE_PLANE


@dataclass(frozen=True, eq=False)
class InterceptEstimates:
    """A free support vector has f = y, so each says that b = y − Σ αᵢyᵢK(xᵢ, x)."""

    rows: Ints
    y: Floats
    sums: Floats

    @property
    def values(self) -> Floats:
        return self.y - self.sums


def explain(model: Model, point: Floats, machine: int | None = None) -> Explanation:
    """Of an encoded point. With no machine named, the winning class's closest contest."""
    expansions = model.expansions
    values = expansions.values(point[None])
    predicted = int(model.classify(values)[0])
    if machine is None:
        signs = model.strategy.signs[predicted]
        machine = int(np.where(signs == 0, np.inf, signs * values[0]).argmin())
    chosen = expansions.machines[machine]
    vectors = expansions.vectors[expansions.places[machine]]
    kernel_values = expansions.kernel.matrix(vectors, point[None])[:, 0]
    order = np.argsort(-np.abs(chosen.coef * kernel_values), kind="stable")
    rows = model.training_rows[chosen.support[order]]
    return Explanation(
        machine, rows, chosen.coef[order], kernel_values[order], chosen.intercept, predicted
    )


def intercept_estimates(
    model: Model, x: Floats, machine: int, progress: Progress = SILENT
) -> InterceptEstimates:
    """`x` is every row of the table, encoded."""
    chosen = model.expansions.machines[machine]
    rows = model.training_rows[chosen.support[~chosen.bounded]]
    if not len(rows):
        return InterceptEstimates(rows, np.empty(0), np.empty(0))
    f = model.expansions.only(machine).values(x[rows], progress)[:, 0]
    return InterceptEstimates(rows, np.sign(chosen.coef[~chosen.bounded]), f - chosen.intercept)
