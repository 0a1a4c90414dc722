"""A slider over a parameter's range."""

from __future__ import annotations

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle, QStyleOptionSlider

from svm_desktop.contracts.parameters import Number

_STEPS_PER_UNIT = {"positive": 20, "any": 10, "whole": 1}


class ParameterSlider(QSlider):
    """Positive parameters move in powers of two. `moved` carries the value and its gesture."""

    moved = Signal(float, object)

    def __init__(self, number: Number) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._kind = number.kind
        self._per_unit = _STEPS_PER_UNIT[number.kind]
        self._gesture = object()
        self._usual_range = number.slider
        self.limit_to(None)
        self.setSingleStep(max(1, self._per_unit // 4))
        self.setPageStep(self._per_unit)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(self._emit_value)

    def limit_to(self, span: tuple[float, float] | None) -> None:
        """None is the parameter's usual range. No value is changed."""
        with QSignalBlocker(self):
            self.setRange(*map(self.position_of, span or self._usual_range))

    def position_of(self, value: float) -> int:
        units = math.log2(max(value, math.ulp(0))) if self._kind == "positive" else value
        return round(min(max(units, -1e6), 1e6) * self._per_unit)

    def show_value(self, value: float) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(self.position_of(value))
            self.blockSignals(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object()
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        handle = self.style().subControlRect(
            QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, self
        )
        at = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and not handle.contains(at):
            # The handle jumps to the pointer, so that the same press can go on to drag it.
            along, span = at.x() - handle.width() // 2, self.width() - handle.width()
            self.setValue(
                QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span)
            )
        super().mousePressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._gesture = object()
        super().focusOutEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change what passes under the pointer.

    def _emit_value(self, position: int) -> None:
        value = position / self._per_unit
        if self._kind == "positive":
            value = 2**value if value.is_integer() else float(f"{2**value:.3g}")
        self.moved.emit(value, self._gesture)
