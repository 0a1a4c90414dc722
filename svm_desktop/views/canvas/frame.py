"""The plotting area, the ranges of its axes, and the base of the layers painted in its pixels."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QPainter, QPolygonF

from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.contracts.arrays import Floats
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings
from svm_desktop.views.plots import guarded
from svm_desktop.views.theme import Appearance, Theme

Ranges = tuple[float, float, float, float]
FARTHEST = 1e303
_FARTHEST_PIXEL = 1e100  # A wild row is far off the screen, but distances to it stay finite.
_ZOOM_PER_NOTCH = 0.74
_FINEST_SHARE = 1e-13
_POINTS_PER_PIECE = 24
_EMPTY_PLANE = (0.0, 100.0, 0.0, 100.0)
_PADDING, _PADDING_OF_FEW = 0.07, 0.12
_FEW_POINTS = 60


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
    def grid(self) -> PixelGrid:
        """A cell for each pixel."""
        return PixelGrid(*self.ranges, round(self.width()), round(self.height()))

    @property
    def pixels_per_unit(self) -> Floats:
        """Negative for y, since pixels count downwards."""
        left, right, bottom, top = self.ranges
        size = np.maximum([self.width(), self.height()], 1.0)
        return size / [right - left, bottom - top]

    def set_ranges(self, ranges: Ranges) -> None:
        self.setRange(xRange=ranges[:2], yRange=ranges[2:], padding=0)

    def to_pixels(self, positions: Floats) -> Floats:
        left, _, _, top = self.ranges
        with np.errstate(over="ignore"):
            pixels = (positions - [left, top]) * self.pixels_per_unit
        return pixels.clip(-_FARTHEST_PIXEL, _FARTHEST_PIXEL, out=pixels)

    def to_positions(self, pixels: Floats) -> Floats:
        left, _, _, top = self.ranges
        return pixels / self.pixels_per_unit + [left, top]

    def pan(self, pixels: Floats) -> None:
        self.translateBy(t=(-pixels / self.pixels_per_unit).tolist())

    def zoom(self, factors: Floats | float, pixel: Floats | None = None) -> None:
        """About a pixel, or the middle. It stops where floats could not tell the pixels apart."""
        ends = np.reshape(self.ranges, (2, 2)).T
        centre = ends.mean(axis=0) if pixel is None else self.to_positions(pixel)
        low, high = ends = (centre + (ends - centre) * factors).clip(-FARTHEST, FARTHEST)
        if (high - low > np.maximum(np.abs(centre) * _FINEST_SHARE, 1 / FARTHEST)).all():
            self.set_ranges(tuple(ends.T.ravel().tolist()))

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        """Over an axis, along that one alone."""
        event.accept()
        notches = np.clip(event.delta() / 120, -10, 10) * (1 if axis is None else np.eye(2)[axis])
        self.zoom(_ZOOM_PER_NOTCH**notches, as_array(self.mapFromScene(event.scenePos())))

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


class FixedFrame(Frame):
    """Its picture always fills it, so it neither pans nor zooms."""

    def pan(self, pixels: Floats) -> None:
        pass

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        event.ignore()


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

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.draw(painter)

    def draw_segments(self, painter: QPainter, segments: Floats) -> None:
        """`segments` is (lines, 2, 2): the two ends of each line, in the axes' units."""
        ends = self.frame.to_pixels(segments).clip(-1e5, 1e5).reshape(-1, 4)
        if len(ends):
            painter.drawLines([QLineF(*line) for line in ends.tolist()])

    def _cover_frame(self) -> None:
        self.setGeometry(self.frame.rect())

    def _repaint(self) -> None:
        self.update()


def as_array(point: QPointF) -> Floats:
    return np.array([point.x(), point.y()])


def draw_wide_line(painter: QPainter, pixels: Floats) -> None:
    """In pieces: Qt fills a wide line as one shape, at a cost that grows faster than its length."""
    for start in range(0, len(pixels) - 1, _POINTS_PER_PIECE):
        painter.drawPolyline(as_polygon(pixels[start : start + _POINTS_PER_PIECE + 1]))


def as_polygon(pixels: Floats) -> QPolygonF:
    polygon = pg.functions.create_qpolygonf(len(pixels))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = pixels.clip(-1e5, 1e5)
    return polygon


def axes_of(view: ViewSettings, project: Project) -> tuple[object, ...]:
    """Axes stay where the user left them for as long as this stays the same."""
    task = project.settings.task
    if view.along_columns:
        names = view.columns(project)
        columns = [
            project.column(name) for name in names if name is not None and name in project.table
        ]
        return (
            task,
            *names,
            *(c.dtype.kind in "biuf" or f"{c.nunique()} words" for c in columns),
        )
    settings = project.settings
    space = (
        task,
        settings.normal_class,
        view.kind,
        project.roles.features,
        settings.scaling,
        settings.steps,
    )
    if view.kind == "margin":
        return (*space, view.machine, project.roles.label)
    return (*space, view.components)


def ranges_around(positions: Floats, view: ViewSettings, also: Floats | None = None) -> Ranges:
    """`also` are further positions to keep in view. By default a margin view keeps its margin."""
    placed = positions[np.isfinite(positions).all(axis=1)].clip(-FARTHEST, FARTHEST)
    if not len(placed):
        return _EMPTY_PLANE
    low, high = placed.min(axis=0), placed.max(axis=0)
    if also is not None:
        low, high = np.fmin.reduce([low, *also]), np.fmax.reduce([high, *also])
    elif view.kind == "margin":
        low[0], high[0] = min(low[0], -1.3), max(high[0], 1.3)
    flat = high - low <= 1e-12 * np.abs(high)
    share = _PADDING_OF_FEW if len(placed) <= _FEW_POINTS else _PADDING
    padding = np.where(flat, np.maximum(np.abs(high) / 10, 1), (high - low) * share)
    (left, bottom), (right, top) = (low - padding).tolist(), (high + padding).tolist()
    return left, right, bottom, top
