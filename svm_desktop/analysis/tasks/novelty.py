"""Finding the unusual. The target is 1 for a normal row and −1 for one of another class."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.labels import NO_LABEL, sorted_labels
from svm_desktop.data.splits import Strata
from svm_desktop.solver import Formulation, one_class


@dataclass(frozen=True, eq=False)
class Novelty(Task):
    """Only rows of the class `normal` are trained on. With none named, every row is normal.

    Its one output is f, which is positive inside the region that the machine encloses.
    """

    name = "novelty"
    metrics = ("rejected", "caught", "novelty_auc")
    skill_metric = "novelty_auc"
    importance_metric = "detection"
    no_target = np.nan
    needs_labels = False
    classes = np.empty(0)

    normal: Hashable | None = None

    @classmethod
    def from_column(cls, column: Any, settings: Settings | None = None) -> tuple[Self, Floats]:
        return cls(None if settings is None else settings.normal_class).encode(column)

    def encode(self, column: Any) -> tuple[Self, Floats]:
        if self.normal is None:
            return self, np.ones(len(column))
        labels, codes = sorted_labels(column)
        signs = [1 if format_value(each) == format_value(self.normal) else -1 for each in labels]
        return self, np.array([*signs, np.nan])[codes]

    def decode(self, target: Floats) -> Ints:
        return target.astype(np.intp)

    def has_target(self, target: Floats) -> Bools:
        return ~np.isnan(target)

    @property
    def reads_labels(self) -> bool:
        return self.normal is not None

    def trains_on(self, target: Floats) -> Bools:
        return target == 1

    def restricted_to(self, target: Floats) -> tuple[Self, Floats]:
        return self, target

    def check_trainable(self, target: Floats) -> None:
        if self.trains_on(target).sum() < 2:
            rows = "rows" if self.normal is None else f"rows of “{format_value(self.normal)}”"
            raise InputError(f"A detector needs at least two {rows} to learn what is normal.")

    def strata(self, target: Floats) -> Strata:
        codes = np.where(self.has_target(target), target < 0, NO_LABEL).astype(np.intp)
        names = np.array(["normal", "other"])[: codes.max(initial=0) + 1]
        return Strata(names, codes, are_classes=False, kind="normal" * self.reads_labels)

    def formulation(self, target: Floats, settings: Settings) -> Formulation:
        return one_class(len(target), settings.nu)

    def outputs(self, values: Floats, settings: Settings) -> Floats:
        return values

    def predictions(self, outputs: Floats) -> Floats:
        return np.where(outputs[..., 0] > 0, 1.0, -1.0)

    def guess(self, target: Floats) -> Floats:
        """Every row passes as normal."""
        return np.ones(1)

    @classmethod
    def default_score(cls, settings: Settings) -> str:
        """The share rejected alone favours the widest region, and the AUC hardly depends on ν."""
        return "detection"

    @classmethod
    def search_metrics(cls, settings: Settings) -> tuple[str, ...]:
        return ("detection", "novelty_auc")

    def slack(self, target: Floats, outputs: Floats, settings: Settings) -> Floats:
        return np.maximum(0.0, -outputs[:, 0])
