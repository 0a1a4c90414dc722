"""Passes the mouse and the keys on a canvas to its current tool, its readout and its frame."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QPainter

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.rows import Role
from svm_desktop.analysis.picture.slices import ColumnAxis
from svm_desktop.analysis.picture.terms import TERMS, verdicts
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.wording import format_value, typeset_number
from svm_desktop.data.matrices import dense_row
from svm_desktop.export.predictions import answer_columns
from svm_desktop.results.row_labels import row_text
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import as_array
from svm_desktop.views.canvas.mouse_tools import MouseTool, ToolOutline
from svm_desktop.views.plots import guarded

_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_AT_THE_FOOT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
# A mouse reports more often than a screen can show, and an edit for each would starve the solver.
_REST_MS = 16
_PAN_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (40, 0),
    Qt.Key.Key_Right: (-40, 0),
    Qt.Key.Key_Up: (0, 40),
    Qt.Key.Key_Down: (0, -40),
}


def is_adding(event: Any) -> bool:
    """Whether Shift or Ctrl is held, which adds to the selection."""
    return bool(event.modifiers() & _ADDING)


class PointerHandler(QObject):
    """`moved` carries the position in the axes' units, or None once the pointer has left."""

    moved = Signal(object)
    menu_requested = Signal(QPoint)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.outline = ToolOutline(canvas.frame, canvas.appearance, 20)
        self.readout = HoverReadout(canvas)
        self.tool = MouseTool(canvas, self.outline, lambda: None)
        self._dragging: MouseTool | None = None
        self._dragged_to: Floats | None = None
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.setTimerType(Qt.TimerType.PreciseTimer)
        self._rest.timeout.connect(self._follow_drag)
        self._canvas = canvas
        canvas.frame.clicked.connect(self._click)
        canvas.frame.dragged.connect(self._drag)
        canvas.scene().sigMouseMoved.connect(self._hover)
        canvas.installEventFilter(self)
        canvas.workspace.project_changed.connect(self._follow_project)
        canvas.workspace.view_changed.connect(self._end_drag)

    def use(self, tool: MouseTool) -> None:
        self._end_drag()
        self.tool = tool
        self._canvas.frame.setCursor(tool.cursor)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point_at(None)
        pressed = event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(event, QKeyEvent) and event.key() in _PAN_KEYS:
            self._canvas.frame.pan(np.array(_PAN_KEYS[event.key()], dtype=float))
            return True
        return False

    def _click(self, event: Any) -> None:
        pixel = as_array(event.pos())
        if event.button() == Qt.MouseButton.LeftButton:
            self.tool.press(pixel, is_adding(event))
            self.tool.release()
        elif event.button() == Qt.MouseButton.RightButton:
            ids, workspace = self._canvas.rows.ids_at(pixel), self._canvas.workspace
            if len(ids) and ids[0] not in workspace.selection:
                workspace.select(ids)
            self.menu_requested.emit(event.screenPos().toQPoint())

    def _drag(self, event: Any) -> None:
        if event.isStart():
            self._dragging = self.tool
            self.tool.press(as_array(event.buttonDownPos()), is_adding(event))
        if self._dragging is None:
            return
        self._dragged_to = as_array(event.pos())
        if event.isFinish() or not (self._dragging.skips_moves and self._rest.isActive()):
            self._follow_drag()
        if self._dragging is not None and event.isFinish():
            self._dragging.release()
            self._dragging = None

    def _follow_drag(self) -> None:
        pixel, self._dragged_to = self._dragged_to, None
        if self._dragging is not None and pixel is not None:
            self._dragging.drag(pixel)
            self._rest.start()

    def _follow_project(self) -> None:
        """Undo, or any other edit, ends a drag: going on would write over it."""
        if not self._canvas.workspace.in_gesture:
            self._end_drag()

    def _end_drag(self) -> None:
        self._dragging = None
        self.outline.trace(None)
        self._point_at(None)

    def _hover(self, in_scene: Any) -> None:
        inside = self._canvas.frame.sceneBoundingRect().contains(in_scene)
        self._point_at(self._canvas.pixel_of(in_scene) if inside else None)

    def _point_at(self, pixel: np.ndarray | None) -> None:
        self.readout.point_at(pixel if self._dragging is None else None)
        if self.tool.reach or self.outline.circle is not None:
            reach = self.tool.reach
            self.outline.circle = (pixel, reach) if pixel is not None and reach else None
            self.outline.update()
        self.moved.emit(None if pixel is None else self._canvas.frame.to_positions(pixel))


