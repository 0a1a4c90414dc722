"""All that fitting, scoring and searching need to know about what is predicted.

The *target* is the user's column in the task's own encoding, one number for each row. A model's
*outputs* are what its decision values say of a row, such as a score for each class. Its
*predictions* follow from the outputs, and are encoded as the target is.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np

from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import Strata
from svm_desktop.solver import Formulation


class Task(ABC):
    """A task that has read its column, and so knows its encoding.

    `metrics` are keys of METRICS, the headline first. `skill_metric` tells a model from a guess.
    `importance_metric` needs predictions alone.
    `no_target` encodes an empty cell. `classes` is empty for a task that has none.
    The column of one that `is_numeric` holds measurements; any other's holds classes.
    """

    name: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]
    skill_metric: ClassVar[str]
    importance_metric: ClassVar[str]
    no_target: ClassVar[float]
    is_numeric: ClassVar[bool] = False
    needs_labels: ClassVar[bool] = True
    classes: np.ndarray

    @classmethod
    @abstractmethod
    def from_column(cls, column: Any, settings: Settings | None = None) -> tuple[Self, np.ndarray]:
        """The task for a training column, and that column as a target."""

    @abstractmethod
    def encode(self, column: Any) -> tuple[Self, np.ndarray]:
        """Other rows' column as a target, and the task widened by what training never saw."""

    @abstractmethod
    def decode(self, target: np.ndarray) -> np.ndarray:
        """A target, or predictions, as the user's own values."""

    @abstractmethod
    def has_target(self, target: np.ndarray) -> Bools: ...

    @abstractmethod
    def restricted_to(self, target: np.ndarray) -> tuple[Self, np.ndarray]:
        """The task and the target as if the column had held no other rows."""

    @abstractmethod
    def check_trainable(self, target: np.ndarray) -> None: ...

    @abstractmethod
    def strata(self, target: np.ndarray) -> Strata:
        """The kinds of row that every fold should hold in the same proportions."""

    @abstractmethod
    def formulation(self, target: np.ndarray, settings: Settings) -> Formulation:
        """The dual problems for rows that all have a target."""

    @abstractmethod
    def outputs(self, values: Floats, settings: Settings) -> Floats:
        """(rows, outputs) from decision values (rows, machines)."""

    @abstractmethod
    def predictions(self, outputs: Floats) -> np.ndarray:
        """(..., rows) from (..., rows, outputs)."""

    @abstractmethod
    def guess(self, target: np.ndarray) -> Floats:
        """(outputs,): the answer for every row of one who knows these targets but no feature."""

    @property
    def reads_labels(self) -> bool:
        """Whether the target depends on what the column holds."""
        return True

    def trains_on(self, target: np.ndarray) -> Bools:
        """The other rows that have a target only ever test."""
        return self.has_target(target)

    def losses(self, target: np.ndarray, predictions: np.ndarray) -> Floats:
        """What each prediction costs, on a scale on which a guess costs up to about 1."""
        return (predictions != target).astype(float)

    def translate(self, target: np.ndarray, source: Self) -> tuple[Self, np.ndarray]:
        """As `encode`, for a target in the encoding of another task of the same column."""
        return self, target

    def slack(self, target: np.ndarray, outputs: Floats, settings: Settings) -> Floats:
        """ξ of each row, in the unit of the outputs, for a task with one machine and no classes."""
        raise NotImplementedError

    def widen(self, outputs: Floats, restricted: Self, fill: float = -np.inf) -> Floats:
        """The outputs of a model of the `restricted` task, as this task's."""
        return outputs

    @classmethod
    def default_score(cls, settings: Settings) -> str:
        """The metric that a search ranks by: the one that training with these settings aims at."""
        return cls.metrics[0]

    @classmethod
    def search_metrics(cls, settings: Settings) -> tuple[str, ...]:
        """Those that a search with these settings offers to rank by."""
        return tuple(dict.fromkeys([*cls.metrics, cls.default_score(settings)]))

    def row_weights(self, target: np.ndarray, settings: Settings) -> Floats:
        return np.ones(len(target))

    def score(
        self,
        target: np.ndarray,
        outputs: Floats,
        names: Iterable[str] | None = None,
        weights: Floats | None = None,
    ) -> dict[str, Floats]:
        """The named metrics, or all the task's own. Leading axes of `outputs` pass through."""
        predictions, scores = self.predictions(outputs), {}
        for name in names or self.metrics:
            metric = METRICS[name]
            answers = outputs if metric.needs_outputs else predictions
            scores[name] = metric.compute(target, answers, *[weights] * metric.needs_weights)
        return scores
