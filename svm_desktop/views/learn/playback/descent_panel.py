"""Gradient descent for comparison with SMO: its controls, its job and its line on the canvas."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching import descent
from svm_desktop.analysis.teaching.descent import Descent, Outcome
from svm_desktop.analysis.teaching.playback import Recording
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_number
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import Layer, as_array, as_polygon
from svm_desktop.views.canvas.text_labels import draw_label
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.learn.quick_fixes import setting_fix
from svm_desktop.views.learn.tool import Blocker, QuickFix
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.layouts import FlowLayout, captioned, vbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import describe, plain_label

_FIRST_PASSES = 300
_DIVERGING_RATE = 2.5
_ENDINGS: dict[Outcome, str] = {
    "arrived": "It has arrived, within 1 % of the optimum.",
    "slow": "It is still on its way: raise the rate or the passes.",
    "bouncing": "It keeps overshooting: lower the rate.",
    "diverged": "It has diverged: each pass overshoots by more than the last.",
}


class DescentLine(Layer):
    """Where gradient descent's f is 0 on the plane in view."""

    form: tuple[Floats, float] | None = None

    def show_weights(self, scene: Scene | None, weights: Floats | None) -> None:
        self.form = None
        if scene is not None and scene.plane is not None and weights is not None:
            plane, w = scene.plane, weights[:-1]
            if len(w) == len(plane.origin):
                slope = np.array([w @ plane.across, w @ plane.up])
                self.form = (slope, w @ plane.origin + weights[-1] - slope @ plane.anchor)
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.form is None or not self.form[0].any():
            return
        (slope, offset), centre = self.form, as_array(self.rect().center())
        normal = slope / self.frame.pixels_per_unit
        size = np.hypot(*normal)
        foot = centre - (slope @ self.frame.to_positions(centre) + offset) / size * normal / size
        along = normal[::-1] * [1, -1] / size
        painter.setPen(QPen(comparison_colour(self.theme), 2.4))
        painter.drawPolyline(as_polygon(foot + np.outer([-5000, 5000], along)))
        at = foot + along * np.copysign(centre.min() * 0.65, along[0])
        draw_label(painter, QPointF(*at.clip(-1e5, 1e5)), "descent", self.theme)


class DescentPanel(QWidget):
    """`run` is the finished descent, if switched on. With no rate set, a good one is found."""

    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.run: Descent | None = None
        self._shell = shell
        self._recording: Recording | None = None
        self._optimum = 0.0
        self._rate: float | None = None
        self._passes = _FIRST_PASSES
        self._quick_fix: QuickFix | None = None
        tip = "Minimise the primal directly: one pass over the rows for each step of SMO."
        self.switch = check_box("Race gradient descent", tip, False, self._start)
        tip = "Each pass moves w and b by this much times the gradient. Above 2 it diverges."
        self.rate = NumberField("Learning rate", tip)
        self.passes = NumberField("Passes", "How many times it goes over the rows.", self._passes)
        self.note = plain_label(wrap=True)
        self._fix = push_button("", "", lambda: self._quick_fix and self._quick_fix.apply())
        self._fields = QWidget()
        self._lay_out()
        self._slot = shell.workspace.jobs.slot(done=self._take, failed=shell.notices.problem)
        for signal in (self._slot.failed, self._slot.stopped):
            signal.connect(self.switch.toggle)
        self.rate.entered.connect(lambda rate: self._typed(self.set_rate, rate))
        self.passes.entered.connect(lambda passes: self._typed(self.set_passes, passes))
        for field in (self.rate, self.passes):
            field.refused.connect(shell.notices.problem)

    @property
    def outcome(self) -> Outcome | None:
        return None if self.run is None else self.run.outcome(self._optimum)

    def compare_with(self, recording: Recording | None, optimum: float = 0.0) -> None:
        """`optimum` is the trained model's objective, which a recording may stop short of."""
        self._recording, self._optimum = recording, optimum
        self._start()

    def set_rate(self, rate: float | None) -> None:
        self._rate = None if rate is None else descent.checked_rate(rate)
        self.rate.set_value(self._rate)
        self._start()

    def set_passes(self, passes: float) -> None:
        self._passes = descent.checked_passes(passes)
        self.passes.set_value(self._passes)
        self._start()

    def reset(self) -> None:
        self._recording = self._rate = None
        self.switch.setChecked(False)
        self.set_passes(_FIRST_PASSES)

    def show_position(self, position: int) -> None:
        run, outcome = self.run, self.outcome
        if run is not None and outcome is not None:
            done = min(position, run.passes)
            ending = _ENDINGS[outcome] if done == run.passes else ""
            cost = format_number(run.primal[done])
            self.note.setText(f"Pass {done:,} of {run.passes:,}: primal {cost}. {ending}")

    def _lay_out(self) -> None:
        fields = FlowLayout(self._fields)
        fields.addWidget(captioned("rate", self.rate))
        fields.addWidget(captioned("passes", self.passes))
        for title, tip, rate in (
            ("Good rate", "Try twenty rates and take the best.", None),
            ("Too high", "Set a rate that diverges.", _DIVERGING_RATE),
        ):
            fields.addWidget(push_button(title, tip, lambda rate=rate: self.set_rate(rate)))  # type: ignore[misc]
        vbox(self.switch, self._fields, self.note, self._fix, parent=self, spacing=3)

    def _typed(self, setter: Callable[[float], None], value: float) -> None:
        try:
            setter(value)
        except SvmError as error:
            self._shell.notices.problem(error)

    def _blocker(self) -> Blocker | None:
        workspace, settings = self._shell.workspace, self._shell.trainer.target.settings
        if settings.kernel != "linear":
            fix = setting_fix(workspace, "Use the linear kernel", kernel="linear")
            return Blocker("Descent adjusts w itself, which only a linear model has.", (fix,))
        if settings.hard_margin:
            text = "With a hard margin any slack costs infinitely much, so there is no slope."
            return Blocker(text, (setting_fix(workspace, "Set C to 1", C=1.0),))
        if (
            self._recording is not None
            and self._recording.problem.x.shape[1] > descent.MOST_WEIGHTS
        ):
            return Blocker(f"The race takes up to {descent.MOST_WEIGHTS:,} encoded features.")
        return None

    def _start(self) -> None:
        self._slot.cancel()
        on, recording = self.switch.isChecked(), self._recording
        rate, passes = self._rate, self._passes
        blocker = self._blocker() if on else None
        self._quick_fix = next(iter(blocker.fixes), None) if blocker else None
        self._fields.setVisible(on and blocker is None)
        self.note.setVisible(on)
        self.note.setText(blocker.text if blocker else "Running…")
        self._fix.setVisible(self._quick_fix is not None)
        if self._quick_fix is not None:
            self._fix.setText(self._quick_fix.title)
            describe(self._fix, self._quick_fix.title, "Undo takes this back.")
        if on and blocker is None and recording is not None:

            def work(progress: Progress) -> Descent:
                problem = recording.problem
                chosen = rate or descent.good_rate(problem, passes, progress.part(0, 0.8))
                return descent.descend(problem, chosen, passes, progress.part(0.8, 1))

            self._slot.start(work, "Running gradient descent")
        self._take(None)

    def _take(self, run: Descent | None) -> None:
        if run is not None:
            self.rate.set_value(run.rate)
        if run is not self.run:
            self.run = run
            self.changed.emit()
