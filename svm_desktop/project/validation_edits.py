"""Edits to how a project is scored: its validation, its test file and its groups."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from svm_desktop.contracts.arrays import Ints
from svm_desktop.project.state import Project, SeparateTest


def set_validation(project: Project, **changes: Any) -> Project:
    """Choosing how to split the table puts a test file away."""
    validation = replace(project.validation, **changes)
    if validation == project.validation and project.test is None:
        return project
    return replace(project, validation=validation, test=None)


def set_test(project: Project, test: SeparateTest) -> Project:
    return replace(project, test=test)


def set_group(project: Project, group: str | None) -> Project:
    """The group column is no feature: it would name each sample to the model."""
    roles = project.roles
    if group == roles.group:
        return project
    features = tuple(name for name in roles.features if name != group)
    return replace(project, roles=replace(roles, group=group, features=features))


def add_group_column(project: Project, groups: Ints) -> Project:
    """`groups` numbers the table's rows from 0."""
    name = "replicate group"
    while name in project.table:
        name += "′"
    return set_group(replace(project, table=project.table.assign(**{name: groups + 1})), name)
