"""A paint device that records what is painted on it, as the commands of a Drawing."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QBrush,
    QFont,
    QGradient,
    QImage,
    QLinearGradient,
    QPaintDevice,
    QPaintEngine,
    QPaintEngineState,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
    QTextItem,
    QTransform,
)
from shiboken6 import getCppPointer

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.views.exporting.drawing import (
    FONT_PIXELS,
    ClipGroup,
    DrawCommand,
    DrawImage,
    DrawMarkers,
    DrawPath,
    DrawText,
    printable,
)

_CRISP_DOTS_PER_UNIT = 3
_MOST_DOTS = 4000
_MARKER_REACH = 20
_Dirty = QPaintEngine.DirtyFlag


class Recorder(QPaintDevice):
    def __init__(self, size: QSize) -> None:
        super().__init__()
        self._measures = QImage(size, QImage.Format.Format_Mono)  # It has the screen's resolution.
        self._engine = _Engine(QRectF(self._measures.rect()), self._measures.logicalDpiY())

    @property
    def groups(self) -> list[ClipGroup]:
        return self._engine.groups

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        return self._measures.metric(metric)


class _Engine(QPaintEngine):
    """Qt turns lines, rectangles and ellipses into the paths and polygons that arrive here."""

    def __init__(self, page: QRectF, dots_per_inch: int) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.groups: list[ClipGroup] = []
        self._dots_per_point = dots_per_inch / 72
        self._page = QPainterPath()
        self._page.addRect(page)
        self._clip = self._page
        self._marker: list[DrawPath] | None = None

    def draw_markers(
        self, markers: Sequence[Callable[[], None]], choices: Ints, positions: Floats
    ) -> None:
        """Each of `markers` paints about the origin, and is recorded once for all its positions."""
        shapes: list[list[DrawPath]] = [[] for _ in markers]
        try:
            for draw, own in zip(markers, shapes, strict=True):
                self._marker = own
                draw()
        finally:
            self._marker = None
        to_page = self.painter().deviceTransform()
        shifts = positions @ [[to_page.m11(), to_page.m12()], [to_page.m21(), to_page.m22()]]
        clip = self._current_clip().boundingRect().translated(-to_page.dx(), -to_page.dy())
        beyond = abs(shifts - clip.center().toTuple()) - [clip.width() / 2, clip.height() / 2]
        seen = (beyond < _MARKER_REACH).all(axis=1)
        self._add(DrawMarkers(shapes, choices[seen].tolist(), shifts[seen].tolist()))

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, state: QPaintEngineState) -> None:
        changes = state.state()
        if _Dirty.DirtyClipPath in changes:
            outline = state.clipPath()
        elif _Dirty.DirtyClipRegion in changes:
            outline = QPainterPath()
            outline.addRegion(state.clipRegion())
        else:
            return
        operation = state.clipOperation()
        if operation != Qt.ClipOperation.IntersectClip:
            self._clip = self._page
        if operation != Qt.ClipOperation.NoClip:
            self._clip = self._clip.intersected(state.transform().map(outline))

    def drawPath(self, path: QPainterPath) -> None:
        self._add_shape(path, self.painter().brush())

    def drawPolygon(self, points: Any, *rest: Any) -> None:
        *count, mode = rest
        if count:  # PySide6 6.8 passes the C++ array as its first point and its length.
            pairs = (ctypes.c_double * 2 * count[0]).from_address(getCppPointer(points)[0])
            points = [QPointF(x, y) for x, y in pairs]
        path = QPainterPath()
        path.addPolygon(QPolygonF([QPointF(point) for point in points]))
        if mode == QPaintEngine.PolygonDrawMode.PolylineMode:
            self._add_shape(path, QBrush())
            return
        if mode == QPaintEngine.PolygonDrawMode.WindingMode:
            path.setFillRule(Qt.FillRule.WindingFill)
        path.closeSubpath()
        self.drawPath(path)

    def drawTextItem(self, at: QPointF, item: QTextItem) -> None:  # type: ignore[override]
        painter, font = self.painter(), QFont(item.font())
        pixels = max(font.pixelSize(), font.pointSizeF() * self._dots_per_point)
        font.setPixelSize(FONT_PIXELS)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        shrink = pixels / FONT_PIXELS
        placement = QTransform(shrink, 0, 0, shrink, at.x(), at.y()) * painter.deviceTransform()
        if text := printable(item.text()).rstrip():
            self._add(DrawText(text, font, painter.pen().color(), placement))

    def drawPixmap(self, target: QRectF, pixmap: QPixmap, source: QRectF) -> None:  # type: ignore[override]
        self.drawImage(target, pixmap.toImage(), source)

    def drawImage(self, target: QRectF, image: QImage, source: QRectF, *_: object) -> None:  # type: ignore[override]
        if source.isEmpty() or target.isNull():
            return
        painter = self.painter()
        placement = (
            QTransform.fromTranslate(-source.x(), -source.y())
            * QTransform.fromScale(
                target.width() / source.width(), target.height() / source.height()
            )
            * QTransform.fromTranslate(target.x(), target.y())
            * painter.deviceTransform()
        )
        seen = placement.inverted()[0].mapRect(self._current_clip().boundingRect())
        part = seen.intersected(source).toAlignedRect().intersected(image.rect())
        if not part.isEmpty():
            smooth = painter.testRenderHint(painter.RenderHint.SmoothPixmapTransform)
            self._add(_bitmap(image, part, placement, smooth))

    def _add_shape(self, path: QPainterPath, brush: QBrush) -> None:
        painter = self.painter()
        to_page, pen = painter.deviceTransform(), QPen(painter.pen())
        if pen.isCosmetic():
            pen.setWidthF(pen.widthF() or 1)
            pen.setCosmetic(False)
        else:
            pen.setWidthF(pen.widthF() * math.sqrt(abs(to_page.determinant())))
        placed, reach = to_page.map(path), pen.widthF()
        extent = placed.controlPointRect().adjusted(-reach, -reach, reach, reach)
        shape = DrawPath(placed, pen, _placed_brush(brush, to_page))
        if self._marker is not None:
            self._marker.append(shape)
        elif extent.intersects(self._current_clip().boundingRect()):
            self._add(shape)

    def _current_clip(self) -> QPainterPath:
        return self._clip if self.painter().hasClipping() else self._page

    def _add(self, command: DrawCommand) -> None:
        clip, opacity = self._current_clip(), self.painter().opacity()
        if clip.isEmpty():
            return
        if not self.groups or (self.groups[-1].clip, self.groups[-1].opacity) != (clip, opacity):
            self.groups.append(ClipGroup(clip, opacity, []))
        self.groups[-1].commands.append(command)


def _placed_brush(brush: QBrush, to_page: QTransform) -> QBrush:
    gradient = brush.gradient()
    logical = QGradient.CoordinateMode.LogicalMode
    if not isinstance(gradient, QLinearGradient) or gradient.coordinateMode() != logical:
        return QBrush(brush)
    placed = QLinearGradient(to_page.map(gradient.start()), to_page.map(gradient.finalStop()))
    placed.setStops(gradient.stops())
    return QBrush(placed)


def _bitmap(image: QImage, part: QRect, placement: QTransform, smooth: bool) -> DrawImage:
    """Viewers blur what they enlarge, so cells that are meant to be crisp are enlarged here."""
    image = image.copy(part)
    image.setDevicePixelRatio(1)
    placement = QTransform.fromTranslate(part.x(), part.y()) * placement
    if smooth:
        return DrawImage(image, placement)
    cell = placement.mapRect(QRectF(0, 0, 1, 1))
    across, down = (
        max(1, min(math.ceil(side * _CRISP_DOTS_PER_UNIT), _MOST_DOTS // count))
        if side > 1.5
        else 1
        for side, count in ((cell.width(), part.width()), (cell.height(), part.height()))
    )
    enlarged = image.scaled(part.width() * across, part.height() * down)
    return DrawImage(enlarged, QTransform.fromScale(1 / across, 1 / down) * placement)
