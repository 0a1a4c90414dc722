"""What the margin tool draws on the canvas: the user's line, its handles, and distances."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.geometry import linear_form, unit_step
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import format_number
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import Layer, as_array, as_polygon
from svm_desktop.views.canvas.geometry_layer import draw_arrow, draw_label_beyond
from svm_desktop.views.canvas.sprites import Sprite, draw_sprites
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.plots import guarded

_GRIP_PIXELS = 13
_FAR_PIXELS = 5000


@dataclass(frozen=True, eq=False)
class MarginBand:
    """In the axes' units: two points of the line, and the move from it to a margin plane."""

    ends: Floats
    wrong: Floats
    half_width: Floats | None = None
    touching: Floats = field(default_factory=lambda: np.empty((0, 2)))
    text: str = ""


@dataclass(frozen=True, eq=False)
class Ruler:
    """A labelled length. `kind` is "distance", "slack" or "origin"."""

    kind: str
    start: Floats
    end: Floats
    text: str


def _across_the_plot(layer: Layer, ends: Floats) -> Floats:
    """Two pixels far out on the line through two positions."""
    one, other = layer.frame.to_pixels(ends)
    along = (other - one) / np.hypot(*(other - one))
    middle = one + along * ((as_array(layer.rect().center()) - one) @ along)
    return middle + np.outer([-_FAR_PIXELS, _FAR_PIXELS], along)


class LinesLayer(Layer):
    lines: Floats = np.empty((0, 2, 2))

    def draw(self, painter: QPainter) -> None:
        colour = QColor(self.theme.text)
        colour.setAlphaF(0.35)
        painter.setPen(QPen(colour, 1))
        for ends in self.lines:
            painter.drawPolyline(as_polygon(_across_the_plot(self, ends)))


class BandLayer(Layer):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.frame, canvas.appearance, -15)
        self.band: MarginBand | None = None
        self._rows = canvas.rows

    def draw(self, painter: QPainter) -> None:
        band, colour = self.band, comparison_colour(self.theme)
        if band is None:
            return
        line = _across_the_plot(self, band.ends)
        if band.half_width is not None:
            aside = band.half_width * self.frame.pixels_per_unit
            aside = aside * min(1, _FAR_PIXELS / max(np.hypot(*aside), 1))
            tint = QColor(colour)
            tint.setAlphaF(0.13)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint)
            painter.drawPolygon(as_polygon(np.vstack([line + aside, line[::-1] - aside])))
            painter.setPen(QPen(colour, 1, Qt.PenStyle.DotLine))
            painter.drawPolyline(as_polygon(line + aside))
            painter.drawPolyline(as_polygon(line - aside))
        painter.setPen(QPen(colour, 2.4))
        painter.drawPolyline(as_polygon(line))
        if band.half_width is not None:
            middle = self.frame.to_pixels(np.array([0.8, 0.2]) @ band.ends)
            for side in (-1, 1):
                draw_arrow(painter, middle, middle + side * aside, colour)
            along = (line[1] - line[0]) / (2 * _FAR_PIXELS)
            draw_label_beyond(painter, middle, along, band.text, self.theme, self.rect())
        colour.setAlphaF(0.45)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for x, y in self.frame.to_pixels(band.touching[:100]).tolist():
            painter.drawEllipse(QPointF(x, y), 10, 10)
        wrong = self.frame.to_pixels(band.wrong[:2000])
        draw_sprites(painter, Sprite("wrong", radius=self._rows.radius), wrong, self.theme)


