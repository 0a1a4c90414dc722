"""The mouse tools' buttons, above the canvas."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from svm_desktop.views.widgets.layouts import STRETCH, hbox


class ToolStrip(QWidget):
    """`looking` are the tools that change no row. The `drawing` tools have captions where there
    is room, and show with at most one of the `pickers`, which give new rows their label.
    """

    def __init__(
        self, looking: Sequence[QAction], drawing: Sequence[QAction], pickers: Sequence[QWidget]
    ) -> None:
        super().__init__()
        self._looking, self._captioned = list(map(_button, looking)), list(map(_button, drawing))
        self._pickers = pickers
        self._picker: QWidget | None = None
        hbox(STRETCH, *self._looking, *self._captioned, *pickers, parent=self, spacing=0)
        self._measuring = QTimer(self, singleShot=True)  # Once the buttons have changed too.
        self._measuring.timeout.connect(self._measure)
        self._measure()

    def show_drawing(self, shown: bool, picker: QWidget | None) -> None:
        self._picker = picker
        for widget in (*self._captioned, *self._pickers):
            widget.setVisible(shown and (widget is picker or widget not in self._pickers))

    def sizeHint(self) -> QSize:
        return self._size_with(self._widest)

    def minimumSizeHint(self) -> QSize:
        return self._size_with(self._narrowest)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_captions(self.width() >= self.sizeHint().width())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._measuring.start()

    def _measure(self) -> None:
        self._show_captions(False)
        self._narrowest = _width_of(self._captioned)
        self._show_captions(True)
        self._widest = _width_of(self._captioned)
        self._show_captions(self.width() >= self.sizeHint().width())
        self.updateGeometry()

    def _size_with(self, drawing_width: int) -> QSize:
        picker = 0 if self._picker is None else self._picker.sizeHint().width()
        drawing = 0 if self._captioned[0].isHidden() else drawing_width + picker
        width = _width_of(self._looking) + drawing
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
