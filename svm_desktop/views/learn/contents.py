"""What the Learn page opens with: the lessons and the teaching tools, each with a line about it."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QScrollArea, QWidget

from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, describe, emphasise, plain_label

_WIDEST_COLUMN_LINES = 44


class Entry(QAbstractButton):
    """A button that shows a title above a summary."""

    def __init__(self, title: str, summary: str, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        heading, below = ElidedLabel(), ElidedLabel(muted=True)
        emphasise(heading)
        for label, text in ((heading, title), (below, summary)):
            label.set_text(text)
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._lines = vbox(heading, below, parent=self, spacing=0, margins=(10, 4, 8, 4))
        describe(self, title, summary)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        return self._lines.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(mix(theme.base, theme.accent, 0.12 if self.underMouse() else 0))
            painter.setPen(QColor(theme.accent if self.hasFocus() else theme.border))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)


class EntryList(QWidget):
    def __init__(self, title: str, introduction: str, appearance: Appearance) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._appearance = appearance
        heading = plain_label(title)
        emphasise(heading, 1.25)
        self._column = vbox(spacing=4)
        about = plain_label(introduction, muted=True, wrap=True)
        vbox(heading, about, self._column, STRETCH, parent=self, spacing=6)
        self.setMaximumWidth(self.fontMetrics().height() * _WIDEST_COLUMN_LINES)

    def add(self, title: str, summary: str, run: Callable[[], object]) -> None:
        self.entries.append(Entry(title, summary, self._appearance))
        self.entries[-1].clicked.connect(lambda: run())
        self._column.addWidget(self.entries[-1])


class Contents(QScrollArea):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__(widgetResizable=True)
        self.lessons = EntryList(
            "Lessons", "Each takes a few minutes. Your own work is set aside meanwhile.", appearance
        )
        self.tools = EntryList(
            "Tools", "Each looks into your model of classes, and follows it.", appearance
        )
        inside = QWidget()
        hbox(self.lessons, self.tools, parent=inside, spacing=20, margins=(12, 12, 12, 4))
        self.setWidget(inside)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