class RulerLayer(Layer):
    rulers: tuple[Ruler, ...] = ()

    def draw(self, painter: QPainter) -> None:
        theme = self.theme
        colours = {"distance": theme.accent, "slack": theme.warning, "origin": theme.text}
        for ruler in self.rulers:
            start, end = self.frame.to_pixels(np.array([ruler.start, ruler.end]))
            length = np.hypot(*(end - start))
            along = (end - start) / length if length > 0 else np.array([0.0, 1.0])
            aside = along[::-1] * [1, -1]
            # A point's distance and its slack lie on one line, so each takes a side of it.
            aside = aside * np.copysign(1, aside[0]) * (-1 if ruler.kind == "slack" else 1)
            shift = aside * (4 if ruler.kind == "slack" else 0)
            draw_arrow(painter, start + shift, end + shift, QColor(colours[ruler.kind]))
            if ruler.kind == "origin":
                painter.setPen(QPen(QColor(theme.text), 1.6))
                for arm in np.eye(2) * 7:
                    painter.drawPolyline(as_polygon(np.array([start - arm, start + arm])))
            beside = (start + end) / 2 + 5 * aside
            draw_label_beyond(painter, beside, aside, ruler.text, theme, self.rect())


class Handle(pg.GraphicsObject):
    """It takes the drag whichever mouse tool is chosen. `moved` carries a position."""

    moved = Signal(object)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.frame)
        self._canvas = canvas
        self._position: Floats | None = None
        self.setZValue(15)
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.setToolTip("Drag to move your line.")
        canvas.frame.sigRangeChanged.connect(self._follow_frame)
        canvas.frame.sigResized.connect(self._follow_frame)
        self.hide()

    def place(self, position: Floats | None) -> None:
        self._position = position
        self.setVisible(position is not None)
        self._follow_frame()

    def boundingRect(self) -> QRectF:
        return QRectF(-_GRIP_PIXELS, -_GRIP_PIXELS, 2 * _GRIP_PIXELS, 2 * _GRIP_PIXELS)

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        theme = self._canvas.appearance.theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(comparison_colour(theme), 2.4))
        painter.setBrush(QColor(theme.base))
        painter.drawEllipse(QPointF(), 8, 8)
        painter.setBrush(comparison_colour(theme))
        painter.drawEllipse(QPointF(), 2, 2)

    def hoverEvent(self, event: Any) -> None:
        if not event.isExit():
            event.acceptDrags(Qt.MouseButton.LeftButton)

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()  # Or the brush would put rows under a handle that was only tapped.

    def mouseDragEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            frame = self._canvas.frame
            pixel = self._canvas.pixel_of(event.scenePos())
            self.moved.emit(frame.to_positions(pixel.clip(0, [frame.width(), frame.height()])))

    def _follow_frame(self) -> None:
        if self._position is not None:
            self.setPos(QPointF(*self._canvas.frame.to_pixels(self._position)))


@dataclass(frozen=True)
class Distances:
    """In scaled units. The row's figures are None without a row; `slack` also if it is unused."""

    origin: float | None = None
    distance: float | None = None
    slack: float | None = None
    rulers: tuple[Ruler, ...] = ()


def measure(scene: Scene, row: int | None, with_origin: bool) -> Distances:
    """`row` is a position in the table. With w = 0 there is no boundary to measure from."""
    plane, machine, model = scene.plane, scene.machine, scene.fit.model
    assert plane is not None and machine is not None and scene.rows is not None
    step = unit_step(linear_form(model, machine, plane)[0], plane)
    if step is None:
        return Distances()
    norm, b = (
        float(np.hypot(*(step * plane.scales))) ** -1,
        model.expansions.machines[machine].intercept,
    )
    rulers = []
    if with_origin:
        origin = plane.project(np.zeros((1, 2)))[0]
        text = f"|b|/‖w‖ = {format_number(abs(b) / norm, 3)}"
        rulers.append(Ruler("origin", origin, origin - b * step, text))
    if row is None:
        return Distances(abs(b) / norm, rulers=tuple(rulers))
    at, f, slack = scene.positions[row], float(scene.rows.f[row]), float(scene.rows.slack[row])
    text = f"|f|/‖w‖ = {format_number(abs(f) / norm, 3)}"
    rulers.append(Ruler("distance", at, at - f * step, text))
    if slack > 0:
        side = model.strategy.signs[scene.fit.dataset.target[row], machine]
        rulers.append(Ruler("slack", at, at + (side - f) * step, f"ξ = {format_number(slack, 3)}"))
    return Distances(
        abs(b) / norm, abs(f) / norm, None if np.isnan(slack) else slack, tuple(rulers)
    )
