"""The losses as curves of y·f, with each point on the hinge."""

from __future__ import annotations

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.teaching.losses import LOSSES
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import counted
from svm_desktop.views.canvas.legend import Legend
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.learn.flags import Flags
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.learn.painted_chart import PointChart
from svm_desktop.views.learn.tool_widgets import short_number
from svm_desktop.views.theme import Appearance

TITLES = {"hinge": "hinge", "logistic": "logistic", "zero_one": "0–1"}
_FARTHEST = 6


class LossChart(PointChart):
    def __init__(self, appearance: Appearance, flags: Flags) -> None:
        tip = (
            "What a point is charged for its yf, which is positive on its own side of the "
            "boundary. Click a point to find it on the canvas."
        )
        super().__init__("Losses", tip, appearance)
        self._flags, self.legend = flags, Legend(appearance)
        self.set_legend(self.legend)
        self.set_titles("yf: wrong side ← 0 → right side", "loss")
        appearance.changed.connect(self.show_legend)

    @property
    def curves(self) -> dict[str, QColor]:
        """Those that are switched on, and their colours."""
        theme = self.appearance.theme
        colours = {
            "hinge": QColor(theme.text),
            "logistic": comparison_colour(theme),
            "zero_one": QColor(theme.danger),
        }
        return {
            name: colour for name, colour in colours.items() if self._flags.values.get(name, True)
        }

    def show_legend(self) -> None:
        self.legend.show_entries(
            [
                (Sprite("line", fill=colour.name()), TITLES[name])
                for name, colour in self.curves.items()
            ]
        )

    def frame_around(self, yf: Floats) -> None:
        left = float(np.clip(yf.min() - 0.3, -_FARTHEST, -2.5))
        right = float(np.clip(yf.max() + 0.3, 3, _FARTHEST))
        self.set_ranges((left, right, -0.06 * (1 - left), 1.05 * (1 - left)))

    def numbers(self) -> pd.DataFrame:
        yf = self.positions[:, 0]
        losses = {f"{TITLES[name]} loss": LOSSES[name](yf) for name in self.curves}
        return pd.DataFrame({"point": self.ids + 1, "yf": yf, **losses})

    def draw(self, painter: QPainter) -> None:
        if not len(self.ids):
            return
        left, right, _, top = self.frame.ranges
        self.draw_band(painter, -1, 1)
        across = np.sort(np.append(np.linspace(left, right, 120), [0, 1e-9, 1]))
        for name, colour in reversed(self.curves.items()):
            self.stroke(painter, np.column_stack([across, LOSSES[name](across)]), QPen(colour, 2.2))
        self.label(painter, (1, 0.93 * top), (1, 0), "own edge")
        self.label(painter, (0, top), (0, 1), "boundary")
        yf = self.positions[:, 0]
        if beyond := int(((yf < left) | (yf > right)).sum()):
            self.label(
                painter, (right, 0.55 * top), (-1, 0), f"{counted(beyond, 'point')} further out"
            )
        if len(self.selected) == 1:
            self._draw_reading(painter, yf[self.selected])
        self.draw_points(painter)

    def _draw_reading(self, painter: QPainter, yf: Floats) -> None:
        """Where the selected point meets each curve."""
        losses = {name: float(LOSSES[name](yf)[0]) for name in self.curves}
        pen = QPen(QColor(self.appearance.theme.accent), 1.4, Qt.PenStyle.DotLine)
        self.stroke(painter, [(yf[0], -1), (yf[0], max(losses.values()))], pen)
        painter.setPen(Qt.PenStyle.NoPen)
        for name, colour in self.curves.items():
            painter.setBrush(colour)
            pixel = self.frame.to_pixels(np.array([yf[0], losses[name]])).clip(-1e5, 1e5)
            painter.drawEllipse(QPointF(*pixel), 4, 4)
        if len(losses) == 1:
            at = (yf[0] + 0.1, losses["hinge"] + 0.05)
            self.label(painter, at, (1, -1), f"loss {short_number(losses['hinge'])}")
