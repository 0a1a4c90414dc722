"""Edits to how a project is scored: its validation, its test file and its groups."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from svm_desktop.contracts.arrays import Ints
from svm_desktop.data.lookalikes import merge_labels
from svm_desktop.project.edits import set_group
from svm_desktop.project.state import Project, SeparateTest


def set_validation(project: Project, /, **changes: Any) -> Project:
    """Choosing how to split the table puts a test file away."""
    validation = replace(project.validation, **changes)
    if validation == project.validation and project.test is None:
        return project
    return replace(project, validation=validation, test=None)


def set_test(project: Project, test: SeparateTest) -> Project:
    return replace(project, test=test)


def merge_test_labels(project: Project, merges: Mapping[str, str]) -> Project:
    test, label = project.test, project.roles.label
    if test is None or label is None:
        return project
    table = test.table.assign(**{label: merge_labels(test.table[label], merges)})
    return set_test(project, replace(test, table=table))


def add_group_column(project: Project, groups: Ints) -> Project:
    """`groups` numbers the table's rows from 0."""
    name = "replicate group"
    while name in project.table:
        name += "′"
    return set_group(replace(project, table=project.table.assign(**{name: groups + 1})), name)
