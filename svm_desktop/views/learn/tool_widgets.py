"""The widgets that the teaching tools' panels have in common."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLayout, QSizePolicy, QWidget

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names, typeset_number
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.tab_bar import TabBar
from svm_desktop.views.widgets.text import ALIGN_RIGHT, emphasise, plain_label, tooltip


def short_number(value: float) -> str:
    """Three digits and a true minus sign, as a lesson's text has them."""
    return typeset_number(value, 3)


class SummaryCard(QWidget):
    """A tool's result: a headline and a sentence or two on a tinted card."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.headline, self.detail = plain_label(wrap=True), plain_label(wrap=True)
        self._appearance, self._warning = appearance, False
        emphasise(self.headline, 1.1)
        layout = vbox(self.headline, parent=self, spacing=2, margins=(10, 7, 8, 7))
        layout.addWidget(self.detail, 1, Qt.AlignmentFlag.AlignTop)

    def set_text(self, headline: str, detail: str, *, warning: bool = False) -> None:
        self.headline.setText(headline)
        self.detail.setText(detail)
        self._warning = warning
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        tone = theme.warning if self._warning else theme.accent
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(mix(theme.base, tone, 0.14))
            painter.drawRoundedRect(self.rect(), 5, 5)


def stacked(*parts: QWidget | QLayout, grow: QWidget | None = None) -> QWidget:
    """One above the other. `grow` takes the spare height, which otherwise stays below."""
    panel = QWidget()
    layout = vbox(*parts, parent=panel, grow=grow, margins=(0, 0, 2, 0))
    if grow is None:
        layout.addStretch(1)
    for plot in panel.findChildren(Plot):
        # Or the page would scroll to give it the 480 pixels that pyqtgraph asks for.
        plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return panel


class ComparisonTable(QWidget):
    """A few figures in two columns. `rows` maps each row's name to its tooltip."""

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
            grid.addWidget(heading, 0, column, ALIGN_RIGHT)
            grid.setColumnMinimumWidth(column, self.fontMetrics().horizontalAdvance("0.000000"))
        for row, (name, tip) in enumerate(rows.items(), 2):
            labels = [plain_label(name, muted=True), plain_label(), plain_label()]
            for column, label in enumerate(labels):
                label.setToolTip(tooltip(tip))
                grid.addWidget(
                    label, row, column, ALIGN_RIGHT if column else Qt.AlignmentFlag.AlignLeft
                )
            self._cells[name] = labels

    def show_column(self, column: int, texts: Sequence[str] | None) -> None:
        """None leaves the column unknown."""
        for at, cells in enumerate(self._cells.values()):
            cells[column + 1].setText("–" if texts is None else texts[at])

    def show_row(self, name: str, shown: bool) -> None:
        for cell in self._cells[name]:
            cell.setVisible(shown)

    def row(self, name: str) -> list[str]:
        return [cell.text() for cell in self._cells[name][1:]]


class PartTabs(TabBar):
    """Tabs that a lesson can choose by name. `parts` maps each name to a title and a tooltip."""

    def __init__(self, parts: Mapping[str, tuple[str, str]]) -> None:
        super().__init__()
        self.setDrawBase(False)
        self._names = list(parts)
        self.setAccessibleName("Part")
        for title, tip in parts.values():
            self.setTabToolTip(self.addTab(title), tooltip(tip))

    @property
    def part(self) -> str:
        return self._names[self.currentIndex()]

    def choose(self, name: Any) -> None:
        if name not in self._names:
            raise InputError(f"“part” must be one of {quoted_names(self._names)}, not {name!r}.")
        self.setCurrentIndex(self._names.index(name))
