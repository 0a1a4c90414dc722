"""The project that the files and flags of `svm-desktop train` describe."""

from __future__ import annotations

import argparse
from dataclasses import replace

import pandas as pd

from svm_desktop.cli.arguments import settings_from
from svm_desktop.cli.joining import read_join
from svm_desktop.cli.progress_bar import progress_bar
from svm_desktop.cli.reading import batch_labels, read_file, training_labels
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.editing.replaying import replay
from svm_desktop.data.reading import Imported
from svm_desktop.data.roles import ColumnRoles, describe_lacking_role, suggest_roles
from svm_desktop.data.splits import Validation
from svm_desktop.data.stems import with_stems
from svm_desktop.project.edits import set_group, set_order
from svm_desktop.project.state import Project, SeparateTest, imported_project


def training_project(imported: Imported, arguments: argparse.Namespace) -> Project:
    path, group = arguments.data, arguments.group
    joins = [] if arguments.join is None else [read_join(imported.frame, arguments)]
    table = with_stems(replay(joins, imported.frame), group)
    roles = _roles(table, imported, arguments)
    table = _with_labels(table, roles, arguments)
    project = imported_project(replace(imported, frame=table), roles, path.name, path.resolve())
    for join in joins:  # It stays an edit, so that a saved project can join new rows too.
        join = replace(join, table=_with_labels(join.table, roles, arguments))
        raw = project.raw_table.drop(columns=list(join.added))
        project = replace(project, raw_table=raw, column_edits=(join,))
    settings, validation = settings_from(arguments), Validation(folds=arguments.folds)
    project = replace(project, settings=settings, validation=validation)
    return set_order(set_group(project, group), arguments.order)


def separate_test(project: Project, arguments: argparse.Namespace) -> SeparateTest:
    label = project.roles.label
    with progress_bar("Reading") as progress:
        table = read_file(arguments.test, arguments, project.training_schema, progress).frame
    if label is not None and label in table:
        classes = project.table[label].dropna().unique().tolist()
        table = table.assign(**{label: batch_labels(table[label], classes, arguments)})
    return SeparateTest(arguments.test.name, table)


def _roles(table: pd.DataFrame, imported: Imported, arguments: argparse.Namespace) -> ColumnRoles:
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
    roles = suggest_roles(others, arguments.label or imported.label, imported.left_out)
    if why := describe_lacking_role(
        others, roles, file, imported.found.sheet, imported.sheets, imported.left_out
    ):
        remedy = "; name one with --label" if roles.label is None else ""
        if imported.offer_transpose:
            remedy = "; its samples seem to be in columns, so try --transpose"
        raise InputError(f"{why}{remedy}.")
    return roles


def _with_labels(
    table: pd.DataFrame, roles: ColumnRoles, arguments: argparse.Namespace
) -> pd.DataFrame:
    if roles.label is None or roles.label not in table:
        return table
    return table.assign(**{roles.label: training_labels(table[roles.label], arguments)})
