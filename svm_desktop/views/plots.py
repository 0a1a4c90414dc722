"""What every pyqtgraph plot shares: its theme, its titles, its numbers, a guard on its painting."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from html import escape
from typing import Any

import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from svm_desktop.views.plot_numbers import series_table
from svm_desktop.views.theme import Appearance, mix

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major", mouseRateLimit=0)
Paint = Callable[..., None]


class Plot(pg.PlotWidget):
    """Follows the theme. `name` is what the plot is called in menus and by screen readers."""

    def __init__(self, name: str, appearance: Appearance, **options: object) -> None:
        super().__init__(enableMenu=False, **options)
        self.appearance = appearance
        self._titles: dict[str, str] = {}
        self.plotItem.geometryChanged.connect(self._fit_titles)
        self.setAccessibleName(name)
        self.plotItem.hideButtons()
        self.destroyed.connect(self.plotItem.ctrlMenu.deleteLater)  # pyqtgraph gives it no parent.
        self.plotItem.layout.setContentsMargins(4, 4, 12, 4)
        self._themed_axes: list[pg.AxisItem] = []
        for side in ("left", "bottom"):
            self.add_axis(self.getAxis(side))
        appearance.changed.connect(self._follow_theme)

    def add_axis(self, axis: pg.AxisItem) -> None:
        """Give an axis the look of the plot's own."""
        axis.enableAutoSIPrefix(False)
        axis.setStyle(tickLength=4, maxTickLevel=1, hideOverlappingLabels=True)
        self._themed_axes.append(axis)
        self._follow_theme()

    def set_titles(self, across: str, up: str) -> None:
        """Axis titles, shown as typed and shortened in the middle where they do not fit."""
        self._titles = {"bottom": across, "left": up}
        self._fit_titles()

    @property
    def axis_titles(self) -> tuple[str, str]:
        """Across and up, in full."""
        return self._titles.get("bottom", ""), self._titles.get("left", "")

    def numbers(self) -> pd.DataFrame:
        """What it shows, for export; empty while it shows nothing.

        A plot that paints by itself, or whose axes are not the numbers meant, overrides this.
        """
        return series_table(self.plotItem.items, *self.axis_titles)

    def hide_axes(self) -> None:
        for side in ("left", "bottom"):
            self.hideAxis(side)

    def set_legend(self, legend: pg.GraphicsWidget, columns: int = 1) -> None:
        """A legend in the place of the plot's title."""
        layout = self.plotItem.layout
        layout.removeItem(self.plotItem.titleLabel)
        layout.setRowMaximumHeight(0, 1000)
        layout.addItem(legend, 0, 1, 1, columns)

    def set_colour_bar(self, colour_bar: pg.GraphicsWidget) -> None:
        self.plotItem.layout.addItem(colour_bar, 2, 3)

    def _fit_titles(self) -> None:
        room = {"bottom": self.plotItem.width() - 60, "left": self.plotItem.height() - 20}
        for side, title in self._titles.items():
            axis, width = self.getAxis(side), max(round(room[side]), 100)
            text = escape(self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, width))
            if axis.labelText != text:
                axis.setLabel(text)
                axis.setTextPen(self.appearance.theme.text)
                axis.resizeEvent()  # Only this centres a title, and it is not called for new text.

    def _follow_theme(self) -> None:
        theme = self.appearance.theme
        self.setBackground(theme.base)
        for axis in self._themed_axes:
            axis.setPen(mix(theme.border, theme.muted, 0.6))
            axis.setTextPen(theme.text)


def guarded(paint: Paint) -> Paint:
    """An exception that leaves a graphics item's `paint` crashes the process, so report it."""

    @wraps(paint)
    def paint_or_report(item: Any, painter: QPainter, *rest: object) -> None:
        painter.save()
        try:
            paint(item, painter, *rest)
        except Exception:
            sys.excepthook(*sys.exc_info())
        finally:
            painter.restore()

    return paint_or_report