class HoverReadout(pg.GraphicsWidget):
    """The prediction under the pointer. It stands below the plot, where it hides no point."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.plotItem)
        self.text = ""
        self._canvas = canvas
        self._pixel: Floats | None = None
        self.setZValue(1000)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        canvas.plotItem.geometryChanged.connect(self._stand_at_foot)
        canvas.changed.connect(self._follow_model)
        self._stand_at_foot()

    def point_at(self, pixel: Floats | None) -> None:
        self._pixel = pixel
        try:
            text = "" if pixel is None else self._describe(pixel)
        except SvmError:
            text = ""  # Far from the rows, a polynomial kernel can overflow.
        if text != self.text:
            self.text = text
            self.update()

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        """At the right of the axis's title or, where it would touch that, in its place."""
        if not self.text:
            return
        theme, metrics = self._canvas.appearance.theme, QFontMetricsF(painter.font())
        room = self.rect().adjusted(4, 0, -12, -2)
        box = metrics.boundingRect(room, _AT_THE_FOOT, self.text)
        title = metrics.horizontalAdvance(self._canvas.axis_titles[0])
        crowded = box.left() < self._canvas.frame.geometry().center().x() + title / 2 + 12
        painter.fillRect(box.adjusted(-box.left() * crowded, 0, 0, 2), QColor(theme.base))
        painter.setPen(QColor(theme.text))
        painter.drawText(room, _AT_THE_FOOT, self.text)

    def _stand_at_foot(self) -> None:
        plot, height = self._canvas.plotItem.rect(), 3 * self._canvas.fontMetrics().height()
        self.setGeometry(0, plot.height() - height, plot.width(), height)

    def _follow_model(self) -> None:
        self.point_at(self._pixel)

    def _describe(self, pixel: Floats) -> str:
        canvas, scene = self._canvas, self._canvas.shown
        if scene is None or canvas.status_layer.faded:
            return ""
        row, fit = canvas.rows.row_at(pixel), scene.fit
        # A lesson may hide the model, and its prediction would give the answer away.
        hidden = canvas.view.map == "none" and "boundary" not in canvas.view.layers
        if row is not None and fit.project.table is canvas.source.target.table:
            label = row_text(fit.project, row)
            if (column := canvas.view.colour) is not None:
                label += f", {column} {_cell_text(fit.project.table[column].iloc[row])}"
            if hidden:
                return label
            if scene.rows is not None and not len(fit.model.classes):
                return f"{label} · {_output_text(fit.model, scene.rows.f[row], scene.roles[row])}"
            return f"{label} · {self._prediction_text(scene, dense_row(fit.x, row))}"
        return self._position_text(scene, canvas.frame.to_positions(pixel), hidden)

    def _position_text(self, scene: Scene, position: Floats, hidden: bool) -> str:
        canvas, fit = self._canvas, scene.fit
        if scene.slice is None and fit.project.has_numeric_target:
            return "predicted {} · residual {}".format(*map(typeset_number, position))
        if scene.slice is None:
            if len(fit.model.classes) == 2:
                return self._class_text(scene, np.array([position[:1]]))
            return f"f = {typeset_number(position[0], 3)}"
        where = ", ".join(map(_place_text, canvas.categories.axes, position))
        if hidden:
            return f"({where})"
        return f"({where}) · {self._prediction_text(scene, scene.slice.encode(position))}"

    def _prediction_text(self, scene: Scene, encoded: Floats) -> str:
        model = scene.fit.model
        if not len(model.classes):
            return _output_text(model, model.outputs(np.array([encoded]))[0, 0])
        return self._class_text(scene, model.expansions.values(np.array([encoded])))

    def _class_text(self, scene: Scene, values: Floats) -> str:
        model = scene.fit.model
        strategy, winner = model.strategy, model.classify(values)
        parts = [f"predicted {format_value(model.classes[winner[0]])}"]
        answers = answer_columns(model, strategy.scores(values))
        if answers and (candidates := answers["candidates"][0]):
            parts.append(f"uncertain: {candidates}")
        if scene.machine is None:
            parts.append(f"least f = {typeset_number(strategy.lead(values, winner)[0], 3)}")
        else:
            parts.append(f"f = {typeset_number(values[0, scene.machine], 3)}")
        if model.rule.threshold:
            parts[-1] += f", threshold {typeset_number(model.rule.threshold, 3)}"
        parts += [note(scene.fit, values) for note in self._canvas.hover_notes]
        return " · ".join(filter(None, parts))


def _output_text(model: Model, output: float, role: int = Role.UNUSED) -> str:
    if not model.task.is_numeric:
        return (
            f"{verdicts(np.array([output]), np.array([role]))[0]} · f = {typeset_number(output, 3)}"
        )
    place = "" if role == Role.UNUSED else f" · {TERMS[model.task.name].roles[Role(role)]}"
    ends = [typeset_number(end[0]) for end in answer_columns(model, np.array([[output]])).values()]
    interval = f" ({' to '.join(ends)})" if ends else ""
    return f"predicted {typeset_number(output)}{interval}{place}"


def _place_text(axis: ColumnAxis, place: float) -> str:
    if axis.categories:
        return axis.categories[axis.category_at(np.array([place]))[0]]
    return typeset_number(place)


def _cell_text(cell: Any) -> str:
    if pd.isna(cell):
        return "missing"
    return typeset_number(cell, 6) if isinstance(cell, float) else format_value(cell)
