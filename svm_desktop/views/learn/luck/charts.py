"""The pictures of the experiments on noise, and their scores beside a coin's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsPolygonItem
from scipy.spatial import KDTree

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.teaching.luck import TABLES, Trial
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.wording import format_percent
from svm_desktop.views.canvas.frame import as_polygon
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Appearance, mix

_COIN = 50
_SPAN = (20, 100)
_CLASSES = [(Sprite("row", 0), "heads"), (Sprite("row", 1), "tails")]
_WIDEST_NAME = "chosen on all points" + " " * 8
_FAR = 100


class _AccuracyChart(Chart):
    """Named lines of dots along an axis of accuracy. Two of them share that axis exactly."""

    def _frame(self, names: Sequence[str], lines: int) -> None:
        axis = self.getAxis("left")
        axis.setTicks([[(-at, name) for at, name in enumerate(names)]])
        axis.setWidth(self.fontMetrics().horizontalAdvance(_WIDEST_NAME))
        self.add_guide([_COIN, _COIN], [-lines, 1], name="a coin")
        self.set_ranges(_SPAN, (0.6 - lines, 0.5))


class TriesChart(_AccuracyChart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "Each line is one table of noise. A larger grey dot stands for more tries."
        super().__init__("Every try's score", tip, appearance)
        self.set_titles("held-out accuracy of each try (%)", "")

    def show_trials(self, trials: Sequence[Trial]) -> None:
        self.show_drawing(partial(self._draw_tries, trials))

    def _draw_tries(self, trials: Sequence[Trial]) -> None:
        theme, line = self.appearance.theme, self.fontMetrics().height()
        grey = mix(theme.base, theme.muted, 0.55)
        self._frame([f"table {at + 1}" for at in range(TABLES)], TABLES)
        for at, trial in enumerate(trials):
            assert trial.tries is not None
            scores, counts = np.unique((100 * trial.tries).round(1), return_counts=True)
            sizes = np.minimum(line * (0.2 + 0.15 * np.sqrt(counts)), line).round()
            heights = np.full(len(scores), -at)
            self.add_line([_COIN, 100 * trial.claimed], [-at, -at], grey, 1, "from 50 %")
            self.addItem(
                pg.ScatterPlotItem(scores, heights, size=sizes, brush=grey, pen=None, name="tries")
            )
        winners = [100 * trial.claimed for trial in trials]
        heights = -np.arange(len(trials), dtype=float)
        self.add_dots(winners, heights, theme.danger, round(0.7 * line), "winners")
        kinds = {"tries": grey.name(), "the winner": theme.danger}
        entries = [(Sprite("row", fill=fill), name) for name, fill in kinds.items()]
        is_contest = any(trial.tries is not None and trial.tries.size > 1 for trial in trials)
        self.legend.show_entries([*entries * is_contest, (Sprite("dashed"), "a coin's 50 %")])


class ScoresChart(_AccuracyChart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "Each dot is one table of noise, and the bar is their mean. The truth is 50 %."
        super().__init__("Scores on noise", tip, appearance)
        self.set_titles("accuracy (%); each dot is one table, and the bar is their mean", "")

    def show_scores(self, scores: Mapping[str, Floats | None]) -> None:
        """The first is the flawed score. Those that are None are left out."""
        shown = {name: each for name, each in scores.items() if each is not None}
        self.show_drawing(partial(self._draw_scores, shown), lambda: 100 * pd.DataFrame(shown))

    def _draw_scores(self, scores: Mapping[str, Floats]) -> None:
        theme, line = self.appearance.theme, self.fontMetrics().height()
        self._frame(list(scores), len(scores))
        for at, shares in enumerate(scores.values()):
            if not len(shares):
                continue
            colour, mean = QColor(theme.accent if at else theme.danger), 100 * shares.mean()
            heights = np.linspace(0.2, -0.2, TABLES)[: len(shares)] - at
            self.add_dots(100 * shares, heights, mix(theme.base, colour, 0.6), round(0.6 * line))
            self.add_line([mean, mean], [0.32 - at, -0.32 - at], colour, 4)
            fits_right = 100 * shares.max() < _SPAN[1] - 10
            beside = 100 * (shares.max() if fits_right else shares.min())
            text = f"  mean {format_percent(mean / 100)}  "
            self.add_text(text, beside, -at, (0 if fits_right else 1, 0.5))


class PointsChart(Chart):
    def __init__(self, name: str, appearance: Appearance) -> None:
        tip = "The first table of noise. Each point's class was dealt at random."
        super().__init__(name, tip, appearance)
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks([[]])

    def show_points(self, title: str, points: Floats, codes: Ints, model: Model) -> None:
        """On the two sides of a linear model."""
        self.legend.show_entries([(None, title), *_CLASSES, (Sprite("line"), "boundary")])
        self.set_titles("the best feature", "the second best")
        self.show_drawing(partial(self._draw_sides, points, codes, model))

    def show_fold(self, title: str, trial: Trial, held_out: HeldOut) -> None:
        """The first fold's points, each joined to the nearest point that the model trained on."""
        held = (Sprite("free", radius=3), "held out")
        self.legend.show_entries([(None, title), held, (Sprite("line"), "nearest training point")])
        self.set_titles("x₁", "x₂")
        self.show_drawing(partial(self._draw_fold, trial, held_out))

    def _draw_sides(self, points: Floats, codes: Ints, model: Model) -> None:
        theme, (b, *ends) = self.appearance.theme, model.decision_function(np.eye(3, 2, -1))
        w = np.array(ends) - b
        if length := np.hypot(*w):
            normal = w / length
            line = -b / length * normal + _FAR * np.outer([-1, 1], [-normal[1], normal[0]])
            for code, side in enumerate((-1, 1)):
                corners = np.vstack([line, line[::-1] + side * _FAR * normal])
                region = QGraphicsPolygonItem(as_polygon(corners))
                region.setPen(pg.mkPen(None))
                region.setBrush(mix(theme.base, class_colour(code), 0.18))
                self.addItem(region)
            self.add_line(line[:, 0], line[:, 1], theme.text, name="boundary")
        self._draw_points(points, codes, (-3, 3))

    def _draw_points(self, points: Floats, codes: Ints, span: tuple[float, float]) -> None:
        size = round(0.6 * self.fontMetrics().height())
        self.add_rows(points[:, 0], points[:, 1], codes, size, "points")
        self.set_ranges(span, span)

    def _draw_fold(self, trial: Trial, held_out: HeldOut) -> None:
        fold, colour = next(iter(held_out.plan.folds)), self.appearance.theme.text
        tested, trained = trial.points[fold.test], trial.points[fold.train]
        for ends in zip(tested, trained[KDTree(trained).query(tested)[1]], strict=True):
            x, y = np.transpose(ends)
            self.add_line(x, y, colour, 1.5, "to the nearest training point")
        self._draw_points(trial.points, trial.codes, (0, 1))
        size, ring = round(1.2 * self.fontMetrics().height()), pg.mkPen(colour, width=1.2)
        self.addItem(
            pg.ScatterPlotItem(*tested.T, size=size, brush=None, pen=ring, name="held out")
        )
