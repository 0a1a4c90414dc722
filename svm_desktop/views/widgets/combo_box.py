"""A drop-down list of values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QIcon, QPainter, QPaintEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import QComboBox, QListView, QStyle, QStyleOptionComboBox, QToolTip

from svm_desktop.views.widgets.text import describe, tooltip

_LONGEST_MEASURED = 200


class ComboBox(QComboBox):
    """`chosen` carries the value, and only when the user picks one."""

    chosen = Signal(object)

    def __init__(
        self, name: str, tip: str, options: Iterable[tuple[Any, str]] = (), letters: int = 8
    ) -> None:
        super().__init__()
        self._options: list[tuple[Any, str]] = []
        self._fits_contents, self._widest = False, 0
        popup = QListView()
        popup.setUniformItemSizes(True)
        self.setView(popup)
        self.setMaxVisibleItems(20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        describe(self, name, tip)
        self.set_options(options)
        self.activated.connect(self._emit_value)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def set_options(self, options: Iterable[tuple[Any, str]], icons: Iterable[QIcon] = ()) -> None:
        """(value, title) pairs, and icons for the first of them."""
        options = list(options)
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([title for _, title in options])
            for at, icon in enumerate(icons):
                self.setItemIcon(at, icon)
            self._measure()

    def fit_to_contents(self) -> None:
        """Be as wide as the longest title, within reason."""
        self._fits_contents = True
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        hint = super().sizeHint()
        if self._fits_contents:
            hint.setWidth(min(self._widest + 32, 12 * self.fontMetrics().height()))
        return hint

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint() if self._fits_contents else super().minimumSizeHint()

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self.index_of(value))

    def index_of(self, value: Any) -> int:
        return next((at for at, (own, _) in enumerate(self._options) if own == value), -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self._widest + 36, 500))
        super().showPopup()

    @property
    def shown_title(self) -> str:
        """A title that does not fit ends in an ellipsis, not in half a letter."""
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        field = QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width()
        room -= 0 if option.currentIcon.isNull() else option.iconSize.width() + 4
        return self.fontMetrics().elidedText(option.currentText, Qt.TextElideMode.ElideRight, room)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.shown_title != self.currentText():
            QToolTip.showText(event.globalPos(), tooltip(self.currentText()), self)
            return True
        return super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            # Qt keeps the old font's least size until the style changes.
            super().changeEvent(QEvent(QEvent.Type.StyleChange))
            self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        option.currentText = self.shown_title or self.placeholderText()
        with QPainter(self) as painter:
            self.style().drawComplexControl(box, option, painter, self)
            if self.currentIndex() < 0:
                muted = option.palette.placeholderText()
                option.palette.setBrush(QPalette.ColorRole.ButtonText, muted)
                painter.setPen(muted.color())
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change what passes under the pointer.

    def _measure(self) -> None:
        titles = [title for _, title in self._options[:_LONGEST_MEASURED]]
        self._widest = max(map(self.fontMetrics().horizontalAdvance, titles), default=0)
        self.updateGeometry()

    def _emit_value(self) -> None:
        self.chosen.emit(self.value)
