"""A lesson or a tool as a button with a picture, and the grid in which such cards stand."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QLabel, QWidget

from svm_desktop.contracts.resources import resource_path
from svm_desktop.views.theme import LIGHT, Appearance, Theme, mix
from svm_desktop.views.widgets.layouts import STRETCH, vbox
from svm_desktop.views.widgets.text import describe, emphasise, plain_label, shortened

_PICTURE_SHAPE = 9 / 16
_NARROWEST_LINES, _MOST_COLUMNS = 10.5, 7
_LONGEST_TITLE, _LONGEST_SUMMARY = 60, 130
_PAD, _GAP, _CORNER, _BAR = 8, 10, 6, 3
_THEMED = ("base", "text", "muted", "accent", "danger")


def picture_named(name: str) -> Path:
    own = resource_path("cards", f"{name}.svg")
    return own if own.is_file() else resource_path("cards", "default.svg")


@lru_cache(maxsize=128)
def _renderer(picture: Path, theme: Theme) -> QSvgRenderer:
    """A picture is drawn in the light theme's colours, which give way to this theme's."""
    swaps = {getattr(LIGHT, role): getattr(theme, role) for role in _THEMED}
    try:
        source = picture.read_text("utf-8")
    except (OSError, UnicodeError):
        source = ""
    renderer = QSvgRenderer(re.sub("|".join(swaps), lambda at: swaps[at[0]], source).encode())
    if not renderer.isValid() and picture != picture_named("default"):
        return _renderer(picture_named("default"), theme)
    renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
    return renderer


class Card(QAbstractButton):
    def __init__(self, title: str, summary: str, picture: Path, appearance: Appearance) -> None:
        super().__init__()
        self.picture, self._appearance = picture, appearance
        self._share, self._is_next = 0.0, False
        heading = plain_label(shortened(title, _LONGEST_TITLE), wrap=True)
        below = plain_label(shortened(summary, _LONGEST_SUMMARY), muted=True, wrap=True)
        self.status = plain_label(wrap=True)
        self.status.setForegroundRole(self.palette().ColorRole.Link)
        self.status.hide()
        emphasise(heading)
        emphasise(self.status)
        self._lines = vbox(heading, below, STRETCH, self.status, parent=self, spacing=2)
        for label in self.findChildren(QLabel):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
        describe(self, title, summary * (len(summary) > _LONGEST_SUMMARY))
        self.setAccessibleDescription(summary)
        self.setSizePolicy(heading.sizePolicy())
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_progress(self, status: str, share: float, is_next: bool) -> None:
        self._share, self._is_next = share, is_next
        self.status.setText(status)
        self.status.show()
        self.update()

    def set_width(self, width: int) -> None:
        self._lines.setContentsMargins(_PAD, round(width * _PICTURE_SHAPE) + _PAD, _PAD, _PAD - 2)

    def sizeHint(self) -> QSize:
        return self._lines.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, outline = self._appearance.theme, QPainterPath()
        outline.addRoundedRect(self.rect().toRectF().adjusted(1, 1, -1, -1), _CORNER, _CORNER)
        picture = QRectF(0, 0, self.width(), self._lines.contentsMargins().top() - _PAD)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outline, mix(theme.base, theme.accent, 0.1 * self.underMouse()))
            painter.save()
            painter.setClipPath(outline)
            painter.setClipRect(picture, Qt.ClipOperation.IntersectClip)
            _renderer(self.picture, theme).render(painter, picture)
            painter.restore()
            foot = QRect(1, round(picture.bottom()), self.width() - 2, 1)
            painter.fillRect(foot, theme.border)
            painter.fillRect(1, foot.top(), round(foot.width() * self._share), _BAR, theme.accent)
            is_lit = self.hasFocus() or self._is_next or self.underMouse()
            edge = QColor(theme.accent if is_lit else theme.border)
            painter.strokePath(outline, QPen(edge, 2.5 if self.hasFocus() else 1.2))


class CardGrid(QWidget):
    """As many columns as there is room for at the present size of text."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.entries: list[Card] = []
        self._appearance = appearance
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(_GAP)

    def add(self, title: str, summary: str, picture: Path, run: Callable[[], object]) -> Card:
        card = Card(title, summary, picture, self._appearance)
        card.clicked.connect(lambda: run())
        self.entries.append(card)
        self._grid.addWidget(card)
        card.show()
        return card

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.arrange()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.arrange()

    def arrange(self) -> None:
        room, narrowest = self.width() + _GAP, _NARROWEST_LINES * self.fontMetrics().height()
        columns = max(1, min(int(room / (narrowest + _GAP)), _MOST_COLUMNS))
        for column in range(_MOST_COLUMNS):
            self._grid.setColumnStretch(column, int(column < columns))
        for at, card in enumerate(self.entries):
            card.set_width(room // columns - _GAP)
            self._grid.addWidget(card, *divmod(at, columns))
