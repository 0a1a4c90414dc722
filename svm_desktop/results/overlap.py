"""Labelled rows from another table that the model has met in training, and so cannot test it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.analysis.advice.copies import copied_rows
from svm_desktop.analysis.advice.replicates import resemble_partners
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.data.features import read_features
from svm_desktop.data.roles import ID, ROW_COUNTER
from svm_desktop.data.stems import stem_name, with_stems
from svm_desktop.project.state import Project

_NOTICEABLE = 0.01  # A smaller share of the rows cannot move a score by a point.
_CLEAR_RESEMBLANCE = 0.7


@dataclass(frozen=True, eq=False)
class Overlap:
    """Of the other table's `labelled` rows, these `rows` are `copies` of training rows or have
    the value of one in the `shared` column. Its `target` is in the encoding of `task`."""

    task: Task
    target: np.ndarray
    rows: Bools
    copies: bool
    shared: str | None

    @property
    def labelled(self) -> Bools:
        return self.task.has_target(self.target)

    @property
    def is_total(self) -> bool:
        return bool(self.rows.sum() == self.labelled.sum())

    def sentence(self, noun: str, predicted: np.ndarray) -> str:
        """`predicted` is for every row of the table, in the task's encoding."""
        count, total = int(self.rows.sum()), int(self.labelled.sum())
        copy, share = (
            ("is a copy of", "shares its") if count == 1 else ("are copies of", "share their")
        )
        ways = [copy] * self.copies + [f"{share} “{self.shared}” with"] * (self.shared is not None)
        fault = f"{' or '.join(ways)} {'a training row' if count == 1 else 'training rows'}"
        if self.is_total:
            rows = f"The {noun}" if count == 1 else f"All {counted(count, noun)}"
            return f"{rows} {fault}, so the score says nothing about new rows."
        metric = METRICS[self.task.metrics[0]]
        rest, whole = (
            metric.format(float(metric.compute(self.target[rows], predicted[rows])))
            for rows in (self.labelled & ~self.rows, self.labelled)
        )
        if not self.task.trains_on(self.target[~self.rows]).any():
            return f"{count:,} of the {counted(total, noun)} {fault}, so no normal row tests it."
        name = metric.noun if metric.greater_is_better or metric.has_unit else "share rejected"
        return (
            f"{count:,} of the {counted(total, noun)} {fault}; the {name} on the other "
            f"{total - count:,} is {rest}, against {whole} on all."
        )


def find_overlap(
    project: Project,
    training: Dataset,
    table: pd.DataFrame,
    labels: pd.Series | None,
    progress: Progress = SILENT,
) -> Overlap | None:
    """`training` is the project's dataset, and `labels` are those of the rows of `table`."""
    task, target = training.task.encode(table.index if labels is None else labels)
    test = Dataset(read_features(table, training.features.schema), task, target)
    if len(training.training_rows) < len(training.labelled):
        training = training.without_labels(~training.task.trains_on(training.target))
    labelled = test.task.has_target(test.target)
    copies = copied_rows(training, test, progress)
    rows, shared = copies, None
    for name in _sample_columns(project):
        progress.check()
        if (rows == labelled).all():
            break
        partners = _partners(project, training, table, name)
        new = np.flatnonzero((partners >= 0) & labelled & ~copies)
        # Two files may each number their rows from 1, so an id counts only if the rows agree.
        if len(new) and (
            name == project.roles.group
            or resemble_partners(
                training, test.features.take(new), partners[new], _CLEAR_RESEMBLANCE
            )
        ):
            more = copies | ((partners >= 0) & labelled)
            if more.sum() > rows.sum():
                rows, shared = more, name
    if not rows.any() or rows.sum() < _NOTICEABLE * labelled.sum():
        return None
    return Overlap(task, target, rows, bool(copies.any()), shared)


def _sample_columns(project: Project) -> Iterator[str]:
    """The columns that may tell which sample a row measures."""
    if project.roles.group is not None:
        yield project.roles.group
    for name, reason in project.source.left_out.items():
        if reason in (ID, ROW_COUNTER) and name in project.table and name != project.roles.label:
            yield name
            if project.table[name].dtype.kind not in "iu":
                yield stem_name(name)


def _partners(project: Project, training: Dataset, table: pd.DataFrame, name: str) -> Ints:
    """For each row of `table`, a training row with the same value in this column, or -1."""
    table = with_stems(table, name)
    if name not in table:
        return np.full(len(table), -1)
    own = with_stems(project.table, name)[name].iloc[training.labelled]
    if (own.dtype.kind in "iuf") != (table[name].dtype.kind in "iuf"):
        own, other = (each.map(format_value, na_action="ignore") for each in (own, table[name]))
    else:
        other = table[name]
    first = (own.notna() & ~own.duplicated()).to_numpy()
    return np.append(training.labelled[first], -1)[pd.Index(own[first]).get_indexer(other)]
