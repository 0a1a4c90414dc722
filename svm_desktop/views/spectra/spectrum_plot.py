"""What the plots along a spectrum share: the axis, its zoom, and dragging out a range."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from svm_desktop.contracts.arrays import Floats
from svm_desktop.results.spectra import SpectralAxis
from svm_desktop.views.canvas.frame import FARTHEST, Frame, Layer, as_array
from svm_desktop.views.canvas.legend import Legend
from svm_desktop.views.canvas.mouse_tools import ToolOutline
from svm_desktop.views.canvas.pointer import is_adding
from svm_desktop.views.canvas.text_labels import StatusLayer, draw_note
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance

NO_RANGES = np.empty((0, 2))
DROPPED_FILL = "#8b929c"
_PAN_KEYS: dict[int, int] = {Qt.Key.Key_Left: 40, Qt.Key.Key_Right: -40}


class SpectrumFrame(Frame):
    """It pans and zooms along the spectrum. Only over the other axis does the wheel zoom that."""

    def __init__(self) -> None:
        super().__init__()
        self.setCursor(Qt.CursorShape.CrossCursor)

    def pan(self, pixels: Floats) -> None:
        super().pan(pixels * [1, 0])

    def zoom(self, factors: Floats | float, pixel: Floats | None = None) -> None:
        both = np.broadcast_to(factors, 2)
        super().zoom(both if both[0] == 1 else np.array([both[0], 1.0]), pixel)

    def fit_heights(self, xs: Floats, values: Floats, headroom: float = 0.06) -> None:
        """Show all of `values`, which is (curves, points), that lies in the range in view."""
        left, right, _, _ = self.ranges
        seen = values[:, max(np.searchsorted(xs, left) - 1, 0) : np.searchsorted(xs, right) + 1]
        seen = seen[np.isfinite(seen)].clip(-FARTHEST, FARTHEST)
        low, high = (float(seen.min()), float(seen.max())) if len(seen) else (0.0, 1.0)
        span = high - low if high - low > 1e-12 * abs(high) + 1 / FARTHEST else abs(high) + 1
        self.setYRange(low - 0.06 * span, high + headroom * span, padding=0)


class RangeLayer(Layer):
    """Tints ranges of the axis, from the top of the plot to its foot."""

    def __init__(self, frame: Frame, appearance: Appearance, fill: str) -> None:
        super().__init__(frame, appearance, -40)
        self.ranges = NO_RANGES
        self._fill = QColor(fill)
        self._fill.setAlphaF(0.25)

    def show_ranges(self, ranges: Floats) -> None:
        self.ranges = ranges
        self.update()

    def draw(self, painter: QPainter) -> None:
        for left, right in pixels_across(self.frame, self.ranges).tolist():
            area = QRectF(left, 0, max(right - left, 1), self.rect().height())
            painter.fillRect(area, self._fill)


def pixels_across(frame: Frame, xs: Floats) -> Floats:
    return ((xs - frame.ranges[0]) * frame.pixels_per_unit[0]).clip(-1e5, 1e5)


class _PositionAxis(pg.AxisItem):
    """Names the positions, which are −x where the file runs from high to low."""

    sign = 1

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return super().tickStrings([self.sign * value + 0.0 for value in values], scale, spacing)


class _Readout(Layer):
    text = ""

    def show_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.update()

    def draw(self, painter: QPainter) -> None:
        if self.text:
            draw_note(painter, self.rect(), self.text, self.theme)


class SpectrumPlot(Plot):
    """`range_dragged` carries the two ends in x and the place on the screen.

    `drawn` follows any part of the picture that arrives late. `caption` describes it in a figure.
    """

    range_dragged = Signal(float, float, object)
    drawn = Signal()

    def __init__(self, name: str, appearance: Appearance) -> None:
        frame, positions = SpectrumFrame(), _PositionAxis("bottom")
        super().__init__(name, appearance, viewBox=frame, axisItems={"bottom": positions})
        self.frame, self.legend = frame, Legend(appearance)
        self.axis: SpectralAxis | None = None
        self.caption = ""
        self.status = StatusLayer(frame, appearance)
        self._positions = positions
        self._frames: list[tuple[SpectrumFrame, ToolOutline, _Readout]] = []
        self._across = (0.0, 0.0)
        self.add_frame(frame)
        self.set_legend(self.legend)
        self.getAxis("left").setWidth(self.fontMetrics().height() * 4.4)
        self.setMinimumSize(220, 180)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.scene().sigMouseMoved.connect(self._hover)

    @property
    def busy(self) -> bool:
        return self.status.faded

    def add_frame(self, frame: SpectrumFrame) -> None:
        """Every frame shows the same range of the spectrum."""
        outline = ToolOutline(frame, self.appearance, 20)
        self._frames.append((frame, outline, _Readout(frame, self.appearance, 40)))
        frame.dragged.connect(partial(self._drag, frame, outline))
        frame.sigXRangeChanged.connect(self._follow_range)

    def show_axis(self, axis: SpectralAxis) -> None:
        """The range in view stays for as long as the axis does."""
        old, self.axis = self.axis, axis
        if old is None or old.sign != axis.sign or not np.array_equal(old.xs, axis.xs):
            self._positions.sign, self._positions.picture = axis.sign, None
            left, right = float(axis.edges[0, 0]), float(axis.edges[-1, 1])
            spare = 0.0 if right > left else abs(right) + 1
            for frame, _, _ in self._frames:
                frame.setLimits(xMin=left - spare, xMax=right + spare)
            self.show_range(left - spare, right + spare)

    def show_range(self, left: float, right: float) -> None:
        self.frame.setXRange(left, right, padding=0)
        self.fit_heights()

    def zoom_to_rows(self) -> None:
        if self.axis is not None:
            self.show_range(self.axis.edges[0, 0], self.axis.edges[-1, 1])

    def clear_outline(self) -> None:
        for _, outline, _ in self._frames:
            outline.trace(None)

    def fit_heights(self) -> None:
        """Fit each frame's other axis to what lies in the range in view."""

    def describe(self, frame: Frame, pixel: Floats) -> str:
        """What the readout says of the place under the pointer."""
        x = frame.to_positions(pixel)[0]
        return "" if self.axis is None else self.axis.names[self.axis.nearest(x)]

    def box_dragged(self, frame: Frame, corners: Floats) -> None:
        """A drag with Shift or Ctrl held, between two pixels."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _PAN_KEYS:
            self.frame.pan(np.array([_PAN_KEYS[event.key()], 0.0]))
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(QPointF(-1, -1))

    def _follow_range(self, moved: Frame, *_: object) -> None:
        if moved.ranges[:2] != self._across:
            self._across = moved.ranges[:2]
            for frame, _outline, _readout in self._frames:
                if frame is not moved:
                    frame.setXRange(*self._across, padding=0)
            self.fit_heights()

    def _hover(self, in_scene: QPointF) -> None:
        for frame, _, readout in self._frames:
            inside = frame.isVisible() and frame.sceneBoundingRect().contains(in_scene)
            pixel = as_array(frame.mapFromScene(in_scene))
            readout.show_text(self.describe(frame, pixel) if inside else "")

    def _drag(self, frame: Frame, outline: ToolOutline, event: Any) -> None:
        corners = np.array([as_array(event.buttonDownPos()), as_array(event.pos())])
        if not (boxed := is_adding(event)):
            corners[:, 1] = -1, frame.height() + 1
        (x0, y0), (x1, y1) = corners
        outline.trace(np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]))
        if event.isFinish() and boxed:
            outline.trace(None)
            self.box_dragged(frame, corners)
        elif event.isFinish():
            left, right = sorted(frame.to_positions(corners)[:, 0].tolist())
            self.range_dragged.emit(left, right, event.screenPos().toQPoint())
