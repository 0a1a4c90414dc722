"""A few figures in two columns, to be read across."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from svm_desktop.views.widgets.text import emphasise, plain_label, tooltip

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ComparisonTable(QWidget):
    """`rows` maps each row's name to its tooltip."""

    def __init__(self, titles: tuple[str, str], rows: Mapping[str, str]) -> None:
        super().__init__()
        self._cells: dict[str, list[QLabel]] = {name: [] for name in rows}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 4, 0, 4)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(0, 1)
        grid.setHorizontalSpacing(10)
        rule = QFrame(frameShape=QFrame.Shape.HLine)
        rule.setForegroundRole(QPalette.ColorRole.Mid)
        grid.addWidget(rule, 1, 0, 1, 3)
        for column, title in enumerate(titles, 1):
            heading = plain_label(title)
            emphasise(heading)
            grid.addWidget(heading, 0, column, _RIGHT)
            grid.setColumnMinimumWidth(column, self.fontMetrics().horizontalAdvance("0.000000"))
        for row, (name, tip) in enumerate(rows.items(), 2):
            labels = [plain_label(name, muted=True), plain_label(), plain_label()]
            for column, label in enumerate(labels):
                label.setToolTip(tooltip(tip))
                grid.addWidget(label, row, column, _RIGHT if column else Qt.AlignmentFlag.AlignLeft)
            self._cells[name] = labels[1:]

    def show_column(self, column: int, texts: Sequence[str] | None) -> None:
        """None leaves the column unknown."""
        for at, cells in enumerate(self._cells.values()):
            cells[column].setText("–" if texts is None else texts[at])

    def row(self, name: str) -> list[str]:
        return [cell.text() for cell in self._cells[name]]
