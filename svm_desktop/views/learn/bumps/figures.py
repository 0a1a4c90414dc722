"""The bumps and their sum as a chart, and the line on the canvas along which it is cut."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.teaching.bumps import Section
from svm_desktop.results.scene import Scene
from svm_desktop.results.weights import Side, response_sides
from svm_desktop.views.canvas.frame import Layer
from svm_desktop.views.canvas.model_key import Key
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.theme import Appearance, mix

MOST_DRAWN = 60
_ON_THE_LINE = 0.005
_MOST_POINTS = 200
_STRIP = 0.05


@dataclass(frozen=True, eq=False)
class Cut:
    """The section of a scene's machine at a height."""

    scene: Scene
    height: float
    section: Section

    @property
    def sides(self) -> tuple[Side, Side]:
        """The colour index and the name of the side with f > 0, and of the other."""
        return response_sides(self.scene.fit, self.scene.machine or 0)


class CutLayer(Layer):
    """The line, with a dot wherever f changes its sign."""

    cut: Cut | None = None

    def draw(self, painter: QPainter) -> None:
        if (cut := self.cut) is None:
            return
        colour, size = comparison_colour(self.theme), painter.fontMetrics().height() / 3
        y = float(self.frame.to_pixels(np.array([0, cut.height]))[1].clip(-1e5, 1e5))
        painter.setPen(QPen(colour, size / 2.5))
        painter.drawLine(QLineF(0, y, self.rect().width(), y))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for x in cut.section.crossings(-1):
            painter.drawEllipse(QPointF(self.frame.to_pixels(np.array([x, 0]))[0], y), size, size)


class BumpChart(Chart):
    """The axis of f runs from −`reach` to `reach`."""

    def __init__(self, appearance: Appearance) -> None:
        tip = "Each bump is one support vector's term αyK. The thick line is b plus the bumps."
        super().__init__("Sum of bumps", tip, appearance)
        self.reach = 1.0

    def show_cut(self, cut: Cut, added: int) -> None:
        self.set_titles(cut.scene.titles[0], "f")
        self.show_drawing(partial(self._draw_cut, cut, added), partial(_table, cut, added))

    def _draw_cut(self, cut: Cut, added: int) -> None:
        section, theme = cut.section, self.appearance.theme
        ends = section.across[[0, -1]]
        # It only grows, so that the axis stands still as bumps are added and the line moves.
        heights = np.abs([*section.sums[[added, -1]], *section.bumps])
        reach = self.reach = max(self.reach, float(heights.max()))
        self.add_line(ends, [0, 0], mix(theme.base, theme.text, 0.4), 1, "zero")
        self._draw_bumps(cut, added)
        self.add_guide(ends, [section.intercept] * 2, theme.text, "b")
        self.add_line(section.across, section.sums[added], theme.text, 3, "sum")
        crossings = section.crossings(added)
        self._draw_answers(cut, added, -reach * 1.1, reach * 2 * _STRIP)
        self.add_dots(crossings, 0 * crossings, comparison_colour(theme), 11, "f = 0")
        across, up = cut.scene.positions.T
        on_line = np.flatnonzero(np.abs(up - cut.height) <= _ON_THE_LINE * np.ptp(up))
        on_line = on_line[: _MOST_POINTS if cut.scene.exact else 0]
        colours = cut.scene.fit.project.colours[on_line]
        self.add_rows(across[on_line], np.zeros(len(on_line)), colours, 11, "points")
        self.set_ranges((ends[0], ends[1]), (-reach * 1.12, reach))
        self._show_legend(cut, whole=added == len(section.rows))

    def _draw_bumps(self, cut: Cut, added: int) -> None:
        section = cut.section
        tallest = np.argsort(-np.abs(section.bumps[:added]).max(axis=1))[:MOST_DRAWN]
        for at in tallest:
            colour = class_colour(cut.sides[int(section.coef[at] < 0)][0])
            fill = QColor(colour)
            fill.setAlphaF(0.22 if len(tallest) < 12 else 0.09)
            area = pg.PlotCurveItem(
                section.across, section.bumps[at], pen=None, fillLevel=0, brush=fill
            )
            self.addItem(area)
            self.add_line(section.across, section.bumps[at], colour, 1)

    def _draw_answers(self, cut: Cut, added: int, level: float, height: float) -> None:
        """A strip along the foot, in the colour of the side that the sum's sign names."""
        section, theme = cut.section, self.appearance.theme
        edges = np.concatenate([section.across[:1], section.crossings(added), section.across[-1:]])
        first = int(section.sums[added, 0] <= 0)
        tints = [mix(theme.base, class_colour(index), 0.5) for index, _ in cut.sides]
        brushes = [tints[(first + at) % 2] for at in range(len(edges) - 1)]
        strip = {"x0": edges[:-1], "x1": edges[1:], "y0": level - height / 2, "height": height}
        self.addItem(pg.BarGraphItem(**strip, brushes=brushes, pen=pg.mkPen(None)))

    def _show_legend(self, cut: Cut, whole: bool) -> None:
        dot = Sprite("row", fill=comparison_colour(self.appearance.theme).name())
        self.legend.show_entries(
            [
                (Sprite("swatch", fill=class_colour(index).name(), pale=True), f"bumps of {name}")
                for index, name in cut.sides
            ],
            [
                Key(Sprite("dashed"), "b", "The constant to which the bumps are added."),
                Key(Sprite("line"), "their sum f" if whole else "sum so far", "b plus the bumps."),
                Key(dot, "boundary", "Where the sum is 0. The strip below shows the class."),
            ],
        )


def _table(cut: Cut, added: int) -> pd.DataFrame:
    section = cut.section
    numbers = cut.scene.fit.project.ids[section.rows[:added]] + 1
    bumps = {f"point {n}": bump for n, bump in zip(numbers, section.bumps[:added], strict=True)}
    whole = {"b": section.intercept, "sum": section.sums[added]}
    return pd.DataFrame({cut.scene.titles[0]: section.across, **whole, **bumps})
