"""Explains what is under the pointer, or else what was last clicked, and links it to its terms."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching.explanation import (
    Explanation,
    InterceptEstimates,
    explain,
    intercept_estimates,
)
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_value, typeset_number
from svm_desktop.data.matrices import dense_row
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import Layer, as_array, as_polygon
from svm_desktop.views.canvas.text_labels import draw_label
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.learn.explain.panel import ExplainPanel
from svm_desktop.views.learn.highlight import HighlightLayer
from svm_desktop.views.learn.tool import TeachingTool, as_flag, as_place, as_point

_RING_PIXELS = 8
_MOST_LINKS = 20
_WEAKEST_LINK = 1e-3
_SWITCHES = {"hover": True, "links": True, "label": False}
_GRACE_SECONDS = 0.5

Query = int | tuple[float, float]
"""A row by its position in the table, or a place in the axes' units."""


@dataclass(frozen=True, eq=False)
class Links:
    """Positions are in the axes' units. `strengths` run up to 1."""

    start: Floats
    ends: Floats
    strengths: Floats
    colour_indices: Ints
    label: str


class LinkLayer(Layer):
    """Lines from the explained place to the support vectors with the largest terms."""

    links: Links | None = None

    def draw(self, painter: QPainter) -> None:
        links = self.links
        if links is None:
            return
        start, ends = self.frame.to_pixels(links.start), self.frame.to_pixels(links.ends)
        for end, strength, colour_index in zip(
            ends, links.strengths, links.colour_indices, strict=True
        ):
            length = np.hypot(*(end - start))
            if length > 2 * _RING_PIXELS:  # Each line stops short, so that its rows stay in view.
                gap = (end - start) / length * _RING_PIXELS
                colour = class_colour(int(colour_index))
                colour.setAlphaF(0.35 + 0.5 * strength)
                painter.setPen(QPen(colour, 0.5 + 3.5 * strength, c=Qt.PenCapStyle.FlatCap))
                painter.drawPolyline(as_polygon(np.array([start + gap, end - gap])))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for tone, width in ((self.theme.base, 7), (self.theme.text, 3)):
            painter.setPen(QPen(QColor(tone), width))
            painter.drawEllipse(QPointF(*start), _RING_PIXELS + 2, _RING_PIXELS + 2)
        if links.label:
            above = 2 * _RING_PIXELS + painter.fontMetrics().height() / 2
            y = start[1] - above if start[1] > 2 * above else start[1] + above
            half = painter.fontMetrics().horizontalAdvance(links.label) / 2 + 6
            x = min(max(start[0], half), self.rect().width() - half)
            draw_label(painter, QPointF(x, y), links.label, self.theme, pad=4)


@dataclass(frozen=True, eq=False)
class QueryResult:
    scene: Scene
    query: Query
    explanation: Explanation
    votes: InterceptEstimates


