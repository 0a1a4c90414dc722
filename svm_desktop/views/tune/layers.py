"""Paints a search: a heatmap over two parameters, or a curve over C alone."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from svm_desktop.analysis.search.plan import Cell
from svm_desktop.analysis.search.tiles import NOTHING, cell_position
from svm_desktop.contracts.arrays import Floats
from svm_desktop.views.canvas.frame import Frame, Layer, as_polygon
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.tune.marks import NEAR_BEST, draw_mark, hatch, outlined
from svm_desktop.views.tune.shown import Shown, cell_lines

_UNFINISHED_STRENGTH = 0.3
_CARD_WIDTH, _CARD_PAD = 320, 7


class CellLayer(Layer):
    """What changes only with the search."""

    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -30)
        self.shown: Shown | None = None

    def centre_of(self, shown: Shown, index: int) -> QPointF:
        x, y = cell_position(shown.result.axis, shown.result.cell(index))
        if shown.result.axis is None:
            y = sum(shown.reach) / 2 if np.isnan(shown.values[index]) else shown.values[index]
        return QPointF(*self.frame.to_pixels(np.array([x, y])))

    def box_of(self, shown: Shown, index: int) -> QRectF:
        if shown.result.axis is None:
            box = QRectF(0, 0, 16, 16)
            box.moveCenter(self.centre_of(shown, index))
            return box
        corners = self.frame.to_pixels(shown.tiles.boxes[index].reshape(2, 2).T).round()
        return QRectF(QPointF(*corners[0]), QPointF(*corners[1])).normalized()

    def draw(self, painter: QPainter) -> None:
        shown = self.shown
        if shown is None:
            return
        if shown.result.axis is None:
            self._draw_curve(painter, shown)
        else:
            self._draw_tiles(painter, shown)
        for index in np.flatnonzero(np.isnan(shown.values)).tolist():
            draw_mark(painter, "failed", self.centre_of(shown, index))

    def _draw_tiles(self, painter: QPainter, shown: Shown) -> None:
        tiles, theme, cells = shown.tiles, self.theme, shown.result.cells
        blank = mix(theme.base, theme.text, 0.06)
        colours = [
            blank if np.isnan(value) else QColor(int(rgb))
            for value, rgb in zip(shown.values, shown.scale.paint(shown.values), strict=True)
        ]
        xs = self.frame.to_pixels(np.column_stack([tiles.xs, tiles.xs]))[:, 0].round().tolist()
        ys = self.frame.to_pixels(np.column_stack([tiles.ys, tiles.ys]))[:, 1].round().tolist()
        painter.fillRect(self.rect(), blank)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # Or pieces show seams.
        stalled = []
        for (row, column), index in np.ndenumerate(tiles.nearest):
            if index == NOTHING:
                continue
            box = QRectF(QPointF(xs[column], ys[row + 1]), QPointF(xs[column + 1], ys[row]))
            if tiles.owners[row, column] == NOTHING:
                # Until its own score arrives, a row is a pale copy of the nearest finished one.
                painter.fillRect(box, mix(blank, colours[index], _UNFINISHED_STRENGTH))
                continue
            painter.fillRect(box, colours[index])
            if not cells.converged[index] and not cells.failures[index]:
                stalled.append(box)
        joints = tiles.borders(tiles.owners, NOTHING)
        self._draw_segments(painter, joints, QPen(QColor(0, 0, 0, 28), 1))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for box in stalled:
            hatch(painter, box)
        self._draw_segments(painter, tiles.outline(shown.result.near_best), QPen(NEAR_BEST, 2))

    def _draw_segments(self, painter: QPainter, segments: Floats, pen: QPen) -> None:
        painter.setPen(pen)
        ends = self.frame.to_pixels(segments).reshape(-1, 4).round()
        painter.drawLines([QLineF(*line) for line in ends.tolist()])

    def _draw_curve(self, painter: QPainter, shown: Shown) -> None:
        theme, result = self.theme, shown.result
        order = [at for at in np.argsort(result.cells.c) if not np.isnan(shown.values[at])]
        if not order:
            return
        x, y, error = np.log2(result.cells.c[order]), shown.values[order], shown.errors[order]
        band = np.column_stack([np.r_[x, x[::-1]], np.r_[y + error, (y - error)[::-1]]])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(mix(theme.base, theme.accent, 0.16))
        painter.drawPolygon(as_polygon(self.frame.to_pixels(band)))
        painter.setPen(QPen(QColor(theme.accent), 2))
        painter.drawPolyline(as_polygon(self.frame.to_pixels(np.column_stack([x, y]))))
        for index in order:
            centre = self.centre_of(shown, index)
            painter.setPen(QPen(QColor(theme.base), 1))
            painter.setBrush(QColor(theme.accent))
            painter.drawEllipse(centre, 3.5, 3.5)
            if not result.cells.converged[index]:
                draw_mark(painter, "stalled", centre)
            if result.near_best[index]:
                draw_mark(painter, "near", centre)


class MarkLayer(Layer):
    """What follows the hand: the picked cell, the card under the pointer, a dragged rectangle."""

    def __init__(self, cells: CellLayer, appearance: Appearance) -> None:
        super().__init__(cells.frame, appearance, 10)
        self.picked: int | None = None
        self.hovered: int | None = None
        self.model: Cell | None = None
        self.dragged: QRectF | None = None
        self._cells = cells

    @property
    def card_text(self) -> str:
        shown = self._cells.shown
        if shown is None or self.hovered is None or self.dragged is not None:
            return ""
        return "\n".join(cell_lines(shown.result, self.hovered))

    def draw(self, painter: QPainter) -> None:
        shown, cells = self._cells.shown, self._cells
        if shown is None:
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        boxes = [(self.hovered, 1.0), (self.picked, 2.0)]
        frames = [(cells.box_of(shown, at), width) for at, width in boxes if at is not None]
        for box, width in frames + ([(self.dragged, 1.0)] if self.dragged else []):
            for pen in outlined(width):
                painter.setPen(pen)
                painter.drawRect(box)
        if self.model is not None and np.isfinite(self.model[0]):
            draw_mark(painter, "model", self._model_point(shown, self.model))
        if shown.result.best is not None:
            draw_mark(painter, "best", cells.centre_of(shown, shown.result.best))
        if self.hovered is not None and (text := self.card_text):
            self._draw_card(painter, text, cells.box_of(shown, self.hovered))

    def _model_point(self, shown: Shown, model: Cell) -> QPointF:
        x, y = cell_position(shown.result.axis, model)
        point = QPointF(*self.frame.to_pixels(np.array([x, y])).clip(-1e5, 1e5))
        if shown.result.axis is None:
            point.setY(self.height() - 9)  # It need not be a cell, so it has no score to stand at.
        return point

    def _draw_card(self, painter: QPainter, text: str, cell: QRectF) -> None:
        theme, wrap = self.theme, Qt.TextFlag.TextWordWrap
        room = QRectF(0, 0, min(_CARD_WIDTH, self.width() - 4 * _CARD_PAD), 0)
        words = QFontMetricsF(painter.font()).boundingRect(room, wrap, text).adjusted(0, 0, 1, 0)
        card = words.adjusted(-_CARD_PAD, -_CARD_PAD, _CARD_PAD, _CARD_PAD)
        left = np.clip(cell.center().x() - card.width() / 2, 2, self.width() - card.width() - 2)
        below = cell.bottom() + 8 + card.height() < self.height()
        card.moveTo(
            round(left), round(cell.bottom() + 8 if below else cell.top() - 8 - card.height())
        )
        words.moveCenter(card.center())
        painter.setPen(QColor(theme.border))
        painter.setBrush(QColor(theme.base))
        painter.drawRoundedRect(card, 5, 5)
        painter.setPen(QColor(theme.text))
        painter.drawText(words, wrap, text)
