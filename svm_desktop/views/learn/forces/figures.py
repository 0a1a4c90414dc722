"""The forces as arrows on the canvas, as two bars that are equally long, and as the parts of w."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.geometry import linear_form
from svm_desktop.analysis.teaching.forces import Forces
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import Layer
from svm_desktop.views.canvas.geometry_layer import draw_arrow, draw_label_beyond
from svm_desktop.views.canvas.text_labels import draw_label
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.learn.flags import Flags
from svm_desktop.views.learn.line_tool import screen_line
from svm_desktop.views.learn.painted_chart import PaintedChart
from svm_desktop.views.learn.tool_widgets import short_number
from svm_desktop.views.theme import Appearance

_MOST_ARROWS = 300
_MOST_LABELS = 6
_BRIEF_LETTERS = 17  # Longer labels of three arrows would overlap.
_RING_PIXELS = 8


@dataclass(frozen=True, eq=False)
class ShownForces:
    """`names` are the positive side's and the other's. `row` is the selected one, in the table."""

    scene: Scene
    forces: Forces
    names: tuple[str, str]
    row: int | None

    @property
    def colours(self) -> Ints:
        return self.scene.fit.project.colours[self.forces.rows]

    @property
    def ids(self) -> Ints:
        return self.scene.fit.project.ids[self.forces.rows]


class ForceLayer(Layer):
    shown: ShownForces | None = None

    def __init__(self, canvas: Canvas, flags: Flags) -> None:
        super().__init__(canvas.frame, canvas.appearance, 5)
        self._flags = flags

    def arrows(self) -> Floats:
        """(support vectors, 2, 2), in pixels: from each ring across the band, as long as α."""
        assert self.shown is not None
        scene, forces, area = self.shown.scene, self.shown.forces, self.rect()
        assert scene.plane is not None and scene.machine is not None
        line = screen_line(self.frame, *linear_form(scene.fit.model, scene.machine, scene.plane))
        if line is None:
            return np.empty((0, 2, 2))
        longest = min(area.width(), area.height()) * (
            0.17 if len(forces.y) <= _MOST_LABELS else 0.07
        )
        ways = -np.outer(forces.y, line.normal)
        tails = self.frame.to_pixels(scene.positions[forces.rows]) + _RING_PIXELS * ways
        lengths = longest * forces.alpha / forces.alpha.max()
        return np.stack([tails, tails + ways * lengths[:, None]], axis=1)

    def draw(self, painter: QPainter) -> None:
        shown = self.shown
        if shown is None or not len(arrows := self.arrows()):
            return
        forces, is_few = shown.forces, len(arrows) <= _MOST_LABELS
        if self._flags["arrows"]:
            some = slice(None, None, len(arrows) // _MOST_ARROWS + 1)
            for (tail, tip), index in zip(arrows[some], shown.colours[some], strict=True):
                draw_arrow(painter, tail, tip, class_colour(int(index)), 4 if is_few else 2)
        if not self._flags["values"]:
            return
        alphas = dict(zip(forces.rows.tolist(), forces.alpha.tolist(), strict=True))
        labelled = {*(alphas if is_few else ()), *([] if shown.row is None else [shown.row])}
        taken: list[QRectF] = []
        for row in labelled:
            pixel = self.frame.to_pixels(shown.scene.positions[row])
            away = np.array([0.0, -1.0])
            if row in alphas:
                away = (pixel - arrows[forces.rows == row][0, 0]) / _RING_PIXELS
            text = f"α = {short_number(alphas.get(row, 0))}"
            draw_label_beyond(painter, pixel + 6 * away, away, text, self.theme, self.rect(), taken)


class BalanceChart(PaintedChart):
    """The positive side's bar is at height 1, and the other's at 0."""

    shown: ShownForces | None = None

    def __init__(self, appearance: Appearance) -> None:
        tip = "The α of each side, end to end. Click a piece to find its point on the canvas."
        super().__init__("Balance of forces", tip, appearance)
        self.hide_axes()

    def show_forces(self, shown: ShownForces | None) -> None:
        keep_scale, self.shown = self.shown is not None, shown
        if shown is not None:
            total, right = shown.forces.total(1), self.frame.ranges[1]
            # The scale stays while it serves, so that growing forces are seen to grow.
            serves = keep_scale and 0.2 < total / right < 0.97
            self.set_ranges((0, right if serves else 2 * total, -0.35, 1.7))
        self.layer.update()

    def id_at(self, position: Floats) -> Ints:
        """In an array that is empty if no piece is there."""
        if self.shown is None:
            return np.empty(0, dtype=np.intp)
        forces = self.shown.forces
        own = forces.y == (1 if position[1] > 0.5 else -1)
        return self.shown.ids[own][forces.alpha[own].cumsum() >= position[0]][:1]

    def numbers(self) -> pd.DataFrame:
        if (shown := self.shown) is None:
            return pd.DataFrame()
        return pd.DataFrame({"point": shown.ids + 1, "y": shown.forces.y, "α": shown.forces.alpha})

    def draw(self, painter: QPainter) -> None:
        if (shown := self.shown) is None:
            return
        forces, theme = shown.forces, self.appearance.theme
        for side, name, height in zip((1, -1), shown.names, (1, 0), strict=True):
            own = np.flatnonzero(forces.y == side)
            ends = np.append(0, forces.alpha[own].cumsum())
            for first, last in _runs(len(own)):
                corners = [(ends[first], height + 0.25), (ends[last], height - 0.25)]
                box = QRectF(*(QPointF(*at) for at in self.frame.to_pixels(np.array(corners))))
                self._draw_piece(painter, box, own[first:last])
            self.label(
                painter, (0, height + 0.22), (0, -1), f"{name}: {short_number(ends[-1])} in all"
            )
        level = forces.total(1)
        pen = QPen(QColor(theme.text), 1, Qt.PenStyle.DashLine)
        self.stroke(painter, [(level, -0.35), (level, 1.4)], pen)

    def _draw_piece(self, painter: QPainter, box: QRectF, members: Ints) -> None:
        """One support vector's, unless they are too many to tell apart."""
        assert self.shown is not None
        forces, theme = self.shown.forces, self.appearance.theme
        painter.fillRect(box, class_colour(int(self.shown.colours[members[0]])))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if box.width() > 4:
            painter.setPen(QPen(QColor(theme.base), 1.5))
            painter.drawRect(box)
        if self.shown.row in forces.rows[members].tolist():
            painter.setPen(QPen(QColor(theme.text), 2))
            painter.drawRect(box.adjusted(1, 1, -1.5, -1))
        text = short_number(forces.alpha[members].sum())
        if painter.fontMetrics().horizontalAdvance(text) + 12 < box.width():
            draw_label(painter, box.center(), text, theme)


