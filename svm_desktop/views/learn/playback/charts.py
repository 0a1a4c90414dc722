"""The three pictures of a step: the pair in its box, every α, and the objectives."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver import SmoStep
from svm_desktop.views.canvas.frame import as_polygon
from svm_desktop.views.canvas.geometry_layer import draw_arrow, draw_label_beyond
from svm_desktop.views.canvas.sprites import Sprite, draw_sprites
from svm_desktop.views.canvas.text_labels import draw_label
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.learn.highlight import HIGHLIGHTER, comparison_colour
from svm_desktop.views.learn.painted_chart import PaintedChart
from svm_desktop.views.learn.tool_widgets import short_number
from svm_desktop.views.theme import LIGHT, Appearance, Theme, mix

_MOST_CURVE_POINTS = 1500
_MARKED_SLOT_PIXELS = 14
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class BoxChart(PaintedChart):
    _mark = ""

    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "The two multipliers must stay in the box 0 ≤ α ≤ C, and on the line where Σ αy = 0. "
            "The arrow is their move. A hollow dot is the best point of the line, outside the box."
        )
        super().__init__("The pair in its box", tip, appearance)
        self.step: SmoStep | None = None
        self.set_titles("α of point i", "α of point j")
        self.frame.setAspectLocked(True)

    def show_step(self, step: SmoStep | None) -> None:
        self.step = step
        if step is not None:
            # With a large C the whole box would leave the move too small to see.
            reach = max(*step.before, *step.after)
            side = max(step.box) if max(step.box) <= 6 * reach else 1.5 * reach
            mark = side if side == max(step.box) else float(f"{reach:.1g}")
            for axis in ("left", "bottom"):  # More numbers would overprint in so small a chart.
                self.getAxis(axis).setTicks([[(0, "0"), (mark, short_number(mark))]])
            self._mark = short_number(mark)
            self.set_ranges((-0.18 * side, 1.22 * side, -0.18 * side, 1.22 * side))
        self.layer.update()

    def left_labels(self) -> list[str]:
        return [self._mark]

    def numbers(self) -> pd.DataFrame:
        if (step := self.step) is None:
            return pd.DataFrame()
        points = {
            "before": step.before,
            "after": step.after,
            "unclipped": step.unclipped,
            "upper bound": step.box,
        }
        rows = [(name, *point) for name, point in points.items()]
        return pd.DataFrame(rows, columns=["point", *self.axis_titles])

    def draw(self, painter: QPainter) -> None:
        step, theme, frame = self.step, self.appearance.theme, self.frame
        if step is None:
            area = frame.rect()
            draw_label(painter, area.center(), "No pair has moved yet.", theme, area.width() - 8)
            return
        far = 3 * frame.ranges[1]
        origin, corner = frame.to_pixels(np.array([(0, 0), np.minimum(step.box, far)]))
        painter.setPen(QPen(QColor(theme.muted), 1))
        painter.setBrush(mix(theme.base, theme.text, 0.06))
        painter.drawRect(QRectF(QPointF(*origin), QPointF(*corner)))
        before = np.array(step.before)
        way = np.sign(np.array(step.unclipped) - before)
        painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
        painter.drawPolyline(as_polygon(frame.to_pixels(before + np.outer([-far, far], way))))
        lengths = np.minimum(np.abs(np.array(step.segment) - before)[:, 0], far) * [-1, 1]
        painter.setPen(QPen(_highlight(theme), 7, c=Qt.PenCapStyle.FlatCap))
        painter.drawPolyline(as_polygon(frame.to_pixels(before + np.outer(lengths, way))))
        start, end, best = frame.to_pixels(np.array([step.before, step.after, step.unclipped]))
        painter.setPen(QPen(QColor(theme.text), 1.2))
        painter.setBrush(QColor(theme.base))
        if was_clipped(step):
            painter.drawEllipse(QPointF(*best.clip(-1e5, 1e5)), 3.5, 3.5)
        painter.setBrush(QColor(theme.text))
        painter.drawEllipse(QPointF(*start), 2.5, 2.5)
        draw_arrow(painter, start, end, QColor(theme.text))


class AlphaChart(PaintedChart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "One bar for each point that SMO picks; the rest stay at 0. Click one to select it."
        super().__init__("Multipliers", tip, appearance)
        self.alpha: Floats = np.empty(0)
        self.highlighted: Ints = np.empty(0, dtype=np.intp)
        self._colour_indices = self.highlighted
        self._limits = self.alpha
        self._before: Sequence[float] = ()
        self.getAxis("bottom").setTicks([[]])
        self.getAxis("bottom").setStyle(showValues=False)

    def show_rows(self, colour_indices: Ints, limits: Floats, highest: float) -> None:
        self._colour_indices, self._limits = colour_indices, limits
        self.set_titles(
            f"{len(colour_indices):,} points",
            "α, up to C" if np.isfinite(limits).all() else "α",
        )
        self.set_ranges((-0.5, len(colour_indices) - 0.5, 0, 1.25 * highest))

    def show_alpha(self, alpha: Floats, highlighted: Ints, before: Sequence[float] = ()) -> None:
        """`before` is the α that each highlighted bar had a step earlier."""
        self.alpha, self.highlighted, self._before = alpha, highlighted, before
        self.layer.update()

    def numbers(self) -> pd.DataFrame:
        bounds = self._limits[: len(self.alpha)]
        return pd.DataFrame({"bar": np.arange(len(bounds)) + 1, "α": self.alpha, "C": bounds})

    def draw(self, painter: QPainter) -> None:
        if not len(self.alpha):
            return
        theme, area = self.appearance.theme, self.frame.rect()
        slot, bars = area.width() / len(self.alpha), np.arange(len(self.alpha))
        width = slot * (0.8 if slot > 3 else 1)
        tops = self.frame.to_pixels(np.column_stack([bars, self.alpha]))
        for (x, y), colour_index in zip(tops.tolist(), self._colour_indices.tolist(), strict=True):
            painter.fillRect(
                QRectF(x - width / 2, y, width, area.height() - y), class_colour(colour_index)
            )
        if slot > _MARKED_SLOT_PIXELS:  # Or a bar at 0 would leave no trace.
            feet = np.column_stack([tops[:, 0], np.full(len(tops), area.height() - 7)])
            unused = self.alpha == 0
            draw_sprites(painter, Sprite("row"), feet[unused], theme, self._colour_indices[unused])
        if self._limits.min() <= self.frame.ranges[3]:
            ceiling = self.frame.to_pixels(np.column_stack([bars, self._limits]))
            painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
            painter.drawPolyline(as_polygon(ceiling))
        for bar, before, name in zip(self.highlighted.tolist(), self._before, "ij", strict=False):
            self._mark_move(painter, bar, before, name, width)

    def _mark_move(
        self, painter: QPainter, bar: int, before: float, name: str, width: float
    ) -> None:
        """An arrow from the old height to the new, under a round badge like the canvas's ring."""
        theme, radius = self.appearance.theme, painter.fontMetrics().height() * 0.6
        old, new = self.frame.to_pixels(np.array([(bar, before), (bar, self.alpha[bar])]))
        draw_arrow(painter, old, new, QColor(theme.text), 1.6 if width > 6 else 1)
        x = np.clip(new[0], radius, self.frame.width() - radius)
        centre = QPointF(x, max(min(old[1], new[1]) - radius - 3, radius))
        painter.setPen(QPen(QColor(theme.text), 1))
        painter.setBrush(QColor(HIGHLIGHTER))
        painter.drawEllipse(centre, radius, radius)
        painter.setPen(QColor(LIGHT.text))
        badge = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, name)


