"""Paints a search: a heatmap over two parameters, or a curve over one."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from svm_desktop.analysis.search.mesh import NOTHING, cell_position
from svm_desktop.analysis.search.plan import Cell, to_position
from svm_desktop.contracts.arrays import Floats
from svm_desktop.views.canvas.frame import Frame, Layer, as_polygon
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.tune.heatmap_data import HeatmapData, cell_lines
from svm_desktop.views.tune.marks import MODEL_LINE, NEAR_BEST, draw_dot, draw_mark, hatch, outlined

_UNFINISHED_STRENGTH = 0.3
_CARD_WIDTH, _CARD_PAD = 320, 7
_DOT_RADII, _RING_GAP, _CURVE_REACH = (2.5, 7), 4, 8
_JOINT = QColor(255, 255, 255, 46)


def draw_score_curve(layer: Layer, painter: QPainter, x: Floats, y: Floats, error: Floats) -> None:
    """A line through dots, on a band of one standard error."""
    theme, points = layer.theme, layer.frame.to_pixels(np.column_stack([x, y]))
    band = np.column_stack([np.r_[x, x[::-1]], np.r_[y + error, (y - error)[::-1]]])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(mix(theme.base, theme.accent, 0.16))
    painter.drawPolygon(as_polygon(layer.frame.to_pixels(band)))
    painter.setPen(QPen(QColor(theme.accent), 2))
    painter.drawPolyline(as_polygon(points))
    painter.setPen(QPen(QColor(theme.base), 1))
    painter.setBrush(QColor(theme.accent))
    for point in points.tolist():
        painter.drawEllipse(QPointF(*point), 3.5, 3.5)


def draw_model_line(layer: Layer, painter: QPainter, x: float) -> None:
    """The project's model need not be a point of the curve, so it has no score to stand at."""
    painter.setPen(MODEL_LINE)
    painter.drawLine(QLineF(x, 0, x, layer.height()))


def draw_card(layer: Layer, painter: QPainter, text: str, beside: QRectF) -> None:
    """Words about what lies under the pointer."""
    theme, wrap = layer.theme, Qt.TextFlag.TextWordWrap
    room = QRectF(0, 0, min(_CARD_WIDTH, layer.width() - 4 * _CARD_PAD), 0)
    words = QFontMetricsF(painter.font()).boundingRect(room, wrap, text).adjusted(0, 0, 1, 0)
    card = words.adjusted(-_CARD_PAD, -_CARD_PAD, _CARD_PAD, _CARD_PAD)
    left = np.clip(beside.center().x() - card.width() / 2, 2, layer.width() - card.width() - 2)
    below = beside.bottom() + 8 + card.height() < layer.height()
    top = beside.bottom() + 8 if below else beside.top() - 8 - card.height()
    card.moveTo(round(left), round(top))
    words.moveCenter(card.center())
    painter.setPen(QColor(theme.border))
    painter.setBrush(QColor(theme.base))
    painter.drawRoundedRect(card, 5, 5)
    painter.setPen(QColor(theme.text))
    painter.drawText(words, wrap, text)


