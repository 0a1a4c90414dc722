"""What every plot shares: its theme, scale, titles and numbers, and a guard on painting."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import wraps
from html import escape
from typing import Any

import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QTransform

from svm_desktop.views.plot_numbers import series_table
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widget_scale import scale_limits, scaled_font

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major", mouseRateLimit=0)
Paint = Callable[..., None]
_AMPLE_ROOM = (620, 320)


class NumberAxis(pg.AxisItem):
    """Its negative numbers have a true minus sign."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [text.replace("-", "−") for text in super().tickStrings(values, scale, spacing)]


class Plot(pg.PlotWidget):
    """Follows the theme. `name` is what the plot is called in menus and by screen readers.

    Larger text magnifies its whole scene by `magnification`. So its items, its font and its
    painters all work in the scene's units, and know nothing of the size of text. In a
    presentation, a plot with room to spare is magnified further.
    """

    magnification = 1.0
    _bounds = (1.0, 1.0)

    def __init__(
        self,
        name: str,
        appearance: Appearance,
        axisItems: Mapping[str, pg.AxisItem] | None = None,
        **options: object,
    ) -> None:
        axes = {"left": NumberAxis("left"), "bottom": NumberAxis("bottom"), **(axisItems or {})}
        super().__init__(enableMenu=False, axisItems=axes, **options)
        self.appearance = appearance
        self.setFont(scaled_font(1))
        self.scene().setFont(self.font())
        self.scene().sigPrepareForPaint.connect(self._set_text_fonts)
        self._limits_scale = 1.0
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
        appearance.scale_changed.connect(self._follow_scale)

    def add_axis(self, axis: pg.AxisItem) -> None:
        """Give an axis the look of the plot's own."""
        axis.enableAutoSIPrefix(False)
        axis.setStyle(tickLength=4, maxTickLevel=1, hideOverlappingLabels=True)
        axis.setTickFont(self.font())
        axis.label.setFont(self.font())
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

    @contextmanager
    def unmagnified(self) -> Iterator[None]:
        bounds = self._bounds
        self._magnify(1.0, 1.0)
        try:
            yield
        finally:
            self._magnify(*bounds)

    def showEvent(self, event: Any) -> None:
        self._follow_scale()
        super().showEvent(event)

    def resizeEvent(self, event: object) -> None:
        if self.closed:
            return
        (least, most), before = self._bounds, self.magnification
        ample = min(self.width() / _AMPLE_ROOM[0], self.height() / _AMPLE_ROOM[1])
        self.magnification = min(max(least, int(4 * ample) / 4), most)
        scene = QRectF(QPointF(), QSizeF(self.size()) / self.magnification)
        pg.GraphicsView.setRange(self, scene, padding=0, disableAutoPixel=False)
        if self.magnification != before:
            self._follow_theme()

    def updateMatrix(self, propagate: bool = True) -> None:
        """As pyqtgraph's, which would undo the magnification."""
        self.setSceneRect(self.range)
        self.setTransform(QTransform.fromScale(self.magnification, self.magnification))
        self.sigDeviceRangeChanged.emit(self, self.range)
        self.sigDeviceTransformChanged.emit(self)

    def paintEvent(self, event: QPaintEvent) -> None:
        """pyqtgraph's own lines and markers count device pixels, whatever the scene's units."""
        density = self.magnification * self.devicePixelRatioF()
        with ExitStack() as restore:
            for item in self.plotItem.items if density != 1 else ():
                if isinstance(item, pg.PlotCurveItem | pg.ErrorBarItem):
                    restore.callback(item.opts.update, pen=item.opts["pen"])
                    item.opts["pen"] = _widened(item.opts["pen"], density)
                elif isinstance(item, pg.InfiniteLine):
                    restore.callback(setattr, item, "currentPen", item.currentPen)
                    item.currentPen = _widened(item.currentPen, density)
                elif isinstance(item, pg.ScatterPlotItem) and self.magnification != 1:
                    # Not by setExportMode, which would ask to be painted again for ever.
                    restore.callback(setattr, item, "_exportOpts", item._exportOpts)
                    item._exportOpts = {"resolutionScale": self.magnification}
            super().paintEvent(event)

    def _follow_scale(self) -> None:
        scale = self.appearance.scale
        if self.minimumHeight() == self.maximumHeight():  # Any other takes the room that there is.
            scale_limits(self, scale / self._limits_scale)
            self._limits_scale = scale
        self._magnify(scale, scale * self.appearance.plot_boost)

    def _magnify(self, least: float, most: float) -> None:
        if (least, most) != self._bounds:
            self._bounds = (least, most)
            self.resizeEvent(None)

    def _set_text_fonts(self) -> None:
        """A new text item has the application's font, which is scaled already."""
        for item in self.plotItem.items:
            text = item.textItem if isinstance(item, pg.TextItem) else None
            if text is not None and text.font().pointSizeF() > self.font().pointSizeF():
                item.setFont(self.font())
                item.updateTextPos()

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
            axis.setPen(mix(theme.border, theme.muted, 0.6), width=round(self.magnification))
            axis.setTextPen(theme.text)
            # pyqtgraph's count of ticks grows as the root of the axis's length on the screen.
            axis.setTickDensity(self.magnification**-0.5)


def _widened(pen: QPen | None, factor: float) -> QPen:
    wider = pg.mkPen(pen)
    if wider.isCosmetic():
        wider.setWidthF((wider.widthF() or 1) * factor)
    return wider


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
