"""Charges the points of the machine in view by each loss, and shares their selection."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching.losses import LOSSES
from svm_desktop.results.scene import Scene
from svm_desktop.views.learn.flags import Flags
from svm_desktop.views.learn.loss.chart import LossChart
from svm_desktop.views.learn.tool import TeachingTool
from svm_desktop.views.learn.tool_widgets import ComparisonTable, short_number, stacked

_ROWS = {
    "Hinge loss": "max(0, 1 − yf), which an SVM pays. It is the slack ξ.",
    "Logistic loss": "log₂(1 + exp(−yf)), which logistic regression pays, here for the SVM's f.",
    "0–1 loss": "1 for a point on the wrong side and 0 for any other, so its sum counts errors.",
}


class LossTool(TeachingTool):
    name = "loss"
    title = "Three losses"
    tip = "Compare three ways to charge a model for each point."
    share = 0.46
    FACTS: ClassVar = {
        "yf": "yf of the selected point.",
        "hinge": "Its hinge loss.",
        "logistic": "Its logistic loss, to base 2.",
        "zero_one": "Its 0–1 loss.",
        "total_hinge": "The hinge loss of all the points.",
        "total_logistic": "Their logistic loss.",
        "total_zero_one": "Their 0–1 loss.",
        "curves": "How many of the three curves are drawn.",
    }
    OPTIONS: ClassVar = {
        "logistic": "Whether the logistic loss is drawn.",
        "zero_one": "Whether the 0–1 loss is drawn.",
    }
    ELEMENTS: ClassVar = {
        "chart": "The losses against yf, with the points on the hinge.",
        "table": "Each loss of the selected point, and of all.",
        "logistic": "The check box of the logistic loss.",
        "zero_one": "The check box of the 0–1 loss.",
    }

    def build(self) -> QWidget:
        self.flags = Flags(self.refresh, logistic=True, zero_one=True)
        self.chart = LossChart(self.shell.appearance, self.flags)
        self.table = ComparisonTable(("Selected", "All points"), _ROWS)
        self._framed_for: object = None
        self.chart.chosen.connect(self.workspace.select)
        self.shell.canvas.renderer.scene_changed.connect(self.refresh)
        add, box = self.elements.add, self.flags.box
        chart = add("chart", self.chart)
        return stacked(
            chart,
            add("table", self.table),
            add("logistic", box("logistic", "Logistic loss", _ROWS["Logistic loss"])),
            add("zero_one", box("zero_one", "0–1 loss", _ROWS["0–1 loss"])),
            grow=chart,
        )

    def enter(self) -> None:
        self.reset()

    def set_option(self, name: str, value: Any) -> None:
        self.flags.set(name, value)

    def options(self) -> dict[str, Any]:
        return dict(self.flags.values)

    def reset(self) -> None:
        self._framed_for = None
        self.flags.reset()

    def refresh(self) -> None:
        if not self.active:
            return
        self.choose_one_machine()
        self.chart.show_legend()
        scene = self.shell.canvas.shown
        if scene is not None and scene.rows is not None and scene.machine is not None:
            self._show(scene)
            return
        none = np.empty(0, dtype=np.intp)
        self.chart.show_points(np.empty((0, 2)), none, none, none)
        for column in (0, 1):
            self.table.show_column(column, None)
        self.report(dict.fromkeys(self.FACTS))

    def _show(self, scene: Scene) -> None:
        assert scene.rows is not None
        fit, project = scene.fit, scene.fit.project
        rows = fit.model.training_rows
        y = fit.model.strategy.signs[fit.dataset.target[rows], scene.machine]
        rows, y = rows[y != 0], y[y != 0]
        yf = y * scene.rows.f[rows]
        # The solver's tolerance must not look like a loss of a point on its edge.
        yf = np.where(scene.rows.slack[rows] > 0, yf, np.maximum(yf, 1))
        losses = {name: loss(yf) for name, loss in LOSSES.items()}
        if self._framed_for != (framed_for := (scene.machine, project.settings)):
            self._framed_for = framed_for
            self.chart.frame_around(yf)
        positions = np.column_stack([yf, losses["hinge"]])
        self.chart.show_points(
            positions, project.ids[rows], project.colours[rows], self.workspace.selection
        )
        totals = {f"total_{name}": float(each.sum()) for name, each in losses.items()}
        own = {}
        if len(self.chart.selected) == 1:
            at = self.chart.selected[0]
            own = {name: float(each[at]) for name, each in {"yf": yf, **losses}.items()}
        self.table.show_column(0, [short_number(own[name]) for name in LOSSES] if own else None)
        self.table.show_column(1, list(map(short_number, totals.values())))
        curves = len(self.chart.curves)
        self.report({**dict.fromkeys(self.FACTS), **own, **totals, "curves": curves})
