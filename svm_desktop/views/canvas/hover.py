"""What the model says of the place or the row under the pointer."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.wording import format_number, format_value
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import Layer
from svm_desktop.views.canvas.labels import draw_label


class Readout(Layer):
    """Stands at the foot of the plot, or at its head while the pointer is down there."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.frame, canvas.appearance, 40)
        self.text = ""
        self._canvas = canvas
        self._pixel: Floats | None = None
        canvas.changed.connect(self._follow_model)

    def point_at(self, pixel: Floats | None) -> None:
        self._pixel = pixel
        try:
            text = "" if pixel is None else self._describe(pixel)
        except SvmError:
            text = ""  # Far from the rows, a polynomial kernel can overflow.
        if text != self.text:
            self.text = text
            self.update()

    def draw(self, painter: QPainter) -> None:
        if self.text and self._pixel is not None:
            area, line = self.rect(), painter.fontMetrics().height()
            low = self._pixel[1] < area.height() - 4 * line
            centre = QPointF(area.center().x(), area.height() - 1.3 * line if low else 1.3 * line)
            draw_label(painter, centre, self.text, self.theme, area.width() - 20, pad=6)

    def _follow_model(self) -> None:
        self.point_at(self._pixel)

    def _describe(self, pixel: Floats) -> str:
        canvas, scene = self._canvas, self._canvas.shown
        if scene is None or canvas.veil.faded:
            return ""
        row, fit = canvas.rows.row_at(pixel), scene.fit
        if row is not None and fit.project.table is canvas.source.target.table:
            place = fit.project.colours[row]
            label = "no label" if place < 0 else format_value(fit.project.palette[place])
            return f"row {fit.project.ids[row] + 1}, {label} · {self._verdict(scene, fit.x[row])}"
        position = canvas.frame.to_positions(pixel)
        if scene.plane is None:
            return f"f = {format_number(position[0], 3)}"
        where = ", ".join(format_number(value) for value in position)
        return f"({where}) · {self._verdict(scene, scene.plane.encode(position))}"

    def _verdict(self, scene: Scene, encoded: Floats) -> str:
        model = scene.fit.model
        strategy, values = model.strategy, model.expansions.values(np.array([encoded]))
        winner = strategy.classify(values)
        parts = [f"predicted {format_value(model.classes[winner[0]])}"]
        if scene.machine is None:
            parts.append(f"least f = {format_number(strategy.lead(values, winner)[0], 3)}")
        else:
            parts.append(f"f = {format_number(values[0, scene.machine], 3)}")
        parts += [say(scene.fit, values) for say in self._canvas.hover_notes]
        return " · ".join(filter(None, parts))
