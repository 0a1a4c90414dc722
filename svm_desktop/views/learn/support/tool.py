"""Swaps the canvas between the model of all rows and the model of its support vectors."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.teaching.support_only import (
    Retraining,
    machines_without_free,
    retrain_on_support,
)
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted, format_number
from svm_desktop.results.fit import Fit, finished_fit
from svm_desktop.results.scene import shown_machine
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import Layer, draw_wide_line
from svm_desktop.views.learn.highlight import HIGHLIGHTER
from svm_desktop.views.learn.tool import TeachingTool, as_flag
from svm_desktop.views.learn.tool_widgets import ComparisonTable, SummaryCard, stacked
from svm_desktop.views.theme import mix
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.renderer import SceneRenderer
from svm_desktop.workspace.trainer import FitSource

_ROWS = {
    "Trained on": "The number of points that training saw.",
    "Support vectors": "Points with α > 0.",
    "Margin 2/‖w‖": "In scaled feature space. With several classes, of the machine chosen above "
    "the canvas.",
    "b": "The constant term of f. With several classes, of the machine chosen above the canvas.",
}
_FROZEN = "Scaling, γ and class weights keep the values that they had with every point."
_PIXELS_PER_CELL = 4  # The glow is wide, so a coarse surface will do.


class SupportTool(TeachingTool):
    name = "support"
    title = "Only support vectors matter"
    tip = "Train without the other points, and see the boundary stay."
    share = 0.3
    FACTS: ClassVar = {
        "hidden": "Whether the other points are hidden and the model is retrained.",
        "hidden_rows": "The training points that were left out.",
        "kept_rows": "The points that were trained on again.",
        "stayed": "Whether f stayed the same, to the solver's precision.",
        "f_change": "The largest change of f at any training point.",
        "b_change": "The largest change of b.",
        "changed_predictions": "The training points whose predicted class changed.",
    }
    OPTIONS: ClassVar = {"hidden": "Whether to hide the other points and retrain."}
    ELEMENTS: ClassVar = {
        "intro": "The sentence that says what is tested.",
        "button": "The button that hides the other points, or shows them again.",
        "table": "The two models side by side.",
        "changes": "How much f and the predictions changed.",
        "summary": "Whether the boundary stayed, in words.",
        "note": "What keeps its value when points are hidden.",
    }

    def build(self) -> QWidget:
        self.retraining: Retraining | None = None
        self._wanted = False
        self._original: Fit | None = None
        self.original_boundary = OriginalBoundary(self.shell.canvas)
        self.summary = SummaryCard(self.shell.appearance)
        self.table = ComparisonTable(("All points", "Retrained"), _ROWS)
        self.changes = FactList()
        tip = "Train from scratch on the support vectors alone. Your data is not changed."
        self._hide = push_button("Hide the rest and retrain", tip, lambda: self._want(True))
        tip = "Go back to the model of all the points."
        self._show = push_button("Show all points again", tip, lambda: self._want(False))
        self._slot = self.workspace.jobs.slot(done=self._take, failed=self.shell.notices.problem)
        for signal in (self._slot.failed, self._slot.stopped):
            signal.connect(self._give_up)
        self.trainer.target_changed.connect(self._follow_edit)
        self.shell.canvas.changed.connect(self._hide_rows)
        intro = "A point with α = 0 adds nothing to f, so training should not miss it."
        add = self.elements.add
        return stacked(
            add("intro", plain_label(intro, wrap=True)),
            add("button", self._hide, self._show),
            add("table", self.table),
            add("changes", self.changes),
            add("summary", self.summary),
            add("note", plain_label(_FROZEN, muted=True, wrap=True)),
        )

    def refresh(self) -> None:
        fit = self.trainer.current
        if self._wanted and fit is not None and self._original is None:
            self._retrain(fit)
        had_focus = self._hide.hasFocus() or self._show.hasFocus()
        self._hide.setVisible(not self._wanted)
        self._show.setVisible(self._wanted)
        if had_focus:
            (self._show if self._wanted else self._hide).setFocus()
        if fit is not None:
            self._describe(fit.model, self.retraining)

    def leave(self) -> None:
        self._show_all()

    def set_option(self, name: str, value: Any) -> None:
        self._want(as_flag(name, value))

    def options(self) -> dict[str, Any]:
        return {"hidden": self._wanted}

    def reset(self) -> None:
        self._want(False)

    def _want(self, hidden: bool) -> None:
        if hidden:
            self._wanted = True
        else:
            self._show_all()
        self.refresh()

    def _give_up(self) -> None:
        self._want(False)

    def _follow_edit(self) -> None:
        if self._original is not None and not self.trainer.describes_target(self._original):
            self._want(False)

    def _retrain(self, fit: Fit) -> None:
        def work(progress: Progress) -> tuple[Retraining, Fit]:
            result = retrain_on_support(
                fit.model, fit.dataset, fit.x, progress.part(0, 0.9), fit.project.tolerance
            )
            last = progress.part(0.9, 1)
            return result, finished_fit(fit.project, fit.dataset, result.model, None, last)

        self._original = fit
        self._slot.start(work, "Training on the support vectors")

    def _take(self, outcome: tuple[Retraining, Fit]) -> None:
        self.retraining, fit = outcome
        self.original_boundary.show_fit(self._original)
        self.shell.canvas.set_source(FitSource(fit.project, fit))
        self.refresh()

    def _show_all(self) -> None:
        self._slot.cancel()
        shown, self.retraining = self.retraining, None
        self._wanted, self._original = False, None
        if shown is not None:
            self.original_boundary.show_fit(None)
            self.shell.canvas.set_source(self.trainer)

    def _hide_rows(self) -> None:
        layer = self.shell.canvas.rows
        if self.active and self.retraining is not None and layer.markers is not None:
            kept, positions = self.retraining.kept, np.full_like(layer.markers.positions, np.nan)
            positions[kept] = layer.markers.positions[kept]
            layer.show_rows(replace(layer.markers, positions=positions), self.workspace.selection)

    def _describe(self, model: Model, result: Retraining | None) -> None:
        machine, rows = shown_machine(model, self.workspace.view), len(model.training_rows)
        self.table.show_column(0, _column(model, rows, machine))
        self.table.show_column(
            1, _column(result.model, len(result.kept), machine) if result else None
        )
        if result is None:
            self.changes.show_facts([])
            self.summary.set_text(*_text_before(model))
            self.report({**dict.fromkeys(self.FACTS), "hidden": False})
            return
        b_change = float(np.abs(result.model.intercept - model.intercept).max())
        tip = "Over every training point, the hidden ones included."
        change = format_number(result.f_change, 2) if result.f_change >= 1e-4 else "below 0.0001"
        self.changes.show_facts(
            [
                Fact("Largest change of f", change, tip),
                Fact("Predictions changed", f"{result.changed_predictions:,} of {rows:,}", tip),
            ]
        )
        self.summary.set_text(*_text_after(model, result, b_change), warning=not result.stayed)
        self.report(
            {
                "hidden": True,
                "hidden_rows": rows - len(result.kept),
                "kept_rows": len(result.kept),
                "stayed": result.stayed,
                "f_change": result.f_change,
                "b_change": b_change,
                "changed_predictions": result.changed_predictions,
            }
        )


def _column(model: Model, rows: int, machine: int | None) -> list[str]:
    machines = model.expansions.machines
    support = np.unique(np.concatenate([each.support for each in machines]))
    if machine is None:
        return [f"{rows:,}", f"{len(support):,}", "–", "–"]
    norm = machines[machine].weight_norm
    margin = "–" if norm is None else format_number(2 / norm if norm else np.inf, 3)
    return [f"{rows:,}", f"{len(support):,}", margin, format_number(machines[machine].intercept, 3)]


def _text_before(model: Model) -> tuple[str, str]:
    others = len(model.training_rows) - len(model.support)
    if not others:
        return (
            "Every point is a support vector",
            "There is nothing to hide. A larger C leaves fewer.",
        )
    headline = f"{counted(others, 'point has', 'points have')} α = 0"
    return headline, _why_b_is_loose(model) or "Will the boundary move without them?"


def _text_after(model: Model, result: Retraining, b_change: float) -> tuple[str, str]:
    loose, glow = _why_b_is_loose(model), "The yellow glow is where it was with every point."
    if result.stayed:
        rest = "What change there is comes from the solver's tolerance."
        return "The boundary stayed", f"{glow} {loose or rest}"
    if result.only_b_moved and loose:
        return f"Only b moved, by {format_number(b_change, 2)}", f"{loose} {glow}"
    if not (model.converged and result.model.converged):
        reason = "A fit stalled before it converged, so its support vectors are not the true ones."
    elif not model.expansions.kernel.has_feature_space:
        reason = "This kernel has no feature space, so training can end in more than one place."
    else:
        reason = "The optimum is so flat here that two fits within the solver's tolerance differ."
    return "The boundary moved", f"{reason} {glow}"


def _why_b_is_loose(model: Model) -> str:
    machines = machines_without_free(model)
    if not machines:
        return ""
    where = f" in {model.machine_name(machines[0])}" if len(model.classes) > 2 else ""
    return (
        f"No support vector is free{where}, so none lies on the margin's edge to fix b. Training "
        "takes the middle of a range that the points with α = 0 help to limit. Without them w is "
        "the same, but b can move."
    )


class OriginalBoundary(Layer):
    """The boundary of the model of all rows, as a glow under whatever the canvas now draws."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.frame, canvas.appearance, -35)
        self.renderer = SceneRenderer(canvas.workspace.jobs)
        self._canvas = canvas
        self._fit: Fit | None = None
        canvas.renderer.rendering_changed.connect(self._follow_canvas)
        self.renderer.scene_changed.connect(self._trace)
        self.renderer.rendering_changed.connect(self._repaint)

    def show_fit(self, fit: Fit | None) -> None:
        self._fit = fit
        self._follow_canvas()

    def draw(self, painter: QPainter) -> None:
        if self.renderer.rendering is None:
            return
        glow = mix(self.theme.base, HIGHLIGHTER, 0.5 if self.theme.dark else 0.9)
        painter.setPen(QPen(glow, 9, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        for line in self.renderer.rendering.surface.boundary:
            draw_wide_line(painter, self.frame.to_pixels(line))

    def _follow_canvas(self) -> None:
        self.renderer.follow(self._fit, self._canvas.view)
        self._trace()

    def _trace(self) -> None:
        rendering = self._canvas.renderer.rendering
        if rendering is not None and rendering.final:
            self.renderer.draw(rendering.surface.grid.coarser(_PIXELS_PER_CELL), None)
