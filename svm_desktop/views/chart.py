"""A plot with fixed axes and a legend, which draws itself again when the theme changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.views.canvas.legend import Legend
from svm_desktop.views.class_styles import class_colour, class_marker
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.text import tooltip

Line = Sequence[float] | Floats


class Chart(Plot):
    """The `name` of a line or of some points is what its exported numbers are called."""

    def __init__(self, name: str, tip: str, appearance: Appearance) -> None:
        super().__init__(name, appearance)
        self.legend = Legend(appearance)
        self._draw: Callable[[], None] = lambda: None
        self._numbers: Callable[[], pd.DataFrame] | None = None
        self.set_legend(self.legend)
        self.plotItem.setMouseEnabled(False, False)
        self.setToolTip(tooltip(tip))
        self.setMinimumSize(160, 140)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        appearance.changed.connect(self._redraw)

    def show_drawing(
        self, draw: Callable[[], None], numbers: Callable[[], pd.DataFrame] | None = None
    ) -> None:
        """`numbers` makes a better table for export than the drawn points would be."""
        self._draw, self._numbers = draw, numbers
        self._redraw()

    def show_blank(self) -> None:
        """Without numbers on the axes, for a chart that sets its own ticks whenever it draws."""
        self.show_drawing(lambda: None)
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks([[]])

    def numbers(self) -> pd.DataFrame:
        return super().numbers() if self._numbers is None else self._numbers()

    def set_ranges(self, across: tuple[float, float], up: tuple[float, float]) -> None:
        self.plotItem.setRange(xRange=across, yRange=up, padding=0.045)

    def add_line(
        self, x: Line, y: Line, colour: QColor | str, width: float = 2, name: str = ""
    ) -> None:
        self.addItem(
            pg.PlotCurveItem(x=list(x), y=list(y), pen=pg.mkPen(colour, width=width), name=name)
        )

    def add_guide(
        self, x: Line, y: Line, colour: QColor | str | None = None, name: str = "guide"
    ) -> None:
        pen = pg.mkPen(colour or self.appearance.theme.muted, style=Qt.PenStyle.DashLine)
        self.addItem(pg.PlotCurveItem(x=list(x), y=list(y), pen=pen, name=name))

    def add_rows(
        self, x: Line, y: Line, colour_index: int | Ints, size: int, name: str = ""
    ) -> None:
        """Markers in the colour and shape of a class of the palette: one for all, or one each."""
        outline = pg.mkPen(self.appearance.theme.base if size > 6 else None)
        indices = np.broadcast_to(colour_index, len(x)).tolist()
        brushes = {index: QBrush(class_colour(index)) for index in set(indices)}
        marker = [class_marker(index, 0.35) for index in indices]
        brush = [brushes[index] for index in indices]
        size = round(size * 1.4)  # pyqtgraph clips a marker to a unit square.
        self.addItem(
            pg.ScatterPlotItem(
                x=x, y=y, symbol=marker, size=size, brush=brush, pen=outline, name=name
            )
        )

    def add_dots(self, x: Line, y: Line, colour: QColor | str, size: int, name: str = "") -> None:
        self.addItem(
            pg.ScatterPlotItem(x=x, y=y, size=size, brush=QColor(colour), pen=None, name=name)
        )

    def add_text(self, text: str, x: float, y: float, anchor: tuple[float, float]) -> None:
        item = pg.TextItem(text, color=self.appearance.theme.text, anchor=anchor)
        item.setPos(x, y)
        self.addItem(item)

    def _redraw(self) -> None:
        self.plotItem.clear()
        self._draw()
