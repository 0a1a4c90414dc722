"""Finding the plots in a window, and recording one for print."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPalette, QRegion
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView, QWidget

from svm_desktop.views.exporting.drawing import Drawing, printable
from svm_desktop.views.exporting.figure_formats import MM_PER_INCH, PageSetup
from svm_desktop.views.exporting.recorder import Recorder
from svm_desktop.views.exporting.seams import without_seams
from svm_desktop.views.exporting.titles import HEADING, Titles, retitled
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import LIGHT, Appearance

_LEAST_ROOM = QSizeF(320, 240)
_MOST_ROOM = 3000
_SETTLING_ROUNDS = 3
_HEADING_FLAGS = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def plots_in(window: QWidget) -> list[QWidget]:
    """Those in view, the largest first: pyqtgraph views, and widgets with the property "figure"."""
    found = [
        widget
        for widget in window.findChildren(QWidget)
        if (isinstance(widget, pg.GraphicsView) or widget.property("figure"))
        and widget.isVisible()
        and widget.isEnabled()  # A plot is disabled while it has nothing current to show.
    ]
    return sorted(found, key=lambda plot: -plot.width() * plot.height())


def plot_name(plot: QWidget) -> str:
    return printable(plot.accessibleName()) or "Plot"


def room_for(plot: QWidget, setup: PageSetup) -> QSize:
    """The size at which to lay a plot out, so that on paper its text has the size asked for."""
    font_pixels = plot.fontInfo().pixelSize()
    room = setup.millimetres * (72 / MM_PER_INCH * font_pixels / setup.text)
    room *= max(1.0, _LEAST_ROOM.width() / room.width(), _LEAST_ROOM.height() / room.height())
    return (room * min(1.0, _MOST_ROOM / max(room.width(), room.height()))).toSize()


def capture(
    plot: QWidget, setup: PageSetup, appearance: Appearance, titles: Titles | None = None
) -> Drawing:
    return capture_at(plot, room_for(plot, setup), appearance, titles)


def capture_at(
    plot: QWidget, room: QSize, appearance: Appearance, titles: Titles | None = None
) -> Drawing:
    """The plot is put back before the screen is painted again, so nobody sees it change."""
    for widget in (plot, *plot.findChildren(QWidget)):  # No hover readout belongs in a figure.
        QCoreApplication.sendEvent(widget, QEvent(QEvent.Type.Leave))
    titles = titles or {}
    heading = printable(titles.get(HEADING, "")).strip()
    above = QSize(0, min(_heading_height(plot, heading, room.width()), room.height() // 3))
    with _light(appearance), retitled(plot, titles), _resized(plot, room - above):
        # A plot with equal axes may have become narrower than its heading.
        size = QSize(room.width() if heading else 0, 0).expandedTo(plot.size() + above)
        recorder = Recorder(size)
        with QPainter(recorder) as painter:
            painter.setFont(_heading_font(plot))
            painter.setPen(QColor(LIGHT.text))
            painter.drawText(QRect(0, 0, size.width(), above.height()), _HEADING_FLAGS, heading)
            painter.translate((size.width() - plot.width()) // 2, above.height())
            painter.setFont(plot.font())
            if isinstance(plot, QGraphicsView):
                _paint_scene(plot, painter)
            else:
                _paint_widget(plot, painter)
        groups = list(map(without_seams, recorder.groups))
        return Drawing(heading or plot_name(plot), QSizeF(size), groups)


def _heading_font(plot: QWidget) -> QFont:
    font = plot.font()
    font.setBold(True)
    font.setPixelSize(round(1.15 * plot.fontInfo().pixelSize()))
    return font


def _heading_height(plot: QWidget, heading: str, width: int) -> int:
    metrics = QFontMetrics(_heading_font(plot))
    words = metrics.boundingRect(QRect(0, 0, width, 0), _HEADING_FLAGS, heading)
    return words.height() + metrics.height() // 2 if heading else 0


@contextmanager
def _light(appearance: Appearance) -> Iterator[None]:
    theme = appearance.theme
    appearance.set_plot_theme(LIGHT)
    try:
        yield
    finally:
        appearance.set_plot_theme(theme)


@contextmanager
def _resized(plot: QWidget, room: QSize) -> Iterator[None]:
    before = plot.size()
    boxes = [item for item in _items(plot) if isinstance(item, pg.ViewBox) and item.isVisible()]
    locked = [(box, box.size()) for box in boxes if box.state["aspectLocked"]]
    with ExitStack() as restore:
        restore.callback(_lay_out, plot, before)
        for each in (plot, *plot.findChildren(Plot)):
            if isinstance(each, Plot):
                restore.enter_context(each.unmagnified())
        _lay_out(plot, room)
        # With equal axes, a frame of another shape would show other ranges.
        for box, shape in locked[:1] * _SETTLING_ROUNDS:
            fitted = shape.scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
            _lay_out(plot, plot.size() - (box.size() - fitted).toSize())
        yield


def _lay_out(plot: QWidget, size: QSize) -> None:
    """An axis learns the width of its labels only by being painted, and then asks for a layout."""
    scratch = Recorder(size)
    for _ in range(_SETTLING_ROUNDS):
        plot.resize(size)
        for item in _items(plot):
            if isinstance(item, pg.AxisItem) and item.isVisible():
                with QPainter(scratch) as painter:
                    item.generateDrawSpecs(painter)
            if isinstance(item, pg.GraphicsWidget):
                QCoreApplication.sendPostedEvents(item, QEvent.Type.LayoutRequest)


def _items(plot: QWidget) -> list[QGraphicsItem]:
    return plot.scene().items() if isinstance(plot, QGraphicsView) else []


def _paint_widget(widget: QWidget, painter: QPainter) -> None:
    own = widget.palette() if widget.testAttribute(Qt.WidgetAttribute.WA_SetPalette) else QPalette()
    light = QPalette()
    light.setColor(QPalette.ColorRole.WindowText, LIGHT.text)
    light.setColor(QPalette.ColorRole.PlaceholderText, LIGHT.muted)
    widget.setPalette(light)  # For any labels in it.
    try:
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    finally:
        widget.setPalette(own)


def _paint_scene(view: QGraphicsView, painter: QPainter) -> None:
    with ExitStack() as restore:
        for item in _items(view):
            # Both would paint a picture of the item, at the screen's resolution.
            restore.callback(item.setCacheMode, item.cacheMode())
            item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
            if isinstance(item, pg.GraphicsItem):
                item.setExportMode(True, {"antialias": True})
                restore.callback(item.setExportMode, False)
        scene, area = view.scene(), view.viewport().rect()
        if isinstance(scene, pg.GraphicsScene):
            scene.prepareForPaint()
        scene.render(painter, QRectF(area), QRectF(view.mapToScene(0, 0), QSizeF(area.size())))
