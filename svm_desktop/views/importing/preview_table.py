"""The first rows of one reading, under a row of buttons that change each column's type."""

from __future__ import annotations

from typing import Any

import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView

from svm_desktop.contracts.wording import format_value
from svm_desktop.data.reading.options import NUMBER, TEXT
from svm_desktop.views.widgets.table_view import ModelIndex, TableView
from svm_desktop.views.widgets.text import ALIGN_LEFT, ALIGN_RIGHT, describe, tooltip

_ROWS = 100
_Role = Qt.ItemDataRole
_TOP = QModelIndex()


class _PreviewModel(QAbstractTableModel):
    """Row 0 holds the types."""

    def __init__(self) -> None:
        super().__init__()
        self.frame, self.can_retype = pd.DataFrame(), True

    def kind(self, column: int) -> str:
        return TEXT if self.frame.iloc[:, column].dtype == "str" else NUMBER

    def rowCount(self, parent: ModelIndex = _TOP) -> int:
        return 0 if parent.isValid() or self.frame.empty else len(self.frame) + 1

    def columnCount(self, parent: ModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else self.frame.shape[1]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _Role.TextAlignmentRole and orientation == Qt.Orientation.Horizontal:
            return self._alignment(section)
        if role != _Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.frame.columns[section]
        return str(section or "type")

    def data(self, index: ModelIndex, role: int = 0) -> Any:
        if index.row() == 0:
            return self._type_data(index.column(), role)
        if role not in (_Role.DisplayRole, _Role.ForegroundRole, _Role.TextAlignmentRole):
            return None
        value = self.frame.iat[index.row() - 1, index.column()]
        if role == _Role.DisplayRole:
            return "missing" if pd.isna(value) else format_value(value)[:200]
        if role == _Role.ForegroundRole:
            return QGuiApplication.palette().placeholderText() if pd.isna(value) else None
        return self._alignment(index.column())

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return ALIGN_RIGHT if self.kind(column) == NUMBER else ALIGN_LEFT

    def _type_data(self, column: int, role: int) -> Any:
        if role == _Role.TextAlignmentRole:
            return self._alignment(column)
        if not self.can_retype:
            return self.kind(column) if role == _Role.DisplayRole else None
        if role == _Role.DisplayRole:
            return f"{self.kind(column)} ⇄"
        if role == _Role.ToolTipRole:
            return tooltip("Click, or press Space, to switch between number and text.")
        return QGuiApplication.palette().link() if role == _Role.ForegroundRole else None


class PreviewTable(TableView):
    """`retyped` carries a column's name and the type that the user wants for it."""

    retyped = Signal(str, str)

    def __init__(self, name: str) -> None:
        rows = _PreviewModel()
        super().__init__(name, rows)
        self._rows = rows
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.horizontalHeader().setSectionsClickable(False)
        describe(self, name, "The first rows, as they will be read.")
        self.clicked.connect(self._retype)

    def show_rows(self, frame: pd.DataFrame, can_retype: bool) -> None:
        column = self.currentIndex().column()
        self._rows.beginResetModel()
        self._rows.frame, self._rows.can_retype = frame.head(_ROWS).copy(), can_retype
        self._rows.endResetModel()
        self.fit_columns()
        self.setCurrentIndex(self._rows.index(0, max(column, 0)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._retype(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _retype(self, index: QModelIndex) -> None:
        if index.row() == 0 and self._rows.can_retype:
            other = TEXT if self._rows.kind(index.column()) == NUMBER else NUMBER
            self.retyped.emit(self._rows.frame.columns[index.column()], other)
