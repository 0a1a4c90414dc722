"""The confusion matrix: true classes down, predicted ones across, in square cells."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QHelpEvent, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from svm_desktop.contracts.wording import counted, format_percent
from svm_desktop.views.canvas.frame import Frame, Layer
from svm_desktop.views.plot_numbers import named_columns
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.text import tooltip

Cell = tuple[int, int]

_LARGEST_CELL = 190
_PLAIN_CELL = 120  # In a larger cell, the figures grow with it.
_ROOMY_CELL = 64  # A larger cell also gives its share, and says 0 if it is empty.
_STEPS = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}
_CENTRE = Qt.AlignmentFlag.AlignCenter


class ConfusionLayer(Layer):
    """A cell is as deep as its share of its row, so that a rare class reads like any other."""

    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, 0)
        self.names: list[str] = []
        self.matrix = np.zeros((0, 0), dtype=np.intp)
        self.marked: Cell | None = None
        self.titles = ("", "")

    def box(self, cell: Cell) -> QRectF:
        corner, side, _, _ = self._measures()
        return QRectF(corner.x() + cell[1] * side, corner.y() + cell[0] * side, side, side)

    def cell_at(self, point: QPointF) -> Cell | None:
        corner, side, _, _ = self._measures()
        row, column = int((point - corner).y() // side), int((point - corner).x() // side)
        return (
            (row, column) if min(row, column) >= 0 and max(row, column) < len(self.names) else None
        )

    def draw(self, painter: QPainter) -> None:
        if not self.names:
            return
        theme, count = self.theme, len(self.names)
        whole = self.box((0, 0)).united(self.box((count - 1, count - 1)))
        painter.setFont(self.font())
        self._draw_cells(painter, whole)
        painter.setPen(QPen(QColor(theme.border), 1))
        for at in range(0, count + 1, 1 if whole.width() > 6 * count else count):
            step = at * whole.width() / count
            painter.drawLine(
                whole.topLeft() + QPointF(step, 0), whole.bottomLeft() + QPointF(step, 0)
            )
            painter.drawLine(
                whole.topLeft() + QPointF(0, step), whole.topRight() + QPointF(0, step)
            )
        if self.marked is not None:
            painter.setPen(QPen(QColor(theme.text), 2))
            painter.drawRect(self.box(self.marked).adjusted(1, 1, -1, -1))
        self._draw_names(painter, whole)

    def _measures(self) -> tuple[QPointF, float, float, bool]:
        """The grid's corner, a cell's side, the room for a name, and whether names turn upright."""
        metrics, area, count = QFontMetricsF(self.font()), self.rect(), max(len(self.names), 1)
        line = metrics.height() + 4
        widest = max(map(metrics.horizontalAdvance, self.names), default=0) + 2
        name = min(widest, area.width() / 3)
        left = line + name + 6
        side = min((area.width() - left - 2) / count, _LARGEST_CELL)
        flat_side = min(side, (area.height() - 2 * line) / count)
        turned = name > line and flat_side < min(name, 3 * line)
        top = line + (name + 6 if turned else line)
        side = max(min(side, (area.height() - top - 2) / count), 0.5)
        spare = QPointF(area.width() - left - side * count, area.height() - top - side * count)
        return QPointF(left, top) + spare / 2, side, name, turned

    def _draw_cells(self, painter: QPainter, whole: QRectF) -> None:
        theme, side = self.theme, whole.width() / len(self.names)
        totals = self.matrix.sum(axis=1)
        widest = QFontMetricsF(self.font()).horizontalAdvance(f"{self.matrix.max():,}") + 4
        painter.save()
        legible = _scale_font(painter, min(side / widest, max(side / _PLAIN_CELL, 1)))
        painter.setPen(QColor(theme.text))
        is_roomy = side > _ROOMY_CELL
        for row, column in np.argwhere(self.matrix >= (0 if is_roomy else 1)).tolist():
            count = int(self.matrix[row, column])
            box = QRectF(whole.left() + column * side, whole.top() + row * side, side, side)
            if not count:
                painter.drawText(box, _CENTRE, "0")
                continue
            tone = theme.accent if row == column else theme.danger
            painter.fillRect(box, mix(theme.base, tone, 0.08 + 0.47 * (count / totals[row]) ** 0.5))
            if legible:
                share = f"\n{format_percent(count / totals[row])}" if is_roomy else ""
                painter.drawText(box, _CENTRE, f"{count:,}{share}")
        painter.restore()

    def _draw_names(self, painter: QPainter, whole: QRectF) -> None:
        _, side, room, turned = self._measures()
        line = QFontMetricsF(self.font()).height() + 4
        above = room + 6 if turned else line
        painter.setPen(QColor(self.theme.muted))
        heading = QRectF(whole.left(), whole.top() - above - line, whole.width(), line)
        painter.drawText(heading, _CENTRE | Qt.TextFlag.TextDontClip, self.titles[0])
        beside = QRectF(whole.left() - room - 6 - line, whole.top(), line, whole.height())
        _draw_upright(painter, beside, _CENTRE | Qt.TextFlag.TextDontClip, self.titles[1])
        painter.setPen(QColor(self.theme.text))
        if not _scale_font(painter, min(side / (line - 5), 1)):
            return
        metrics, middle = QFontMetricsF(painter.font()), Qt.AlignmentFlag.AlignVCenter
        for at, name in enumerate(self.names):
            short = metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)
            left = QRectF(whole.left() - room - 5, whole.top() + at * side, room, side)
            painter.drawText(left, middle | Qt.AlignmentFlag.AlignRight, short)
            top = QRectF(whole.left() + at * side, whole.top() - above, side, above - 3)
            if turned:
                _draw_upright(painter, top, middle | Qt.AlignmentFlag.AlignLeft, short)
            else:
                short = metrics.elidedText(name, Qt.TextElideMode.ElideRight, max(side - 2, line))
                painter.drawText(top, _CENTRE | Qt.TextFlag.TextDontClip, short)


class ConfusionMatrix(Plot):
    """`picked` carries the true and the predicted class of a cell, by click or by arrow key."""

    picked = Signal(int, int)

    def __init__(self, appearance: Appearance) -> None:
        frame = Frame()
        super().__init__("Confusion matrix", appearance, viewBox=frame)
        self.cells = ConfusionLayer(frame, appearance)
        self.set_titles("predicted class", "true class")
        self.setMinimumSize(180, 160)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setToolTip(tooltip("Click a cell, or use the arrow keys, to select its rows."))
        frame.clicked.connect(self._click)

    def set_titles(self, across: str, up: str) -> None:
        """The cells draw them, in place of the hidden axes."""
        super().set_titles(across, up)
        self.cells.titles = across, up
        self.hide_axes()

    def show_matrix(self, names: list[str], matrix: np.ndarray) -> None:
        if matrix is not self.cells.matrix:
            self.cells.names, self.cells.matrix = names, matrix
            self.mark(None)

    def numbers(self) -> pd.DataFrame:
        names, matrix = self.cells.names, self.cells.matrix
        counts = [(f"predicted {name}", matrix[:, at]) for at, name in enumerate(names)]
        return named_columns(("true class", names), *counts)

    def mark(self, cell: Cell | None) -> None:
        self.cells.marked = cell
        self.cells.update()

    def sentence(self, cell: Cell) -> str:
        true, predicted = (self.cells.names[code] for code in cell)
        rows = counted(int(self.cells.matrix[cell]), "row")
        return f"{rows} of “{true}” predicted as “{predicted}” when held out."

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, marked = _STEPS.get(Qt.Key(event.key())), self.cells.marked
        if step is None or not self.cells.names:
            event.ignore()
        else:
            moved = np.add(marked, step) if marked else np.zeros(2, dtype=int)
            self.picked.emit(*moved.clip(0, len(self.cells.names) - 1).tolist())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            cell = self.cells.cell_at(self.cells.mapFromScene(self.mapToScene(event.pos())))
            if cell is not None:
                QToolTip.showText(event.globalPos(), tooltip(self.sentence(cell)), self)
                return True
        return super().viewportEvent(event)

    def _click(self, event: Any) -> None:
        cell = self.cells.cell_at(self.cells.mapFromScene(event.scenePos()))
        if cell is not None:
            self.picked.emit(*cell)


def _scale_font(painter: QPainter, scale: float) -> bool:
    """False where text that small could not be read."""
    font = painter.font()
    font.setPointSizeF(font.pointSizeF() * max(scale, 0.1))
    painter.setFont(font)
    return scale > 0.55


def _draw_upright(painter: QPainter, box: QRectF, flags: int, text: str) -> None:
    painter.save()
    painter.translate(box.bottomLeft())
    painter.rotate(-90)
    painter.drawText(QRectF(0, 0, box.height(), box.width()), flags, text)
    painter.restore()
