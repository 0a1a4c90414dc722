"""A chart that a tool paints itself, in pixels, between fixed axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.views.canvas.frame import FixedFrame, Frame, Layer, Ranges, as_array, as_polygon
from svm_desktop.views.canvas.geometry_layer import draw_label_beyond
from svm_desktop.views.canvas.sprites import Sprite, draw_sprites
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.text import tooltip

_MOST_MARKERS = 2000
_REACH_PIXELS = 12


class CallbackLayer(Layer):
    def __init__(
        self, frame: Frame, appearance: Appearance, depth: int, draw: Callable[[QPainter], None]
    ) -> None:
        super().__init__(frame, appearance, depth)
        self._draw = draw

    def draw(self, painter: QPainter) -> None:
        self._draw(painter)


class PaintedChart(Plot):
    """`picked` carries the position that was clicked or dragged to, in the axes' units."""

    picked = Signal(object)

    def __init__(self, name: str, tip: str, appearance: Appearance) -> None:
        frame = FixedFrame()
        super().__init__(name, appearance, viewBox=frame)
        self.frame, self.layer = frame, CallbackLayer(frame, appearance, 0, self.draw)
        self.setToolTip(tooltip(tip))
        self.setMinimumSize(150, 110)
        self.plotItem.layout.setContentsMargins(2, 8, 8, 2)
        for signal in (frame.clicked, frame.dragged):
            signal.connect(self._pick)
        for signal in (frame.sigRangeChanged, frame.sigResized, appearance.changed):
            signal.connect(self._fit_left_axis)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def sizeHint(self) -> Any:
        return self.minimumSize()

    def set_ranges(self, ranges: Ranges) -> None:
        self.frame.set_ranges(ranges)
        self._fit_left_axis()

    def left_labels(self) -> list[str]:
        axis, (_, _, bottom, top) = self.getAxis("left"), self.frame.ranges
        levels = axis.tickValues(bottom, top, max(self.frame.height(), 50))
        return [text for step, ticks in levels[:2] for text in axis.tickStrings(ticks, 1, step)]

    def stroke(self, painter: QPainter, positions: Any, pen: QPen) -> None:
        painter.setPen(pen)
        painter.drawPolyline(as_polygon(self.frame.to_pixels(np.asarray(positions, dtype=float))))

    def label(self, painter: QPainter, position: Any, direction: Any, text: str) -> None:
        """Beside a position, in a `direction` on the screen."""
        pixel = self.frame.to_pixels(np.asarray(position, dtype=float))
        way = np.asarray(direction) / np.hypot(*direction)
        draw_label_beyond(
            painter, pixel + 3 * way, way, text, self.appearance.theme, self.frame.rect()
        )

    def _fit_left_axis(self, *_: object) -> None:
        """pyqtgraph's own width leaves too little for the title beside the numbers."""
        metrics, axis = self.fontMetrics(), self.getAxis("left")
        widest = max(map(metrics.horizontalAdvance, ["0.0", *self.left_labels()]))
        width = widest + metrics.height() * (1.8 if self.axis_titles[1] else 0.7)
        # It only grows, since a narrower axis changes the ticks of a chart with equal axes.
        if width > (axis.fixedWidth or 0):
            axis.setWidth(width)

    def _pick(self, event: Any) -> None:
        self.picked.emit(self.frame.to_positions(as_array(event.pos())))


class PointChart(PaintedChart):
    """It shows the canvas's points at other `positions`. `chosen` carries the ids clicked on."""

    chosen = Signal(object)

    def __init__(self, name: str, tip: str, appearance: Appearance) -> None:
        super().__init__(name, tip, appearance)
        none = np.empty(0, dtype=np.intp)
        self.show_points(np.empty((0, 2)), none, none, none)
        self.picked.connect(self._choose)

    def show_points(self, positions: Floats, ids: Ints, colours: Ints, selection: Ints) -> None:
        self.positions, self.ids, self._colours = positions, ids, colours
        self.selected = np.flatnonzero(np.isin(ids, selection))
        self.layer.update()

    def draw_band(self, painter: QPainter, left: float, right: float) -> None:
        """As on the canvas: between dashed edges, with the boundary in the middle."""
        theme, (_, _, bottom, top) = self.appearance.theme, self.frame.ranges
        corners = self.frame.to_pixels(np.array([[left, top], [right, bottom]])).clip(-1e5, 1e5)
        painter.fillRect(
            QRectF(QPointF(*corners[0]), QPointF(*corners[1])), mix(theme.base, theme.text, 0.06)
        )
        edge = QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine)
        for at, pen in (
            (left, edge),
            (right, edge),
            ((left + right) / 2, QPen(QColor(theme.text))),
        ):
            self.stroke(painter, [(at, bottom), (at, top)], pen)

    def draw_points(self, painter: QPainter) -> None:
        theme, pixels = self.appearance.theme, self.frame.to_pixels(self.positions).clip(-1e5, 1e5)
        some = np.arange(0, len(pixels), len(pixels) // _MOST_MARKERS + 1)
        selected = self.selected[:_MOST_MARKERS]
        draw_sprites(painter, Sprite("selected"), pixels[selected], theme)
        for shown in (some, selected):
            draw_sprites(painter, Sprite("row"), pixels[shown], theme, self._colours[shown])

    def _choose(self, position: Floats) -> None:
        gaps = np.hypot(*((self.positions - position) * self.frame.pixels_per_unit).T)
        nearest = np.argsort(gaps)[:1]
        self.chosen.emit(self.ids[nearest[gaps[nearest] <= _REACH_PIXELS]])
