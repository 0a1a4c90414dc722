"""The edits of the Data page: column edits and conditions on rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.analysis.wishes import NO_THRESHOLD
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.editing.cells import is_numeric
from svm_desktop.data.editing.columns import ColumnEdit, Cut, DeclareMissing, Recode
from svm_desktop.data.editing.conditions import Condition, describe_conditions
from svm_desktop.data.editing.joining import Join
from svm_desktop.data.editing.replaying import replay
from svm_desktop.data.order import FILE_ORDER
from svm_desktop.data.roles import ColumnRoles, reasons_to_leave_out, suggest_label, suggest_roles
from svm_desktop.data.sparse_columns import SPARSE_COLUMN, has_packed
from svm_desktop.project.edits import set_features, set_label, set_task
from svm_desktop.project.state import Project

MOST_EDITS = 500


def add_column_edit(project: Project, edit: ColumnEdit) -> Project:
    """A new column starts as a feature, unless it would mislead or the table needs a label."""
    if len(project.column_edits) >= MOST_EDITS:
        raise InputError(f"A table can have at most {MOST_EDITS} column edits.")
    _refuse_packed(project, edit.inputs)
    edit.check(project.all_rows if isinstance(edit, Join) else project.table)
    edited = replace(project, column_edits=_with_edit(project.column_edits, edit))
    edited = reconciled(project, edited, edit)
    label = project.roles.label
    lacks_label = label is None and project.needs_label
    if isinstance(edit, Cut) and (lacks_label or label == edit.column):
        return set_label(edited, edit.name)
    if isinstance(edit, Join) and lacks_label:
        added = edited.table[list(edit.added)]
        label = suggest_roles(added).label or suggest_label(added, Regression.name)
        return edited if label is None else set_label(edited, label)
    return edited


def _with_edit(edits: tuple[ColumnEdit, ...], edit: ColumnEdit) -> tuple[ColumnEdit, ...]:
    """Last, but a missing code goes before whatever has already been computed from it."""
    if not isinstance(edit, DeclareMissing):
        return (*edits, edit)
    # It must still follow the edits that made its column what the user sees.
    made_by = {name: at + 1 for at, each in enumerate(edits) for name in each.added or each.inputs}
    first_use: dict[str, int] = {}
    for at, each in enumerate(edits):
        for name in each.inputs if each.added else ():
            if at >= made_by.get(name, 0):
                first_use.setdefault(name, at)
    columns: dict[int, list[str]] = {}
    for name in edit.columns:
        columns.setdefault(first_use.get(name, len(edits)), []).append(name)
    placed = list(edits)
    for at in sorted(columns, reverse=True):
        placed.insert(at, replace(edit, columns=tuple(columns[at])))
    return tuple(placed)


def remove_column_edit(project: Project, index: int) -> Project:
    edits = project.column_edits
    edit, later = edits[index], edits[index + 1 :]
    users = [other.describe() for other in later if not set(edit.added).isdisjoint(other.inputs)]
    users += [f"Only rows where {each.describe()} are kept." for each in project.conditions
              if each.column in edit.added]  # fmt: skip
    if users:
        raise InputError(f"First remove what builds on it: {users[0]}")
    return reconciled(project, replace(project, column_edits=(*edits[:index], *later)), edit)


def set_conditions(project: Project, conditions: Iterable[Condition]) -> Project:
    """Only rows that meet all of them stay in view. The others come back without them."""
    conditions = tuple(dict.fromkeys(conditions))
    if conditions == project.conditions:
        return project
    _refuse_packed(project, [condition.column for condition in conditions])
    for condition in conditions:
        condition.check(project.all_rows)
    return reconciled(project, replace(project, conditions=conditions))


def _refuse_packed(project: Project, columns: Iterable[str]) -> None:
    if SPARSE_COLUMN in columns and has_packed(project.table):
        raise InputError(
            f"This takes only ordinary columns, and “{SPARSE_COLUMN}” stands for many."
        )


def reconciled(before: Project, after: Project, edit: ColumnEdit | None = None) -> Project:
    """`after` with roles, colours and class weights that suit its table. `edit` came or went."""
    if after.conditions and not len(after.table):
        raise InputError(f"There is no row where {describe_conditions(after.conditions)}.")
    for condition in after.conditions:
        condition.check(after.table)
    if edit is not None:
        after = _with_roles(before, after, edit)
    label = after.roles.label
    if after.has_numeric_target and label is not None and not is_numeric(after.table[label]):
        after = set_task(after, Classification.name)  # Its numbers have become categories.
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
    kept = (roles.label, roles.group, roles.weight)
    label, group, weight = (name if name in table else None for name in kept)
    order = roles.order if roles.order == FILE_ORDER or roles.order in table else None
    features = tuple(name for name in roles.features if name in table)
    after = replace(
        after,
        roles=ColumnRoles(label, features, group, order, weight),
        source=replace(after.source, left_out=left_out),
    )
    return set_features(after, {*features, *(freed - after.label_relatives - {order})})


def _with_classes(before: Project, after: Project, edit: ColumnEdit | None) -> Project:
    """A class keeps its colour, through a new name too. Weights for lost names are dropped."""
    label, settings = after.roles.label, after.settings
    found = after.palette_of(after.all_rows)
    if set(found) == set(before.palette_of(before.all_rows)):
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
    for key in ("normal_class", "positive"):
        if (chosen := getattr(settings, key)) is not None:
            name = format_value(chosen)
            name = edit.renamed(name) if renames and isinstance(edit, Recode) else name
            changes: dict[str, Any] = {key: by_name.get(name)}
            settings = replace(settings, **changes)
    if settings.positive is None:
        settings = replace(settings, **NO_THRESHOLD)
    return replace(after, palette=palette, settings=settings)
