"""Rows ready to learn from: their features, their target, their groups and their order."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.preparation.preparer import Preparer
from svm_desktop.analysis.preparation.sparse_steps import Unpacking
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.analysis.tasks.classification import class_sizes
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats, Ints, Matrix
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.features import Features, read_features, varies
from svm_desktop.data.labels import numeric_labels
from svm_desktop.data.matrices import column_extremes
from svm_desktop.data.order import RowOrder
from svm_desktop.data.splits import Strata
from svm_desktop.solver import Formulation


@dataclass(frozen=True, eq=False)
class Dataset:
    """`target` is in the encoding of `task`. A row without one is predicted, never trained on.

    `groups` numbers the samples whose replicates stay together. With an `order`, every split
    trains on earlier rows and tests on later ones. A row's weight multiplies its C.
    """

    features: Features
    task: Task
    target: np.ndarray
    groups: Ints | None = None
    order: RowOrder | None = None
    weights: Floats | None = None

    @property
    def labelled(self) -> Ints:
        """The rows that have a target."""
        return np.flatnonzero(self.task.has_target(self.target))

    @property
    def labelled_features(self) -> Features:
        rows = self.labelled
        return self.features if len(rows) == len(self.target) else self.features.take(rows)

    @property
    def training_rows(self) -> Ints:
        """The labelled rows that a model learns from. A detector leaves the others for testing."""
        return np.flatnonzero(self.task.trains_on(self.target))

    @property
    def training_features(self) -> Features:
        rows = self.training_rows
        return self.features if len(rows) == len(self.target) else self.features.take(rows)

    @property
    def strata(self) -> Strata:
        return self.task.strata(self.target)

    @property
    def classes(self) -> np.ndarray:
        return self.task.classes

    @property
    def class_sizes(self) -> Ints:
        return class_sizes(self.classes, self.target)

    def take(self, rows: Ints | Bools) -> Dataset:
        """These rows alone, with a task that knows nothing of the others."""
        groups = None if self.groups is None else self.groups[rows]
        order = None if self.order is None else self.order.take(rows)
        task, target = self.task.restricted_to(self.target[rows])
        weights = None if self.weights is None else self.weights[rows]
        return Dataset(self.features.take(rows), task, target, groups, order, weights)

    def with_fullest_unpacked(self, count: int) -> Dataset:
        """With the `count` most filled sparse columns as numeric ones, and without the others."""
        if (sparse := self.features.sparse) is None:
            return self
        filled = np.bincount(sparse.indices, minlength=sparse.shape[1])
        places = np.sort(np.argsort(-filled, kind="stable")[:count])
        schema = self.features.schema
        schema = replace(schema, sparse=tuple(schema.sparse[at] for at in places.tolist()))
        fullest = replace(self.features, schema=schema, sparse=sparse[:, places])
        return replace(self, features=Unpacking().transform(fullest))

    def without_labels(self, rows: Ints | Bools) -> Dataset:
        """The same rows in the same places, but these are not trained on."""
        target = self.target.copy()
        target[rows] = self.task.no_target
        task, target = self.task.restricted_to(target)
        return replace(self, task=task, target=target)

    def prepared(
        self, settings: Settings, progress: Progress = SILENT
    ) -> tuple[Preparation, Matrix]:
        """The preparation fitted to the training rows, and those rows encoded."""
        preparation, x, _ = self.preparer().prepare(settings, progress)
        return preparation, x

    def preparer(self, test: Features | None = None, memory: int = 0) -> Preparer:
        """For preparing the training rows, and with them any `test` rows, in several ways."""
        self.check_trainable()
        rows = self.training_rows
        weights = None if self.weights is None else self.weights[rows]
        return Preparer(self.training_features, self.task, self.target[rows], test, memory, weights)

    def formulation(self, settings: Settings) -> Formulation:
        rows = self.training_rows
        formulation = self.task.formulation(self.target[rows], settings)
        return formulation.weighted(None if self.weights is None else self.weights[rows])

    def weighted(self, weights: Any) -> Dataset:
        """With a weight for each row. A row of weight 0 loses its label."""
        if weights is None:
            return self
        numbers = _checked_weights(weights, self.task.has_target(self.target))
        return replace(self, weights=numbers).without_labels(numbers == 0)

    def check_trainable(self) -> None:
        if not len(self.labelled):
            raise InputError("No row has a label, so there is nothing to learn from.")
        self.task.check_trainable(self.target)
        if not self.features.schema.columns:
            raise InputError("There is no usable feature: no column is in use besides the label.")
        if not _varies(self.training_features):
            raise InputError("There is no usable feature: every column is constant or empty.")


def make_dataset(
    table: Any, labels: Any, groups: Any = None, settings: Settings | None = None
) -> Dataset:
    """`settings` name the task. A detector of the unusual needs no `labels`."""
    features, kind = read_features(table), TASK_TYPES[(settings or Settings()).task]
    if labels is None and kind.needs_labels:
        raise InputError("y is missing; it must hold one label per row.")
    task, target = kind.from_column(np.zeros(len(features)) if labels is None else labels, settings)
    if len(target) != len(features):
        raise InputError(f"X has {len(features):,} rows, but y has {len(target):,} labels.")
    if groups is None:
        return Dataset(features, task, target)
    names = np.asarray(groups, dtype=object)
    names = names[:, 0] if names.shape[1:] == (1,) else names
    if names.shape != target.shape:
        raise InputError(f"groups must name one group for each of the {len(target):,} rows.")
    return Dataset(features, task, target, number_groups(names))


def number_groups(names: pd.Series | np.ndarray) -> Ints:
    """From 0. A row that names no group is a sample of its own."""
    numbers, found = pd.factorize(names)
    return np.where(numbers < 0, len(found) - 1 + np.cumsum(numbers < 0), numbers)


def _checked_weights(weights: Any, labelled: Bools) -> Floats:
    numbers = numeric_labels(weights, "The weight")
    if len(numbers) != len(labelled):
        raise InputError(f"There must be one weight for each of the {len(labelled):,} rows.")
    if (bad := ~(numbers >= 0) & labelled).any():
        row = int(bad.argmax())
        found = "none" if np.isnan(numbers[row]) else format_value(numbers[row])
        raise InputError(f"A weight must be a number from 0 up, but row {row + 1} has {found}.")
    if labelled.any() and not numbers[labelled].any():
        raise InputError("Every weight is zero, so there is nothing to learn from.")
    return np.where(labelled, numbers, 0.0)


def _varies(features: Features) -> bool:
    for numbers in (features.numbers[:2], features.numbers):  # Two rows nearly always settle it.
        if varies(np.fmin.reduce(numbers), np.fmax.reduce(numbers)).any():
            return True
    if features.sparse is not None and varies(*column_extremes(features.sparse)).any():
        return True
    return any(len(np.unique(text.codes[text.codes >= 0])) > 1 for text in features.texts)
