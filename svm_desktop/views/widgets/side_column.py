"""A side column of titled sections that fold away."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import describe, emphasise


class Section(QWidget):
    def __init__(
        self, title: str, body: QWidget, *, folded: bool = False, minor: bool = False
    ) -> None:
        super().__init__()
        self.body = body
        self.heading = text_button(title, flat=True)
        self.heading.setObjectName("heading")
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        describe(self.heading, title, "Show or hide this section.")
        if not minor:
            emphasise(self.heading)
        vbox(self.heading, body, parent=self, spacing=3)
        self.heading.clicked.connect(self._toggle)
        self.set_folded(folded)

    def set_folded(self, folded: bool) -> None:
        self.body.setVisible(not folded)
        self.heading.setArrowType(Qt.ArrowType.RightArrow if folded else Qt.ArrowType.DownArrow)

    def _toggle(self) -> None:
        self.set_folded(not self.body.isHidden())


class SideColumn(QScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(self.fontMetrics().height() * 14)
        self._orders: list[int] = []
        inside = QWidget()
        self._layout = vbox(parent=inside, spacing=8, margins=(8, 4, 8, 4))
        self._layout.addStretch(1)
        self.setWidget(inside)

    def add(self, title: str, body: QWidget, order: int) -> Section:
        """Sections stand in ascending `order`."""
        section = Section(title, body)
        self._layout.insertWidget(sum(other <= order for other in self._orders), section)
        self._orders.append(order)
        return section