class ObjectiveChart(PaintedChart):
    """`curves` maps "primal", "dual" and "descent" to their values after 0, 1, 2… steps."""

    _ticks: Sequence[tuple[int, str]] = ()

    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "The dual only rises and the primal stays above it; where they meet is the optimum. "
            "Click or drag to go to a step."
        )
        super().__init__("Objectives", tip, appearance)
        self.curves: dict[str, Floats] = {}
        self._objectives = self.curves
        self._position = 0
        self.set_titles("step", "objective")

    def show_curves(self, curves: dict[str, Floats], logarithmic: bool = False) -> None:
        self.curves = self._objectives = curves
        if curves:
            length, optimum = max(map(len, curves.values())) - 1, curves["dual"][-1]
            # The primal can start thousands of times higher, which would flatten all the rest.
            start = max(values[0] for values in curves.values())
            span = (0, np.clip(1.2 * start, 1.5 * optimum, 6 * optimum))
            if logarithmic:
                highest = max(values.max() for values in curves.values())
                span = tuple(np.log10([optimum / 10, min(3 * highest, 1e5 * optimum)]))
                self.curves = {
                    name: np.log10(np.maximum(values, optimum / 10))
                    for name, values in curves.items()
                }
            powers = range(math.ceil(span[0]), math.floor(span[1]) + 1) if logarithmic else ()
            self._ticks = [(power, _power_of_ten(power)) for power in powers]
            self.getAxis("left").setTicks([self._ticks] if logarithmic else None)
            self.set_ranges((-0.01 * length, 1.02 * length, *span))
        self.layer.update()

    def numbers(self) -> pd.DataFrame:
        columns = {name: pd.Series(values) for name, values in self._objectives.items()}
        return pd.DataFrame(columns).reset_index(names="step")

    def left_labels(self) -> list[str]:
        return [text for _, text in self._ticks] or super().left_labels()

    def show_position(self, position: int) -> None:
        self._position = position
        self.layer.update()

    def draw(self, painter: QPainter) -> None:
        theme, area = self.appearance.theme, self.frame.rect()
        colours = {
            "primal": QColor(theme.danger),
            "dual": QColor(theme.accent),
            "descent": comparison_colour(theme),
        }
        self._draw_gap(painter)
        for name, values in self.curves.items():
            now = min(self._position, len(values) - 1)
            pixels = self.frame.to_pixels(np.column_stack([np.arange(len(values)), values]))
            pixels[:, 1] = pixels[:, 1].clip(-20, None)
            stride = len(values) // _MOST_CURVE_POINTS | 1  # Odd, so a zigzag keeps both sides.
            painter.setPen(QPen(mix(theme.base, colours[name], 0.22), 1))
            painter.drawPolyline(as_polygon(pixels[now::stride]))
            painter.setPen(QPen(colours[name], 1.8 if now < 200 else 1))
            painter.drawPolyline(as_polygon(np.vstack([pixels[:now:stride], pixels[now]])))
            painter.setBrush(colours[name])
            painter.drawEllipse(QPointF(pixels[now, 0], max(pixels[now, 1], 0)), 3, 3)
        metrics, right = painter.fontMetrics(), area.width() - 12
        for name in reversed(self.curves):
            width = metrics.horizontalAdvance(name) + 12
            right -= width
            box = QRectF(right, 4, width, metrics.height())
            painter.fillRect(box, QColor(theme.base))
            painter.setPen(colours[name])
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)

    def _draw_gap(self, painter: QPainter) -> None:
        """Not in a race, where a third curve would run through it."""
        if set(self.curves) != {"primal", "dual"}:
            return
        theme, now = self.appearance.theme, min(self._position, len(self.curves["dual"]) - 1)
        ends = self.frame.to_pixels(np.array([(now, each[now]) for each in self.curves.values()]))
        ends[:, 1] = ends[:, 1].clip(0, None)
        if np.ptp(ends[:, 1]) > painter.fontMetrics().height():
            painter.setPen(QPen(QColor(theme.text), 1, Qt.PenStyle.DashLine))
            painter.drawPolyline(as_polygon(ends))
            right = np.array([1.0, 0.0])
            draw_label_beyond(painter, ends.mean(axis=0), right, "gap", theme, self.frame.rect())


def _power_of_ten(power: int) -> str:
    return f"{10**power:,}" if 0 <= power < 4 else f"10{str(power).translate(_RAISED)}"


def _highlight(theme: Theme) -> QColor:
    return mix(theme.base, HIGHLIGHTER, 0.3 if theme.dark else 0.5)


def was_clipped(step: SmoStep) -> bool:
    return not np.allclose(step.after, step.unclipped, rtol=1e-9, atol=0)