class ExplainTool(TeachingTool):
    name = "explain"
    title = "Explain a prediction"
    tip = "See what each support vector adds to one answer."
    FACTS: ClassVar = {
        "f": "The decision value at the point or place explained.",
        "b": "The constant term of f.",
        "terms": "The number of terms in the sum.",
        "largest_term": "The term that is largest in size.",
        "free_vectors": "The support vectors that b is the mean over.",
        "predicted": "The predicted class.",
        "inside_margin": "Whether |f| < 1.",
        "row": "The number of the point explained; 0 for a place where there is no point.",
        "x": "How far across the point or place explained lies, in the axis's units.",
        "y": "How far up it lies.",
        "clicks": "How often the canvas has been clicked.",
    }
    OPTIONS: ClassVar = {
        "part": "“terms”, or “intercept” for why b is as it is.",
        "place": "The place to explain, as [x, y] in the axes' units.",
        "point": "The number of the point to explain, from 1.",
        "hover": "Whether it follows the pointer. If not, it explains only what is chosen.",
        "links": "Whether lines lead to the support vectors with the largest terms.",
        "label": "Whether the predicted class is written on the canvas.",
    }
    ELEMENTS: ClassVar = {
        "hint": "The line on how to choose a place.",
        "summary": "The card with the predicted class.",
        "sums": "Each class's terms added up, b and f.",
        "tabs": "The tabs that choose the part.",
        "terms": "The table of terms.",
        "intercept": "The table of what each free support vector says that b is.",
    }

    def build(self) -> QWidget:
        canvas = self.shell.canvas
        self.panel = ExplainPanel(self.shell.appearance, self.elements)
        self.link_layer = LinkLayer(canvas.frame, canvas.appearance, -5)
        self.highlight = HighlightLayer(canvas.frame, canvas.appearance, 5)
        self._slot = self.workspace.jobs.slot(done=self._take, failed=self._show_problem)
        for table in (self.panel.terms, self.panel.votes):
            table.pointed.connect(self._highlight_row)
            table.chosen.connect(lambda row_id: self.workspace.select(np.array([row_id])))
        self.shell.pointer.moved.connect(self._hover)
        canvas.frame.clicked.connect(self._click)
        canvas.renderer.scene_changed.connect(self.refresh)
        self.workspace.view_changed.connect(self._follow_axes)
        return self.panel.widget

    def enter(self) -> None:
        self.result: QueryResult | None = None
        self._asked: tuple[Scene, Query] | None = None
        self._pointer: Floats | None = None
        self._axes = self.axes
        self.reset()

    def reset(self) -> None:
        self._kept: tuple[float, float] | None = None
        self._switches, self._clicks, self._asked = dict(_SWITCHES), 0, None
        self.panel.tabs.choose("terms")
        self.refresh()

    def refresh(self) -> None:
        if not self.active:
            return
        scene = self.shell.canvas.shown
        if scene is None or scene.fit.rows is None:
            self._clear()
        elif (query := self._query(scene)) is None:
            self._clear("Click a point or a place")
            self.report(dict.fromkeys(self.facts) | {"clicks": self._clicks})
        elif (scene, query) != self._asked:
            self._asked = (scene, query)
            self._start(scene, query)

    def leave(self) -> None:
        self._clear()

    def set_option(self, name: str, value: Any) -> None:
        if name == "part":
            self.panel.tabs.choose(value)
        elif name == "place":
            self._kept = as_place(name, value)
            self.workspace.select(np.empty(0, dtype=np.intp))
        elif name == "point":
            self.workspace.select(as_point(name, value, self.workspace.project))
        else:
            self._switches[name] = as_flag(name, value)
        self._asked = None
        self.refresh()

    def options(self) -> dict[str, Any]:
        state: dict[str, Any] = {"part": self.panel.tabs.part, **self._switches}
        if len(selection := self.workspace.selection):
            return state | {"point": int(selection[0]) + 1}
        return state if self._kept is None else state | {"place": list(self._kept)}

    def _query(self, scene: Scene) -> Query | None:
        """A place in the margin view is no row of features, so there only rows are explained."""
        canvas, project = self.shell.canvas, scene.fit.project
        if self._pointer is not None and self._switches["hover"]:
            row = canvas.rows.row_at(canvas.frame.to_pixels(self._pointer))
            if row is not None and project.table is canvas.source.target.table:
                return row
            if scene.slice is not None:
                return float(self._pointer[0]), float(self._pointer[1])
        if (selected := self.selected_row(scene)) is not None:
            return selected
        if self._kept is not None and scene.slice is not None:
            return self._kept
        assert scene.fit.rows is not None
        return int(np.abs(scene.fit.rows.f).argmin()) if self._switches["hover"] else None

    def _start(self, scene: Scene, query: Query) -> None:
        fit, last = scene.fit, self.result
        if isinstance(query, int):
            point = dense_row(fit.x, query)
        else:
            assert scene.slice is not None
            point = scene.slice.encode(np.array(query))

        def work(progress: Progress) -> QueryResult:
            explanation = explain(fit.model, point, scene.machine)
            if last and last.scene.fit is fit and last.explanation.machine == explanation.machine:
                return QueryResult(scene, query, explanation, last.votes)
            votes = intercept_estimates(fit.model, fit.x, explanation.machine, progress)
            return QueryResult(scene, query, explanation, votes)

        self._slot.start(work, "", _GRACE_SECONDS)

    def _take(self, result: QueryResult) -> None:
        scene, query, explanation = result.scene, result.query, result.explanation
        fit, before, self.result = scene.fit, self.result, result
        if isinstance(query, int):
            number, start = int(fit.project.ids[query]) + 1, scene.positions[query]
        else:
            number, start = 0, np.array(query)
        place = ", ".join(typeset_number(value, 3) for value in start)
        self.panel.show_explanation(fit, f"Point {number}" if number else f"({place})", explanation)
        if before is None or before.votes is not result.votes:
            self.panel.show_votes(fit, result.votes, explanation.intercept)
        predicted = format_value(fit.model.classes[explanation.predicted])
        sizes = np.abs(explanation.terms[: _MOST_LINKS if self._switches["links"] else 0])
        sizes = sizes[sizes > _WEAKEST_LINK * sizes.max(initial=min(abs(explanation.intercept), 1))]
        rows, strengths = explanation.rows[: len(sizes)], sizes / (sizes.max(initial=0) or 1)
        label = f"The model says {predicted}" if self._switches["label"] else ""
        self.link_layer.links = Links(
            start, scene.positions[rows], strengths, fit.project.colours[rows], label
        )
        self.link_layer.update()
        self.highlight.show_points()
        self.report(
            {
                "f": explanation.f,
                "b": explanation.intercept,
                "terms": len(explanation.rows),
                "largest_term": float(explanation.terms[0]) if len(explanation.rows) else None,
                "free_vectors": len(result.votes.rows),
                "predicted": predicted,
                "inside_margin": explanation.inside_margin,
                "row": number,
                "x": float(start[0]),
                "y": float(start[1]),
                "clicks": self._clicks,
            }
        )

    def _show_problem(self, problem: SvmError) -> None:
        self.panel.summary.set_text("f cannot be computed here", str(problem), warning=True)

    def _clear(self, headline: str = "Waiting for the model") -> None:
        self._slot.cancel()
        self.result = self._asked = self.link_layer.links = None
        self.link_layer.update()
        self.highlight.show_points()
        self.panel.show_nothing(headline)

    def _highlight_row(self, row_id: int | None) -> None:
        if self.result is None or row_id is None:
            self.highlight.show_points()
            return
        scene = self.result.scene
        row = scene.fit.project.positions(np.array([row_id]))[0]
        points = [] if row < 0 else [(scene.positions[row], f"point {row_id + 1}")]
        self.highlight.show_points(*points)

    def _hover(self, position: Floats | None) -> None:
        if self.active:
            self._pointer = position
            self.refresh()

    def _click(self, event: Any) -> None:
        if self.active and event.button() == Qt.MouseButton.LeftButton:
            x, y = self.shell.canvas.frame.to_positions(as_array(event.pos())).tolist()
            self._kept, self._asked = (x, y), None
            self._clicks += 1
            self.refresh()

    def _follow_axes(self) -> None:
        if self.active and self._axes != self.axes:
            self._axes, self._kept = self.axes, None
