"""The models' scores fold by fold, and their learning curves."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.teaching.learning_curve import LearningCurve
from svm_desktop.views.chart import Chart
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.theme import Appearance, Theme, mix

SHORT_NAMES = {
    "current": "Current",
    "pinned": "Kept",
    "logistic": "Logistic",
    "generative": "Generative",
    "forest": "Forest",
}
_MOST_FOLDS_DRAWN = 30


def model_colour(name: str, theme: Theme) -> QColor:
    colours = (theme.text, comparison_colour(theme), "#12a5b8", "#e2563b", "#3f9b45")
    return QColor(dict(zip(SHORT_NAMES, colours, strict=True))[name])


def _percent_span(shares: list[float]) -> tuple[float, float]:
    return min(100 * min(shares, default=0.5), 96), 100.0


class FoldChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "The large dot is the held-out accuracy, and the bar its 95 % interval. Each thin "
            "line follows one fold from model to model."
        )
        super().__init__("Scores on the same folds", tip, appearance)
        self.set_titles("% held out (thin lines: folds)", "")
        self.legend.show_entries([(None, "bars: 95 % intervals")])

    def show_scores(self, scores: Mapping[str, HeldOut]) -> None:
        self.show_drawing(partial(self._draw_scores, scores), partial(_score_table, scores))

    def _draw_scores(self, scores: Mapping[str, HeldOut]) -> None:
        theme, heights = self.appearance.theme, -np.arange(len(scores), dtype=float)
        by_fold = np.array([_fold_accuracies(each) for each in scores.values()])
        seen = [each.interval[0] for each in scores.values()]
        if scores and 1 < by_fold.shape[1] <= _MOST_FOLDS_DRAWN:
            seen.append(by_fold.min())
            faint = mix(theme.base, theme.muted, 0.45)
            for fold in 100 * by_fold.T:
                self.add_line(fold, heights, faint, 1)
                self.add_dots(fold, heights, faint, 5)
        for height, (name, held_out) in zip(heights, scores.items(), strict=True):
            colour = model_colour(name, theme)
            self.add_line(100 * np.array(held_out.interval), [height] * 2, colour, 3)
            self.add_dots([100 * held_out.accuracy], [height], colour, 13)
        names = [SHORT_NAMES[name] for name in scores]
        self.getAxis("left").setTicks([list(zip(heights, names, strict=True))])
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("Generative") + 16)
        self.set_ranges(_percent_span(seen), (0.6 - max(len(scores), 1), 0.4))


def _fold_accuracies(held_out: HeldOut) -> np.ndarray:
    right = held_out.predicted == held_out.target
    return np.bincount(held_out.fold, right) / np.bincount(held_out.fold)


def _score_table(scores: Mapping[str, HeldOut]) -> pd.DataFrame:
    rows = []
    for name, each in scores.items():
        shares = {
            "held out": each.accuracy,
            "interval from": each.interval[0],
            "interval to": each.interval[1],
        }
        shares |= {f"fold {at}": share for at, share in enumerate(_fold_accuracies(each), 1)}
        rows.append({"model": SHORT_NAMES[name]} | {f"{k} (%)": 100 * v for k, v in shares.items()})
    return pd.DataFrame(rows)


def _curve_table(curves: Mapping[str, LearningCurve]) -> pd.DataFrame:
    rows = [
        (SHORT_NAMES[name], *point)
        for name, curve in curves.items()
        for point in zip(curve.rows, 100 * curve.training, 100 * curve.held_out, strict=True)
    ]
    return pd.DataFrame(rows, columns=["model", "rows", "training (%)", "held out (%)"])


class LearningCurveChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "Each model is trained on more and more points. A wide gap between its dashed and its "
            "solid line is overfitting; a solid line that still rises wants more points."
        )
        super().__init__("Learning curve", tip, appearance)
        self.set_titles("training points (solid: held out, dashed: training)", "accuracy (%)")
        self.show_curves({})

    def show_curves(self, curves: Mapping[str, LearningCurve]) -> None:
        self.show_drawing(partial(self._draw_curves, curves), partial(_curve_table, curves))

    def _draw_curves(self, curves: Mapping[str, LearningCurve]) -> None:
        if not curves:
            self.getAxis("bottom").setTicks([[]])
            self.set_ranges((0, 1), _percent_span([]))
            return
        theme = self.appearance.theme
        for name, curve in reversed(list(curves.items())):
            colour, across = model_colour(name, theme), np.log(curve.rows)
            dashed = pg.mkPen(colour, width=1.3, style=Qt.PenStyle.DashLine)
            self.addItem(pg.PlotCurveItem(x=across, y=100 * curve.training, pen=dashed))
            self.add_line(across, 100 * curve.held_out, colour)
            self.add_dots(across, 100 * curve.held_out, colour, 6)
        rows = np.concatenate([curve.rows for curve in curves.values()])
        ticks = [(np.log(count), f"{count:,.0f}") for count in np.unique(rows)]
        self.getAxis("bottom").setTicks([ticks])
        lows = [min(*curve.held_out, *curve.training) for curve in curves.values()]
        low, high = _percent_span(lows)
        start, end = np.log([rows.min(), rows.max()])
        names = 1.8 * self.fontMetrics().horizontalAdvance("Generative") / self.plotItem.width()
        self.set_ranges((start, end + (end - start) * min(names, 0.4)), (low, high))
        self._name_ends(curves, end, low, high)

    def _name_ends(
        self, curves: Mapping[str, LearningCurve], end: float, low: float, high: float
    ) -> None:
        """Each name at its line's end, moved down as far as its neighbours need."""
        line = 1.4 * self.fontMetrics().height() / max(self.plotItem.vb.height(), 1)
        gap, ceiling = (high - low) * min(line, 1 / 9), high
        ranked = sorted(curves, key=lambda name: -curves[name].held_out[-1])
        for at, name in enumerate(ranked):
            floor = low + gap * (len(ranked) - 1 - at)
            height = max(min(100 * curves[name].held_out[-1], ceiling), floor)
            colour = model_colour(name, self.appearance.theme)
            label = pg.TextItem(f" {SHORT_NAMES[name]}", color=colour, anchor=(0, 0.5))
            label.setPos(end, height)
            self.addItem(label)
            ceiling = height - gap
