"""A side column of titled sections, and a part that folds away."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QScrollArea, QSizePolicy, QWidget

from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import describe, emphasise, plain_label


class Fold(QWidget):
    """For figures, never for settings: one that is on must stay in sight."""

    toggled = Signal(bool)  # By the user; true if it is now open.

    def __init__(self, title: str, body: QWidget, *, folded: bool = False) -> None:
        super().__init__()
        self.body = body
        self.heading = text_button(title, flat=True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setIconSize(QSize(10, 10))
        self.heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        describe(self.heading, title, "Show or hide this section.")
        emphasise(self.heading)
        vbox(self.heading, body, parent=self, spacing=3)
        self.heading.clicked.connect(self._toggle)
        self.set_folded(folded)

    def set_folded(self, folded: bool) -> None:
        self.body.setVisible(not folded)
        self.heading.setArrowType(Qt.ArrowType.RightArrow if folded else Qt.ArrowType.DownArrow)

    def _toggle(self) -> None:
        self.set_folded(not self.body.isHidden())
        self.toggled.emit(not self.body.isHidden())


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
        self._layout = vbox(parent=inside, spacing=10, margins=(8, 6, 8, 4))
        self._layout.addStretch(1)
        self.setWidget(inside)

    def add(self, title: str, body: QWidget, order: int) -> QWidget:
        """Sections stand in ascending `order`. One without a title has no heading."""
        section = QWidget()
        vbox(*[_heading(title)] if title else [], body, parent=section, spacing=4)
        self._layout.insertWidget(sum(other <= order for other in self._orders), section)
        self._orders.append(order)
        return section


def caption(text: str) -> QLabel:
    """The word before a control. All have one width, so that the sections' controls line up."""
    label = plain_label(text)
    label.setMinimumWidth(round(label.fontMetrics().height() * 3.6))
    return label


def _heading(title: str) -> QHBoxLayout:
    label, rule = plain_label(title), QFrame(frameShape=QFrame.Shape.HLine)
    emphasise(label)
    rule.setForegroundRole(QPalette.ColorRole.Mid)
    return hbox(label, rule, grow=rule, spacing=6)
