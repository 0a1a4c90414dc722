"""Finding the plots in a window, and recording one for print, with its caption."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter, QPalette, QRegion
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView, QWidget

from svm_desktop.analysis.picture.overplotting import find_jitter
from svm_desktop.contracts.wording import format_percent
from svm_desktop.results.scene import Scene
from svm_desktop.views.exporting.drawing import Drawing, printable
from svm_desktop.views.exporting.figure_formats import MM_PER_INCH, PageSetup
from svm_desktop.views.exporting.recorder import Recorder
from svm_desktop.views.theme import LIGHT, Appearance

_LEAST_ROOM = QSizeF(320, 240)
_MOST_ROOM = 3000
_SETTLING_ROUNDS = 3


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


def capture(plot: QWidget, setup: PageSetup, appearance: Appearance) -> Drawing:
    """The plot is put back before the screen is painted again, so nobody sees it change."""
    for widget in (plot, *plot.findChildren(QWidget)):  # No hover readout belongs in a figure.
        QCoreApplication.sendEvent(widget, QEvent(QEvent.Type.Leave))
    with _light(appearance), _resized(plot, room_for(plot, setup)):
        recorder = Recorder(plot.size())
        with QPainter(recorder) as painter:
            painter.setFont(plot.font())
            if isinstance(plot, QGraphicsView):
                _paint_scene(plot, painter)
            else:
                _paint_widget(plot, painter)
        return Drawing(plot_name(plot), QSizeF(plot.size()), recorder.groups)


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
    try:
        _lay_out(plot, room)
        # With equal axes, a frame of another shape would show other ranges.
        for box, shape in locked[:1] * _SETTLING_ROUNDS:
            fitted = shape.scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
            _lay_out(plot, plot.size() - (box.size() - fitted).toSize())
        yield
    finally:
        _lay_out(plot, before)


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


def caption(scene: Scene) -> str:
    """What a reader needs to be told under a picture of the canvas."""
    coincide = find_jitter(scene.positions, scene.fit.project.ids) is not None
    jitter = "Coinciding points are spread out around their true position." if coincide else ""
    parts = [_view_caption(scene), _margin_caption(scene), *_column_captions(scene), jitter]
    return " ".join(filter(None, parts))


def _column_captions(scene: Scene) -> Iterator[str]:
    if scene.columns is not None and any(axis.categories for axis in scene.columns.axes):
        yield "Rows are spread out within their category, where the model is the same throughout."
    if scene.view.colour is not None:
        yield f"A row's colour shows its “{scene.view.colour}”, and its shape its class."


def _margin_caption(scene: Scene) -> str:
    if scene.margin_agreement is None or "margins" not in scene.view.layers:
        return ""
    if "margins" in scene.layers:
        return (
            f"The margin is approximate: at least {format_percent(scene.margin_agreement)} of "
            "each class is drawn on its true side of the margin planes."
        )
    return (
        "The margin is not drawn, because this slice would put "
        f"{format_percent(1 - scene.margin_agreement)} of one class on the wrong side of its edge."
    )


def _view_caption(scene: Scene) -> str:
    if scene.slice is None:
        model, machine = scene.fit.model, scene.machine or 0
        pairwise = len(model.classes) > 2 and model.strategy.sides[machine][1] is not None
        others = " Rows of other classes took no part in its training." if pairwise else ""
        return (
            f"The decision value of {model.machine_name(machine)}. "
            "The boundary is the line f = 0 and the margin planes are f = ±1. Every row is on the "
            f"side where this machine puts it, whatever the number of features.{others}"
        )
    dashed = " and dashed ones the margin planes" if "margins" in scene.layers else ""
    lines = f" Solid lines are the boundary{dashed}." if "boundary" in scene.layers else ""
    if scene.exact:
        return f"The trained model, in a plane that holds every feature.{lines}"
    across, up = (component + 1 for component in scene.view.components)
    held = f"principal components {across} and {up}"
    if scene.view.kind == "features":
        row = scene.view.held_row
        rest = "at typical values" if row is None else f"as in row {row + 1}"
        held = f"the features on the axes, with the others held {rest}"
    text = f"A slice of the trained model along {held}.{lines} The rows lie off this slice"
    if scene.agreement is None:
        return f"{text}."
    return (
        f"{text}; {format_percent(scene.agreement)} of them are drawn in the region of "
        "their predicted class."
    )
