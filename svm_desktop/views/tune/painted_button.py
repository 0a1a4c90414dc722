"""A button that paints its own content and shows whether it is the chosen one."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from svm_desktop.views.theme import Appearance, Theme


class PaintedButton(QAbstractButton):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.chosen = False
        self._appearance = appearance
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def theme(self) -> Theme:
        return self._appearance.theme

    def show_chosen(self, chosen: bool) -> None:
        self.chosen = chosen
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, area = self.theme, QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5)
        lit = self.chosen or self.hasFocus() or (self.underMouse() and self.isEnabled())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            painter.setBrush(QColor(theme.base))
            painter.setPen(QColor(theme.border))
            painter.drawRect(area)
            self.draw(painter, area.adjusted(0.5, 0.5, -0.5, -0.5))
            if lit:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(QPen(QColor(theme.accent), 3 if self.chosen else 2))
                painter.drawRect(area)
