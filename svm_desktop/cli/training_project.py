"""The project that the files and flags of `svm-desktop train` describe."""

from __future__ import annotations

import argparse
import warnings
from dataclasses import replace

import pandas as pd

from svm_desktop.analysis.tasks.choosing import TASK_TYPES, looks_continuous
from svm_desktop.cli.arguments import settings_from
from svm_desktop.cli.joining import read_join
from svm_desktop.cli.progress_bar import progress_bar
from svm_desktop.cli.reading import batch_labels, read_file, training_labels
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.parameters import UNSTATED_SCALING, Settings
from svm_desktop.contracts.steps import text_columns
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.editing.replaying import replay
from svm_desktop.data.reading import Imported
from svm_desktop.data.roles import (
    FREE_TEXT,
    ColumnRoles,
    describe_lacking_role,
    reasons_to_leave_out,
    suggest_label,
    suggest_roles,
)
from svm_desktop.data.splits import Validation
from svm_desktop.data.stems import with_stems
from svm_desktop.data.targets import BESIDE_SPECTRUM, other_targets
from svm_desktop.project.edits import set_group, set_order, set_task
from svm_desktop.project.state import Project, SeparateTest, imported_project

_AS_A_NUMBER = "add --task regression to predict a number"


def training_project(imported: Imported, arguments: argparse.Namespace) -> Project:
    path, group, settings = arguments.data, arguments.group, settings_from(arguments)
    joins = [] if arguments.join is None else [read_join(imported.frame, arguments)]
    table = with_stems(replay(joins, imported.frame), group)
    roles, left_out = _roles(table, imported, arguments, settings)
    class_column = roles.label if settings.has_classes else None
    table = _with_labels(table, class_column, arguments)
    imported = replace(imported, frame=table, left_out=left_out)
    project = imported_project(imported, roles, path.name, path.resolve())
    for join in joins:  # It stays an edit, so that a saved project can join new rows too.
        join = replace(join, table=_with_labels(join.table, class_column, arguments))
        raw = project.raw_table.drop(columns=list(join.added))
        project = replace(project, raw_table=raw, column_edits=(join,))
    project = set_task(project, settings.task)
    if arguments.scaling is UNSTATED_SCALING:
        settings = replace(settings, scaling=project.settings.scaling)
    project = replace(project, settings=settings, validation=Validation(folds=arguments.folds))
    return set_order(set_group(project, group), arguments.order)


def separate_test(project: Project, arguments: argparse.Namespace) -> SeparateTest:
    label = project.roles.label
    with progress_bar("Reading") as progress:
        table = read_file(arguments.test, arguments, project.training_schema, progress).frame
    if project.settings.has_classes and label is not None and label in table:
        classes = project.table[label].dropna().unique().tolist()
        table = table.assign(**{label: batch_labels(table[label], classes, arguments)})
    return SeparateTest(arguments.test.name, table)


def _roles(
    table: pd.DataFrame, imported: Imported, arguments: argparse.Namespace, settings: Settings
) -> tuple[ColumnRoles, dict[str, str]]:
    """And why the file, or the task, keeps some columns from being features."""
    file, group = arguments.data.name, arguments.group
    for name in (arguments.label, group, arguments.order or None):
        if name is not None and name not in table:
            raise InputError(
                f"“{file}” has no column “{name}”; it has {quoted_names(table.columns)}."
            )
    if group is not None and group == arguments.label:
        raise InputError(f"“{group}” cannot be both the label and the group.")
    taken = {group, arguments.order} - {arguments.label}
    others = table.drop(columns=[name for name in taken if name in table])
    label, left_out = arguments.label or imported.label, imported.left_out
    if not TASK_TYPES[settings.task].needs_labels:
        return _roles_without_label(others, label, left_out, file, settings)
    label = label or suggest_label(others, settings.task, left_out)
    if label is None and not settings.has_classes:
        raise InputError(f"No column of “{file}” holds numbers to predict; name one with --label.")
    if label is not None and not settings.has_classes:
        left_out = dict.fromkeys(other_targets(others, label), BESIDE_SPECTRUM) | left_out
    roles = _with_free_text(suggest_roles(others, label, left_out), others, settings)
    if why := describe_lacking_role(
        others, roles, file, imported.found.sheet, imported.sheets, left_out
    ):
        remedy = "; name one with --label" if roles.label is None else ""
        if remedy and suggest_label(others, "regression", left_out):
            remedy += f", or {_AS_A_NUMBER}"
        texts = [name for name, fault in reasons_to_leave_out(others).items() if fault == FREE_TEXT]
        if texts and roles.label is not None:
            remedy = f'; to learn from its words, add --step "words:column={texts[0]}"'
        if imported.offer_transpose:
            remedy = "; its samples seem to be in columns, so try --transpose"
        raise InputError(f"{why}{remedy}.")
    return roles, left_out


def _with_free_text(roles: ColumnRoles, table: pd.DataFrame, settings: Settings) -> ColumnRoles:
    """A column that the step `words` names is a feature, though free text starts left out."""
    if absent := [name for name in text_columns(settings.steps) if name not in table]:
        raise InputError(
            f"The step “words” names {quoted_names(absent)}, "
            f"but the columns are {quoted_names(table.columns)}."
        )
    used = {*roles.features, *text_columns(settings.steps)} - {roles.label}
    return replace(roles, features=tuple(name for name in table if name in used))


def _roles_without_label(
    table: pd.DataFrame, label: str | None, left_out: dict[str, str], file: str, settings: Settings
) -> tuple[ColumnRoles, dict[str, str]]:
    """New rows will not bring their class, so a detector must not learn from one."""
    roles, why = (
        suggest_roles(table, label, left_out),
        "is the label" if label else "looks like a class",
    )
    if label is None and roles.label is not None and looks_continuous(table[roles.label]):
        features = {*roles.features, roles.label}
        roles = ColumnRoles(None, tuple(name for name in table if name in features))
    roles = _with_free_text(roles, table, settings)
    if not roles.features:
        raise InputError(f"There is no usable feature in “{file}”.")
    if roles.label is not None:
        left_out = left_out | {roles.label: why}
        note = f"“{roles.label}” {why}, so it is no feature; every row counts as normal."
        warnings.warn(note, stacklevel=2)
    return replace(roles, label=None), left_out


def _with_labels(
    table: pd.DataFrame, label: str | None, arguments: argparse.Namespace
) -> pd.DataFrame:
    if label is None or label not in table:
        return table
    column = table[label]
    if column.dtype.kind in "iuf" and column.nunique() > MAX_CLASSES:
        raise InputError(
            f"The label “{label}” has {column.nunique():,} different values, past the limit of "
            f"{MAX_CLASSES} classes; it looks like a measurement, so {_AS_A_NUMBER}."
        )
    return table.assign(**{label: training_labels(column, arguments)})
