"""The plotting area, and the base of the layers that are painted in its pixels."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QPainter, QPolygonF

from svm_desktop.contracts.arrays import Floats
from svm_desktop.views.theme import Appearance, Theme

Ranges = tuple[float, float, float, float]


class Frame(pg.ViewBox):
    """The wheel zooms and the middle or right button pans; the left button is passed on."""

    clicked = Signal(object)
    dragged = Signal(object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.disableAutoRange()

    @property
    def ranges(self) -> Ranges:
        (left, right), (bottom, top) = self.viewRange()
        return float(left), float(right), float(bottom), float(top)

    @property
    def pixels_per_unit(self) -> Floats:
        """Negative for y, since pixels count downwards."""
        left, right, bottom, top = self.ranges
        size = np.maximum([self.width(), self.height()], 1.0)
        return size / [right - left, bottom - top]

    def look_at(self, ranges: Ranges) -> None:
        self.setRange(xRange=ranges[:2], yRange=ranges[2:], padding=0)

    def to_pixels(self, positions: Floats) -> Floats:
        left, _, _, top = self.ranges
        return (positions - [left, top]) * self.pixels_per_unit

    def to_positions(self, pixels: Floats) -> Floats:
        left, _, _, top = self.ranges
        return pixels / self.pixels_per_unit + [left, top]

    def pan(self, pixels: Floats) -> None:
        self.translateBy(t=(-pixels / self.pixels_per_unit).tolist())

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        self.clicked.emit(event)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if axis is None and event.button() == Qt.MouseButton.LeftButton:
            self.dragged.emit(event)
        else:
            shift = as_array(event.pos() - event.lastPos())
            self.pan(shift if axis is None else shift * np.eye(2)[axis])


class Layer(pg.GraphicsWidget):
    """Painted in the frame's pixels with ordinary pens, so that it scales well into a figure.

    Items added to the plot in the usual way, in data units, have a depth of 0.
    """

    def __init__(self, frame: Frame, appearance: Appearance, depth: int) -> None:
        super().__init__(frame)
        self.frame = frame
        self._appearance = appearance
        self.setZValue(depth)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        frame.sigResized.connect(self._cover_frame)
        frame.sigRangeChanged.connect(self._repaint)
        appearance.changed.connect(self._repaint)
        self._cover_frame()

    @property
    def theme(self) -> Theme:
        return self._appearance.theme

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.save()
        try:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)
        finally:
            painter.restore()

    def _cover_frame(self) -> None:
        self.setGeometry(self.frame.rect())

    def _repaint(self) -> None:
        self.update()


def as_array(point: QPointF) -> Floats:
    return np.array([point.x(), point.y()])


def as_polygon(pixels: Floats) -> QPolygonF:
    polygon = pg.functions.create_qpolygonf(len(pixels))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = pixels.clip(-1e5, 1e5)
    return polygon
