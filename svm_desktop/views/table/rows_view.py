"""The grid of cells, whose selection is the workspace's."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QWidget

from svm_desktop.views.table.rows_model import RowsModel
from svm_desktop.views.widgets.table_view import TableView
from svm_desktop.workspace.workspace import Workspace

# Qt slows down with many ranges; past this the model's tint alone shows the selection.
_MOST_RANGES = 200


class RowsView(TableView):
    def __init__(self, rows: RowsModel, workspace: Workspace) -> None:
        super().__init__("Table", rows)
        self.rows, self._workspace = rows, workspace
        self._passing_on = False
        # Editing starts only through `_start_editing`, which asks the lock first.
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.doubleClicked.connect(self._start_editing)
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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entering = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2)
        index = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            event.ignore()  # Qt would copy one cell; the Copy command takes the rows.
        elif entering and self.state() != QAbstractItemView.State.EditingState and index.isValid():
            self._start_editing(index)
        else:
            super().keyPressEvent(event)

    def commitData(self, editor: QWidget) -> None:
        # Qt commits a moment after Return, by when another file may have replaced this one.
        if self.state() == QAbstractItemView.State.EditingState:
            super().commitData(editor)

    def _start_editing(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable and self._workspace.check_unlocked():
            self.edit(index)

    def _pass_on(self) -> None:
        if self._passing_on:
            return
        self._passing_on = True
        self._workspace.select(self.rows.listed_ids[self.chosen_rows()])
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
            # The first of several goes to the top, where the others can follow it into view.
            hints = QAbstractItemView.ScrollHint
            hint = hints.PositionAtTop if len(chosen) > 1 else hints.EnsureVisible
            self.scrollTo(rows.index(int(chosen[0]), max(self.columnAt(40), 0)), hint)
