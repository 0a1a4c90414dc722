"""The tasks by name, and a guess at the one that a column is meant for."""

from __future__ import annotations

import pandas as pd

from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.analysis.tasks.novelty import Novelty
from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.limits import MAX_CLASSES

TASK_TYPES: dict[str, type[Task]] = {
    task.name: task for task in (Classification, Regression, Novelty)
}
_MOST_GRADES = 12


def looks_continuous(column: pd.Series) -> bool:
    """Whether numbers are a measurement rather than codes: many values, or mostly unrepeated ones.

    Many whole numbers are still codes if each is about as common, as the digits of letters are.
    """
    if column.dtype.kind not in "iuf":
        return False
    counts = column.value_counts()
    if len(counts) <= 2:
        return False
    fractions, rows = bool((counts.index % 1 != 0).any()), counts.sum()
    if len(counts) <= _MOST_GRADES:
        return bool(len(counts) > rows * (0.5 if fractions else 0.8))
    balanced = counts.min() >= max(5, counts.max() / 3)
    return bool(fractions or len(counts) > MAX_CLASSES or not balanced)


def guess_task(column: pd.Series) -> str:
    return Regression.name if looks_continuous(column) else Classification.name
