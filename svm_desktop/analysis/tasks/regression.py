"""Predicting a number. The target is the column itself, in the user's own unit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.features import varies
from svm_desktop.data.labels import NO_LABEL, numeric_labels
from svm_desktop.data.splits import Strata
from svm_desktop.solver import Formulation, epsilon_svr


@dataclass(frozen=True, eq=False)
class Regression(Task):
    """Its one output is the prediction. `mean` and `deviation` are those of its own rows' targets.

    The machine learns the standardised target, unless nothing is scaled.
    """

    name = "regression"
    metrics = ("rmse", "mae", "r2")
    skill_metric = "rmse"
    importance_metric = "rmse"
    no_target = np.nan
    is_numeric = True
    classes = np.empty(0)

    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def from_column(cls, column: Any, settings: Settings | None = None) -> tuple[Self, Floats]:
        return cls().restricted_to(numeric_labels(column))

    def encode(self, column: Any) -> tuple[Self, Floats]:
        return self, numeric_labels(column)

    def decode(self, target: Floats) -> Floats:
        return target

    def has_target(self, target: Floats) -> Bools:
        return ~np.isnan(target)

    def restricted_to(self, target: Floats) -> tuple[Self, Floats]:
        known = target[self.has_target(target)]
        if not len(known):
            return type(self)(), target
        unit = float(np.abs(known).max()) or 1.0  # So that squares neither overflow nor vanish.
        spread = (known / unit).std() * unit if varies(known.min(), known.max()) else 1.0
        return type(self)(float((known / unit).mean() * unit), float(spread)), target

    def check_trainable(self, target: Floats) -> None:
        low, high = np.nanmin(target), np.nanmax(target)
        if not varies(np.asarray(low), np.asarray(high)):
            raise InputError(
                f"Every row's target is {format_value(low)}, so there is nothing to learn."
            )

    def strata(self, target: Floats) -> Strata:
        codes = np.where(self.has_target(target), 0, NO_LABEL)
        return Strata(np.array(["all"]), codes, are_classes=False)

    def scale(self, settings: Settings) -> tuple[float, float]:
        """A prediction is the first plus the second times f. So ε is the second times as wide."""
        return (0.0, 1.0) if settings.scaling == "none" else (self.mean, self.deviation)

    def formulation(self, target: Floats, settings: Settings) -> Formulation:
        origin, unit = self.scale(settings)
        return epsilon_svr((target - origin) / unit, settings.epsilon)

    def outputs(self, values: Floats, settings: Settings) -> Floats:
        origin, unit = self.scale(settings)
        return origin + unit * values

    def predictions(self, outputs: Floats) -> Floats:
        return outputs[..., 0]

    def guess(self, target: Floats) -> Floats:
        return np.array([self.restricted_to(target)[0].mean])

    def losses(self, target: Floats, predictions: Floats) -> Floats:
        return ((predictions - target) / self.deviation) ** 2

    def slack(self, target: Floats, outputs: Floats, settings: Settings) -> Floats:
        tube = settings.epsilon * self.scale(settings)[1]
        return np.maximum(0.0, np.abs(target - outputs[:, 0]) - tube)
