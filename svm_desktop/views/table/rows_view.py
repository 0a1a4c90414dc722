"""The grid of cells, whose selection is the workspace's."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from svm_desktop.views.table.rows_model import RowsModel
from svm_desktop.workspace.workspace import Workspace

# Qt slows down with many ranges; past this the model's tint alone shows the selection.
_MOST_RANGES = 200
_COLUMNS_MEASURED = 60
_ROWS_MEASURED = 12


class RowsView(QTableView):
    def __init__(self, rows: RowsModel, workspace: Workspace) -> None:
        super().__init__(wordWrap=False, alternatingRowColors=True)
        self.rows, self._workspace = rows, workspace
        self._passing_on = False
        self.setModel(rows)
        self.setAccessibleName("Table")
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        trigger = QAbstractItemView.EditTrigger
        self.setEditTriggers(trigger.DoubleClicked | trigger.EditKeyPressed)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that shares the selection checks every row of it at each repaint.
            header.setSelectionModel(QItemSelectionModel(rows, self))
            header.setResizeContentsPrecision(0)
            header.setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.selectionModel().selectionChanged.connect(self._pass_on)
        workspace.selection_changed.connect(self._follow)

    def show_selection(self) -> None:
        rows = self.rows
        edges = np.flatnonzero(np.diff(rows.selected[rows.order], prepend=False, append=False))
        selection = QItemSelection()
        if len(edges) <= 2 * _MOST_RANGES:
            for first, after in edges.reshape(-1, 2).tolist():
                selection.select(
                    rows.index(first, 0), rows.index(after - 1, rows.columnCount() - 1)
                )
        self._passing_on = True
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._passing_on = False

    def fit_columns(self) -> None:
        measure, rows = self.fontMetrics().horizontalAdvance, self.rows
        count = rows.rowCount()
        sample = np.linspace(0, count - 1, min(count, _ROWS_MEASURED)).astype(int)
        for column in range(min(rows.columnCount(), _COLUMNS_MEASURED)):
            texts = [rows.title(column), "-0.0000", *(rows.text(row, column) for row in sample)]
            width = max(measure(text[:30]) for text in texts) + (22 if column else 40)
            self.setColumnWidth(column, width)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entering = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        index = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            event.ignore()  # Qt would copy one cell; the Copy command takes the rows.
        elif entering and self.state() != QAbstractItemView.State.EditingState and index.isValid():
            if index.flags() & Qt.ItemFlag.ItemIsEditable:
                self.edit(index)
        else:
            super().keyPressEvent(event)

    def _pass_on(self) -> None:
        if self._passing_on:
            return
        chosen = np.zeros(len(self.rows.order), dtype=bool)
        ranges = self.selectionModel().selection()
        for at in range(ranges.count()):
            chosen[ranges.at(at).top() : ranges.at(at).bottom() + 1] = True
        self._passing_on = True
        self._workspace.select(self.rows.project.ids[self.rows.order[chosen]])
        self._passing_on = False

    def _follow(self) -> None:
        rows = self.rows
        rows.selected = self._workspace.selected(rows.project)
        self.viewport().update()
        if self._passing_on:
            return
        self.show_selection()
        chosen = np.flatnonzero(rows.selected[rows.order])
        if len(chosen):
            self.scrollTo(rows.index(int(chosen[0]), max(self.columnAt(40), 0)))
