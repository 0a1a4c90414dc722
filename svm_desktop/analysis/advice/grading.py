"""Classes for a task that has none, so that the checks which compare classes serve it too."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.tasks.classification import Classification

_ROWS_PER_GRADE = 20


def with_classes(dataset: Dataset, grades: int = 4) -> Dataset:
    """A numeric target is cut at its quantiles. A detector's rows are normal or other."""
    if len(dataset.classes):
        return dataset
    codes, rows = dataset.strata.codes, dataset.labelled
    if dataset.task.is_numeric:
        count = int(np.clip(len(rows) // _ROWS_PER_GRADE, 2, grades))
        cuts = np.quantile(dataset.target[rows], np.arange(1, count) / count, method="lower")
        codes[rows] = np.searchsorted(cuts, dataset.target[rows])
    task, target = Classification(np.arange(codes.max() + 1)).restricted_to(codes)
    return replace(dataset, task=task, target=target)
