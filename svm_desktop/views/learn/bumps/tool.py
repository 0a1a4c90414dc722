"""Cuts the Gaussian model along a line on the canvas, and adds up its bumps there."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.picture.planes import rows_to_compare
from svm_desktop.analysis.teaching.bumps import section
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import Number
from svm_desktop.contracts.wording import counted
from svm_desktop.project.starters import generated_project
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import as_array
from svm_desktop.views.learn.bumps.figures import MOST_DRAWN, BumpChart, Cut, CutLayer
from svm_desktop.views.learn.quick_fixes import sample_fix, setting_fix, subset_fix
from svm_desktop.views.learn.tool import Blocker, PlaneTool, QuickFix, as_count, as_number
from svm_desktop.views.learn.tool_widgets import SummaryCard, stacked
from svm_desktop.views.widgets.formula import FormulaView
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.slider import ParameterSlider
from svm_desktop.views.widgets.text import describe, plain_label

_ADDED = Number("Bumps added", "Add the bumps one at a time, from the left.", (0, 1), "whole")
_FORMULA = r"f(x) = b + \sum_i \alpha_i y_i \, e^{-\gamma \|x - x_i\|^2}"
_PLACES = 400
_MOST_ROWS, _SUBSET_ROWS = 20_000, 2000
_GRACE_SECONDS = 0.3


class BumpsTool(PlaneTool):
    name = "bumps"
    title = "Sum of bumps"
    tip = "Build a Gaussian model from its bumps, one at a time."
    share = 0.52
    FACTS: ClassVar = {
        "bumps": "The number of bumps: one for each support vector.",
        "added": "How many of them are added up.",
        "crossings": "How often their sum crosses 0 along the line.",
        "line": "The height of the line on the canvas.",
        "b": "The constant term of f.",
    }
    OPTIONS: ClassVar = {
        "line": "The height of the line on the canvas, in the axis's units.",
        "added": "How many bumps to add up, from the left; without it, all.",
    }
    ELEMENTS: ClassVar = {
        "added": "The slider that adds the bumps one at a time.",
        "chart": "The bumps and their sum.",
        "formula": "The formula of f.",
        "summary": "The card that says how to read the chart.",
    }

    def build(self) -> QWidget:
        appearance, canvas, add = self.shell.appearance, self.shell.canvas, self.elements.add
        self.chart, self.summary = BumpChart(appearance), SummaryCard(appearance)
        self.layer = CutLayer(canvas.frame, canvas.appearance, -5)
        self.slider, self.count = ParameterSlider(_ADDED), plain_label()
        describe(self.slider, _ADDED.symbol, _ADDED.help)
        self.count.setMinimumWidth(self.count.fontMetrics().horizontalAdvance("00 of 00"))
        self._slot = self.workspace.jobs.slot(done=self._take, failed=self._show_problem)
        self.slider.moved.connect(lambda added, _: self.set_option("added", added))
        self.workspace.selection_changed.connect(self._follow_selection)
        canvas.frame.clicked.connect(self._click)
        canvas.frame.sigRangeChanged.connect(self.request_refresh)
        bar = hbox(plain_label(_ADDED.symbol), self.slider, self.count, grow=self.slider)
        chart = add("chart", self.chart, grow=self.chart)
        formula = add("formula", FormulaView(appearance, _FORMULA))
        return stacked(add("added", bar), chart, formula, add("summary", self.summary), grow=chart)

    def example(self) -> QuickFix:
        moons = partial(generated_project, "moons", 60)
        return sample_fix("Try it on two moons", moons, kernel="rbf", gamma=2.0)

    def blocker(self) -> Blocker | None:
        project = self.trainer.target
        if project.settings.kernel != "rbf":
            gaussian = setting_fix(self.workspace, "Use the Gaussian kernel", kernel="rbf")
            return Blocker("Only the Gaussian kernel makes bumps.", (gaussian, self.example()))
        if (rows := len(project.table)) > _MOST_ROWS:
            return Blocker(
                f"{rows:,} points make too many bumps to draw; the limit is {_MOST_ROWS:,}.",
                (subset_fix(self.workspace, _SUBSET_ROWS),),
            )
        return None

    def enter(self) -> None:
        self._asked: object = None
        self.reset()

    def reset(self) -> None:
        self._height: float | None = None
        self._added: int | None = None
        self._axes = self.axes
        self.request_refresh()

    def refresh(self) -> None:
        self.choose_one_machine()
        if (scene := self.current_plane(flat=True)) is None or scene.machine is None:
            return
        if self._axes != self.axes:
            self._axes, self._height = self.axes, None
        height = np.median(scene.positions[:, 1]) if self._height is None else self._height
        left, right, _, _ = self.shell.canvas.frame.ranges
        if self._asked != (asked := (scene, float(height), left, right)):
            self._asked = asked
            self._slot.start(lambda _: _cut(*asked), "", _GRACE_SECONDS)
        self._show()

    def leave(self) -> None:
        self._slot.cancel()
        self.layer.cut = None
        self.layer.update()

    def set_option(self, name: str, value: Any) -> None:
        if name == "line":
            self._axes, self._height = self.axes, as_number(name, value)
        else:
            self._added = as_count(name, value, 0)
        self.refresh()

    def options(self) -> dict[str, Any]:
        chosen = {"line": self._height, "added": self._added}
        return {name: value for name, value in chosen.items() if value is not None}

    def _take(self, cut: Cut) -> None:
        if self.layer.cut is None or self.layer.cut.scene.fit is not cut.scene.fit:
            self.chart.reach = 1.0
        self.layer.cut = cut
        self.layer.update()
        self._show()

    def _show(self) -> None:
        if (cut := self.layer.cut) is None:
            return
        count = len(cut.section.rows)
        if self._added is not None and self._added >= count:
            self._added = None  # All, also of the next model.
        added = count if self._added is None else self._added
        self.slider.blockSignals(True)
        self.slider.setMaximum(count)
        self.slider.show_value(added)
        self.slider.blockSignals(False)
        self.count.setText(f"{added:,} of {count:,}")
        self.chart.show_cut(cut, added)
        (_, positive), (_, negative) = cut.sides
        drawn = f" Only the {MOST_DRAWN} tallest are drawn." if added > MOST_DRAWN else ""
        self.summary.set_text(
            f"f along the violet line: b and {counted(count, 'bump')}",
            f"Those of {positive} point up, and those of {negative} down. Click the canvas, or "
            f"select a point, to move the line.{drawn}",
        )
        facts = {"bumps": count, "added": added, "crossings": len(cut.section.crossings(added))}
        self.report({**facts, "line": cut.height, "b": float(cut.section.intercept)})

    def _show_problem(self, problem: SvmError) -> None:
        self.summary.set_text("f cannot be computed here", str(problem), warning=True)

    def _follow_selection(self) -> None:
        cut = self.layer.cut
        if cut is not None and (row := self.selected_row(cut.scene)) is not None:
            self.set_option("line", float(cut.scene.positions[row, 1]))

    def _click(self, event: Any) -> None:
        if self.active and event.button() == Qt.MouseButton.LeftButton:
            canvas, pixel = self.shell.canvas, as_array(event.pos())
            if canvas.rows.row_at(pixel) is None:
                self.set_option("line", float(canvas.frame.to_positions(pixel)[1]))
            else:
                self._follow_selection()


def _cut(scene: Scene, height: float, left: float, right: float) -> Cut:
    assert scene.plane is not None and scene.machine is not None
    across = np.linspace(left, right, np.clip(rows_to_compare(scene.fit.x.shape[1]), 2, _PLACES))
    return Cut(scene, height, section(scene.fit.model, scene.machine, scene.plane, across, height))
