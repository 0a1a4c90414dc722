"""Keeps the user's line, and scores it against the model on the canvas."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching.machine_problem import machine_problem
from svm_desktop.analysis.teaching.own_line import score_line, score_weights, separating_lines
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.results.scene import Scene
from svm_desktop.views.learn.flags import Flags
from svm_desktop.views.learn.line_tool import LineTool
from svm_desktop.views.learn.margin.overlay import (
    BandLayer,
    Distances,
    Handle,
    LinesLayer,
    MarginBand,
    RulerLayer,
    measure,
)
from svm_desktop.views.learn.margin.panel import MarginPanel
from svm_desktop.views.learn.tool import as_place
from svm_desktop.views.learn.tool_widgets import short_number

_ANSWER_LAYERS = frozenset({"boundary", "margins", "support", "weights", "slack"})
_LINES = 40
_TURN = np.radians(1)
_SHIFT_PIXELS = 2
_CLOSEST_HANDLES_PIXELS = 4


class MarginTool(LineTool):
    name = "margin"
    title = "Why this margin"
    tip = "Drag a line of your own, and compare it with the best."
    share = 0.3
    FACTS: ClassVar = {
        "own_margin": "The width of your line's margin; 0 if it has none.",
        "own_errors": "The points on the wrong side of your line.",
        "own_cost": "Your line's ½‖w‖² + C Σ ξ.",
        "optimal_margin": "The model's margin, 2/‖w‖.",
        "optimal_errors": "The points on the wrong side of the model's line.",
        "optimal_cost": "The model's ½‖w‖² + C Σ ξ.",
        "margin_share": "Your margin over the model's.",
        "line_moves": "How often your line has been moved.",
        "lines_shown": "How many other separating lines are drawn.",
        "optimal_shown": "Whether the model's line is in view.",
        "origin_shown": "Whether the distance from the origin is drawn.",
        "origin_distance": "|b|/‖w‖.",
        "row_distance": "|f|/‖w‖ of the selected point.",
        "row_slack": "ξ of the selected point.",
    }
    OPTIONS: ClassVar = {
        "line": "The two handles, as [[x, y], [x, y]] in the axes' units.",
        "unmoved_line": "The same, unless the student has moved the line in a step that is kept.",
        "own": "Whether your line is shown.",
        "band": "Whether your line has its band, with the width written on it.",
        "lines": "Whether many other lines that separate the classes are drawn.",
        "optimal": "Whether the model's line is shown.",
        "origin": "Whether the distance from the origin is drawn.",
        "distances": "Whether the selected point's distance and slack are drawn.",
    }
    ELEMENTS: ClassVar = {
        "intro": "The sentence that says what to drag.",
        "table": "Your line's figures beside the model's.",
        "nudges": "The buttons that turn, move and restart your line.",
        "own": "The check box of your line.",
        "lines": "The check box of the many separating lines.",
        "optimal": "The check box of the model's line.",
        "origin": "The check box of the distance from the origin.",
        "summary": "How near your line is to the best, in words.",
        "lengths": "The distances that are drawn, as numbers.",
    }

    def build(self) -> QWidget:
        canvas = self.shell.canvas
        self.ends: Floats | None = None
        self.flags = Flags(
            self._switch,
            own=True,
            band=True,
            lines=False,
            optimal=True,
            origin=False,
            distances=True,
        )
        self.panel = MarginPanel(self.shell.appearance, self.flags, self.elements, self)
        self.lines_layer = LinesLayer(canvas.frame, canvas.appearance, -16)
        self.band_layer = BandLayer(canvas)
        self.ruler_layer = RulerLayer(canvas.frame, canvas.appearance, 5)
        self.handles = (Handle(canvas), Handle(canvas))
        self.handles[0].moved.connect(lambda position: self._drag(0, position))
        self.handles[1].moved.connect(lambda position: self._drag(1, position))
        self.panel.nudged.connect(self._nudge)
        self.panel.restarted.connect(self._restart)
        self._lines_of: Scene | None = None
        return self.panel.widget

    def enter(self) -> None:
        self._axes: tuple[str | None, ...] | None = None
        self._layers, self._map = self.workspace.view.layers, self.workspace.view.map
        self.ends, self._moves = None, 0
        super().enter()

    def set_option(self, name: str, value: Any) -> None:
        if name not in ("line", "unmoved_line"):
            self.flags.set(name, value)
            return
        places = [as_place(name, end) for end in value] if isinstance(value, list | tuple) else []
        if len(places) != 2 or places[0] == places[1]:
            raise InputError(f"“{name}” must be two different places, such as [[0, 0], [1, 1]].")
        if name == "line" or not self._moves:
            self.ends, self._axes = np.array(places), None
            self.redraw()

    def options(self) -> dict[str, Any]:
        return self.flags.values | ({} if self.ends is None else {"line": self.ends.tolist()})

    def reset(self) -> None:
        self.ends, self._moves = None, 0
        self.flags.reset()
        self._switch()

    def show_nothing(self, trained: bool) -> None:
        self.band_layer.band, self.ruler_layer.rulers = None, ()
        self._show_lines(None)
        self.band_layer.update()
        self.ruler_layer.update()
        for handle in self.handles:
            handle.place(None)
        self.panel.show_nothing(trained)

    def show_scene(self, scene: Scene) -> None:
        self._show_lines(scene if self.flags["lines"] else None)
        self._compare(scene)
        self._measure(scene)

    def _switch(self) -> None:
        """The crosses mark the errors of the user's line while there is one."""
        if not self.active:
            return
        layers, optimal = self._layers, self.flags["optimal"]
        if self.flags["own"] or not optimal:
            layers -= {"errors"}
        self.override_view(
            layers=layers if optimal else layers - _ANSWER_LAYERS,
            map=self._map if optimal else "none",
        )
        self.redraw()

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
            self.redraw()

    def _restart(self) -> None:
        self.ends = None
        self.redraw()

    def _show_lines(self, scene: Scene | None) -> None:
        if scene is self._lines_of:
            return
        self._lines_of, lines = scene, np.empty((0, 2, 2))
        if scene is not None:
            fit, plane, machine = scene.fit, scene.plane, scene.machine
            assert plane is not None and machine is not None
            problem = machine_problem(fit.model, fit.dataset, fit.x, machine)
            found = separating_lines(problem, fit.model.expansions.weights(machine), _LINES)
            lines = plane.project(found.reshape(-1, 2)).reshape(-1, 2, 2)
        self.lines_layer.lines = lines
        self.lines_layer.update()
        self.panel.no_lines.setVisible(scene is not None and not len(lines))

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
        band = MarginBand(self.ends, scene.positions[own.wrong])
        if self.flags["band"]:
            touching, text = scene.positions[own.touching], f"margin {short_number(own.margin)}"
            band = replace(band, half_width=half_width, touching=touching, text=text)
        shown = self.flags["own"]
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
                "lines_shown": len(self.lines_layer.lines),
                "optimal_shown": self.flags["optimal"],
                "origin_shown": self.flags["origin"],
            }
        )

    def _measure(self, scene: Scene) -> None:
        row = self.selected_row(scene) if self.flags["distances"] else None
        distances = Distances()
        if self.flags["optimal"]:
            distances = measure(scene, row, self.flags["origin"])
        self.ruler_layer.rulers = distances.rulers
        self.ruler_layer.update()
        self.panel.show_distances(
            distances, None if row is None else int(scene.fit.project.ids[row])
        )
        self.report(
            {
                "origin_distance": distances.origin,
                "row_distance": distances.distance,
                "row_slack": distances.slack,
            }
        )
