"""A table view that stays quick with any number of rows and columns."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QStyle, QTableView

from svm_desktop.contracts.arrays import Bools

ModelIndex = QModelIndex | QPersistentModelIndex
LONGEST_TEXT = int(Qt.ItemDataRole.UserRole)
"""The header role by which a model may ask room for a text that its cells can come to hold."""

_FIRST_MEASURED, _LAST_MEASURED = 60, 12
_ROWS_MEASURED, _LETTERS_MEASURED = 12, 30


class _RowHeader(QHeaderView):
    """As wide as the model's LONGEST_TEXT, if it has one. Qt would measure two hundred rows."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, sectionsClickable=True)

    def sizeHint(self) -> QSize:
        model = self.model()
        longest = model and model.headerData(0, self.orientation(), LONGEST_TEXT)
        if not longest:
            return super().sizeHint()
        margin = self.style().pixelMetric(QStyle.PixelMetric.PM_HeaderMargin)
        width = self.fontMetrics().horizontalAdvance(longest) + 2 * margin + 2
        return QSize(width, self.defaultSectionSize())


class TableView(QTableView):
    """Rows are selected whole. The header shows a sort order, which the owner carries out."""

    def __init__(self, name: str, model: QAbstractTableModel) -> None:
        super().__init__(wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setVerticalHeader(_RowHeader())
        self.setModel(model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that shares the selection checks every row of it at each repaint.
            header.setSelectionModel(QItemSelectionModel(model, self))
            header.setResizeContentsPrecision(0)
            header.setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)

    def chosen_rows(self) -> Bools:
        chosen = np.zeros(self.model().rowCount(), dtype=bool)
        ranges = self.selectionModel().selection()
        for at in range(ranges.count()):
            chosen[ranges.at(at).top() : ranges.at(at).bottom() + 1] = True
        return chosen

    def fit_columns(self) -> None:
        """The first column gets room for an icon, and a last one of long texts all that is left."""
        measure, model = self.fontMetrics().horizontalAdvance, self.model()
        count = model.rowCount()
        sample = np.linspace(0, count - 1, min(count, _ROWS_MEASURED)).astype(int).tolist()
        columns, widths = range(model.columnCount()), {}
        for column in {*columns[:_FIRST_MEASURED], *columns[-_LAST_MEASURED:]}:
            texts = [model.headerData(column, Qt.Orientation.Horizontal), "-0.0000"]
            texts += [model.index(row, column).data() for row in sample]
            width = max(measure(text[:_LETTERS_MEASURED]) for text in texts)
            width += 22 if column else 40
            longest = model.headerData(column, Qt.Orientation.Horizontal, LONGEST_TEXT) or ""
            widths[column] = max(width, measure(longest[:_LETTERS_MEASURED]) + 10)
            if column == columns[-1]:
                is_cut = max(map(len, texts[1:])) > _LETTERS_MEASURED
                self.horizontalHeader().setStretchLastSection(is_cut)
        if len(widths) < len(columns):  # The others are taken to be like the typical one.
            self.horizontalHeader().setDefaultSectionSize(int(np.median(list(widths.values()))))
        for column, width in widths.items():
            self.setColumnWidth(column, width)
