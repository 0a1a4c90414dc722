"""What the plots of a search share: pointing, clicking, the arrow keys and Enter."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from svm_desktop.contracts.arrays import Floats
from svm_desktop.views.canvas.frame import FixedFrame, as_array
from svm_desktop.views.canvas.text_labels import StatusLayer
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance
from svm_desktop.views.tune.marks import MarkKey

_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}


class SearchPlot(Plot):
    """`picked` carries the place of a cell or a point among those that are shown.

    `unit` is the target's, in which errors are measured, or "".
    """

    picked = Signal(object)
    confirmed = Signal()

    def __init__(self, name: str, appearance: Appearance, key_columns: int = 1) -> None:
        frame = FixedFrame()
        super().__init__(name, appearance, viewBox=frame)
        self.frame, self.unit = frame, ""
        self.status_layer, self.key = StatusLayer(frame, appearance), MarkKey(appearance)
        self.set_legend(self.key, key_columns)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription("Arrow keys move from model to model, and Enter applies one.")
        frame.clicked.connect(self._click)
        self.scene().sigMouseMoved.connect(self._hover)

    def place_at(self, position: Floats) -> int | None:
        """What lies at a position in the axes' units."""
        raise NotImplementedError

    def step(self, across: int, up: int) -> None:
        """Pick the next in a direction."""
        raise NotImplementedError

    def set_hovered(self, place: int | None) -> None:
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self.set_hovered(None)
            self.step(*_ARROWS[key])
        elif key in {Qt.Key.Key_Return, Qt.Key.Key_Enter}:
            self.confirmed.emit()
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.set_hovered(None)
        super().leaveEvent(event)

    def _under(self, pixel: QPointF) -> int | None:
        inside = self.frame.rect().contains(pixel)
        return self.place_at(self.frame.to_positions(as_array(pixel))) if inside else None

    def _hover(self, in_scene: QPointF) -> None:
        self.set_hovered(self._under(self.frame.mapFromScene(in_scene)))

    def _click(self, event: Any) -> None:
        place = self._under(event.pos())
        if event.button() == Qt.MouseButton.LeftButton and place is not None:
            self.picked.emit(place)
