"""Edits that add the rows of another file to the table, and take them out again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.editing.cells import as_words, is_numeric
from svm_desktop.data.editing.replaying import with_columns
from svm_desktop.data.features import match_columns
from svm_desktop.data.reading.imported import check_table_size
from svm_desktop.data.stems import with_stems
from svm_desktop.project.data_edits import reconciled
from svm_desktop.project.state import Project

SOURCE_FILE = "source file"


def append_rows(project: Project, table: pd.DataFrame, file: str) -> Project:
    """The rows count as imported, and a column that is left out tells each row's file."""
    raw, imported, name = project.raw_table, project.source.rows, file
    if not len(table):
        raise InputError(f"“{file}” has no rows.")
    check_table_size(len(raw) + len(table), raw.shape[1] + 1)
    if imported is None:
        rows, start = _like(project, table, file), project.next_id
        grown = replace(project, next_id=start + len(rows))
    else:
        project = _with_file_column(project)
        taken = {project.source.name, *appended_files(project)}
        while file in taken:
            file += "′"
        rows, start = _like(project, table, file), imported
        # Imported rows have the lowest ids, so those added by hand make room.
        grown = _renumbered(project, lambda ids: ids + len(rows) * (ids >= start))
    if repeated_rows(project, rows) == len(rows):
        raise InputError(f"Every row of “{name}” is already in the table.")
    rows = rows.set_axis(np.arange(len(rows)) + start)
    raw = pd.concat([grown.raw_table, rows]).sort_index()
    return reconciled(project, replace(grown, raw_table=raw))


def repeated_rows(project: Project, rows: pd.DataFrame) -> int:
    """How many of these raw rows the table has. Where its own rows often repeat, none counts."""
    columns = [name for name in project.raw_table if name in rows and name != _file_column(project)]
    types = {name: float for name in columns if is_numeric(project.raw_table[name])}
    known, new = (
        pd.util.hash_pandas_object(each[columns].astype(types), index=False)
        for each in (pd.concat([project.raw_table, project.final_test]), rows)
    )
    return 0 if known.duplicated().mean() > 0.2 else int(new.isin(known).sum())


def appended_files(project: Project) -> dict[str, int]:
    """Each file's name, with the number of its rows that are still there."""
    if (column := _file_column(project)) is None:
        return {}
    parts = [rows[column] for rows in (project.raw_table, project.final_test) if rows is not None]
    counts = pd.concat(parts).value_counts(sort=False)
    return {name: int(count) for name, count in counts.items() if name != project.source.name}


def remove_appended(project: Project, file: str) -> Project:
    """As if the file had never been appended, so its rows do not count as deleted by hand."""
    if (column := _file_column(project)) is None or file not in appended_files(project):
        return project
    own = [rows.index[rows[column] == file] for rows in _stored(project).values()]
    gone = np.unique(np.concatenate(own))
    parts = {key: rows[~rows.index.isin(gone)] for key, rows in _stored(project).items()}
    rest = replace(project, **parts, excluded=project.excluded - set(gone.tolist()))
    return reconciled(project, _renumbered(rest, lambda ids: ids - np.searchsorted(gone, ids)))


def _file_column(project: Project) -> str | None:
    return next((name for name, why in project.source.left_out.items() if why == SOURCE_FILE), None)


def _stored(project: Project) -> dict[str, Any]:
    """The fields that hold raw rows under their ids."""
    names = ("raw_table", "originals", "final_test")
    return {name: rows for name in names if (rows := getattr(project, name)) is not None}


def _renumbered(project: Project, new_ids: Callable[[Ints], Ints]) -> Project:
    parts = {
        key: rows.set_axis(new_ids(rows.index.to_numpy())) for key, rows in _stored(project).items()
    }
    rows, next_id = new_ids(np.array([project.source.rows, project.next_id])).tolist()
    return replace(
        project,
        **parts,
        source=replace(project.source, rows=rows, lines=None),
        next_id=next_id,
        excluded=frozenset(new_ids(np.array(list(project.excluded), dtype=np.intp)).tolist()),
        test=None if project.final_test_is_open else project.test,
    )


def _with_file_column(project: Project) -> Project:
    source, name = project.source, "file"
    if _file_column(project) is not None:
        return project
    while name in project.all_rows:
        name += "′"
    parts = {key: rows.assign(**{name: source.name}) for key, rows in _stored(project).items()}
    left_out = {**source.left_out, name: SOURCE_FILE}
    return replace(project, **parts, source=replace(source, left_out=left_out))


def _like(project: Project, table: pd.DataFrame, file: str) -> pd.DataFrame:
    """The rows with the raw table's columns, in its order and of its types."""
    raw, table = project.raw_table, with_stems(table, project.roles.group)
    if (file_column := _file_column(project)) is not None:
        table = table.assign(**{file_column: file})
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
