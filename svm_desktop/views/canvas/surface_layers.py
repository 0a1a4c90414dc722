"""The map and the lines of a surface."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from svm_desktop.analysis.picture.contours import Lines, hatching
from svm_desktop.analysis.picture.surface import PixelGrid, Surface
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.results.scene import RegressionScene, Scene
from svm_desktop.views.canvas.frame import Frame, Layer, as_polygon, draw_wide_line
from svm_desktop.views.canvas.sprites import THRESHOLD_COLOUR
from svm_desktop.views.canvas.text_labels import draw_label
from svm_desktop.views.theme import Appearance, mix

_TOLERANCE_PIXELS = 0.15
_SHORTEST_LABELLED = 90
_UNDER_ROWS, _OVER_ROWS = -30, -8
_FEW_ROWS = 300
_HATCH_PIXELS = 9
_ROWS_AVOIDED = 1000
_LABEL_PLACES = (0.15 + 0.618 * np.arange(12)) % 1  # Shares of a line's length, tried in turn.


class MapLayer(Layer):
    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -40)
        self._shown: tuple[PixelGrid, QImage] | None = None

    def show_map(self, grid: PixelGrid, pixels: np.ndarray) -> None:
        top_first = np.ascontiguousarray(pixels[::-1], dtype=np.uint32)
        image = QImage(top_first.data, grid.columns, grid.rows, QImage.Format.Format_RGB32)
        self._shown = (grid, image.copy())
        self.update()

    def clear(self) -> None:
        self._shown = None
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self._shown is None:
            return
        grid, image = self._shown
        corners = self.frame.to_pixels(np.array([[grid.left, grid.top], [grid.right, grid.bottom]]))
        if np.abs(corners).max() < 1e5:
            area = QRectF(QPointF(*corners[0]), QPointF(*corners[1]))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            enlarged = area.width() * painter.transform().m11() > 1.1 * image.width()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, enlarged)
            painter.drawImage(area, image)


class LineLayer(Layer):
    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, _UNDER_ROWS)
        self.labels = ContourLabels(frame, appearance, _OVER_ROWS)
        self._surface: Surface | None = None
        self._hatching: Floats = np.empty((0, 2, 2))
        self._layers: frozenset[str] = frozenset()
        self._level_text: Callable[[float], str] = str

    def show_lines(
        self, surface: Surface, scene: Scene, level_text: Callable[[float], str]
    ) -> None:
        self._surface, self._layers, self._level_text = surface, scene.layers, level_text
        if surface.uncertain is not None:
            cells = round(_HATCH_PIXELS * surface.grid.columns / max(self.rect().width(), 1))
            self._hatching = surface.grid.place(hatching(surface.uncertain, max(cells, 1)))
        self.labels.contours = surface.contours if "margins" in self._layers else {}
        self.labels.rows = scene.positions[:: len(scene.positions) // _ROWS_AVOIDED + 1]
        # A tube runs where the rows are densest, so many of them would bury it.
        buried = isinstance(scene, RegressionScene) and scene.has_band
        self.setZValue(_OVER_ROWS if buried and len(scene.roles) > _FEW_ROWS else _UNDER_ROWS)
        self.update()

    def clear(self) -> None:
        self._surface, self.labels.contours = None, {}
        self.update()

    def fade(self, faded: bool) -> None:
        """What lies over the rows is also over the veil of an out-of-date picture."""
        for layer in (self, self.labels):
            layer.setOpacity(0.35 if faded and layer.zValue() == _OVER_ROWS else 1)

    def draw(self, painter: QPainter) -> None:
        surface, theme = self._surface, self.theme
        if surface is None:
            return
        soft = mix(theme.base, theme.text, 0.7)
        if surface.uncertain is not None:
            faint = QColor(theme.text)
            faint.setAlphaF(0.25)
            painter.setPen(QPen(faint, 1))
            self.draw_segments(painter, self._hatching)
            self._stroke(painter, surface.uncertain_edges, QPen(faint, 1))
        for lines in surface.shade_lines.values():
            self._stroke(painter, lines, QPen(soft, 0.8))
        if "margins" in self._layers:
            for lines in surface.contours.values():
                self._stroke(painter, lines, QPen(mix(theme.base, theme.text, 0.55), 0.8))
        if "margins" in self._layers:
            dashed = QPen(soft, 1)
            dashed.setDashPattern([4, 4])
            self._stroke(painter, surface.margins, dashed)
        if "boundary" in self._layers:
            colour = QColor(theme.text)
            is_second = bool(surface.own_boundary) or surface.threshold is not None
            self._stroke(painter, surface.boundary, QPen(colour, 1 if is_second else 1.8))
            self._stroke(painter, surface.own_boundary, QPen(colour, 1.8))
            self._stroke(painter, surface.threshold or (), QPen(QColor(THRESHOLD_COLOUR), 2.2))
        for level, lines in surface.shade_lines.items():
            self._label(painter, lines, level)

    def _stroke(self, painter: QPainter, lines: Lines, pen: QPen) -> None:
        solid = pen.style() == Qt.PenStyle.SolidLine
        pen.setCapStyle(Qt.PenCapStyle.RoundCap if solid else Qt.PenCapStyle.FlatCap)
        painter.setPen(pen)
        for line in lines:
            pixels = _thinned(self.frame.to_pixels(line))
            if solid and pen.widthF() > 1:
                draw_wide_line(painter, pixels)
            elif len(pixels) > 1:
                painter.drawPolyline(as_polygon(pixels))

    def _label(self, painter: QPainter, lines: Lines, level: float) -> None:
        for line in sorted(lines, key=len)[-2:]:
            pixels = self.frame.to_pixels(line)
            if np.ptp(pixels, axis=0).max() > _SHORTEST_LABELLED:
                # Each level at its own place along the line, so that neighbours do not collide.
                at = (0.2 + 0.6 * (level % 1)) * (len(pixels) - 1)
                point = [np.interp(at, np.arange(len(pixels)), axis) for axis in pixels.T]
                draw_label(painter, QPointF(*point), self._level_text(level), self.theme)


class ContourLabels(Layer):
    """Each level is named once, on its longest line, where the name hides the fewest `rows`."""

    contours: Mapping[float, Lines] = MappingProxyType({})
    rows: Floats = np.empty((0, 2))

    def draw(self, painter: QPainter) -> None:
        metrics, taken = painter.fontMetrics(), list[QRectF]()
        room = self.rect().adjusted(0, 0, 0, -metrics.height())  # A note may stand at the foot.
        for level, lines in self.contours.items():
            pixels = self.frame.to_pixels(max(lines, key=len)) if lines else np.zeros((1, 2))
            if np.ptp(pixels, axis=0).max() < _SHORTEST_LABELLED / 2:
                continue
            text = typeset_number(level, 6)
            size = np.array([metrics.horizontalAdvance(text) + 10, metrics.height() + 2])
            points = pixels[(_LABEL_PLACES * len(pixels)).astype(int)]
            across, down = np.abs(self.frame.to_pixels(self.rows).T[:, None] - points.T[..., None])
            hidden = ((across < size[0] / 2) & (down < size[1] / 2)).sum(axis=1)
            for point in points[hidden.argsort(kind="stable")]:
                box = QRectF(*(point - size / 2), *size)
                if room.contains(box) and not any(map(box.intersects, taken)):
                    taken.append(box)
                    draw_label(painter, box.center(), text, self.theme, pad=1)
                    break


def _thinned(pixels: Floats) -> Floats:
    """Halve the points, again and again, wherever the line is all but straight."""
    for _ in range(4 if len(pixels) > 8 else 0):
        before, middle, after = pixels[:-2:2], pixels[1:-1:2], pixels[2::2]
        chord, offset = after - before, middle - before
        area = np.abs(chord[:, 0] * offset[:, 1] - chord[:, 1] * offset[:, 0])
        keep = np.ones(len(pixels), dtype=bool)
        keep[1:-1:2] = area > _TOLERANCE_PIXELS * np.hypot(*chord.T)
        pixels = pixels[keep]
    return pixels
