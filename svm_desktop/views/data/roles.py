"""The roles that the column list offers, and the edit that gives one to several columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from svm_desktop.contracts.errors import InputError
from svm_desktop.project import edits
from svm_desktop.project.state import Project
from svm_desktop.results.task_choice import choose_label, label_is_optional

ROLES = ("label", "feature", "group", "order", "weight", "left out")
LABEL, FEATURE, GROUP, ORDER, WEIGHT, LEFT_OUT = ROLES
_FOR_ONE_COLUMN: dict[str, Callable[[Project, str], Project]] = {
    LABEL: choose_label,
    GROUP: edits.set_group,
    ORDER: edits.set_order,
    WEIGHT: edits.set_weight,
}


def roles_of(project: Project) -> dict[str | None, str]:
    """The role of every column that is not left out."""
    roles = project.roles
    special = {roles.order: ORDER, roles.group: GROUP, roles.weight: WEIGHT, roles.label: LABEL}
    return {**dict.fromkeys(roles.features, FEATURE), **special}


def set_role(project: Project, columns: Sequence[str], role: str) -> Project:
    """Among several columns, one that has a role of its own keeps it."""
    roles = project.roles
    if role in _FOR_ONE_COLUMN:
        if len(columns) > 1:
            raise InputError(f"Only one column can be the {role}; select that one alone.")
        if role != WEIGHT and columns[0] == roles.weight:
            project = edits.set_weight(project, None)
        return _FOR_ONE_COLUMN[role](project, columns[0])
    if len(columns) > 1:
        return set_used(project, list(set(columns) - roles.reserved), role == FEATURE)
    if columns[0] == roles.label and label_is_optional(project):
        project = edits.set_label(project, None)
    elif columns[0] == roles.label:
        raise InputError(f"“{roles.label}” is the label; make another column the label first.")
    if columns[0] == roles.group:
        project = edits.set_group(project, None)
    if columns[0] == roles.order:
        project = edits.set_order(project, None)
    if columns[0] == roles.weight:
        project = edits.set_weight(project, None)
    return set_used(project, columns, role == FEATURE)


def set_used(project: Project, columns: Sequence[str], used: bool) -> Project:
    features = set(project.roles.features)
    return edits.set_features(project, features | set(columns) if used else features - set(columns))