class CellLayer(Layer):
    """What changes only with the search."""

    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -30)
        self.heatmap_data: HeatmapData | None = None

    def centre_of(self, data: HeatmapData, index: int) -> QPointF:
        x, y = cell_position(data.shown, data.result.cell(index))
        if data.is_curve:
            y = sum(data.y_range) / 2 if np.isnan(data.values[index]) else data.values[index]
        return QPointF(*self.frame.to_pixels(np.array([x, y])))

    def box_of(self, data: HeatmapData, index: int) -> QRectF:
        """Around a cell's rectangle, or its dot."""
        if data.is_curve or data.mesh.spacing[index].any():
            side = 2 * (_CURVE_REACH if data.is_curve else self._dot_radius(data) + _RING_GAP)
            box = QRectF(0, 0, side, side)
            box.moveCenter(self.centre_of(data, index))
            return box
        corners = self.frame.to_pixels(data.mesh.rectangle(index)).round()
        return QRectF(QPointF(*corners[0]), QPointF(*corners[1])).normalized()

    def _dot_radius(self, data: HeatmapData) -> float:
        """One size for all, at which those of the usual finer grids do not touch."""
        steps = data.mesh.spacing[data.mesh.dots] * np.abs(self.frame.pixels_per_unit)
        return float(np.clip(0.4 * steps.min(), *_DOT_RADII))

    def draw(self, painter: QPainter) -> None:
        data = self.heatmap_data
        if data is None:
            return
        if data.is_curve:
            self._draw_curve(painter, data)
        else:
            self._draw_heatmap(painter, data)
        for index in np.flatnonzero(np.isnan(data.values) & data.mesh.visible).tolist():
            draw_mark(painter, "failed", self.centre_of(data, index))

    def _draw_heatmap(self, painter: QPainter, data: HeatmapData) -> None:
        mesh, theme, cells = data.mesh, self.theme, data.result.cells
        blank = mix(theme.base, theme.text, 0.06)
        colours = [
            blank if np.isnan(value) else QColor(int(rgb))
            for value, rgb in zip(data.values, data.scale.paint(data.values), strict=True)
        ]
        xs = self.frame.to_pixels(np.column_stack([mesh.xs, mesh.xs]))[:, 0].round().tolist()
        ys = self.frame.to_pixels(np.column_stack([mesh.ys, mesh.ys]))[:, 1].round().tolist()
        painter.fillRect(self.rect(), blank)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # Or pieces show seams.
        stalled = []
        for (row, column), index in np.ndenumerate(mesh.nearest):
            if index == NOTHING:
                continue
            box = QRectF(QPointF(xs[column], ys[row + 1]), QPointF(xs[column + 1], ys[row]))
            if mesh.owners[row, column] == NOTHING:
                # Until its own score arrives, a row is a pale copy of the nearest finished one.
                painter.fillRect(box, mix(blank, colours[index], _UNFINISHED_STRENGTH))
                continue
            painter.fillRect(box, colours[index])
            if not cells.converged[index] and not cells.failures[index]:
                stalled.append(box)
        joints = mesh.borders(np.arange(mesh.owners.size).reshape(mesh.owners.shape), NOTHING)
        joint = _JOINT if len(cells) else mix(theme.base, theme.text, 0.16)
        self._draw_segments(painter, joints, QPen(joint, 1))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for box in stalled:
            hatch(painter, box)
        self._draw_segments(painter, mesh.outline(data.result.near_best), QPen(NEAR_BEST, 2))
        radius = self._dot_radius(data) if len(mesh.dots) else 0
        for index in mesh.dots.tolist():
            centre = self.centre_of(data, index)
            draw_dot(painter, centre, radius, colours[index], data.result.near_best[index])
            if not cells.converged[index] and not cells.failures[index]:
                hatch(painter, QRectF(centre, centre).adjusted(-radius, -radius, radius, radius))

    def _draw_segments(self, painter: QPainter, segments: Floats, pen: QPen) -> None:
        painter.setPen(pen)
        ends = self.frame.to_pixels(segments).reshape(-1, 4).round()
        painter.drawLines([QLineF(*line) for line in ends.tolist()])

    def _draw_curve(self, painter: QPainter, data: HeatmapData) -> None:
        result = data.result
        across = to_position(data.shown[0], result.cells.values.get(data.shown[0], ()))
        order = [at for at in np.argsort(across) if not np.isnan(data.values[at])]
        if not order:
            return
        x, y, error = across[order], data.values[order], data.errors[order]
        draw_score_curve(self, painter, x, y, error)
        for index in order:
            centre = self.centre_of(data, index)
            if not result.cells.converged[index]:
                draw_mark(painter, "stalled", centre)
            if result.near_best[index]:
                draw_mark(painter, "near", centre)


class MarkLayer(Layer):
    """What the user points at: the picked cell, the hovered one's card, a dragged rectangle."""

    def __init__(self, cells: CellLayer, appearance: Appearance) -> None:
        super().__init__(cells.frame, appearance, 10)
        self.picked: int | None = None
        self.hovered: int | None = None
        self.model: Cell | None = None
        self.dragged: QRectF | None = None
        self._cells = cells

    @property
    def card_text(self) -> str:
        data = self._cells.heatmap_data
        if data is None or self.hovered is None or self.dragged is not None:
            return ""
        return "\n".join(cell_lines(data.result, self.hovered, data.unit))

    def draw(self, painter: QPainter) -> None:
        data, cells = self._cells.heatmap_data, self._cells
        if data is None:
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        boxes = [(self.hovered, 1.0), (self.picked, 2.0)]
        shown = [(at, width) for at, width in boxes if at is not None and data.mesh.visible[at]]
        frames = [(cells.box_of(data, at), width, at in data.mesh.dots) for at, width in shown]
        for box, width, is_dot in frames + ([(self.dragged, 1.0, False)] if self.dragged else []):
            for pen in outlined(width):
                painter.setPen(pen)
                (painter.drawEllipse if is_dot and not data.is_curve else painter.drawRect)(box)
        if self.model is not None:
            self._draw_model(painter, data, self.model)
        if data.result.best is not None:
            draw_mark(painter, "best", cells.centre_of(data, data.result.best))
        if self.hovered is not None and (text := self.card_text):
            draw_card(self, painter, text, cells.box_of(data, self.hovered))

    def _draw_model(self, painter: QPainter, data: HeatmapData, model: Cell) -> None:
        position = np.array(cell_position(data.shown, model))
        if not np.isfinite(position).all():
            return
        point = QPointF(*self.frame.to_pixels(position).clip(-1e5, 1e5))
        if data.is_curve:
            draw_model_line(self, painter, point.x())
        else:
            draw_mark(painter, "model", point)
