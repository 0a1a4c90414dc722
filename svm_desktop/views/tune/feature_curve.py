"""The held-out score against the number of features kept. Each point is a search's best cell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from svm_desktop.analysis.search.description import scale_title
from svm_desktop.analysis.search.plan import Candidate
from svm_desktop.analysis.search.preparations import preparation_name, selection_in
from svm_desktop.analysis.search.result import SearchResult, leaders
from svm_desktop.contracts.arrays import Floats
from svm_desktop.views.canvas.frame import FixedFrame, Layer
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.plot_numbers import named_columns
from svm_desktop.views.theme import Appearance
from svm_desktop.views.tune.heatmap import ERROR_BAND
from svm_desktop.views.tune.heatmap_data import cell_lines
from svm_desktop.views.tune.layers import draw_card, draw_model_line, draw_score_curve
from svm_desktop.views.tune.marks import MARK_NAMES, draw_mark, outlined
from svm_desktop.views.tune.search_plot import SearchPlot

_MARKS = {"best": "fewest among the best"} | {
    kind: MARK_NAMES[kind] for kind in ("model_line", "near")
}
_LEAST_RANGE = 0.05


class _CurveLayer(Layer):
    """The points stand at 0, 1, 2 …, since their numbers of features grow by about equal ratios."""

    def __init__(self, frame: FixedFrame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, 0)
        self.results: Sequence[SearchResult] = ()
        self.scores, self.errors = np.empty((2, 0))
        self.picked: int | None = None
        self.model: int | None = None
        self.hovered: int | None = None

    def centre_of(self, place: int) -> QPointF:
        return QPointF(*self.frame.to_pixels(np.array([place, self.scores[place]])))

    def draw(self, painter: QPainter) -> None:
        if not self.results:
            return
        places: Floats = np.arange(len(self.results), dtype=float)
        if self.model is not None:
            draw_model_line(self, painter, self.centre_of(self.model).x())
        draw_score_curve(self, painter, places, self.scores, self.errors)
        leading = [self.results.index(result) for result in leaders(self.results)]
        for place in leading:
            draw_mark(painter, "near", self.centre_of(place))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for chosen, width in ((self.hovered, 1.0), (self.picked, 2.0)):
            for pen in outlined(width) if chosen is not None else ():
                painter.setPen(pen)
                painter.drawRect(self._box(chosen or 0))
        draw_mark(painter, "best", self.centre_of(leading[0]))
        if self.hovered is not None:
            result = self.results[self.hovered]
            lines = [preparation_name(result.settings.steps), *cell_lines(result, result.best or 0)]
            draw_card(self, painter, "\n".join(lines), self._box(self.hovered))

    def _box(self, place: int) -> QRectF:
        box = QRectF(0, 0, 20, 20)
        box.moveCenter(self.centre_of(place))
        return box


class FeatureCurve(SearchPlot):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__("Score by number of features", appearance)
        self.curve = _CurveLayer(self.frame, appearance)
        self.getAxis("left").setWidth(4.5 * self.fontMetrics().height())
        self.frame.dragged.connect(self._drag)
        self.frame.sigResized.connect(self._label_counts)

    def show_results(
        self, results: Sequence[SearchResult], picked: Candidate | None, model: Candidate
    ) -> None:
        """`results` are a `selection_curve`, of one point at least."""
        curve, metric = self.curve, results[0].metric
        unit, places = 100 if metric.is_share else 1, [result.candidate for result in results]
        if len(results) != len(curve.results):
            curve.hovered = None
        curve.results = results
        curve.scores = unit * np.array([result.best_score for result in results])
        curve.errors = unit * np.array([result.standard_errors[result.best] for result in results])
        curve.picked, curve.model = (
            places.index(one) if one in places else None for one in (picked, model)
        )
        low, high = (curve.scores - curve.errors).min(), (curve.scores + curve.errors).max()
        room = max(high - low, _LEAST_RANGE * (high if metric.has_unit else unit)) / 10
        self.frame.set_ranges((-0.5, len(results) - 0.5, low - room, high + room))
        self.set_titles("features kept", scale_title("held-out", metric, self.unit))
        kinds = [kind for kind in _MARKS if kind != "model_line" or curve.model is not None]
        self.key.show_entries([*((Sprite(kind), _MARKS[kind]) for kind in kinds), ERROR_BAND])
        self._label_counts()
        curve.update()

    def numbers(self) -> pd.DataFrame:
        curve = self.curve
        steps = [preparation_name(result.settings.steps) for result in curve.results]
        scores = (self.axis_titles[1], curve.scores), ("standard error", curve.errors)
        return named_columns(("preparation", steps), *scores)

    def point_of(self, place: int) -> QPoint:
        """Where a point is in the viewport."""
        return self.mapFromScene(self.frame.mapToScene(self.curve.centre_of(place)))

    def place_at(self, position: Floats) -> int | None:
        count = len(self.curve.results)
        return int(np.clip(round(position[0]), 0, count - 1)) if count else None

    def step(self, across: int, up: int) -> None:
        start = self.curve.picked
        if across and self.curve.results:
            self.picked.emit(0 if start is None else self.place_at(np.array([start + across])))

    def set_hovered(self, place: int | None) -> None:
        if place != self.curve.hovered:
            self.curve.hovered = place
            self.curve.update()

    def _drag(self, event: Any) -> None:
        if event.isFinish():
            self._click(event)  # A click by an unsteady hand.

    def _label_counts(self) -> None:
        """Leaves out as many as it takes to keep them apart, but never the last."""
        kept = [selection_in(result.settings.steps) for result in self.curve.results]
        texts = ["all" if selection is None else str(selection.k) for selection in kept]
        widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + 3
        stride = max(int(np.ceil(len(texts) * widest / max(self.frame.width(), 1))), 1)
        self.getAxis("bottom").setTicks([list(enumerate(texts))[::-stride]])
