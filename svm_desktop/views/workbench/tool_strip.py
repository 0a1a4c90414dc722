"""The mouse tools' buttons, above the canvas."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from svm_desktop.views.widgets.layouts import STRETCH, hbox


class ToolStrip(QWidget):
    """`looking` are the tools that change no row. The `drawing` tools show with the choice of
    `classes`, and have captions where there is room.
    """

    def __init__(
        self, looking: Sequence[QAction], drawing: Sequence[QAction], classes: QWidget
    ) -> None:
        super().__init__()
        self._looking, self._captioned = list(map(_button, looking)), list(map(_button, drawing))
        self._drawing = [*self._captioned, classes]
        hbox(STRETCH, *self._looking, *self._drawing, parent=self, spacing=0)
        self._show_captions(True)
        self._widest = _width_of(self._drawing)
        self._show_captions(False)
        self._narrowest = _width_of(self._drawing)

    def show_drawing(self, shown: bool) -> None:
        for widget in self._drawing:
            widget.setVisible(shown)

    def sizeHint(self) -> QSize:
        return self._size_with(self._widest)

    def minimumSizeHint(self) -> QSize:
        return self._size_with(self._narrowest)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_captions(self.width() >= _width_of(self._looking) + self._widest)

    def _size_with(self, drawing_width: int) -> QSize:
        width = _width_of(self._looking) + (0 if self._drawing[0].isHidden() else drawing_width)
        return QSize(width, self._looking[0].sizeHint().height())

    def _show_captions(self, shown: bool) -> None:
        styles = Qt.ToolButtonStyle
        for button in self._captioned:
            button.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if shown else styles.ToolButtonIconOnly
            )


def _button(action: QAction) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIconSize(QSize(18, 18))
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    return button


def _width_of(widgets: Sequence[QWidget]) -> int:
    return sum(widget.sizeHint().width() for widget in widgets)
