"""Every change to a project, each a function from project to project.

An edit that changes nothing returns the project it was given. Rows are named by id, and the id
of a row that is gone is ignored.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.analysis.tasks.choosing import TASK_TYPES, guess_task
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.parameters import ClassWeight, Settings
from svm_desktop.contracts.wording import format_value, parse_number, quoted_names
from svm_desktop.data.editing.cells import is_numeric, number_in
from svm_desktop.data.editing.columns import Recode, Retype
from svm_desktop.data.editing.conditions import describe_conditions
from svm_desktop.data.editing.replaying import replay
from svm_desktop.data.generators import generate
from svm_desktop.data.lookalikes import merge_labels
from svm_desktop.data.order import FILE_ORDER
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.sparse_columns import SPARSE_COLUMN, has_packed, is_packed, typed_row
from svm_desktop.data.stems import with_stems
from svm_desktop.project.state import Project, SeparateTest

_FORMER_LABEL = "was the label"


def set_settings(project: Project, /, **changes: Any) -> Project:
    settings = replace(project.settings, **changes)
    if settings == project.settings:
        return project
    return replace(project, settings=settings)


def set_label(project: Project, label: str | None, task: str | None = None) -> Project:
    """Without a `task`, it is guessed from the column; a detector stays one.

    The column that was the label becomes a feature only if the user asks: it may be a leak.
    """
    roles, settings = project.roles, project.settings
    if label == roles.label:
        return set_task(project, task) if task else project
    _refuse_packed(project, label)
    if task is None:
        keeps = label is None or not TASK_TYPES[settings.task].needs_labels
        task = settings.task if keeps else guess_task(project.table[label])
    others = {key: None for key in ("group", "order", "weight") if getattr(roles, key) == label}
    features = tuple(name for name in roles.features if name != label)
    weights: ClassWeight = "balanced" if settings.class_weight == "balanced" else None
    left_out = {name: why for name, why in project.source.left_out.items() if why != _FORMER_LABEL}
    if roles.label is not None:
        left_out.setdefault(roles.label, _FORMER_LABEL)
    project = replace(
        project,
        source=replace(project.source, left_out=left_out),
        roles=replace(roles, label=label, features=features, **others),
        settings=replace(settings.deciding_as(Settings()), class_weight=weights, last_class=None),
    )
    project = _with_task(project, task, None)
    return set_features(project, set(features) - project.label_relatives)


def _refuse_packed(project: Project, name: str | None) -> None:
    if name == SPARSE_COLUMN and has_packed(project.table):
        raise InputError(f"“{name}” stands for many columns, which can only be features.")


def set_task(project: Project, task: str, normal_class: Hashable | None = None) -> Project:
    """`normal_class` is the one that a detector trains on; None means all rows."""
    if (task, normal_class) == (project.settings.task, project.settings.normal_class):
        return project
    return _with_task(project, task, normal_class)


def _with_task(project: Project, task: str, normal_class: Hashable | None) -> Project:
    settings = project.settings.for_task(task, normal_class)
    if project.roles.label is not None:  # Refuses a column that the task cannot take.
        TASK_TYPES[task].from_column(project.table[project.roles.label], settings)
    project = replace(project, settings=settings, tuned=None, hand_tuned=False)
    palette = project.palette_of(project.all_rows) or project.palette_of(project.table)
    return project if set(palette) == set(project.palette) else replace(project, palette=palette)


def set_weight(project: Project, weight: str | None) -> Project:
    """Each row's C is multiplied by its value in this column, which is then no feature."""
    if weight == project.roles.weight:
        return project
    _refuse_packed(project, weight)
    if weight is not None and weight in project.roles.reserved:
        raise InputError(f"“{weight}” has another role, so it cannot also weigh the rows.")
    project = replace(project, roles=replace(project.roles, weight=weight))
    if weight is not None and project.roles.label is not None:
        project.dataset()  # Refuses words, gaps and weights below 0.
    return set_features(project, project.roles.features)


def set_group(project: Project, group: str | None) -> Project:
    """Rows that share a value in this column stay together in every split."""
    if group == project.roles.group:
        return project
    _refuse_packed(project, group)
    if group is not None and group == project.roles.label:
        raise InputError(f"“{group}” is the label, so it cannot also group the rows.")
    features = tuple(name for name in project.roles.features if name != group)
    return replace(project, roles=replace(project.roles, features=features, group=group))


