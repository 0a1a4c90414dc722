"""A chart of named bars that lie one below another."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from svm_desktop.contracts.arrays import Floats
from svm_desktop.results.weights import Side
from svm_desktop.views.canvas.legend import LegendEntry
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Appearance

_LEAST_PLACES = 6


class BarChart(Chart):
    """The first name is at height 0, the next at −1. `caption` describes it in a figure."""

    def __init__(self, name: str, tip: str, appearance: Appearance) -> None:
        super().__init__(name, tip, appearance)
        self.caption = ""
        self.names: list[str] = []
        self.getAxis("left").setStyle(hideOverlappingLabels=False, tickLength=0)
        self.getViewBox().sigResized.connect(self._fit_names)

    def lay_out(self, names: Sequence[str], across: tuple[float, float]) -> None:
        self.names, metrics, axis = list(names), self.fontMetrics(), self.getAxis("left")
        room = 14 * metrics.height()
        short = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room) for name in names]
        axis.setTicks([[(-float(at), name) for at, name in enumerate(short)]])
        axis.setWidth(max(map(metrics.horizontalAdvance, short), default=0) + 14)
        self.set_ranges(across, (0.5 - max(len(names), _LEAST_PLACES), 0.5))
        self._fit_names()

    def add_bars(self, starts: Floats | float, ends: Floats, fills: Sequence[QColor]) -> None:
        if len(ends):
            down, pen = -np.arange(len(ends), dtype=float), pg.mkPen(None)
            self.addItem(
                pg.BarGraphItem(x0=starts, x1=ends, y=down, height=0.7, brushes=fills, pen=pen)
            )

    def add_whiskers(self, middles: Floats, reach: Floats) -> None:
        down, pen = -np.arange(len(middles), dtype=float), pg.mkPen(self.appearance.theme.text)
        self.addItem(pg.ErrorBarItem(x=middles, y=down, width=2 * reach, pen=pen))

    def _fit_names(self) -> None:
        """Smaller type where the bars are closer than a line, or the names would overlap."""
        pitch = self.getViewBox().height() / (1.1 * max(len(self.names), 1))
        font, size = self.font(), self.fontInfo().pixelSize()
        font.setPixelSize(round(np.clip(0.85 * pitch, 0.7 * size, size)))
        self.getAxis("left").setTickFont(font)


def side_fills(values: Floats, sides: Sequence[Side]) -> list[QColor]:
    return [class_colour(sides[int(value < 0)][0]) for value in values]


def side_entries(sides: Sequence[Side]) -> list[LegendEntry]:
    return [
        (Sprite("swatch", fill=class_colour(colour).name()), f"towards {name}")
        for colour, name in sides
    ]
