"""Text on top of a plot: labels, and the status of an out-of-date picture."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from svm_desktop.contracts.arrays import Floats
from svm_desktop.views.canvas.frame import Frame, Layer
from svm_desktop.views.theme import Appearance, Theme

_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
_ROWS_AVOIDED = 5000
_MARKER_PIXELS = 9


def draw_label(
    painter: QPainter, centre: QPointF, text: str, theme: Theme, width: float = 400, pad: float = 2
) -> QRectF:
    """Text on a patch of the background colour, so that it reads over any map. Returns its box."""
    box = QFontMetricsF(painter.font()).boundingRect(QRectF(0, 0, width, 0), _CENTRED, text)
    box = box.adjusted(-1, 0, 1, 0)
    box.moveCenter(centre)
    background = QColor(theme.base)
    background.setAlphaF(0.85)
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(background)
    painter.drawRoundedRect(box.adjusted(-pad, -pad / 2, pad, pad / 2), 3, 3)
    painter.setPen(QColor(theme.text))
    painter.drawText(box, _CENTRED, text)
    painter.restore()
    return box


def free_place(taken: list[QRectF], centre: QPointF, size: QSizeF, upwards: bool) -> QPointF:
    """A label's `centre`, moved up or down until it covers none of `taken`, which it then joins."""
    box = QRectF(QPointF(), size)
    box.moveCenter(centre)
    for other in sorted(taken, key=QRectF.top, reverse=upwards):
        if box.intersects(other):
            box.moveTop(other.top() - size.height() if upwards else other.bottom())
    taken.append(box)
    return box.center()


def draw_label_clear_of(
    painter: QPainter, places: Floats, text: str, theme: Theme, rows: Floats
) -> None:
    """At the first of these `places` where it hides the fewest `rows`. Both are in pixels."""
    metrics = painter.fontMetrics()
    reach = np.array([metrics.horizontalAdvance(text), metrics.height()]) / 2 + _MARKER_PIXELS
    gaps = np.abs(places[:, None] - rows[:: len(rows) // _ROWS_AVOIDED + 1])
    hidden = (gaps < reach).all(axis=2).sum(axis=1)
    draw_label(painter, QPointF(*places[hidden.argmin()]), text, theme)


def draw_note(
    painter: QPainter, area: QRectF, text: str, theme: Theme, rows: Floats | None = None
) -> None:
    """Small print about the picture itself, at the top left of the plot.

    Given the pixels of `rows`, it goes along the foot instead, where it hides the fewest.
    """
    font = painter.font()
    font.setPointSizeF(font.pointSizeF() * 0.85)
    painter.save()
    painter.setFont(font)
    width = area.width() - 8
    box = QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), _CENTRED, text)
    centre = QPointF(box.width() / 2 + 4, box.height() / 2 + 2)
    if rows is not None:
        y, places = (
            area.height() - centre.y(),
            np.linspace(area.width() - centre.x(), centre.x(), 9),
        )
        across, down = rows[:: len(rows) // _ROWS_AVOIDED + 1].T
        level = across[np.abs(down - y) < box.height()]
        centre = QPointF(min(places, key=lambda x: (np.abs(level - x) < centre.x()).sum()), y)
    draw_label(painter, centre, text, theme, width)
    painter.restore()


class StatusLayer(Layer):
    """Fades an out-of-date picture, and says what to do about it or about an empty one."""

    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -20)
        self.faded = False
        self.caption = _Caption(frame, appearance, 30)

    def show_state(self, faded: bool, text: str) -> None:
        if (faded, text) != (self.faded, self.caption.text):
            self.faded, self.caption.text = faded, text
            self.update()

    def draw(self, painter: QPainter) -> None:
        if self.faded:
            background = QColor(self.theme.base)
            background.setAlphaF(0.65)
            painter.fillRect(self.rect(), background)


class _Caption(Layer):
    text = ""

    def draw(self, painter: QPainter) -> None:
        if self.text:
            area = self.rect()
            centre = QPointF(area.center().x(), 2.2 * painter.fontMetrics().height())
            draw_label(painter, centre, self.text, self.theme, area.width() - 40, pad=10)
