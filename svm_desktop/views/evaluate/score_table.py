"""A short table of scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from svm_desktop.contracts.wording import with_minus_signs
from svm_desktop.views.widgets.text import describe, tooltip


class ScoreTable(QTableWidget):
    """Read-only, with a name in its first column. `columns` maps each title to its tooltip."""

    def __init__(self, name: str, tip: str, columns: Mapping[str, str]) -> None:
        super().__init__(0, len(columns))
        self.rows: Sequence[Sequence[str]] = []
        describe(self, name, tip)
        for at, (title, meaning) in enumerate(columns.items()):
            item = QTableWidgetItem(title)
            item.setToolTip(tooltip(meaning))
            item.setTextAlignment(_alignment(at))
            self.setHorizontalHeaderItem(at, item)
        header = self.horizontalHeader()
        measure = self.fontMetrics().horizontalAdvance
        for at, title in enumerate(columns):
            header.resizeSection(at, max(measure(title), measure("100.0 %")) + 11)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionsClickable(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)

    def show_rows(
        self, rows: Sequence[Sequence[str]], tips: Sequence[str], icons: Sequence[QIcon] = ()
    ) -> None:
        self.rows = rows
        self.setRowCount(len(rows))
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                item = QTableWidgetItem(with_minus_signs(text) if column else text)
                item.setTextAlignment(_alignment(column))
                if column == 0:
                    item.setToolTip(tooltip(tips[row]))
                    item.setIcon(icons[row] if icons else QIcon())
                self.setItem(row, column, item)

    def fit_width(self) -> None:
        """As wide as its texts, so that a chart beside it gets the rest. Long names are cut."""
        metrics, columns = self.fontMetrics(), range(1, self.columnCount())
        for at in columns:
            self.setColumnWidth(at, max(self.columnWidth(at), self.sizeHintForColumn(at)))
        line = metrics.height()
        names = min(max(self.sizeHintForColumn(0), 8 * line), 13 * line)
        self.setFixedWidth(names + sum(map(self.columnWidth, columns)) + 2 * self.frameWidth() + 4)

    def height_for(self, rows: int) -> int:
        rest = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        return rows * self.verticalHeader().defaultSectionSize() + rest


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
