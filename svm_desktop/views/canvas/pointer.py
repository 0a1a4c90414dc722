"""Passes the mouse and the keys on a canvas to its current tool, its readout and its frame."""

from __future__ import annotations

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent

from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import as_array
from svm_desktop.views.canvas.hover import Readout
from svm_desktop.views.canvas.tools import Outline, Tool

_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_PAN_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (40, 0),
    Qt.Key.Key_Right: (-40, 0),
    Qt.Key.Key_Up: (0, 40),
    Qt.Key.Key_Down: (0, -40),
}


class Pointer(QObject):
    """`moved` carries the position in the axes' units, or None once the pointer has left."""

    moved = Signal(object)
    menu_wanted = Signal(QPoint)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.outline = Outline(canvas.frame, canvas.appearance, 20)
        self.readout = Readout(canvas)
        self.tool = Tool(canvas, self.outline, lambda: None)
        self._dragging: Tool | None = None
        self._canvas = canvas
        canvas.frame.clicked.connect(self._click)
        canvas.frame.dragged.connect(self._drag)
        canvas.scene().sigMouseMoved.connect(self._hover)
        canvas.installEventFilter(self)
        canvas.workspace.project_changed.connect(self._follow_project)
        canvas.workspace.view_changed.connect(self._let_go)

    def use(self, tool: Tool) -> None:
        self._let_go()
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
            self.tool.press(pixel, bool(event.modifiers() & _ADDING))
            self.tool.release()
        elif event.button() == Qt.MouseButton.RightButton:
            rows, workspace = self._canvas.rows, self._canvas.workspace
            row = rows.row_at(pixel)
            if row is not None and (ids := rows.ids(np.array([row])))[0] not in workspace.selection:
                workspace.select(ids)
            self.menu_wanted.emit(event.screenPos().toQPoint())

    def _drag(self, event: Any) -> None:
        if event.isStart():
            self._dragging = self.tool
            self.tool.press(as_array(event.buttonDownPos()), bool(event.modifiers() & _ADDING))
        if self._dragging is not None:
            self._dragging.drag(as_array(event.pos()))
        if self._dragging is not None and event.isFinish():
            self._dragging.release()
            self._dragging = None

    def _follow_project(self) -> None:
        """Undo, or any other edit, ends a drag: going on would write over it."""
        if not self._canvas.workspace.in_gesture:
            self._let_go()

    def _let_go(self) -> None:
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
