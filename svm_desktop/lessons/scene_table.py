"""A scene's own table, written out inside the lesson as CSV in which all text is in quotes."""

from __future__ import annotations

import csv
import io

import pandas as pd

from svm_desktop.contracts.wording import format_value
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.lessons.toml_file import TomlTable, is_number
from svm_desktop.project.state import Project, as_playground, new_project


def table_text(project: Project) -> str:
    """The features and then the label, of the rows that are not excluded."""
    label = project.roles.label
    table = project.table.loc[~project.is_excluded, [*project.roles.features, label]]
    as_text = [name for name in table if table[name].dtype.kind not in "iuf"]
    for name in {*as_text, *[label] * project.settings.has_classes}:
        table[name] = table[name].astype(object).map(format_value, na_action="ignore")
    return table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")


def read_table(data: TomlTable, most_rows: int) -> Project:
    text = data.allow("table").get("table", str).strip()
    try:
        lines = list(filter(None, csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)))
    except (ValueError, csv.Error) as error:
        raise data.error("table", "In “table”, each name and text must be in quotes.") from error
    names, rows = lines[0] if lines else [], lines[1:]
    are_names = all(name and isinstance(name, str) for name in names)
    if not are_names or len(set(names)) < max(len(names), 2):
        raise data.error("table", "“table” starts with the names of its features and its label.")
    if not 1 < len(rows) <= most_rows or any(len(row) != len(names) for row in rows):
        message = f"“table” needs from 2 to {most_rows:,} rows, with a cell for each name."
        raise data.error("table", message)
    columns = {}
    for name, cells in zip(names, zip(*rows, strict=True), strict=True):
        filled = [cell for cell in cells if cell != ""]
        is_numeric = all(map(is_number, filled))
        if not (is_numeric or all(isinstance(cell, str) for cell in filled)):
            message = f"“{name[:60]}” must be all text, or all numbers within ±1e+12."
            raise data.error("table", message)
        values = [None if cell == "" else cell for cell in cells]
        columns[name] = pd.Series(values, dtype=float if is_numeric else "str")
    roles = ColumnRoles(names[-1], tuple(names[:-1]))
    with data.errors_at("table"):
        return as_playground(new_project(pd.DataFrame(columns), roles, ""))