def set_order(project: Project, order: str | None) -> Project:
    """Every split then tests on later rows. The column is a feature only if it is ticked again."""
    roles, validation = project.roles, project.validation
    if order == roles.order:
        return project
    _refuse_packed(project, order)
    if order is not None and order == roles.label:
        raise InputError(f"“{order}” is the label, so it cannot also order the rows.")
    if order is not None and validation.method == "loo":
        validation = replace(validation, method="kfold")
    freed = {roles.order} - project.source.left_out.keys()  # It started as a feature.
    project = replace(project, roles=replace(roles, order=order), validation=validation)
    return set_features(project, filter(None, {*roles.features, *freed} - {order}))


def set_features(project: Project, features: Iterable[str]) -> Project:
    """A column that is computed from the label is never one, since new rows have no label."""
    label, asked = project.roles.label, set(features)
    barred = {name for name in asked & project.computed if label in project.sources_of(name)}
    chosen = asked - barred - {label, project.roles.group, project.roles.weight}
    ordered = tuple(name for name in project.table.columns.tolist() if name in chosen)
    if ordered == project.roles.features and barred - {label}:
        names = quoted_names(sorted(barred - {label}))
        raise InputError(f"{names} is computed from the label, so it cannot be a feature.")
    if ordered == project.roles.features:
        return project
    return replace(project, roles=replace(project.roles, features=ordered))


def set_cells(project: Project, ids: Ints, values: Mapping[str, Any]) -> Project:
    """Give these rows, in each named column, one value or one each. None empties a cell."""
    if computed := [name for name in values if name in project.computed]:
        raise InputError(
            f"{quoted_names(computed)} was added on the Data page, so its cells are fixed."
        )
    present, raw = project.positions(ids) >= 0, project.raw_table
    values = {name: np.asarray(v)[present] if np.ndim(v) else v for name, v in values.items()}
    positions = raw.index.get_indexer(ids[present])
    table = raw.copy(deep=False)  # The other columns stay shared with the old table.
    for name, value in values.items():
        table[name] = _with_values(table[name], positions, _as_raw(project, name, value))
    if all(table[name].equals(raw[name]) for name in values):
        return project
    project = _keeping_originals(project, ids[present])
    if project.sources_of(project.roles.label).isdisjoint(values):
        return replace(project, raw_table=table)
    return _with_table(project, table)


def relabel(project: Project, ids: Ints, label: Hashable) -> Project:
    name = project.roles.label
    return project if name is None else set_cells(project, ids, {name: label})


def add_rows(project: Project, count: int, values: Mapping[str, Any]) -> Project:
    """Append rows. Columns that `values` does not name stay empty."""
    old = project.raw_table
    values = {name: _as_raw(project, name, v) for name, v in values.items() if name in old}
    ids = np.arange(project.next_id, project.next_id + count)
    columns = {
        name: _as_cells(values.get(name), count, numeric=dtype.kind in "iuf")
        for name, dtype in old.dtypes.items()
    }
    table = pd.concat([old, pd.DataFrame(columns, index=ids).astype(_widened(old, columns))])
    grown = replace(_with_table(project, table), next_id=project.next_id + count)
    if count and len(grown.table) == len(project.table):
        raise InputError(f"Only rows where {describe_conditions(project.conditions)} are kept.")
    return grown


def delete_rows(project: Project, ids: Ints) -> Project:
    ids = ids[project.positions(ids) >= 0]
    if not len(ids):
        return project
    table = project.raw_table[~np.isin(project.raw_table.index, ids)]
    project = _keeping_originals(project, ids)
    return replace(project, raw_table=table, excluded=project.excluded - set(ids.tolist()))


def regenerate(project: Project, /, **changes: Any) -> Project:
    """Replace a generated table's rows with a fresh draw."""
    if project.source.recipe is None:
        return project
    recipe = replace(project.source.recipe, **changes)
    table = generate(recipe).set_axis(np.arange(recipe.size) + project.next_id)
    # A column added since, to group replicates, is gone with the rows.
    roles, columns = project.roles, replay(project.column_edits, table).columns
    features = tuple(name for name in roles.features if name in columns)
    kept = (roles.label, roles.group, roles.weight)
    label, group, weight = (name if name in columns else None for name in kept)
    order = roles.order if roles.order in (FILE_ORDER, *columns) else None
    roles = ColumnRoles(label, features, group, order, weight)
    return replace(
        _with_table(replace(project, roles=roles), table),
        source=replace(project.source, recipe=recipe),
        next_id=project.next_id + recipe.size,
        excluded=frozenset(),
    )


def set_excluded(project: Project, ids: Ints, excluded: bool) -> Project:
    """Excluded rows stay in the table and are predicted, but are not trained on."""
    chosen = set(ids[project.positions(ids) >= 0].tolist())
    after = project.excluded | chosen if excluded else project.excluded - chosen
    return project if after == project.excluded else replace(project, excluded=after)


