"""A list with a few columns, in which Select All and a selection of thousands stay quick."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from svm_desktop.contracts.arrays import Bools
from svm_desktop.views.widgets.table_view import TableView


class ListView(TableView):
    def __init__(self, name: str, model: QAbstractTableModel) -> None:
        super().__init__(name, model)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def select_rows(self, chosen: Bools) -> None:
        """As ranges, since Qt takes seconds over thousands of single rows."""
        model, ranges = self.model(), QItemSelection()
        for start, end in np.flatnonzero(np.diff(np.r_[0, chosen, 0])).reshape(-1, 2).tolist():
            ranges.select(model.index(start, 0), model.index(end - 1, model.columnCount() - 1))
        self.selectionModel().select(ranges, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def event(self, event: QEvent) -> bool:
        """Elsewhere in the window, Select All selects the table's rows."""
        overridable = event.type() == QEvent.Type.ShortcutOverride
        if (
            overridable
            and isinstance(event, QKeyEvent)
            and event.matches(QKeySequence.StandardKey.SelectAll)
        ):
            event.accept()
            return True
        return super().event(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would ask Python for every row's name in turn."""
