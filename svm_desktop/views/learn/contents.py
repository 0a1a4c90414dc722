"""What the Learn page opens with: a card for each lesson and each teaching tool."""

from __future__ import annotations

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from svm_desktop.views.learn.cards import CardGrid
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, emphasise, plain_label


class Contents(QScrollArea):
    """Cards are added on `first_shown`, so that they cost nothing at start-up.

    `course_bar` is the lessons' heading, to which their buttons are added.
    """

    first_shown = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(widgetResizable=True)
        self.lessons, self.tools = CardGrid(appearance), CardGrid(appearance)
        self.course_bar = hbox(_heading("Lessons"), spacing=10)
        self._was_shown = False
        about = ElidedLabel(muted=True)
        about.set_text("Each looks into your own model or, where it cannot, into an example.")
        tools_bar = hbox(_heading("Tools"), about, grow=about, spacing=10, margins=(0, 10, 0, 0))
        inside = QWidget()
        parts = (self.course_bar, self.lessons, tools_bar, self.tools, STRETCH)
        vbox(*parts, parent=inside, spacing=8, margins=(12, 10, 12, 10))
        self.setWidget(inside)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._was_shown:
            self._was_shown = True
            self.first_shown.emit()
            for grid in (self.lessons, self.tools):
                grid.arrange()
            bar = [self.course_bar.itemAt(at) for at in range(self.course_bar.count())]
            buttons = [widget for item in bar if item and (widget := item.widget())]
            for first, second in pairwise([*buttons, *self.lessons.entries, *self.tools.entries]):
                self.setTabOrder(first, second)


def _heading(title: str) -> QLabel:
    heading = plain_label(title)
    emphasise(heading, 1.4)
    return heading
