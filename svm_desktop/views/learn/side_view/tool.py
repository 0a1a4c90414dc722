"""Lets the user set ‖w‖ and b by hand, and puts the machine that results on the canvas."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching.machine_problem import machine_problem
from svm_desktop.analysis.teaching.side_view import Ramp, ramp_of
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameter_kinds import Number
from svm_desktop.contracts.wording import counted
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import Scene
from svm_desktop.views.learn.altered_model import AlteredModel
from svm_desktop.views.learn.flags import Flags
from svm_desktop.views.learn.line_tool import UNTRUE_VIEW, LineTool
from svm_desktop.views.learn.side_view.figures import RampChart, RampLayer
from svm_desktop.views.learn.tool import as_number
from svm_desktop.views.learn.tool_widgets import SummaryCard, short_number, stacked
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.slider import ParameterSlider
from svm_desktop.views.widgets.text import describe, plain_label

_LENGTH_FACTORS = (0.35, 4.0)
_B_REACH = 2.0


class _Slider(QWidget):
    """With its symbol and its value. Its range follows the model."""

    def __init__(self, number: Number, name: str) -> None:
        super().__init__()
        self.slider, self._value = ParameterSlider(number), plain_label()
        describe(self.slider, name, number.help)
        symbol, metrics = plain_label(number.symbol), self.fontMetrics()
        symbol.setMinimumWidth(metrics.horizontalAdvance("‖w‖"))
        self._value.setMinimumWidth(metrics.horizontalAdvance("−0.000"))
        hbox(symbol, self.slider, self._value, parent=self, grow=self.slider)

    def show_value(self, value: float, low: float, high: float) -> None:
        self.slider.blockSignals(True)
        self.slider.setRange(self.slider.position_of(low), self.slider.position_of(high))
        self.slider.blockSignals(False)
        self.slider.show_value(value)
        self._value.setText(short_number(value))


class SideViewTool(LineTool):
    name = "side_view"
    title = "The margin from the side"
    tip = "See the model as a ramp: the steeper, the narrower its margin."
    share = 0.44
    FACTS: ClassVar = {
        "length": "‖w‖, as set.",
        "b": "b, as set.",
        "width": "The width of the band, 2/‖w‖.",
        "broken": "The points whose constraint yf ≥ 1 fails.",
    }
    OPTIONS: ClassVar = {
        "length": "‖w‖, in place of the model's. b is scaled alike, so the boundary stays.",
        "b": "b, in place of the model's.",
        "arrow": "Whether w is drawn, and the ramp's slope named.",
        "width": "Whether the band's width is drawn, with the triangle that gives it.",
        "broken": "Whether the points whose constraint fails are framed in red.",
        "value": "Whether the selected point is labelled with its f.",
    }
    ELEMENTS: ClassVar = {
        "chart": "f against the position in the direction of w.",
        "length": "The slider of ‖w‖.",
        "b": "The slider of b.",
        "restore": "The button that goes back to the model's w and b.",
        "summary": "The band's width, and how many constraints fail.",
    }

    def build(self) -> QWidget:
        self.ramp: Ramp | None = None
        self._by_hand: dict[str, float] = {}
        self._trained: tuple[Fit, int, Ramp | None] | None = None
        self._on_canvas: object = None
        self._altered = AlteredModel(self.shell)
        self.flags = Flags(self.redraw, arrow=True, width=True, broken=True, value=True)
        self.chart = RampChart(self.shell.appearance, self.flags)
        self.layer = RampLayer(self.shell.canvas, self.flags)
        self.summary = SummaryCard(self.shell.appearance)
        # Two lines at all times, or the sliders would jump under the hand.
        self.summary.detail.setMinimumHeight(2 * self.summary.fontMetrics().lineSpacing())
        tip = "Stretch or shrink w, and b with it. The boundary stays where it is."
        self._length = _Slider(Number("‖w‖", tip, (1, 2), "positive"), "Length of w")
        self._b = _Slider(Number("b", "Raise or lower f everywhere.", (0, 1), "any"), "Offset b")
        self._length.slider.moved.connect(lambda length, _: self._set_length(length))
        self._b.slider.moved.connect(lambda b, _: self.set_option("b", b))
        tip = "Go back to the w and b that training found."
        self._restore = push_button("Back to the trained model", tip, self._forget_settings)
        self.chart.chosen.connect(self.workspace.select)
        self.trainer.target_changed.connect(self._follow_edit)
        add = self.elements.add
        chart = add("chart", self.chart)
        return stacked(
            chart,
            add("length", self._length),
            add("b", self._b),
            add("restore", self._restore),
            add("summary", self.summary),
            grow=chart,
        )

    def enter(self) -> None:
        # Rings would mark the trained model's support vectors, whatever is set by hand.
        self.override_view(layers=self.workspace.view.layers - {"support", "weights", "slack"})
        super().enter()

    def leave(self) -> None:
        self._by_hand, self._trained = {}, None
        self._show_on_canvas(None)
        super().leave()

    def set_option(self, name: str, value: Any) -> None:
        if name in self.flags.values:
            self.flags.set(name, value)
            return
        number = as_number(name, value)
        if name == "length" and number < 1e-100:
            raise InputError(f"“length” must be above 0, not {value!r}.")
        self._by_hand[name] = number
        self.redraw()

    def options(self) -> dict[str, Any]:
        return {**self.flags.values, **self._by_hand}

    def reset(self) -> None:
        self.flags.reset()
        self._forget_settings()

    def show_nothing(self, trained: bool) -> None:
        self.ramp = self.chart.ramp = self.layer.shown = None
        self.chart.layer.update()
        self.layer.update()
        self.summary.set_text(*(UNTRUE_VIEW if trained else ("", "")), warning=trained)
        self.report(dict.fromkeys(self.FACTS))

    def show_scene(self, scene: Scene) -> None:
        assert scene.machine is not None
        fit = self.trainer.current  # The scene's may be one that was set by hand.
        if fit is None:
            return
        trained = self._trained_ramp(fit, scene.machine)
        if trained is None:
            self.show_nothing(False)
            self.summary.set_text("w is 0", "f is level, so there is no boundary.", warning=True)
            return
        scaled = trained.with_length(self._by_hand.get("length", trained.length))
        ramp = self.ramp = self.chart.ramp = replace(scaled, b=self._by_hand.get("b", scaled.b))
        self._length.show_value(ramp.length, *np.multiply(_LENGTH_FACTORS, trained.length))
        self._b.show_value(ramp.b, scaled.b - _B_REACH, scaled.b + _B_REACH)
        self._restore.setEnabled(bool(self._by_hand))
        project, rows = fit.project, ramp.problem.rows
        positions = np.column_stack([ramp.along, ramp.f])
        self.chart.show_points(
            positions, project.ids[rows], project.colours[rows], self.workspace.selection
        )
        self.layer.shown = (scene, ramp, self.selected_row(scene))
        self.layer.update()
        broken = int(ramp.broken.sum())
        self.summary.set_text(
            f"The band is {short_number(ramp.width)} wide",
            f"{counted(broken, 'point is', 'points are')} in it or beyond it, framed in red."
            if broken
            else "Every point is on its own side of it.",
        )
        self.report({"length": ramp.length, "b": ramp.b, "width": ramp.width, "broken": broken})
        self._show_on_canvas((fit, scene.machine, ramp) if self._by_hand else None)

    def _trained_ramp(self, fit: Fit, machine: int) -> Ramp | None:
        last = self._trained
        if last is None or (last[0].rows, last[1]) != (fit.rows, machine):
            expansions = fit.model.expansions
            problem = machine_problem(fit.model, fit.dataset, fit.x, machine)
            b = expansions.machines[machine].intercept
            ramp = ramp_of(problem, expansions.weights(machine), b)
            if ramp is not None and (last is None or not self.workspace.in_gesture):
                self.chart.frame_around(ramp)
            if last is not None and last[1] != machine:
                self._by_hand = {}
            last = self._trained = (fit, machine, ramp)
        return last[2]

    def _set_length(self, length: float) -> None:
        if self.ramp is not None and "b" in self._by_hand:
            self._by_hand["b"] = self.ramp.with_length(length).b
        self.set_option("length", length)

    def _follow_edit(self) -> None:
        if self._trained is not None and not self.trainer.describes_target(self._trained[0]):
            self._forget_settings()

    def _forget_settings(self) -> None:
        self._by_hand = {}
        self._show_on_canvas(None)
        self.redraw()

    def _show_on_canvas(self, wanted: tuple[Fit, int, Ramp] | None) -> None:
        """None gives the canvas back to the trained model."""
        key = wanted and (wanted[0].rows, wanted[1], wanted[2].length, wanted[2].b)
        if key == self._on_canvas:
            return
        self._on_canvas = key
        if wanted is None:
            self._altered.clear()
        else:
            fit, machine, ramp = wanted
            self._altered.show(fit, lambda: ramp.as_model(fit.model, fit.x, machine))
