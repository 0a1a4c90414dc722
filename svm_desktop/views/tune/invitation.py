"""The card that stands on the empty grid, before there is a search."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QWidget

from svm_desktop.analysis.search.plan import ParameterGrid
from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.contracts.wording import counted, listed
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import emphasise, plain_label

_AUTO = "Auto searches more widely,\nand applies the winner."


class Invitation(QFrame):
    def __init__(self, over: QWidget, elements: Elements, start: Callable[[], None]) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        font = self.font()
        font.setPointSizeF(font.pointSizeF())
        self.setFont(font)  # Or it would inherit the plot's, which ignores the text size.
        self.setBackgroundRole(QPalette.ColorRole.Window)
        self.title, auto = plain_label(), plain_label(_AUTO, muted=True)
        detail = plain_label("Each is scored by cross-validation.")
        start_button = push_button("Start the search", "Score every cell of this grid.", start)
        emphasise(self.title, 1.1)
        emphasise(start_button)
        for label in (self.title, detail, auto):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = self.title, detail, start_button, elements.add("controls", auto)
        vbox(*parts, parent=self, spacing=8, margins=(16, 12, 16, 12))
        vbox(parent=over).addWidget(self, 0, Qt.AlignmentFlag.AlignCenter)

    def show_grid(self, grid: ParameterGrid) -> None:
        symbols = listed([NUMBERS[name].symbol for name in grid])
        self.title.setText(f"{counted(len(grid.cells()), 'setting')} of {symbols} to try")
