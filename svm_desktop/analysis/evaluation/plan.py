"""Which rows train and which test. Learners that share a plan meet the same folds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.features import read_features
from svm_desktop.data.lookalikes import describe_unseen
from svm_desktop.data.order import RowOrder, is_sorted
from svm_desktop.data.splits import Fold, Split, Validation, split_rows


@dataclass(frozen=True, eq=False)
class EvaluationPlan:
    """Each fold trains on rows of `dataset` and tests on rows of `test_rows`.

    The two are one, unless there is a test file. Its classes are the dataset's, followed by any
    that training never saw. `note` says what had to adapt.
    """

    dataset: Dataset
    test_rows: Dataset
    folds: Split | tuple[Fold, ...]
    title: str
    note: str = ""

    @property
    def separate(self) -> bool:
        return self.test_rows is not self.dataset

    @property
    def tests_whole_model(self) -> bool:
        """Whether the one fold trains on every row, as for a test file."""
        return (
            self.separate
            and len(next(iter(self.folds)).train) == len(self.dataset.labelled)
            and len(self.folds) == 1
        )

    @property
    def has_unseen_classes(self) -> bool:
        return len(self.test_rows.classes) > len(self.dataset.classes)

    @property
    def even_folds(self) -> int | None:
        return self.folds.even_folds if isinstance(self.folds, Split) else None

    def folds_with_progress(self, progress: Progress) -> Iterator[tuple[Fold, Progress]]:
        """Each fold with its share of the progress."""
        count = len(self.folds)
        for index, fold in enumerate(self.folds):
            progress.report(index / count)
            yield fold, progress.part(index / count, (index + 1) / count)


def plan_split(dataset: Dataset, validation: Validation, seed: int) -> EvaluationPlan:
    dataset.check_trainable()
    split = split_rows(dataset, validation, seed)
    note = split.note
    if dataset.order is not None and is_sorted_by_target(dataset, dataset.order):
        note += (
            f" In {dataset.order.title} the rows are sorted by the target, so each fold has to "
            "predict values beyond all that it learned from."
        )
    return EvaluationPlan(dataset, dataset, split, split.title, note.strip())


def is_sorted_by_target(dataset: Dataset, order: RowOrder) -> bool:
    """Whether a numeric target only rises, or only falls, along the order."""
    if not dataset.task.is_numeric:
        return False
    ranks, target = order.ranks[dataset.labelled], dataset.target[dataset.labelled]
    return is_sorted(target[np.argsort(ranks, kind="stable")[: np.isfinite(ranks).sum()]])


def plan_test_file(
    dataset: Dataset, table: pd.DataFrame, label: str | None, name: str
) -> EvaluationPlan:
    """Train on the whole dataset and test on the labelled rows of another table.

    A detector for which every row is normal reads no label.
    """
    features = read_features(table, dataset.features.schema)
    if not dataset.task.reads_labels:
        column: Any = table.index
    elif label not in table or table[label].isna().all():
        raise InputError(f"“{name}” has no labels in a column “{label}”, so it can give no score.")
    else:
        column = table[label]
    dataset.task.from_column(column)  # Refuses a column that could not be a target.
    test_rows = Dataset(features, *dataset.task.encode(column))
    unseen = test_rows.classes[len(dataset.classes) :].tolist()
    note = describe_unseen(unseen) if unseen else ""
    fold = Fold(dataset.labelled, test_rows.labelled)
    return EvaluationPlan(dataset, test_rows, (fold,), f"the test file “{name}”", note)
