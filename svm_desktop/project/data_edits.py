"""The edits of the Data page: column edits, conditions on rows, and appended files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.data.editing.cells import as_words, is_numeric
from svm_desktop.data.editing.columns import ColumnEdit, Cut, Recode
from svm_desktop.data.editing.conditions import Condition, describe_conditions
from svm_desktop.data.editing.joining import Join
from svm_desktop.data.editing.replaying import replay, with_columns
from svm_desktop.data.features import match_columns
from svm_desktop.data.order import FILE_ORDER
from svm_desktop.data.reading.imported import check_table_size
from svm_desktop.data.roles import ColumnRoles, reasons_to_leave_out, suggest_roles
from svm_desktop.data.stems import with_stems
from svm_desktop.project.edits import set_features, set_label
from svm_desktop.project.state import Project, palette_for

MOST_EDITS = 500
SOURCE_FILE = "source file"


def add_column_edit(project: Project, edit: ColumnEdit) -> Project:
    """A new column starts as a feature, unless it would mislead or the table needs a label."""
    if len(project.column_edits) >= MOST_EDITS:
        raise InputError(f"A table can have at most {MOST_EDITS} column edits.")
    edit.check(project.all_rows if isinstance(edit, Join) else project.table)
    edited = replace(project, column_edits=(*project.column_edits, edit))
    edited = _reconciled(project, edited, edit)
    label = project.roles.label
    if isinstance(edit, Cut) and label in (None, edit.column):
        return set_label(edited, edit.name)
    if isinstance(edit, Join) and label is None:
        label = suggest_roles(edited.table[list(edit.added)]).label
        return edited if label is None else set_label(edited, label)
    return edited


def remove_column_edit(project: Project, index: int) -> Project:
    edits = project.column_edits
    edit, later = edits[index], edits[index + 1 :]
    users = [other.describe() for other in later if not set(edit.added).isdisjoint(other.inputs)]
    users += [f"Only rows where {each.describe()} are kept." for each in project.conditions
              if each.column in edit.added]  # fmt: skip
    if users:
        raise InputError(f"First remove what builds on it: {users[0]}")
    return _reconciled(project, replace(project, column_edits=(*edits[:index], *later)), edit)


def set_conditions(project: Project, conditions: Iterable[Condition]) -> Project:
    """Only rows that meet all of them stay in view. The others come back without them."""
    conditions = tuple(dict.fromkeys(conditions))
    if conditions == project.conditions:
        return project
    for condition in conditions:
        condition.check(project.all_rows)
    return _reconciled(project, replace(project, conditions=conditions))


def append_rows(project: Project, table: pd.DataFrame, file: str) -> Project:
    """The rows count as imported, and a column that is left out tells each row's file."""
    raw, imported = project.raw_table, project.source.rows
    if not len(table):
        raise InputError(f"“{file}” has no rows.")
    check_table_size(len(raw) + len(table), raw.shape[1] + 1)
    if imported is not None:
        project = _with_file_column(project)
    rows = _like(project, table, file)
    if imported is None:
        start, source = project.next_id, project.source
    else:
        project = _with_added_rows_moved(project, imported, len(rows))
        start, source = imported, replace(project.source, rows=imported + len(rows), lines=None)
    rows = rows.set_axis(np.arange(len(rows)) + start)
    raw = pd.concat([project.raw_table, rows]).sort_index()
    grown = replace(project, raw_table=raw, source=source, next_id=project.next_id + len(rows))
    return _reconciled(project, grown)


def _with_file_column(project: Project) -> Project:
    source, name = project.source, "file"
    if SOURCE_FILE in source.left_out.values():
        return project
    while name in project.all_rows:
        name += "′"

    def named(rows: pd.DataFrame | None) -> pd.DataFrame | None:
        return None if rows is None else rows.assign(**{name: source.name})

    return replace(
        project,
        raw_table=named(project.raw_table),
        originals=named(project.originals),
        final_test=named(project.final_test),
        source=replace(source, left_out={**source.left_out, name: SOURCE_FILE}),
    )


