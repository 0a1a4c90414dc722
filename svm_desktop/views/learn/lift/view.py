"""The 3-D view: dragging or the arrow keys turn it, the wheel zooms, a click picks a row."""

from __future__ import annotations

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from svm_desktop.views.canvas.frame import Frame, as_array
from svm_desktop.views.canvas.legend import Legend
from svm_desktop.views.learn.lift.space import Camera, SpaceLayer
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance

_DEGREES_PER_PIXEL = 0.4
_REACH_PIXELS = 8
_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (5, 0),
    Qt.Key.Key_Right: (-5, 0),
    Qt.Key.Key_Up: (0, -2),
    Qt.Key.Key_Down: (0, 2),
}


class SpaceView(Plot):
    """`turned` carries the degrees that the hand has just added; `picked` carries row ids."""

    turned = Signal(float)
    picked = Signal(object)

    def __init__(self, appearance: Appearance) -> None:
        frame = Frame()
        super().__init__("Feature space", appearance, viewBox=frame)
        self.frame, self.layer = frame, SpaceLayer(frame, appearance, 0)
        self.key = Legend(appearance)
        self.put_above(self.key)
        for side in ("left", "bottom"):
            self.hideAxis(side)
        frame.setAspectLocked(True)
        frame.setCursor(Qt.CursorShape.OpenHandCursor)
        frame.dragged.connect(self._drag)
        frame.clicked.connect(self._click)
        frame.sigResized.connect(self._fit)
        self.setMinimumSize(240, 220)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def reset(self) -> None:
        self.layer.camera = Camera()
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEYS:
            self._turn(*_KEYS[event.key()])
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        self.frame.look_at((-1.22, 1.36, -0.9, 0.9))

    def _drag(self, event: Any) -> None:
        across, down = as_array(event.pos() - event.lastPos()) * _DEGREES_PER_PIXEL
        self._turn(-across, down)

    def _turn(self, turn: float, tilt: float) -> None:
        self.layer.camera = self.layer.camera.moved(turn, tilt)
        self.turned.emit(float(np.hypot(turn, tilt)))

    def _click(self, event: Any) -> None:
        lifted = self.layer.lifted
        if lifted is not None:
            distances = np.hypot(*(self.layer.row_pixels(lifted) - as_array(event.pos())).T)
            nearest = np.argsort(distances)[:1]
            nearest = nearest[distances[nearest] <= _REACH_PIXELS]
            self.picked.emit(lifted.marks.ids[lifted.rows[nearest]])