def add_class(project: Project, label: Hashable) -> Project:
    if label in project.palette:
        return project
    if len(project.palette) >= MAX_CLASSES:
        raise InputError(f"A table can have at most {MAX_CLASSES} classes.")
    return replace(project, palette=(*project.palette, label))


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
    if test is None or label is None or label not in test.table:
        return project
    table = test.table.assign(**{label: merge_labels(test.table[label], merges)})
    return set_test(project, replace(test, table=table))


def drop_test_rows(project: Project, dropped: Bools) -> Project:
    """`dropped` has a flag for each row of `test_table`."""
    if (test := project.test) is None:
        return project
    table = test.table.drop(project.test_table.index[dropped])
    return set_test(project, replace(test, table=table))


def add_group_column(
    project: Project, groups: Ints | pd.Series, name: str = "replicate group"
) -> Project:
    """Group by a new column, which has a value for each of the table's rows."""
    while name in project.table:
        name += "′"
    table = with_stems(project.raw_table, name)
    if name not in table:
        table = table.assign(**{name: pd.Series(groups, project.table.index)})
    final = None if project.final_test is None else with_stems(project.final_test, name)
    return set_group(replace(project, raw_table=table, final_test=final), name)


def typed_value(project: Project, column: str, text: str) -> object:
    """What typing `text` into a cell of this column means."""
    if not text.strip():
        return None
    if is_packed(project.table[column]):
        return typed_row(text, project.table[column])
    if project.table[column].dtype.kind not in "iuf":
        return text.strip()
    value = parse_number(text)
    if not np.isfinite(value):
        raise InputError(f"Column “{column}” cannot hold an infinite value.")
    return value


def _keeping_originals(project: Project, ids: Ints) -> Project:
    """Before these rows change, note those that are still as they were imported."""
    if not project.is_imported:
        return project
    kept, raw = project.originals, project.raw_table
    new = np.isin(raw.index, ids if kept is None else np.setdiff1d(ids, kept.index))
    new &= raw.index < (project.source.rows or 0)
    if not new.any():
        return project
    rows = raw[new]
    originals = rows if kept is None else pd.concat([kept, rows[kept.columns]]).sort_index()
    return replace(project, originals=originals)


def _with_table(project: Project, table: pd.DataFrame) -> Project:
    edited = replace(project, raw_table=table)
    if project.roles.label is not None and not project.has_numeric_target:
        for label in edited.all_rows[project.roles.label].dropna().unique().tolist():
            edited = add_class(edited, label)
    return edited


def _as_raw(project: Project, name: str, value: Any) -> Any:
    """What the raw table must hold so that the column edits show this value, or these."""
    if not any(isinstance(e, Recode | Retype) and name in e.inputs for e in project.column_edits):
        return value
    raw, shown = project.raw_table[name], project.all_rows[name]

    def raw_cell(cell: Any) -> Any:
        if pd.isna(cell):
            return None
        if (alike := shown == cell).any():
            return raw[alike].iloc[0]
        if not is_numeric(raw):
            word = format_value(cell)
            return word if isinstance(cell, str) else word.replace(".", project.source.form.decimal)
        if np.isnan(number := number_in(format_value(cell))):
            raise InputError(f"“{name}” holds number codes, and none stands for “{cell}”.")
        return number

    return np.array(list(map(raw_cell, value)), dtype=object) if np.ndim(value) else raw_cell(value)


def _as_cells(value: Any, count: int, numeric: bool) -> np.ndarray:
    return np.full(count, np.nan if value is None else value, dtype=float if numeric else object)


def _type_to_hold(dtype: Any, cells: np.ndarray) -> Any:
    """Whole-number columns stay so until a fraction or a gap arrives."""
    if dtype.kind in "iu" and not ((cells % 1 == 0) & (np.abs(cells) < 2**53)).all():
        return float
    return dtype


def _widened(table: pd.DataFrame, columns: Mapping[str, np.ndarray]) -> dict[str, Any]:
    return {name: _type_to_hold(dtype, columns[name]) for name, dtype in table.dtypes.items()}


def _with_values(column: pd.Series, positions: Ints, value: Any) -> pd.Series:
    cells = _as_cells(value, len(positions), numeric=column.dtype.kind in "iuf")
    dtype = _type_to_hold(column.dtype, cells)
    if dtype == np.float64:  # As in a drag, where pandas' own arrays would take most of the time.
        numbers = column.to_numpy(dtype=float, copy=True)
        numbers[positions] = cells
        return pd.Series(numbers, index=column.index, copy=False)
    edited = column.astype(dtype).array.copy()
    edited[positions] = pd.array(cells, dtype=object).astype(dtype)
    return pd.Series(edited, index=column.index)