class SumChart(PaintedChart):
    shown: ShownForces | None = None

    def __init__(self, appearance: Appearance) -> None:
        tip = "One arrow α y x for each support vector, tip to tail. Together they reach w."
        super().__init__("w as a sum", tip, appearance)
        self.set_titles("w₁", "w₂")
        self.frame.setAspectLocked(True)

    def show_forces(self, shown: ShownForces | None) -> None:
        self.shown = shown
        if shown is not None:
            sums = shown.forces.partial_sums
            room = 0.22 * np.ptp(sums, axis=0).max() or 1.0
            (left, bottom), (right, top) = sums.min(axis=0) - room, sums.max(axis=0) + room
            self.set_ranges((left, right + room, bottom, top))  # With room for a label.
        self.layer.update()

    def numbers(self) -> pd.DataFrame:
        if (shown := self.shown) is None:
            return pd.DataFrame()
        first, second = shown.forces.partial_sums[1:].T
        return pd.DataFrame({"point": shown.ids + 1, "w₁ so far": first, "w₂ so far": second})

    def draw(self, painter: QPainter) -> None:
        if (shown := self.shown) is None:
            return
        forces, theme, sums = shown.forces, self.appearance.theme, shown.forces.partial_sums
        left, right, bottom, top = self.frame.ranges
        for axis in ([(left, 0), (right, 0)], [(0, bottom), (0, top)]):
            self.stroke(painter, axis, QPen(QColor(theme.border), 1))
        pixels, count = self.frame.to_pixels(sums), len(forces.y)
        for first, last in _runs(count):
            width = 4 if forces.rows[first] == shown.row else 2.4 if count <= _MOST_LABELS else 1.2
            colour = class_colour(int(shown.colours[first]))
            draw_arrow(painter, pixels[first], pixels[last], colour, width)
        draw_arrow(painter, pixels[0], pixels[-1], QColor(theme.text), 3)
        self._label_arrow(painter, sums[[0, -1]], sums, "w")
        texts = {
            at: f"{short_number(forces.alpha[at] * forces.y[at])} × "
            f"({', '.join(map(short_number, forces.x[at]))})"
            for at in np.flatnonzero((forces.rows == shown.row) | (count <= 3)).tolist()
        }
        is_brief = max(map(len, texts.values()), default=0) <= _BRIEF_LETTERS
        for at, text in texts.items():
            if is_brief or forces.rows[at] == shown.row:
                self._label_arrow(painter, sums[at : at + 2], sums, text)

    def _label_arrow(self, painter: QPainter, ends: Floats, corners: Floats, text: str) -> None:
        """On the outside of the figure that the arrows enclose."""
        aside, middle = (ends[1] - ends[0])[::-1] * [1, -1], ends.mean(axis=0)
        if aside.any():
            aside = aside * np.copysign(1, aside @ (middle - corners.mean(axis=0)))
            self.label(painter, middle, aside * [1, -1], text)


def _runs(count: int) -> list[tuple[int, int]]:
    """Each support vector by itself or, where they are too many to draw, with its neighbours."""
    edges = np.unique(np.linspace(0, count, _MOST_ARROWS + 1).round().astype(int))
    return list(pairwise(edges.tolist()))
