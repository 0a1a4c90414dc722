"""The marks on the heatmap and the curve, and the key that names them."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from svm_desktop.views.canvas.legend import Legend
from svm_desktop.views.class_styles import class_marker
from svm_desktop.views.plots import guarded

# The colour scale is the same in both themes, and so are the marks that must read on all of it.
DARK, LIGHT, NEAR_BEST = QColor("#14171c"), QColor("#ffffff"), QColor("#d81b60")
MODEL_LINE = QPen(QColor("#8b929c"), 1.5, Qt.PenStyle.DashLine)
_MIDDLE = QColor("#21918c")
_STAR = 5
_HATCH_GAP = 5

MARK_NAMES = {
    "best": "best",
    "model": "current model",
    "model_line": "current model",
    "finer": "finer search",
    "near": "within one standard error",
    "stalled": "not converged",
    "failed": "failed",
}


def draw_mark(painter: QPainter, kind: str, at: QPointF) -> None:
    """One of MARK_NAMES."""
    painter.save()
    painter.translate(at)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    swatch = QRectF(-5.5, -5.5, 11, 11)
    if kind == "best":
        painter.setPen(QPen(DARK, 1.2))
        painter.setBrush(LIGHT)
        painter.drawPath(class_marker(_STAR, 5.2))
    elif kind == "model":
        for pen in outlined(1.5):
            painter.setPen(pen)
            painter.drawLines([QLineF(-5, 0, 5, 0), QLineF(0, -5, 0, 5)])
    elif kind == "model_line":
        painter.setPen(MODEL_LINE)
        painter.drawLine(QLineF(0, -7, 0, 7))
    elif kind == "near":
        painter.setPen(QPen(NEAR_BEST, 2))
        painter.drawRect(swatch)
    elif kind == "finer":
        draw_dot(painter, QPointF(), 4, _MIDDLE, near_best=False)
    elif kind == "stalled":
        painter.fillRect(swatch, _MIDDLE)
        hatch(painter, swatch)
    else:
        painter.setPen(QPen(QColor("#8b929c"), 1.5))
        painter.drawLines([QLineF(-3, -3, 3, 3), QLineF(-3, 3, 3, -3)])
    painter.restore()


def draw_dot(painter: QPainter, at: QPointF, radius: float, fill: QColor, near_best: bool) -> None:
    """A cell of a finer grid. Its rim parts it from a rectangle of the same colour."""
    rim = QColor(DARK if fill.lightnessF() > 0.4 else LIGHT)
    rim.setAlphaF(0.6)
    painter.setPen(QPen(NEAR_BEST, 1.4) if near_best else QPen(rim, 0.8))
    painter.setBrush(fill)
    painter.drawEllipse(at, radius, radius)


def outlined(width: float) -> list[QPen]:
    """Drawn one after the other, a light line with dark edges."""
    mitre = Qt.PenJoinStyle.MiterJoin
    return [QPen(DARK, width + 2, j=mitre), QPen(LIGHT, width, j=mitre)]


def hatch(painter: QPainter, box: QRectF) -> None:
    """Lines rather than a pattern brush, which would not scale into a figure."""
    left, right, top, bottom = box.left(), box.right(), box.top(), box.bottom()
    first = np.ceil((left + top) / _HATCH_GAP) * _HATCH_GAP
    lines = []
    for total in np.arange(first, right + bottom, _HATCH_GAP):
        low, high = max(left, total - bottom), min(right, total - top)
        lines.append(QLineF(low, total - low, high, total - high))
    for pen in (QPen(QColor(0, 0, 0, 90), 2), QPen(QColor(255, 255, 255, 200), 1)):
        painter.setPen(pen)
        painter.drawLines(lines)


class MarkKey(Legend):
    """A legend whose sprites name MARK_NAMES."""

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        drop = QFontMetricsF(self.font()).capHeight() / 2
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        painter.setPen(QColor(self._appearance.theme.text))
        for box, sprite, text in self._placed:
            at = QPointF(box.left(), box.center().y())
            if sprite is not None:
                draw_mark(painter, sprite.kind, at + QPointF(7, 0))
            painter.drawText(at + QPointF(18, drop), text)
