"""A side column of titled sections that fold away."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from svm_desktop.views.widgets.text import describe, emphasise, text_button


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
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self.heading)
        layout.addWidget(body)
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
        self._layout = QVBoxLayout(inside)
        self._layout.setContentsMargins(8, 4, 8, 4)
        self._layout.setSpacing(8)
        self._layout.addStretch(1)
        self.setWidget(inside)

    def add(self, title: str, body: QWidget, order: int) -> Section:
        """Sections stand in ascending `order`."""
        section = Section(title, body)
        self._layout.insertWidget(sum(other <= order for other in self._orders), section)
        self._orders.append(order)
        return section
