"""Small bar charts in the cells of a list, stacked by class."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPalette
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from svm_desktop.contracts.arrays import Ints
from svm_desktop.data.summaries import CategoryCounts, Distribution
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.widgets.table_view import ModelIndex

DISTRIBUTION = int(Qt.ItemDataRole.UserRole) + 1
"""The role by which a model gives a cell's chart."""

_MOST_CATEGORIES = 20
_WIDEST_BAR = 16


class _ChartCell(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        if option.state & QStyle.StateFlag.State_Selected:  # A blue class would vanish otherwise.
            ground = option.palette.color(QPalette.ColorRole.Base)
            painter.fillRect(option.rect.adjusted(2, 1, -2, -1), ground)
        shown = index.data(DISTRIBUTION)
        if shown is not None and shown.counts.any():
            self.paint_chart(painter, option.rect.adjusted(5, 3, -5, -3), shown, index.row())

    def paint_chart(self, painter: QPainter, area: QRect, shown: Distribution, row: int) -> None:
        raise NotImplementedError


class DistributionCell(_ChartCell):
    """A whole column: its histogram, or a bar for each of its commonest categories."""

    def paint_chart(self, painter: QPainter, area: QRect, shown: Distribution, row: int) -> None:
        apart = isinstance(shown, CategoryCounts)
        counts = shown.counts[:_MOST_CATEGORIES] if apart else shown.counts
        width = min(area.width() / len(counts), _WIDEST_BAR)
        gap, tallest = 2 if apart else int(width >= 6), counts.sum(axis=1).max()
        for at, bar in enumerate(counts):
            left, right = round(at * width), round((at + 1) * width) - gap
            for colour, start, end in _segments(bar, shown.classes, area.height() / tallest):
                box = area.left() + left, area.bottom() + 1 - end, right - left, end - start
                painter.fillRect(*box, class_colour(colour))


class CategoryCell(_ChartCell):
    """One category, as a bar that is as long as its share of the commonest."""

    def paint_chart(self, painter: QPainter, area: QRect, shown: Distribution, row: int) -> None:
        scale = area.width() / shown.counts[0].sum()
        for colour, start, end in _segments(shown.counts[row], shown.classes, scale):
            box = area.left() + start, area.top(), end - start, area.height()
            painter.fillRect(*box, class_colour(colour))


def _segments(bar: Ints, classes: Ints, scale: float) -> list[tuple[int, int, int]]:
    """Each class with its first and last pixel. Rounding up keeps a lone outlier in sight."""
    ends = np.ceil(np.cumsum(bar) * scale - 1e-9).astype(int).tolist()
    spans = zip(classes.tolist(), [0, *ends], ends, strict=False)
    return [(colour, start, end) for colour, start, end in spans if end > start]
