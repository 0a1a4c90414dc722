"""The pages' tabs, drawn flat so that they can stand in the toolbar."""

from __future__ import annotations

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QStyle, QStyleOptionTab, QTabBar

from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.text import emphasise

_UNDERLINE = 3


class PageTabs(QTabBar):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__(expanding=False, drawBase=False, usesScrollButtons=False)
        self._appearance = appearance
        self.setAccessibleName("Pages")
        emphasise(self)
        appearance.changed.connect(self.update)

    def tabSizeHint(self, index: int) -> QSize:
        metrics = self.fontMetrics()
        line = metrics.height()
        return QSize(metrics.horizontalAdvance(self.tabText(index)) + 2 * line, 2 * line)

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index) - QSize(self.fontMetrics().height(), 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, option, state = self._appearance.theme, QStyleOptionTab(), QStyle.StateFlag
        with QPainter(self) as painter:
            for at in range(self.count()):
                self.initStyleOption(option, at)
                box, current = QRectF(option.rect), at == self.currentIndex()
                if current:
                    painter.fillRect(box, mix(theme.window, theme.accent, 0.14))
                    underline = box.adjusted(0, box.height() - _UNDERLINE, 0, 0)
                    painter.fillRect(underline, QColor(theme.accent))
                elif option.state & state.State_MouseOver:
                    painter.fillRect(box, mix(theme.window, theme.text, 0.07))
                painter.setPen(QColor(theme.text if current else theme.muted))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.tabText(at))
                by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
                if current and self.hasFocus() and by_keyboard:
                    painter.setPen(QColor(theme.accent))
                    painter.drawRect(box.adjusted(0, 0, -1, -1))
