"""The turns of cross-validation as a grid of blocks, and the two scores against γ."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor

from svm_desktop.analysis.teaching.fold_turns import Turn, ValidationCurve
from svm_desktop.contracts.wording import format_number, format_percent
from svm_desktop.views.canvas.model_key import Key
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.theme import Appearance, mix


class TurnChart(Chart):
    """A line for each turn and a column for each fold. `chosen` carries a clicked turn, from 1."""

    chosen = Signal(int)

    def __init__(self, appearance: Appearance) -> None:
        tip = "Each line is one turn: which folds train, and which is held out. Click to see it."
        super().__init__("Turns", tip, appearance)
        self._count = 0
        self.showAxis("right")
        self.add_axis(self.getAxis("right"))
        self.scene().sigMouseClicked.connect(self._click)

    def show_turns(self, turns: Sequence[Turn], current: int, scored: Collection[int]) -> None:
        self._count = len(turns)
        line = self.fontMetrics().height() * self.appearance.scale
        self.setFixedHeight(round(line * (1.35 * len(turns) + 3.6)))
        self.show_drawing(partial(self._draw_turns, turns, current, scored), partial(_table, turns))

    def _draw_turns(self, turns: Sequence[Turn], current: int, scored: Collection[int]) -> None:
        theme, count = self.appearance.theme, len(turns)
        trains, tests = mix(theme.base, theme.muted, 0.5), comparison_colour(theme)
        folds = {f"fold {at}": turn.test for at, turn in enumerate(turns, 1)}
        if not np.isin(turns[0].train, np.concatenate(list(folds.values()))).any():
            folds = {"first": turns[0].train, **folds}  # Along an order, these are never tested.
        for at, turn in enumerate(turns, 1):
            tones = [
                tests if rows is turn.test else trains if rows[0] in turn.train else theme.base
                for rows in folds.values()
            ]
            brushes = [mix(theme.base, tone, 1 if at == current else 0.35) for tone in tones]
            blocks = {"x": np.arange(len(folds)), "width": 0.96, "y": -at, "height": 0.8}
            self.addItem(pg.BarGraphItem(**blocks, brushes=brushes, pen=pg.mkPen(None)))
        scores = [f"{turn.right.sum():,} of {len(turn.test):,} right" for turn in turns]
        names = [f"turn {at}" for at in range(1, count + 1)]
        for side, texts, shown in (("left", names, range(count + 1)), ("right", scores, scored)):
            ticks = [(-at, text) for at, text in enumerate(texts, 1) if at in shown]
            self.getAxis(side).setTicks([ticks])
            self.getAxis(side).setWidth(max(map(self.fontMetrics().horizontalAdvance, texts)) + 14)
        self.getAxis("bottom").setTicks([list(enumerate(folds))])
        self.set_ranges((-0.3, len(folds) - 0.7), (-count - 0.3, -0.7))
        self.legend.show_entries(
            [
                (Sprite("swatch", fill=trains.name()), "trains the model"),
                (Sprite("swatch", fill=tests.name()), "held out to test it"),
            ]
        )

    def _click(self, event: Any) -> None:
        turn = round(-self.plotItem.vb.mapSceneToView(event.scenePos()).y())
        if 1 <= turn <= self._count:
            self.chosen.emit(turn)


def _table(turns: Sequence[Turn]) -> pd.DataFrame:
    lines = [(at, len(t.train), len(t.test), t.right.sum()) for at, t in enumerate(turns, 1)]
    return pd.DataFrame(lines, columns=["turn", "trained on", "held out", "right"])


class GammaChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "Where the held-out accuracy falls away from the training accuracy, the model overfits."
        )
        super().__init__("Scores against γ", tip, appearance)
        self.set_titles("γ", "accuracy (%)")

    def show_curve(self, curve: ValidationCurve, gamma: float, span: tuple[float, float]) -> None:
        """The lines are drawn only for the γ within `span`. `gamma` is the model's."""
        table = {
            "γ": curve.gammas,
            "training (%)": 100 * curve.training,
            "held out (%)": 100 * curve.held_out,
        }
        self.show_drawing(
            partial(self._draw_curve, curve, gamma, span), lambda: pd.DataFrame(table)
        )

    def _draw_curve(self, curve: ValidationCurve, gamma: float, span: tuple[float, float]) -> None:
        theme, across, here = self.appearance.theme, np.log10(curve.gammas), math.log10(gamma)
        low = min(10 * math.floor(10 * min(*curve.held_out, *curve.training)), 50)
        left, right = min(across[0], here), max(across[-1], here)
        drawn = (span[0] <= curve.gammas) & (curve.gammas <= span[1])
        self.add_guide([here, here], [low - 10, 110])
        # Each with the side of its label, and the share of the way across where that flips left.
        lines = (
            (curve.training, QColor(theme.muted), "on the training points", 1.15, 0.2),
            (curve.held_out, comparison_colour(theme), "on held-out points", -0.15, 0.5),
        )
        for scores, colour, _, above, turn in lines:
            self.add_line(across[drawn], 100 * scores[drawn], colour, 3)
            for score in scores[curve.gammas == gamma]:
                self.add_dots([here], [100 * score], colour, 13)
                side = 1.1 if here > left + (right - left) * turn else -0.1
                self.add_text(format_percent(score), here, 100 * score, (side, above))
        powers = range(math.ceil(left), math.floor(right) + 1)
        self.getAxis("bottom").setTicks([[(at, format_number(10.0**at)) for at in powers]])
        self.getAxis("left").setTicks([[(at, str(at)) for at in range(0, 101, 10)]])
        self.set_ranges((left, right), (low - 2, 103))
        tips = ("The points that the model learned from.", "By cross-validation.")
        keys = [
            Key(Sprite("line", fill=colour.name()), name, tip)
            for (_, colour, name, *_), tip in zip(lines, tips, strict=True)
        ]
        self.legend.show_entries([], keys)
