"""The mouse tools' buttons, above the canvas."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QWidget

from svm_desktop.views.widgets.layouts import hbox


class ToolStrip(QWidget):
    """`looking` are the tools that change no row. `drawing` show with the choice of `classes`."""

    def __init__(
        self, looking: Sequence[QAction], drawing: Sequence[QAction], classes: QWidget
    ) -> None:
        super().__init__()
        self._drawing_buttons = list(map(_button, drawing))
        self._drawing = QWidget()
        hbox(*self._drawing_buttons, classes, parent=self._drawing, spacing=1)
        hbox(*map(_button, looking), self._drawing, parent=self, spacing=1)

    def show_drawing(self, shown: bool, captioned: bool) -> None:
        styles = Qt.ToolButtonStyle
        for button in self._drawing_buttons:
            button.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if captioned else styles.ToolButtonIconOnly
            )
        self._drawing.setVisible(shown)


def _button(action: QAction) -> QToolButton:
    button = QToolButton(autoRaise=True, iconSize=QSize(18, 18))
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    return button
