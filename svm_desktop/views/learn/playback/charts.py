"""The three pictures of a step: the pair in its box, every α, and the objectives."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver import SmoStep
from svm_desktop.views.canvas.frame import FixedFrame, Frame, Layer, as_array, as_polygon
from svm_desktop.views.canvas.geometry_layer import draw_arrow
from svm_desktop.views.canvas.text_labels import draw_label
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.learn.highlight import HIGHLIGHTER, comparison_colour
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance, Theme, mix
from svm_desktop.views.widgets.text import tooltip

_MOST_CURVE_POINTS = 1500


class _CallbackLayer(Layer):
    def __init__(
        self, frame: Frame, appearance: Appearance, draw: Callable[[QPainter], None]
    ) -> None:
        super().__init__(frame, appearance, 0)
        self._draw = draw

    def draw(self, painter: QPainter) -> None:
        self._draw(painter)


class _PaintedChart(Plot):
    """Fixed axes around a picture that a subclass draws. `picked` carries an x clicked at."""

    picked = Signal(float)

    def __init__(self, name: str, tip: str, appearance: Appearance) -> None:
        frame = FixedFrame()
        super().__init__(name, appearance, viewBox=frame)
        self.frame, self.layer = frame, _CallbackLayer(frame, appearance, self.draw)
        self.setToolTip(tooltip(tip))
        self.setMinimumSize(150, 110)
        self.plotItem.layout.setContentsMargins(2, 8, 8, 2)
        self.getAxis("left").setWidth(self.fontMetrics().height() * 3.2)
        for signal in (frame.clicked, frame.dragged):
            signal.connect(self._pick)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def sizeHint(self) -> Any:
        return self.minimumSize()

    def _pick(self, event: Any) -> None:
        self.picked.emit(self.frame.to_positions(as_array(event.pos()))[0])


class BoxChart(_PaintedChart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "The two multipliers must stay in the box 0 ≤ α ≤ C, and on the line where Σ αy = 0. "
            "The arrow is their move. A hollow dot is the best point of the line, outside the box."
        )
        super().__init__("The pair in its box", tip, appearance)
        self.step: SmoStep | None = None
        self.set_titles("α of row i", "α of row j")
        self.frame.setAspectLocked(True)

    def show_step(self, step: SmoStep | None) -> None:
        self.step = step
        if step is not None:
            # With a large C the whole box would leave the move too small to see.
            reach = max(*step.before, *step.after)
            side = max(step.box) if max(step.box) <= 6 * reach else 1.5 * reach
            self.frame.set_ranges((-0.18 * side, 1.22 * side, -0.18 * side, 1.22 * side))
        self.layer.update()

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


class AlphaChart(_PaintedChart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "One bar for each row that SMO picks; the rest stay at 0. Click one to select it."
        super().__init__("Multipliers", tip, appearance)
        self.alpha: Floats = np.empty(0)
        self.highlighted: Ints = np.empty(0, dtype=np.intp)
        self._colour_indices = self.highlighted
        self._limits = self.alpha
        self.getAxis("bottom").setTicks([[]])
        self.getAxis("bottom").setStyle(showValues=False)

    def show_rows(self, colour_indices: Ints, limits: Floats, highest: float) -> None:
        self._colour_indices, self._limits = colour_indices, limits
        self.set_titles(f"the {len(colour_indices):,} rows ever picked", "α, up to C")
        self.frame.set_ranges((-0.5, len(colour_indices) - 0.5, 0, 1.25 * highest))

    def show_alpha(self, alpha: Floats, highlighted: Ints) -> None:
        self.alpha, self.highlighted = alpha, highlighted
        self.layer.update()

    def numbers(self) -> pd.DataFrame:
        bounds = self._limits[: len(self.alpha)]
        return pd.DataFrame({"bar": np.arange(len(bounds)) + 1, "α": self.alpha, "C": bounds})

    def draw(self, painter: QPainter) -> None:
        if not len(self.alpha):
            return
        theme, area = self.appearance.theme, self.frame.rect()
        slot, bars = area.width() / len(self.alpha), np.arange(len(self.alpha))
        width, highlight_width = slot * (0.8 if slot > 3 else 1), max(slot, 5)
        tops = self.frame.to_pixels(np.column_stack([bars, self.alpha]))
        for x, _ in tops[self.highlighted]:
            highlighted = QRectF(x - highlight_width / 2, 0, highlight_width, area.height())
            painter.fillRect(highlighted, _highlight(theme))
        for (x, y), colour_index in zip(tops.tolist(), self._colour_indices.tolist(), strict=True):
            painter.fillRect(
                QRectF(x - width / 2, y, width, area.height() - y), class_colour(colour_index)
            )
        if self._limits.min() <= self.frame.ranges[3]:
            ceiling = self.frame.to_pixels(np.column_stack([bars, self._limits]))
            painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
            painter.drawPolyline(as_polygon(ceiling))
        painter.setPen(QPen(QColor(theme.text), 1))
        for bar, name in zip(self.highlighted.tolist(), "ij", strict=False):
            x, y = tops[bar]
            painter.drawRect(QRectF(x - width / 2, y, width, area.height() - y))
            draw_label(painter, QPointF(min(max(x, 5), area.width() - 5), 9), name, theme)


class ObjectiveChart(_PaintedChart):
    """`curves` maps "primal", "dual" and "descent" to their values after 0, 1, 2… steps."""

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
        self.getAxis("left").setWidth(self.fontMetrics().height() * 4.3)

    def show_curves(self, curves: dict[str, Floats], logarithmic: bool = False) -> None:
        self.curves = self._objectives = curves
        if curves:
            length, optimum = max(map(len, curves.values())) - 1, curves["dual"][-1]
            # The primal can start thousands of times higher, which would flatten all the rest.
            start = max(values[0] for values in curves.values())
            span = (0, np.clip(1.2 * start, 1.5 * optimum, 6 * optimum))
            if logarithmic:
                highest = max(values.max() for values in curves.values())
                span = tuple(np.log10([optimum / 10, min(3 * highest, 1e12 * optimum)]))
                self.curves = {
                    name: np.log10(np.maximum(values, optimum / 10))
                    for name, values in curves.items()
                }
            self.getAxis("left").setLogMode(logarithmic)
            self.frame.set_ranges((-0.01 * length, 1.02 * length, *span))
        self.layer.update()

    def numbers(self) -> pd.DataFrame:
        columns = {name: pd.Series(values) for name, values in self._objectives.items()}
        return pd.DataFrame(columns).reset_index(names="step")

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


def _highlight(theme: Theme) -> QColor:
    return mix(theme.base, HIGHLIGHTER, 0.3 if theme.dark else 0.5)


def was_clipped(step: SmoStep) -> bool:
    return not np.allclose(step.after, step.unclipped, rtol=1e-9, atol=0)
