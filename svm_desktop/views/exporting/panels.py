"""Several plots as the panels of one figure."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QWidget

from svm_desktop.views.exporting.capture import capture_at, room_for
from svm_desktop.views.exporting.drawing import Drawing, printable
from svm_desktop.views.exporting.figure_formats import PageSetup
from svm_desktop.views.exporting.recorder import Recorder
from svm_desktop.views.exporting.titles import HEADING, Titles
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import LIGHT

_FLAGS = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
_BEST_SHAPE = 1.15
_LEAST_PLOT = QSize(220, 180)
_MOST_LINES = 3
_GAP = 12


@dataclass(frozen=True)
class Panel:
    plot: Plot
    title: str
    subtitle: str


class PanelFigure(QWidget):
    """Stands for its panels wherever a plot is asked for. It is itself never shown."""

    def __init__(self, name: str, panels: Sequence[Panel], caption: str) -> None:
        super().__init__()
        self.panels, self.caption = list(panels), caption
        self.setAccessibleName(name)
        self.setFont(panels[0].plot.font())

    def record(self, setup: PageSetup, titles: Titles) -> Drawing:
        room, plain, bold = room_for(self, setup), self.font(), self.font()
        bold.setBold(True)
        columns, rows = grid_shape(len(self.panels), room.width() / room.height())
        width = max(room.width() // columns, _LEAST_PLOT.width())
        heading = printable(titles.get(HEADING, "")).strip()
        above = _height(bold, [heading], width * columns) * 3 // 2
        title = _height(bold, [panel.title for panel in self.panels], width)
        subtitle = _height(plain, [panel.subtitle for panel in self.panels], width)
        beside_plot = title + subtitle + _GAP
        height = max((room.height() - above + _GAP) // rows - beside_plot, _LEAST_PLOT.height())
        cell = QSize(width, beside_plot + height)
        size = QSize(width * columns, above + cell.height() * rows - _GAP)
        recorder, parts = Recorder(size), []
        with QPainter(recorder) as painter:
            _write(painter, QRect(0, 0, size.width(), above), heading, bold, LIGHT.text)
            for at, panel in enumerate(self.panels):
                corner = QPoint(at % columns * width, above + at // columns * cell.height())
                box = QRect(corner, QSize(width, title))
                _write(painter, box, panel.title, bold, LIGHT.text)
                box = QRect(corner + QPoint(0, title), QSize(width, subtitle))
                _write(painter, box, panel.subtitle, plain, LIGHT.muted)
                box = QRect(corner + QPoint(0, title + subtitle), QSize(width, height))
                parts.append(
                    (QRectF(box), capture_at(panel.plot, box.size(), panel.plot.appearance))
                )
        return Drawing(heading or self.accessibleName(), QSizeF(size), recorder.groups, parts)


def grid_shape(count: int, page_shape: float) -> tuple[int, int]:
    """The columns and rows that leave most room for a nearly square plot in each cell."""
    shapes = [(columns, math.ceil(count / columns)) for columns in range(1, count + 1)]
    return max(shapes, key=lambda each: min(page_shape / each[0] / _BEST_SHAPE, 1 / each[1]))


def _height(font: QFont, texts: Sequence[str], width: int) -> int:
    metrics, box = QFontMetrics(font), QRect(0, 0, width - 2 * _GAP, 0)
    heights = [
        metrics.boundingRect(box, _FLAGS, printable(text)).height() for text in texts if text
    ]
    return min(max(heights, default=0), _MOST_LINES * metrics.lineSpacing())


def _write(painter: QPainter, box: QRect, text: str, font: QFont, colour: str) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(box.adjusted(_GAP, 0, -_GAP, 0), _FLAGS, printable(text))
