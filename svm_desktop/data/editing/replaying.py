"""Applies column edits and conditions: to the training table, and again to new rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.editing.cells import as_numbers, as_words, is_numeric
from svm_desktop.data.editing.columns import ColumnEdit, Columns
from svm_desktop.data.editing.conditions import Condition, rows_meeting
from svm_desktop.data.features import match_columns


@dataclass(frozen=True, eq=False)
class EditedTable:
    """`raw` after the `edits` is `all_rows`, and its rows that meet the `conditions` are `kept`."""

    raw: pd.DataFrame
    edits: tuple[ColumnEdit, ...]
    conditions: tuple[Condition, ...]
    all_rows: pd.DataFrame
    kept: pd.DataFrame


def edited_table(
    raw: pd.DataFrame,
    edits: tuple[ColumnEdit, ...],
    conditions: tuple[Condition, ...],
    earlier: EditedTable | None = None,
) -> EditedTable:
    """Whatever `earlier` has already worked out is shared with it."""
    if earlier is None or earlier.raw is not raw or edits[: len(earlier.edits)] != earlier.edits:
        earlier = EditedTable(raw, (), (), raw, raw)
    if (edits, conditions) == (earlier.edits, earlier.conditions):
        return earlier
    all_rows = replay(edits[len(earlier.edits) :], earlier.all_rows)
    kept = all_rows[rows_meeting(conditions, all_rows)] if conditions else all_rows
    return EditedTable(raw, edits, conditions, all_rows, kept)


def replay(edits: Iterable[ColumnEdit], table: pd.DataFrame) -> pd.DataFrame:
    """The table with each edit applied in turn, as far as it has the columns for them."""
    for edit in edits:
        table = with_columns(table, edit.columns_from(table))
    return table


def replay_on_new_rows(
    edits: Sequence[ColumnEdit], new: pd.DataFrame, raw: pd.DataFrame, needed: Iterable[str]
) -> pd.DataFrame:
    """`raw` is the training table before the edits. `needed` are the columns that must come out."""
    if not edits:
        return new
    inputs = {name for edit in edits for name in edit.inputs}
    edited = replay(edits, _typed_like(new, raw, [name for name in raw.columns if name in inputs]))
    if absent := [name for name in needed if name not in edited and name not in raw]:
        # Name the columns that the user can supply, which for a join are also its own.
        sources = inputs_of(edits, absent)
        match_columns([name for name in raw.columns if name in sources], list(edited.columns))
    return edited


def inputs_of(edits: Sequence[ColumnEdit], columns: Iterable[str]) -> set[str]:
    """These columns and, through any number of edits, those that they are made from."""
    needed = set(columns)
    for edit in reversed(edits):
        if not needed.isdisjoint(edit.added):
            needed.update(edit.inputs)
    return needed


def with_columns(table: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """In one piece, since pandas sets thousands of columns slowly one at a time."""
    if not columns:
        return table
    order = list(dict.fromkeys([*table.columns, *columns]))
    kept = table.drop(columns=[name for name in columns if name in table])
    cells = pd.DataFrame({name: column.array for name, column in columns.items()}, table.index)
    return pd.concat([kept, cells], axis=1)[order]


def _typed_like(new: pd.DataFrame, raw: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """With these columns named and typed as in training, however the rows were read."""
    titles = [format_value(name) for name in new.columns.tolist()]
    with suppress(InputError):
        for name, position in zip(names, match_columns(names, titles), strict=True):
            titles[position] = name
    new = new.set_axis(titles, axis=1)
    new, numeric = new.loc[:, ~new.columns.duplicated()], raw.dtypes.map(lambda t: t.kind in "iuf")
    columns = {}
    for name in names:
        if name in new and numeric[name] != is_numeric(column := new[name]):
            columns[name] = _checked_numbers(column) if numeric[name] else as_words(column)
    return with_columns(new, columns)


def _checked_numbers(column: pd.Series) -> pd.Series:
    numbers = as_numbers(column)
    if (unreadable := numbers.isna() & column.notna()).any():
        row = int(unreadable.argmax())
        raise InputError(
            f"Column “{column.name}” must hold numbers, but row {row + 1} has “{column.iloc[row]}”."
        )
    return numbers
