"""Axes whose places are categories: their names as ticks, and a line between each two."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.slices import ColumnAxis
from svm_desktop.views.canvas.frame import Frame, Layer, Ranges
from svm_desktop.views.plots import Plot

_NUMERIC = (ColumnAxis(None), ColumnAxis(None))
_LONGEST_NAME, _SHORTEST_NAME = 8, 3  # In heights of a line of text.
_CLOSEST_LINES = 8


class CategoryAxes(Layer):
    def __init__(self, plot: Plot, frame: Frame, numbers_width: float = 3.9) -> None:
        super().__init__(frame, plot.appearance, -35)
        self.axes = _NUMERIC
        self._plot, self._numbers_width = plot, numbers_width
        frame.sigResized.connect(self._name_ticks)
        frame.sigRangeChanged.connect(self._name_ticks)
        self._set_width()

    @property
    def shown(self) -> bool:
        return any(axis.categories for axis in self.axes)

    def show_axes(self, axes: tuple[ColumnAxis, ColumnAxis] | None) -> None:
        if (axes or _NUMERIC) != self.axes:
            self.axes = axes or _NUMERIC
            for side in ("bottom", "left"):
                self._plot.getAxis(side).setTicks(None)
            self._set_width()
            self._name_ticks()
            self.update()

    def framing(self, ranges: Ranges) -> Ranges:
        """These ranges, but with each axis of categories whole."""
        (left, right), (bottom, top) = (
            (-0.5, len(axis.categories) - 0.5) if axis.categories else ranges[2 * at : 2 * at + 2]
            for at, axis in enumerate(self.axes)
        )
        return left, right, bottom, top

    def draw(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(self.theme.base), 3))
        corners = np.reshape(self.frame.ranges, (2, 2)).T
        for at, axis in enumerate(self.axes):
            if axis.categories and abs(self.frame.pixels_per_unit[at]) >= _CLOSEST_LINES:
                lines = np.tile(corners, (len(axis.categories) - 1, 1, 1))
                lines[:, :, at] = np.arange(len(lines))[:, None] + 0.5
                self.draw_segments(painter, lines)

    def _set_width(self) -> None:
        """A fixed width, or the plot would shift whenever the tick labels change."""
        metrics = self._plot.fontMetrics()
        line = metrics.height()
        names = max(map(metrics.horizontalAdvance, self.axes[1].categories[:500]), default=0)
        wanted = min(names, _LONGEST_NAME * line) + 2.2 * line
        self._plot.getAxis("left").setWidth(max(wanted, self._numbers_width * line))

    def _name_ticks(self) -> None:
        """Names are shortened to their room and, where they would still collide, thinned out."""
        metrics = self._plot.fontMetrics()
        line = metrics.height()
        for at, side in enumerate(("bottom", "left")):
            if names := self.axes[at].categories:
                pitch = max(abs(float(self.frame.pixels_per_unit[at])), 1e-6)
                longest = max(map(metrics.horizontalAdvance, names[:500]))
                needed = line if at else min(longest, _SHORTEST_NAME * line) + 8
                step = int(np.ceil(needed / pitch))
                room = round(_LONGEST_NAME * line if at else min(step * pitch - 6, 1e4))
                low, high = self.frame.ranges[2 * at : 2 * at + 2]
                ticks = [
                    (place, metrics.elidedText(names[place], Qt.TextElideMode.ElideRight, room))
                    for place in range(0, len(names), step)
                    if low <= place <= high
                ]
                self._plot.getAxis(side).setTicks([ticks])
