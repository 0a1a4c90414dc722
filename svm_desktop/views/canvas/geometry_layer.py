"""Slack lines and, for a linear model, w and the margin's width."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.geometry import linear_form, nearest_on_margin, unit_step
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.results.scene import RegressionScene, Scene
from svm_desktop.views.canvas.frame import Frame, Layer, as_array, as_polygon
from svm_desktop.views.canvas.text_labels import draw_label, free_place
from svm_desktop.views.theme import Appearance, Theme
from svm_desktop.workspace.renderer import Rendering

_MOST_SLACK_LINES = 2000
_MOST_IN_FULL_COLOUR = 300
_LONGEST_ARROW = 0.4  # Of the plot's shorter side.


def missing_geometry(scene: Scene) -> str:
    """Why a layer that is switched on shows nothing."""
    layers = scene.view.layers
    if "slack" in layers and not _has_slack_lines(scene):
        return "Slack lines show in the margin view, where f is an axis."
    if "weights" in layers and scene.fit.model.settings.kernel != "linear":
        return "Only a linear model has a w to draw."
    if "weights" in layers and scene.slice is None:
        return "In this view w points to the right."
    if "weights" in layers and scene.plane is None:
        return "These axes are not those that w lies in; the principal plane shows it."
    return ""


def _has_slack_lines(scene: Scene) -> bool:
    """Lengths are true only in a plane of encoded rows that holds them all, or along f itself."""
    return scene.slice is None or (scene.plane is not None and scene.exact)


def draw_arrow(
    painter: QPainter, start: Floats, end: Floats, colour: QColor, width: float = 1.6
) -> None:
    """Between two pixel positions, with its head at `end`."""
    length = np.hypot(*(end - start))
    if length < 1:
        return
    along = (end - start) / length * min(5 + 2.5 * width, length)
    aside = along[::-1] * [0.4, -0.4]
    painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
    painter.setBrush(colour)
    painter.drawPolyline(as_polygon(np.array([start, end - along / 2])))
    painter.setPen(QPen(colour, 0.1))
    painter.drawPolygon(as_polygon(np.array([end, end - along + aside, end - along - aside])))


def draw_label_beyond(
    painter: QPainter,
    pixel: Floats,
    direction: Floats,
    text: str,
    theme: Theme,
    area: QRectF,
    taken: list[QRectF] | None = None,
) -> None:
    """A label that just clears `pixel` in this `direction`, of length 1, and stays in `area`.

    Labels that share a list of `taken` places keep off each other.
    """
    metrics = painter.fontMetrics()
    half = np.array([metrics.horizontalAdvance(text), metrics.height()]) / 2 + 3
    centre = pixel + direction * (np.abs(direction) @ half + 3)
    centre = np.clip(centre, half, as_array(area.bottomRight()) - half)
    place = QPointF(*centre)
    if taken is not None:
        place = free_place(taken, place, QSizeF(*2 * half), upwards=bool(direction[1] < 0))
    draw_label(painter, place, text, theme)


class GeometryLayer(Layer):
    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -25)
        self.slack_lines: Floats = np.empty((0, 2, 2))
        self._arrows = _Arrows(frame, appearance, -5)

    def show_rendering(self, rendering: Rendering | None) -> None:
        layers = frozenset() if rendering is None else rendering.scene.view.layers
        self.slack_lines = np.empty((0, 2, 2))
        if rendering and "slack" in layers:
            self.slack_lines = _slack_lines(rendering)
        elif rendering and "errors" in layers and isinstance(rendering.scene, RegressionScene):
            self.slack_lines = _lines_to_tube(rendering.scene)
        self._arrows.shown = rendering.scene if rendering and "weights" in layers else None
        self.update()

    def draw(self, painter: QPainter) -> None:
        colour = QColor(self.theme.warning)
        colour.setAlphaF(1 if len(self.slack_lines) <= _MOST_IN_FULL_COLOUR else 0.35)
        painter.setPen(QPen(colour, 1))
        self.draw_segments(painter, self.slack_lines)


class _Arrows(Layer):
    shown: Scene | None = None

    def draw(self, painter: QPainter) -> None:
        scene = self.shown
        if scene is None or scene.plane is None or scene.machine is None:
            return
        model = scene.fit.model
        if model.settings.kernel != "linear":
            return
        slope, offset = linear_form(model, scene.machine, scene.plane)
        step, norm = (
            unit_step(slope, scene.plane),
            model.expansions.machines[scene.machine].weight_norm,
        )
        if step is None or not norm:
            return
        size = np.array([self.rect().width(), self.rect().height()])
        centre = self.frame.to_positions(size / 2)
        foot = self.frame.to_pixels(centre - (slope @ centre + offset) * step)
        across = step * self.frame.pixels_per_unit
        direction = across / np.hypot(*across)
        tangent = slope[::-1] * [1, -1] * self.frame.pixels_per_unit
        apart = tangent / np.hypot(*tangent) * size.min() / 5
        colour = QColor(self.theme.accent)
        # To scale, so that w shrinks as the margin grows: the step has length 1/‖w‖.
        length = np.hypot(*across) / np.sum((step * scene.plane.scales) ** 2)
        drawn = min(length, size.min() * _LONGEST_ARROW)
        tip = foot + apart + direction * drawn
        draw_arrow(painter, foot + apart, tip, colour)
        text = f"w, of length {typeset_number(norm, 3)}" + (", cut short" if drawn < length else "")
        draw_label_beyond(painter, tip, direction, text, self.theme, self.rect())
        for side in (-1, 1):
            draw_arrow(painter, foot - apart, foot - apart + side * across, colour)
        text = f"2/‖w‖ = {typeset_number(2 / norm, 3)}"
        text += "" if scene.exact else ", cut at a slant"
        draw_label(painter, QPointF(*(foot - apart * 1.45)), text, self.theme)


def _lines_to_tube(scene: Scene) -> Floats:
    """(lines, 2, 2): from each row outside the tube, straight up or down to its edge."""
    if scene.rows is None or not scene.has_band or scene.is_slice:
        return np.empty((0, 2, 2))
    rows = np.flatnonzero(scene.rows.slack > 0)[:_MOST_SLACK_LINES]
    above = np.sign(scene.fit.dataset.target[rows] - scene.rows.f[rows])
    starts = scene.positions[rows]
    return np.stack([starts, starts - np.outer(above * scene.rows.slack[rows], [0, 1])], axis=1)


def _slack_lines(rendering: Rendering) -> Floats:
    """(lines, 2, 2): from each row with slack to its own margin plane."""
    scene = rendering.scene
    model, plane, machine = scene.fit.model, scene.plane, scene.machine
    if scene.rows is None or machine is None or not _has_slack_lines(scene):
        return np.empty((0, 2, 2))
    rows = np.flatnonzero(scene.rows.slack > 0)[:_MOST_SLACK_LINES]
    starts = scene.positions[rows]
    sides = model.strategy.signs[scene.fit.dataset.target[rows], machine].astype(float)
    if plane is None:
        ends = np.column_stack([sides, starts[:, 1]])
    elif model.settings.kernel == "linear":
        step = unit_step(linear_form(model, machine, plane)[0], plane)
        ends = starts + np.outer(sides - scene.rows.f[rows], np.zeros(2) if step is None else step)
    else:
        ends = nearest_on_margin(rendering.surface, plane, starts, sides)
    return np.stack([starts, ends], axis=1)[~np.isnan(ends[:, 0])]
