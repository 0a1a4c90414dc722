"""The ramp from the side, as a chart, and from above, on the canvas."""

from __future__ import annotations

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.geometry import weights_form
from svm_desktop.analysis.teaching.side_view import Ramp
from svm_desktop.contracts.arrays import Floats
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import Layer, as_polygon
from svm_desktop.views.canvas.geometry_layer import draw_arrow, draw_label_beyond
from svm_desktop.views.canvas.text_labels import draw_label
from svm_desktop.views.learn.flags import Flags
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.learn.line_tool import screen_line
from svm_desktop.views.learn.painted_chart import PointChart
from svm_desktop.views.learn.tool_widgets import short_number
from svm_desktop.views.theme import Appearance, Theme

_HIGHEST_F = 3.3
_MOST_HALOS = 500


class RampChart(PointChart):
    def __init__(self, appearance: Appearance, flags: Flags) -> None:
        tip = (
            "The plane seen along its boundary, with f as the height. A step of 1 in the direction "
            "of w raises f by ‖w‖. Click a point to find it on the canvas."
        )
        super().__init__("Side view", tip, appearance)
        self.ramp: Ramp | None = None
        self._flags = flags
        self.set_titles("position in the direction of w", "decision value f")

    def frame_around(self, ramp: Ramp) -> None:
        reach = _HIGHEST_F / ramp.length
        self.set_ranges((ramp.boundary - reach, ramp.boundary + reach, -_HIGHEST_F, _HIGHEST_F))

    def numbers(self) -> pd.DataFrame:
        if self.ramp is None:
            return pd.DataFrame()
        columns = dict(zip(self.axis_titles, self.positions.T, strict=True))
        return pd.DataFrame({"point": self.ids + 1, **columns})

    def draw(self, painter: QPainter) -> None:
        ramp, theme = self.ramp, self.appearance.theme
        if ramp is None:
            return
        ends = np.array(self.frame.ranges[:2])
        low, high = ramp.boundary - ramp.width / 2, ramp.boundary + ramp.width / 2
        self.draw_band(painter, low, high)
        for f in (-1, 0, 1):
            self.stroke(painter, [(ends[0], f), (ends[1], f)], QPen(QColor(theme.border), 1))
        line = np.column_stack([ends, ramp.length * ends + ramp.b])
        self.stroke(painter, line, QPen(QColor(theme.text), 1.8))
        if self._flags["width"]:
            colour = comparison_colour(theme)
            corners = self.frame.to_pixels(np.array([(low, -1), (high, -1), (high, 1)]))
            for start, end in (corners[:2], corners[1:]):
                draw_arrow(painter, start, end, colour, 2.4)
            colour.setAlphaF(0.14)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawPolygon(as_polygon(corners))
            self.label(painter, (ramp.boundary, -1.05), (0, 1), _width_text(ramp))
            self.label(painter, (high, 0), (1, 0), "f rises by 2")
        if self._flags["arrow"]:
            self.label(
                painter, (ends[0], _HIGHEST_F), (1, 1), f"slope ‖w‖ = {short_number(ramp.length)}"
            )
        if self._flags["broken"]:
            _draw_halos(painter, self.frame.to_pixels(self.positions[ramp.broken]), theme)
        self.draw_points(painter)


class RampLayer(Layer):
    """The levels of f, w to scale, the band's width, and f at the selected `row`."""

    def __init__(self, canvas: Canvas, flags: Flags) -> None:
        super().__init__(canvas.frame, canvas.appearance, 5)
        self._flags = flags
        self.shown: tuple[Scene, Ramp, int | None] | None = None

    def arrow(self) -> Floats:
        """w, in pixels."""
        assert self.shown is not None
        scene, ramp, _ = self.shown
        assert scene.plane is not None
        ends = scene.plane.project(np.outer([0, ramp.length], ramp.direction))
        return np.diff(self.frame.to_pixels(ends), axis=0)[0]

    def draw(self, painter: QPainter) -> None:
        if self.shown is None:
            return
        (scene, ramp, row), theme, area = self.shown, self.theme, self.rect()
        assert scene.plane is not None
        w = ramp.direction * ramp.length
        line = screen_line(self.frame, *weights_form(w, ramp.b, scene.plane))
        if line is None:
            return
        apart = line.along * min(area.width(), area.height())
        if self._flags["broken"]:
            broken = scene.positions[ramp.problem.rows[ramp.broken]]
            _draw_halos(painter, self.frame.to_pixels(broken), theme)
        # A narrow band has no room for three names abreast.
        stagger = line.along * 45 * (np.hypot(*line.across) < 3 * painter.fontMetrics().height())
        taken = []
        for level, text in ((-1, "f = −1"), (0, "f = 0"), (1, "f = +1")):
            at = line.foot - 0.33 * apart + level * line.across + (level + 1) * stagger
            taken.append(draw_label(painter, QPointF(*at.clip(-1e5, 1e5)), text, theme))
        if self._flags["arrow"]:
            length, most = np.hypot(*self.arrow()), 0.45 * np.hypot(*apart)
            tip = line.foot + line.normal * min(length, most)
            draw_arrow(painter, line.foot, tip, QColor(theme.text), 3)
            text = "w" if length <= most else "w, cut short"
            draw_label_beyond(painter, tip, line.normal, text, theme, area, taken)
        if self._flags["width"]:
            middle = line.foot + 0.3 * apart
            for side in (-1, 1):
                end = middle + side * line.across
                draw_arrow(painter, middle, end, comparison_colour(theme), 2.4)
            draw_label_beyond(painter, middle, line.along, _width_text(ramp), theme, area)
        if row is not None and self._flags["value"]:
            f, up = float(scene.fit.x[row] @ w + ramp.b), np.array([0.0, -1.0])
            pixel = self.frame.to_pixels(scene.positions[row]) + 10 * up
            draw_label_beyond(painter, pixel, up, f"f = {short_number(f)}", theme, area)


def _width_text(ramp: Ramp) -> str:
    return f"2/‖w‖ = {short_number(ramp.width)}"


def _draw_halos(painter: QPainter, pixels: Floats, theme: Theme) -> None:
    painter.setPen(QPen(QColor(theme.danger), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for x, y in pixels[:_MOST_HALOS].clip(-1e5, 1e5).tolist():
        painter.drawRect(int(x) - 8, int(y) - 8, 17, 17)
