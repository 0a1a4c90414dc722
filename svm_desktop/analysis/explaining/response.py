"""The number that is explained, as a function of the user's own columns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_desktop.analysis.evaluation.importance import row_work
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features
from svm_desktop.solver import KernelExpansions

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Response:
    """One machine's f, which no threshold moves, or a regression's prediction."""

    model: Model
    machine: int = 0

    def __call__(self, x: Features, progress: Progress = SILENT) -> Floats:
        model = self.model
        f = self._expansion.values(model.preparation.transform(x, progress), progress)
        return (model.task.outputs(f, model.settings) if model.task.is_numeric else f)[:, 0]

    def of_many(self, count: int, rows: Callable[[Ints], Features], progress: Progress) -> Floats:
        """Of so many rows, which `rows` makes from their numbers a few at a time."""
        width = max(len(schema.columns) for schema in self.model.preparation.schemas)
        size, values = max(1, _CELLS_AT_ONCE // width), np.empty(count)
        for start in range(0, count, size):
            progress.report(start / count)
            numbers = np.arange(start, min(start + size, count))
            values[numbers] = self(rows(numbers), progress.quiet())
        if not np.isfinite(values).all():
            raise InputError("These values are so large that the model's answer overflows.")
        return values

    def rows_within(self, work: float) -> int:
        """How many rows it answers with about so many multiplications."""
        return int(work / row_work(self.model))

    @cached_property
    def _expansion(self) -> KernelExpansions:
        return self.model.expansions.only(self.machine)


def closest_machine(model: Model, row: Features) -> int:
    """Of the machines that name a row's predicted class, the one that favours it least."""
    if len(model.expansions.machines) == 1:
        return 0
    values = model.expansions.values(model.preparation.transform(row))
    code, strategy = int(model.classify(values)[0]), model.strategy
    own = [at for at, sides in enumerate(strategy.sides) if code in sides]
    return min(own or range(values.shape[1]), key=(strategy.signs[code] * values[0]).__getitem__)


def check_dense(features: Features) -> None:
    if features.sparse is not None:
        raise InputError(
            "A sparse table has no effects or contributions; a linear model's weights show "
            "what matters in it."
        )
