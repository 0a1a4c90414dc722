"""The two-class problem that one of a model's machines solves."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.tasks.classification import class_weights
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver import Machine


@dataclass(frozen=True, eq=False)
class MachineProblem:
    """Its rows: their positions in the table, encoded values, signs ±1 and each one's C."""

    rows: Ints
    x: Floats
    y: Floats
    limits: Floats

    @property
    def hard_margin(self) -> bool:
        return bool(np.isinf(self.limits).any())

    def primal(self, squared_norm: float, f: Floats) -> float:
        """½‖w‖² + Σ C ξ, given ‖w‖² and each row's f.

        A hard margin allows no slack, so w and b are first stretched until none is left; that
        cannot be done while a row is on the wrong side.
        """
        if not self.hard_margin:
            return squared_norm / 2 + float(self.limits @ np.maximum(1 - self.y * f, 0))
        least = float((self.y * f).min())
        return squared_norm / 2 / least**2 if least > 0 else np.inf


def machine_problem(model: Model, dataset: Dataset, x: Floats, machine: int) -> MachineProblem:
    """`x` is every row of the dataset, encoded."""
    signs = model.strategy.signs[:, machine]
    rows = model.training_rows[signs[dataset.target[model.training_rows]] != 0]
    codes = dataset.target[rows]
    limits = model.settings.C * class_weights(model.settings, dataset.classes, dataset.target)
    return MachineProblem(rows, x[rows], signs[codes].astype(float), limits[codes])


def with_machines(model: Model, x: Floats, machines: tuple[Machine, ...]) -> Model:
    """The model with other multipliers on the same training rows."""
    support = np.unique(np.concatenate([model.expansions.support, *(m.support for m in machines)]))
    vectors = x[model.training_rows[support]]
    expansions = replace(model.expansions, machines=machines, support=support, vectors=vectors)
    return replace(model, expansions=expansions, calibration=None)
