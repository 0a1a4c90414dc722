"""A change of task that also gives the project the label that the new task needs."""

from __future__ import annotations

from svm_desktop.analysis.tasks.choosing import TASK_TYPES, looks_continuous
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import TASKS
from svm_desktop.data.roles import suggest_label
from svm_desktop.project import edits
from svm_desktop.project.state import Project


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
    return edits.set_label(project, label, task)
