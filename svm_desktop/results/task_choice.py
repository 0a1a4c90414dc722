"""The task and the label together: a guess at both for a new table, and a change of task."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import pandas as pd

from svm_desktop.analysis.tasks.choosing import TASK_TYPES, looks_continuous
from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import TASKS
from svm_desktop.data import targets
from svm_desktop.data.column_names import name_words
from svm_desktop.data.editing.columns import NUMBER, Retype
from svm_desktop.data.reading import Imported
from svm_desktop.data.roles import can_be_classes, is_named_as_label, suggest_label, suggest_roles
from svm_desktop.project import edits
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.state import Project, imported_project

_FEW_TEXT_COLUMNS = 3


class StrayWordsError(InputError):
    """A column that is plainly a measurement holds too many words to have been read as one."""

    def __init__(self, sentence: str, column: str) -> None:
        super().__init__(sentence)
        self.column = column


def guessed_project(imported: Imported, name: str, path: Path | None) -> Project:
    """The table with its likeliest label and task."""
    frame, left_out = imported.frame, imported.left_out
    roles = suggest_roles(frame, imported.label, left_out)
    if (target := _measured_target(imported, roles.label)) is None:
        return imported_project(imported, roles, name, path)
    others = dict.fromkeys(targets.other_targets(frame, target), targets.BESIDE_SPECTRUM)
    roles = suggest_roles(frame, target, others | left_out)
    project = imported_project(imported, roles, name, path)
    source = replace(project.source, left_out=others | project.source.left_out)
    return edits.set_task(replace(project, source=source), Regression.name)


def _measured_target(imported: Imported, classes: str | None) -> str | None:
    """The column to predict as a number, unless `classes` is the likelier label."""
    frame = imported.frame
    if imported.label is not None or (classes and _is_plainly_label(frame, classes)):
        column = frame[classes]
        return classes if looks_continuous(column) and not can_be_classes(column) else None
    target = suggest_label(frame, Regression.name, imported.left_out)
    if target is None or (can_be_classes(frame[target]) and not looks_continuous(frame[target])):
        return None
    if classes is None or looks_continuous(frame[classes]):
        return target if targets.stands_out(frame, target) else None
    is_last = classes == frame.columns[-1]
    return target if targets.is_named_as_target(frame, target) and not is_last else None


def _is_plainly_label(frame: pd.DataFrame, name: str) -> bool:
    """“Building class” is one column of categories like any other, where there are many."""
    has_rivals = (frame.dtypes == "str").sum() > _FEW_TEXT_COLUMNS and len(name_words(name)) > 1
    return is_named_as_label(name) and not has_rivals


def choose_label(project: Project, column: str | None) -> Project:
    """The task follows from the column."""
    if column is not None and column != project.roles.label:
        _refuse_stray_words(project, column)
    return edits.set_label(project, column)


def _refuse_stray_words(project: Project, column: str) -> None:
    cells = project.table[column]
    numbers = targets.numbers_among_words(cells, project.source.form.decimal)
    if numbers is not None and looks_continuous(numbers):
        raise StrayWordsError(targets.describe_words(cells, numbers), column)


def predict_numbers(project: Project, column: str) -> Project:
    """The column becomes a numeric target, in which any word is a missing value."""
    project = add_column_edit(project, Retype((column,), NUMBER, project.source.form.decimal))
    return edits.set_label(project, column, Regression.name)


def label_is_optional(project: Project) -> bool:
    return not TASK_TYPES[project.settings.task].needs_labels


def switch_task(project: Project, task: str) -> Project:
    """The label stays wherever the new task can use it."""
    label, kind = project.roles.label, TASK_TYPES[task]
    if task == project.settings.task:
        return project
    if not kind.needs_labels:
        if label is None or not (
            project.has_numeric_target or looks_continuous(project.table[label])
        ):
            return edits.set_task(project, task)
        # To a detector, a measured target is one more measurement.
        project = edits.set_label(project, None, task)
        return edits.set_features(project, {*project.roles.features, label})
    if label is None:
        taken = project.roles.reserved
        free = project.table[[name for name in project.table.columns if name not in taken]]
        if (label := suggest_label(free, task)) is None:
            raise InputError(
                f"No column looks fit to be predicted {TASKS[task].title}; choose the label first."
            )
    if kind.is_numeric:
        _refuse_stray_words(project, label)
    return edits.set_label(project, label, task)
