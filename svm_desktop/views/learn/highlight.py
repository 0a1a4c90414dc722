"""Pointing things out on the canvas."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.contracts.arrays import Floats
from svm_desktop.views.canvas.frame import Layer
from svm_desktop.views.canvas.text_labels import draw_label, free_place
from svm_desktop.views.theme import Theme

HIGHLIGHTER = "#ffd21f"


def comparison_colour(theme: Theme) -> QColor:
    """For a line that competes with the model's: unlike that, and unlike the first classes."""
    return QColor("#c792ff" if theme.dark else "#8a2be2")


class HighlightLayer(Layer):
    """Rings and names a few rows, each given as (position, text)."""

    highlighted: tuple[tuple[Floats, str], ...] = ()

    def show_points(self, *highlighted: tuple[Floats, str]) -> None:
        self.highlighted = highlighted
        self.update()

    def draw(self, painter: QPainter) -> None:
        glow = QColor(HIGHLIGHTER)
        glow.setAlphaF(0.85)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        taken: list[QRectF] = []
        for position, text in self.highlighted:
            centre = QPointF(*self.frame.to_pixels(position))
            for colour, width, radius in ((glow, 5, 11.5), (QColor(self.theme.text), 1.2, 14.5)):
                painter.setPen(QPen(colour, width))
                painter.drawEllipse(centre, radius, radius)
            above = centre.y() > 45
            half = painter.fontMetrics().horizontalAdvance(text) / 2 + 4
            x = min(max(centre.x(), half), self.rect().width() - half)
            size = QSizeF(2 * half, painter.fontMetrics().height() + 2)
            place = free_place(taken, QPointF(x, centre.y() + (-26 if above else 26)), size, above)
            draw_label(painter, place, text, self.theme)
