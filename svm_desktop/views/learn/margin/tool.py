"""Keeps the user's line, and scores it against the model on the canvas."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching.machine_problem import machine_problem
from svm_desktop.analysis.teaching.own_line import score_line, score_weights
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted
from svm_desktop.project import edits
from svm_desktop.project.view import numeric_features
from svm_desktop.results.scene import Scene
from svm_desktop.views.learn.margin.overlay import (
    BandLayer,
    Distances,
    Handle,
    MarginBand,
    RulerLayer,
    measure,
)
from svm_desktop.views.learn.margin.panel import MarginPanel
from svm_desktop.views.learn.quick_fixes import setting_fix, subset_fix, two_clouds_fix
from svm_desktop.views.learn.tool import Blocker, QuickFix, TeachingTool, as_flag, as_place
from svm_desktop.workspace.workspace import Document, new_document

_ANSWER_LAYERS = frozenset({"boundary", "margins", "support", "weights", "slack"})
_MOST_ROWS = 100_000
_TURN = np.radians(1)
_SHIFT_PIXELS = 2
_CLOSEST_HANDLES_PIXELS = 4


class MarginTool(TeachingTool):
    name = "margin"
    title = "Why this margin"
    tip = "Drag a line of your own and compare its margin and errors with the optimal one's."
    share = 0.3
    FACTS: ClassVar = {
        "own_margin": "The width of your line's margin; 0 if it has none.",
        "own_errors": "The rows on the wrong side of your line.",
        "own_cost": "Your line's ½‖w‖² + C Σ ξ.",
        "optimal_margin": "The model's margin, 2/‖w‖.",
        "optimal_errors": "The rows on the wrong side of the model's line.",
        "optimal_cost": "The model's ½‖w‖² + C Σ ξ.",
        "margin_share": "Your margin over the model's.",
        "line_moves": "How often your line has been moved.",
        "optimal_shown": "Whether the model's line is in view.",
        "origin_shown": "Whether the distance from the origin is drawn.",
        "origin_distance": "|b|/‖w‖.",
        "row_distance": "|f|/‖w‖ of the selected row.",
        "row_slack": "ξ of the selected row.",
    }
    OPTIONS: ClassVar = {
        "line": "The two handles, as [[x, y], [x, y]] in the axes' units.",
        "own": "Whether your line is shown.",
        "optimal": "Whether the model's line is shown.",
        "origin": "Whether the distance from the origin is drawn.",
    }

    def build(self) -> QWidget:
        canvas = self.shell.canvas
        self.ends: Floats | None = None
        self.panel = MarginPanel(self.shell.appearance, self)
        self.band_layer = BandLayer(canvas.frame, canvas.appearance, -15)
        self.ruler_layer = RulerLayer(canvas.frame, canvas.appearance, 5)
        self.handles = (Handle(canvas), Handle(canvas))
        self.handles[0].moved.connect(lambda position: self._drag(0, position))
        self.handles[1].moved.connect(lambda position: self._drag(1, position))
        self.panel.switched.connect(self._switch)
        self.panel.nudged.connect(self._nudge)
        self.panel.restarted.connect(self._restart)
        canvas.renderer.scene_changed.connect(self._draw)
        return self.panel.widget

    def example(self) -> QuickFix:
        return two_clouds_fix()

    def blocker(self) -> Blocker | None:
        project, view = self.trainer.target, self.workspace.view
        features, numeric = project.roles.features, numeric_features(project)
        if len(features) != 2 or len(numeric) != 2:
            text = (
                "A line on the screen is the whole boundary only with exactly two features, both "
                f"numbers. This model has {counted(project.feature_count, 'feature')}."
            )
            cut = QuickFix("Try it on the two columns in view", self._two_columns)
            return Blocker(text, (*[cut] * ({view.x, view.y} <= {*numeric}), two_clouds_fix()))
        if project.settings.steps:
            text = "With preparation steps, a line on the screen is no line to the model."
            bare = setting_fix(self.workspace, "Remove the steps", steps=())
            return Blocker(text, (bare, two_clouds_fix()))
        if project.settings.kernel != "linear":
            text = "Only a linear model has a straight boundary to set your own line against."
            linear = setting_fix(self.workspace, "Use the linear kernel", kernel="linear")
            return Blocker(text, (linear, two_clouds_fix()))
        if len(project.ids) > _MOST_ROWS:
            text = f"Your line is scored as you drag it, on up to {_MOST_ROWS:,} rows."
            return Blocker(text, (subset_fix(self.workspace, 1000),))
        return None

    def enter(self) -> None:
        self.ends, self._moves = None, 0
        self._axes: tuple[str | None, ...] | None = None
        self._layers, self._map = self.workspace.view.layers, self.workspace.view.map
        self._framed = False
        self.override_view(kind="features", equal_axes=True)
        for box in (self.panel.own, self.panel.optimal):  # A lesson may have hidden one.
            box.setChecked(True)
        self._switch()

    def refresh(self) -> None:
        self.choose_one_machine()
        self._draw()

    def leave(self) -> None:
        self._clear()

    def set_option(self, name: str, value: Any) -> None:
        if name != "line":
            boxes = {
                "own": self.panel.own,
                "optimal": self.panel.optimal,
                "origin": self.panel.origin,
            }
            boxes[name].setChecked(as_flag(name, value))
            return
        places = [as_place(name, end) for end in value] if isinstance(value, list | tuple) else []
        if len(places) != 2 or places[0] == places[1]:
            raise InputError("“line” must be two different places, such as [[0, 0], [1, 1]].")
        self.ends, self._axes = np.array(places), None
        self._draw()

    def _two_columns(self) -> Document:
        view = self.workspace.view
        project = edits.set_features(self.workspace.project, map(str, (view.x, view.y)))
        source = replace(project.source, name=f"Two columns of {project.source.name}")
        project = edits.set_settings(replace(project, source=source), kernel="linear")
        return new_document(project, replace(view, ranges=None))

    def _switch(self) -> None:
        """The crosses mark the errors of the user's line while there is one."""
        if not self.active:
            return
        layers, optimal = self._layers, self.panel.optimal.isChecked()
        if self.panel.own.isChecked() or not optimal:
            layers -= {"errors"}
        self.override_view(
            layers=layers if optimal else layers - _ANSWER_LAYERS,
            map=self._map if optimal else "none",
        )
        self._draw()

    def _drag(self, handle: int, position: Floats) -> None:
        if self.ends is not None:
            ends = self.ends.copy()
            ends[handle] = position
            self._move_to(ends)

    def _nudge(self, turns: int, shifts: int) -> None:
        if self.ends is None:
            return
        frame = self.shell.canvas.frame
        one, other = (complex(*pixel) for pixel in frame.to_pixels(self.ends))
        half = (other - one) / 2 * np.exp(-1j * turns * _TURN)
        rightwards = half / abs(half) * np.copysign(1, half.real or -half.imag)
        middle = (one + other) / 2 - 1j * rightwards * shifts * _SHIFT_PIXELS
        pixels = np.array([[end.real, end.imag] for end in (middle - half, middle + half)])
        self._move_to(frame.to_positions(pixels))

    def _move_to(self, ends: Floats) -> None:
        one, other = self.shell.canvas.frame.to_pixels(ends)
        if np.hypot(*(other - one)) >= _CLOSEST_HANDLES_PIXELS:
            self.ends = ends
            self._moves += 1
            self._draw()

    def _restart(self) -> None:
        self.ends = None
        self._draw()

    def _clear(self) -> None:
        self.band_layer.band, self.ruler_layer.rulers = None, ()
        self.band_layer.update()
        self.ruler_layer.update()
        for handle in self.handles:
            handle.place(None)

    def _draw(self) -> None:
        if not self.active:
            return
        scene = self.shell.canvas.shown
        if scene is None or not _measurable(scene):
            self._clear()
            self.panel.show_nothing(scene is not None and scene.rows is not None)
            return
        if not self._framed and scene.view.equal_axes:
            self._framed = True
            self.shell.canvas.zoom_to_rows()
        self._compare(scene)
        self._measure(scene)

    def _compare(self, scene: Scene) -> None:
        fit, plane, machine = scene.fit, scene.plane, scene.machine
        assert plane is not None and machine is not None
        axes = (scene.view.kind, scene.view.x, scene.view.y)
        if self.ends is None or self._axes not in (None, axes):
            low, high = np.percentile(scene.positions, [5, 95], axis=0)
            spread = np.maximum(high - low, 1e-3 / plane.scales)
            self.ends = low + spread * [[0.1, 0.8], [0.9, 0.65]]
        self._axes = axes
        problem = machine_problem(fit.model, fit.dataset, fit.x, machine)
        own = score_line(problem, *plane.encode(self.ends))
        expansions = fit.model.expansions
        best = score_weights(
            problem, expansions.weights(machine), expansions.machines[machine].intercept
        )
        normal = ((self.ends[1] - self.ends[0]) * plane.scales)[::-1] * [1, -1]
        unit = normal / np.hypot(*normal) / plane.scales
        half_width = unit * own.margin / 2 if 0 < own.margin < np.inf else None
        band = MarginBand(
            self.ends, half_width, scene.positions[own.wrong], scene.positions[own.touching]
        )
        shown = self.panel.own.isChecked()
        self.band_layer.band = band if shown else None
        self.band_layer.update()
        for handle, end in zip(self.handles, self.ends, strict=True):
            handle.place(end if shown else None)
        self.panel.show_scores(own, best, problem.hard_margin)
        self.report(
            {
                "own_margin": own.margin,
                "own_errors": len(own.wrong),
                "own_cost": own.cost,
                "optimal_margin": best.margin,
                "optimal_errors": len(best.wrong),
                "optimal_cost": best.cost,
                "margin_share": own.margin / best.margin if best.margin < np.inf else None,
                "line_moves": self._moves,
                "optimal_shown": self.panel.optimal.isChecked(),
                "origin_shown": self.panel.origin.isChecked(),
            }
        )

    def _measure(self, scene: Scene) -> None:
        selection = self.workspace.selection
        rows = scene.fit.project.positions(selection) if len(selection) == 1 else [-1]
        row = None if rows[0] < 0 else int(rows[0])
        distances = Distances()
        if self.panel.optimal.isChecked():
            distances = measure(scene, row, self.panel.origin.isChecked())
        self.ruler_layer.rulers = distances.rulers
        self.ruler_layer.update()
        self.panel.show_distances(distances, None if row is None else int(selection[0]))
        self.report(
            {
                "origin_distance": distances.origin,
                "row_distance": distances.distance,
                "row_slack": distances.slack,
            }
        )


def _measurable(scene: Scene) -> bool:
    if scene.plane is None or scene.machine is None or scene.rows is None:
        return False
    linear = scene.fit.model.settings.kernel == "linear"
    return linear and scene.fit.x.shape[1] == 2 and bool(scene.plane.scales.all())
