"""Curves on a plot: as lines, as an image where they are too many, and as means with bands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen

from svm_desktop.analysis.picture.curves import Curves, curves_image
from svm_desktop.analysis.picture.overplotting import drawing_order
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.views.canvas.frame import Frame, Layer, as_polygon, draw_wide_line
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.jobs import Jobs

MOST_POINTS_AS_LINES = 4000
_MOST_POINTS_IN_A_FIGURE = 60_000
_MOST_OVERSAMPLED = 2000
_GRACE_SECONDS = 0.3
_LONE_POINT = np.array([[-1, 0], [1, 0]])  # Drawn as a dash, in pixels.


def unbroken_lines(frame: Frame, curves: Curves, row: int) -> Iterator[Floats]:
    """A curve's pixels in view, in pieces that end at each gap and each missing value."""
    left, right, _, _ = frame.ranges
    first, last = np.searchsorted(curves.xs, left) - 1, np.searchsorted(curves.xs, right) + 1
    for stretch in curves.stretches:
        seen = slice(max(stretch.start, first), min(stretch.stop, last))
        pixels = frame.to_pixels(np.column_stack([curves.xs[seen], curves.values[row, seen]]))
        gaps = np.flatnonzero(np.isnan(pixels[:, 1])).tolist()
        for before, after in pairwise([-1, *gaps, len(pixels)]):
            if len(piece := pixels[before + 1 : after]):
                yield piece if len(piece) > 1 else piece + _LONE_POINT


def draw_curve(
    painter: QPainter, frame: Frame, curves: Curves, row: int, colour: QColor, width: float
) -> None:
    painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    on_screen = painter.paintEngine().type() == QPaintEngine.Type.Raster
    for pixels in unbroken_lines(frame, curves, row):
        if on_screen and width > 1:
            draw_wide_line(painter, pixels)
        else:
            painter.drawPolyline(as_polygon(pixels))


class CurvesLayer(Layer):
    """While a new image is made, the last one is stretched to follow the axes."""

    drawn = Signal()

    def __init__(
        self, frame: Frame, appearance: Appearance, jobs: Jobs, depth: int, width: float = 1
    ) -> None:
        super().__init__(frame, appearance, depth)
        self.curves: Curves | None = None
        self._fills: Sequence[str] = ()
        self._choices: Ints = np.empty(0, dtype=np.intp)
        self._width = width
        self._asked: PixelGrid | None = None
        self._image: tuple[PixelGrid, QImage] | None = None
        self._slot = jobs.slot(done=self._take_image)
        # Not at once: recording a figure resizes the frame and puts it back.
        self._reframed = Throttle(self._start_image, self, 0)
        frame.sigRangeChanged.connect(self._reframed.request)
        frame.sigResized.connect(self._reframed.request)

    @property
    def busy(self) -> bool:
        return self._slot.busy

    def show_curves(self, curves: Curves | None, fills: Sequence[str], choices: Ints) -> None:
        """Curve k has the colour `fills[choices[k]]`."""
        if curves is not self.curves:
            self._image = None
        self.curves, self._fills, self._choices, self._asked = curves, fills, choices, None
        self._slot.cancel()
        self._reframed.request()
        self.update()

    def draw(self, painter: QPainter) -> None:
        curves, on_screen = self.curves, painter.paintEngine().type() == QPaintEngine.Type.Raster
        if curves is None:
            return
        if curves.values.size <= (MOST_POINTS_AS_LINES if on_screen else _MOST_POINTS_IN_A_FIGURE):
            for row in drawing_order(np.arange(len(curves))).tolist():
                colour = QColor(self._fills[self._choices[row]])
                width = self._width if len(curves) <= 10 else 1 if on_screen else 0.5
                draw_curve(painter, self.frame, curves, row, colour, width)
        elif self._image is not None:
            grid, image = self._image
            ends = self.frame.to_pixels(
                np.array([[grid.left, grid.top], [grid.right, grid.bottom]])
            )
            if np.abs(ends).max() < 1e5:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(QRectF(QPointF(*ends[0]), QPointF(*ends[1])), image)

    def _start_image(self) -> None:
        curves, grid = self.curves, self.frame.grid
        if curves is None or curves.values.size <= MOST_POINTS_AS_LINES or grid == self._asked:
            return
        self._asked, fineness = grid, 2 if len(curves) <= _MOST_OVERSAMPLED else 1
        fine, width = grid.coarser(1 / fineness), round(self._width * fineness)
        fills = np.array([QColor(fill).getRgb()[:3] for fill in self._fills])  # type: ignore[index]
        colours = fills[self._choices]
        self._slot.start(
            lambda progress: (fine, curves_image(curves, colours, fine, width, progress)),
            grace=_GRACE_SECONDS,
        )

    def _take_image(self, made: tuple[PixelGrid, np.ndarray]) -> None:
        grid, pixels = made
        image = QImage(pixels.data, grid.columns, grid.rows, QImage.Format.Format_RGBA8888)
        self._image = grid, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        self.update()
        self.drawn.emit()


class SpreadLayer(Layer):
    """A tinted band around each of some mean curves."""

    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -35)
        self._bands: tuple[Curves, Curves, Sequence[str]] | None = None

    def show_bands(self, means: Curves | None, spread: Floats, fills: Sequence[str]) -> None:
        self._bands = None
        if means is not None:
            reach = np.where(np.isfinite(spread), spread, 0.0)
            low, high = (
                Curves(means.xs, means.values + s * reach, means.stretches) for s in (-1, 1)
            )
            self._bands = low, high, fills
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self._bands is None:
            return
        low, high, fills = self._bands
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # Far quicker to fill.
        for row, fill in enumerate(fills):
            colour = QColor(fill)
            colour.setAlphaF(0.17)
            painter.setBrush(colour)
            pieces = (unbroken_lines(self.frame, edge, row) for edge in (low, high))
            for below, above in zip(*pieces, strict=True):
                painter.drawPolygon(as_polygon(np.concatenate([below, above[::-1]])))
