"""A table of support vectors with three numbers each, the last also drawn as a bar."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.views.class_styles import class_colour, class_icon
from svm_desktop.views.widgets.text import describe, tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


def signed(value: float) -> str:
    """With a fixed number of decimals wherever that reads well, so that columns add up."""
    size = abs(value)
    digits = f"{size:.3f}" if size == 0 or 1e-3 <= size < 1e5 else f"{size:.1e}"
    return f"{'−' if value < 0 else '+'}{digits}"


class _Terms(QAbstractTableModel):
    def __init__(self, headings: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        self.headings = [("row", "The support vector's row."), *headings]
        self.ids: Ints = np.empty(0, dtype=np.intp)
        self.places: Ints = self.ids
        self.numbers: Floats = np.empty((0, len(headings)))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        title, tip = self.headings[section]
        answers: dict[int, str] = {_Role.DisplayRole: title, _Role.ToolTipRole: tooltip(tip)}
        return answers.get(role)

    def data(self, index: Index, role: int = 0) -> Any:
        row, column = index.row(), index.column()
        if role == _Role.DisplayRole:
            return signed(self.numbers[row, column - 1]) if column else str(self.ids[row] + 1)
        if role == _Role.DecorationRole and not column:
            return class_icon(int(self.places[row]))
        if role == _Role.TextAlignmentRole and column:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None


class _Bars(QStyledItemDelegate):
    """For terms that come largest first."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        terms = index.model()
        assert isinstance(terms, _Terms)
        share = abs(terms.numbers[index.row(), -1]) / (abs(terms.numbers[0, -1]) or 1)
        bar = QRectF(option.rect).adjusted(4, 2, 0, -2)
        bar.setLeft(bar.right() - bar.width() * share)
        colour = class_colour(int(terms.places[index.row()]))
        colour.setAlphaF(0.38)
        painter.fillRect(bar, colour)
        super().paint(painter, option, index)


class TermTable(QTableView):
    """`pointed` carries the id of the current row, and `chosen` that of one to explain next."""

    pointed = Signal(object)
    chosen = Signal(object)

    def __init__(self, name: str, headings: Sequence[tuple[str, str]], *, bars: bool) -> None:
        super().__init__()
        self.terms = _Terms(headings)
        self.setModel(self.terms)
        describe(
            self, name, "Click a line to find its row on the canvas; double-click to explain it."
        )
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMinimumHeight(self.fontMetrics().height() * 6)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        if bars:
            self.setItemDelegateForColumn(len(headings), _Bars(self))
        self.selectionModel().selectionChanged.connect(self._point)
        self.doubleClicked.connect(lambda index: self.chosen.emit(self.terms.ids[index.row()]))

    def show_terms(self, ids: Ints, places: Ints, *columns: Floats) -> None:
        self.terms.beginResetModel()
        self.terms.ids, self.terms.places = ids, places
        self.terms.numbers = np.column_stack(columns)
        self.terms.endResetModel()

    def _point(self) -> None:
        lines = self.selectionModel().selectedRows()
        self.pointed.emit(self.terms.ids[lines[0].row()] if lines else None)