def _like(project: Project, table: pd.DataFrame, file: str) -> pd.DataFrame:
    """The rows with the raw table's columns, in its order and of its types."""
    raw, left_out = project.raw_table, project.source.left_out
    own = [name for name, why in left_out.items() if why == SOURCE_FILE]
    table = with_stems(table.assign(**dict.fromkeys(own, file)), project.roles.group)
    try:
        positions = match_columns(list(raw.columns), list(table.columns))
    except InputError:
        absent = [name for name in raw.columns if name not in table]
        raise InputError(
            f"“{file}” cannot be appended, as it lacks the table's {quoted_names(absent)}."
        ) from None
    if extra := table.columns.delete(positions).tolist():
        raise InputError(
            f"“{file}” cannot be appended, as the table lacks its {quoted_names(extra)}."
        )
    rows, columns = table.iloc[:, positions].set_axis(raw.columns, axis=1), {}
    for name, own_type, new_type in zip(raw.columns, raw.dtypes, rows.dtypes, strict=True):
        if (own_type.kind in "iuf") == (new_type.kind in "iuf"):
            continue
        if is_numeric(column := rows[name]):
            columns[name] = as_words(column)
        elif column.isna().all():
            columns[name] = column.astype(float)
        else:
            raise InputError(f"“{name}” holds numbers in the table, but words in “{file}”.")
    return with_columns(rows, columns)


def _with_added_rows_moved(project: Project, imported: int, by: int) -> Project:
    """Imported rows have the lowest ids, so those added by hand make room."""

    def moved(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.set_axis(rows.index + by * (rows.index >= imported))

    return replace(
        project,
        raw_table=moved(project.raw_table),
        final_test=None if project.final_test is None else moved(project.final_test),
        excluded=frozenset(row + by * (row >= imported) for row in project.excluded),
    )


def _reconciled(before: Project, after: Project, edit: ColumnEdit | None = None) -> Project:
    """`after` with roles, colours and class weights that suit its table. `edit` came or went."""
    if after.conditions and not len(after.table):
        raise InputError(f"There is no row where {describe_conditions(after.conditions)}.")
    for condition in after.conditions:
        condition.check(after.table)
    if edit is not None:
        after = _with_roles(before, after, edit)
    return _with_classes(before, after, edit)


def _with_roles(before: Project, after: Project, edit: ColumnEdit) -> Project:
    table, roles, old = after.table, after.roles, before.source.left_out
    new = [name for name in edit.added if name in table]
    # A column may become usable, as when its words turn into numbers.
    touched = new if edit.added else [name for name in edit.inputs if name in old]
    reasons = reasons_to_leave_out(after.all_rows[touched]) if touched else {}
    freed = {name for name in touched if name not in reasons}
    left_out = {name: why for name, why in (reasons | old).items() if name in table}
    left_out = {name: why for name, why in left_out.items() if name not in freed}
    label, group = (name if name in table else None for name in (roles.label, roles.group))
    order = roles.order if roles.order == FILE_ORDER or roles.order in table else None
    features = tuple(name for name in roles.features if name in table)
    after = replace(
        after,
        roles=ColumnRoles(label, features, group, order),
        source=replace(after.source, left_out=left_out),
    )
    return set_features(after, {*features, *(freed - after.label_relatives - {order})})


def _with_classes(before: Project, after: Project, edit: ColumnEdit | None) -> Project:
    """A class keeps its colour, through a new name too. Weights for lost names are dropped."""
    label, settings = after.roles.label, after.settings
    found = palette_for(after.all_rows, label)
    if set(found) == set(palette_for(before.all_rows, before.roles.label)):
        return after
    renames = isinstance(edit, Recode) and edit.column == label and edit in after.column_edits
    by_name = {format_value(name): name for name in found}
    old = pd.DataFrame({label: list(map(format_value, before.palette))}, dtype="str")
    names = replay([edit] if renames and edit else [], old)[label]
    palette = tuple(dict.fromkeys([*(by_name[name] for name in names if name in by_name), *found]))
    if isinstance(settings.class_weight, Mapping) and not set(settings.class_weight) <= {*found}:
        settings = replace(settings, class_weight=None)
    if settings.last_class not in found:
        settings = replace(settings, last_class=None)
    return replace(after, palette=palette, settings=settings)
