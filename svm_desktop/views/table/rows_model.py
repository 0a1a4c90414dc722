"""The project's table and a fit's columns as one Qt model, sorted and filtered by an index."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, Qt

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.column_format import ColumnFormat
from svm_desktop.contracts.wording import format_number, format_value, with_minus_signs
from svm_desktop.project import edits
from svm_desktop.project.state import Project
from svm_desktop.results.row_labels import shows_classes
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.table_view import LONGEST_TEXT, ModelIndex
from svm_desktop.views.widgets.text import ALIGN_LEFT, ALIGN_RIGHT, shortened, tooltip
from svm_desktop.workspace.result_columns import ResultColumn
from svm_desktop.workspace.workspace import Workspace

_Role = Qt.ItemDataRole
_DISPLAY, _EDIT, _ALIGNMENT = (
    int(_Role.DisplayRole),
    int(_Role.EditRole),
    int(_Role.TextAlignmentRole),
)
_FOREGROUND, _BACKGROUND = int(_Role.ForegroundRole), int(_Role.BackgroundRole)
_DECORATION, _TOOLTIP = int(_Role.DecorationRole), int(_Role.ToolTipRole)
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
_SURE_TO_FIT, _MOST_SHOWN = 12, 1000

Column = str | ResultColumn


class RowsModel(QAbstractTableModel):
    """The label and the leading results come first. An imported table's own columns follow them;
    the coordinates of drawn points follow the solver's figures.

    `order` lists the positions in the project's table of the rows in view.
    """

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__()
        self.project = workspace.project
        self.columns: list[Column] = []
        self.order: Ints = np.empty(0, dtype=np.intp)
        self.selected: Bools = np.empty(0, dtype=bool)
        self._workspace, self._appearance = workspace, appearance
        self._wrong: Bools | None = None
        self._values: dict[int, np.ndarray] = {}
        self._formats: dict[int, ColumnFormat] = {}
        self._sorting: tuple[tuple[bool, str], bool] | None = None

    def show_rows(
        self, project: Project, results: Sequence[ResultColumn], wrong: Bools | None, kept: Bools
    ) -> bool:
        """Returns whether the rows or columns changed, rather than only what is in them."""
        label = project.roles.label
        others = [name for name in project.table.columns.tolist() if name != label]
        early = sum(each.leading or not project.is_imported for each in results)
        first = [] if label is None else [label]
        columns: list[Column] = [*first, *results[:early], *others, *results[early:]]
        order = self._ordered(project, columns, np.flatnonzero(kept))
        same_columns = list(map(_key, columns)) == list(map(_key, self.columns))
        same = same_columns and np.array_equal(project.ids[order], self.listed_ids)
        if not same:
            self.beginResetModel()
        self.project, self.columns, self.order, self._wrong = project, columns, order, wrong
        self.selected, self._values, self._formats = self._workspace.selected(project), {}, {}
        if not same:
            self.endResetModel()
        return not same

    @property
    def listed_ids(self) -> Ints:
        return self.project.ids[self.order]

    def sort_by_result(self, title: str) -> None:
        """Ascending, whenever there is such a column."""
        self._sorting = ((False, title), False)

    def sort_by(self, column: int, descending: bool) -> None:
        """Takes effect at the next `show_rows`. Column -1 is the file's own order."""
        self._sorting = None if column < 0 else (_key(self.columns[column]), descending)

    @property
    def sorted_column(self) -> int:
        keys = list(map(_key, self.columns))
        return keys.index(self._sorting[0]) if self._sorting and self._sorting[0] in keys else -1

    @property
    def sort_order(self) -> Qt.SortOrder:
        descending = self._sorting is not None and self._sorting[1]
        return Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder

    def title(self, column: int) -> str:
        return _key(self.columns[column])[1]

    def values(self, column: int) -> np.ndarray:
        if column not in self._values:
            self._values[column] = _values_of(self.project, self.columns[column])
        return self._values[column]

    def text(self, row: int, column: int) -> str:
        value = self.values(column)[self.order[row]]
        if value is None or value != value:
            return ""
        rounded = (
            isinstance(self.columns[column], ResultColumn) and self.values(column).dtype.kind == "f"
        )
        return format_number(value) if rounded else format_value(value)

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.columns)

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        column = self.columns[index.column()]
        typed = isinstance(column, str) and column not in self.project.computed
        return _EDITABLE if typed else _READ_ONLY

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == LONGEST_TEXT:
                return str(self.project.ids.max(initial=0) + 1)
            wanted = role == _DISPLAY and section < len(self.order)
            return str(self.project.ids[self.order[section]] + 1) if wanted else None
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _DISPLAY:
            return self.title(section)
        if role == _ALIGNMENT and section != self.sorted_column:  # Its arrow stands at the right.
            return ALIGN_RIGHT if self._holds_numbers(section) else ALIGN_LEFT
        if role == _TOOLTIP:
            if isinstance(column, ResultColumn):
                return tooltip(column.tip)
            computed = column in self.project.computed
            return tooltip(f"{column}\nThe Data page computes it." if computed else column)
        if role == LONGEST_TEXT and isinstance(column, ResultColumn):
            numbers = column.values.dtype.kind == "f"
            return (
                "0.0001234" if numbers else max(map(str, column.values[:500]), key=len, default="")
            )
        if role == _FOREGROUND and isinstance(column, ResultColumn):
            return mix(self._appearance.theme.text, self._appearance.theme.accent, 0.8)
        return None

    def data(self, index: ModelIndex, role: int = _DISPLAY) -> Any:
        if role == _EDIT:
            return self.text(index.row(), index.column())
        if role == _DISPLAY:
            return self._short_text(index.row(), index.column())
        if role == _TOOLTIP:
            text = self.text(index.row(), index.column())
            shown = self._short_text(index.row(), index.column())
            is_cut = len(text) > min(len(shown), _SURE_TO_FIT)
            return tooltip(shortened(text, _MOST_SHOWN)) if is_cut else None
        if role == _ALIGNMENT:
            return ALIGN_RIGHT if self._holds_numbers(index.column()) else None
        if role == _BACKGROUND and self.selected[self.order[index.row()]]:
            return mix(self._appearance.theme.base, self._appearance.theme.accent, 0.25)
        if role == _FOREGROUND:
            return self._text_colour(self.order[index.row()], index.column())
        if role == _DECORATION and self._holds_classes(index.column()):
            return class_icon(int(self.project.colours[self.order[index.row()]]))
        return None

    def setData(self, index: ModelIndex, value: Any, role: int = _EDIT) -> bool:
        name, ids = self.title(index.column()), self.project.ids[self.order[[index.row()]]]
        change = partial(_typed_into, ids, name, str(value))
        return self._workspace.edit_table(f"Edit {name}", change)

    def _holds_numbers(self, column: int) -> bool:
        return self.values(column).dtype.kind in "iuf" and not self._holds_classes(column)

    def _holds_classes(self, column: int) -> bool:
        return not column and self.project.roles.label is not None and shows_classes(self.project)

    def _short_text(self, row: int, column: int) -> str:
        text, values = self.text(row, column)[:_MOST_SHOWN], self.values(column)
        if not (text and self._holds_numbers(column)):
            return text
        if values.dtype.kind != "f":
            return with_minus_signs(text)
        if column not in self._formats:
            computed = isinstance(self.columns[column], ResultColumn)
            self._formats[column] = ColumnFormat.of(values, computed)
        return self._formats[column].text(values[self.order[row]])

    def _text_colour(self, position: int, column: int) -> Any:
        theme = self._appearance.theme
        if self.project.is_excluded[position]:
            return mix(theme.base, theme.muted, 0.7)
        predicted = int(self.project.roles.label is not None)
        wrong = column == predicted and self._wrong is not None and self._wrong[position]
        return mix(theme.base, theme.danger, 1) if wrong else None

    def _ordered(self, project: Project, columns: list[Column], rows: Ints) -> Ints:
        by = next((c for c in columns if self._sorting and _key(c) == self._sorting[0]), None)
        if by is None or self._sorting is None:
            return rows
        values = _values_of(project, by)[rows]
        if isinstance(by, ResultColumn) and pd.isna(values).all():
            # While the model trains, the rows stay in the order that they had.
            return rows[
                pd.Index(self.listed_ids).get_indexer(project.ids[rows]).argsort(kind="stable")
            ]
        if values.dtype.kind not in "iuf":
            codes = pd.factorize(values, sort=True)[0]
            values = np.where(codes < 0, np.nan, codes)
        return rows[
            np.argsort(-values.astype(float) if self._sorting[1] else values, kind="stable")
        ]


def _key(column: Column) -> tuple[bool, str]:
    return (True, column) if isinstance(column, str) else (False, column.title)


def _values_of(project: Project, column: Column) -> np.ndarray:
    return np.asarray(project.table[column]) if isinstance(column, str) else column.values


def _typed_into(ids: Ints, name: str, text: str, project: Project) -> Project:
    return edits.set_cells(project, ids, {name: edits.typed_value(project, name, text)})
