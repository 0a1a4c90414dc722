"""The tabs within a page."""

from __future__ import annotations

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QTabBar

_UNDERLINE = 2


class TabBar(QTabBar):
    """The current tab is underlined, since in the dark theme Fusion hardly sets it apart."""

    def __init__(self) -> None:
        super().__init__(documentMode=True, expanding=False)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        box = self.tabRect(self.currentIndex())
        with QPainter(self) as painter:
            underline = box.adjusted(1, box.height() - _UNDERLINE, -1, 0)
            painter.fillRect(underline, self.palette().highlight())
