"""Gradient descent for comparison with SMO: its controls, its job and its line on the canvas."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.picture.geometry import weights_form
from svm_desktop.analysis.teaching import descent
from svm_desktop.analysis.teaching.descent import Descent, Outcome
from svm_desktop.analysis.teaching.playback import Recording
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_number
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import Layer
from svm_desktop.views.canvas.text_labels import draw_label, draw_label_clear_of
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.learn.line_tool import screen_line
from svm_desktop.views.learn.quick_fixes import setting_fix
from svm_desktop.views.learn.tool import Blocker, QuickFix
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import FlowLayout, captioned, hbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import describe, plain_label

_FIRST_PASSES = 300
_LABEL_ALONG = (0.33, 0.45, -0.33, -0.45, 0.2, -0.2)
_DIVERGING_RATE = 2.5
_RUN_AWAY = 100  # Times the objective at the start.
_ENDINGS: dict[Outcome, str] = {
    "arrived": "It has arrived, within 1 % of the optimum.",
    "slow": "It is still on its way: raise the rate or the passes.",
    "bouncing": "It keeps overshooting: lower the rate.",
    "diverged": "It has diverged: each pass overshoots by more than the last.",
}


class DescentLine(Layer):
    """Gradient descent's boundary and band on the plane in view, or a note that it has none."""

    form: tuple[Floats, float] | None = None
    note = ""
    _positions: Floats = np.empty((0, 2))

    def show_weights(self, scene: Scene | None, weights: Floats | None, note: str = "") -> None:
        self.form, self.note = None, note
        plane = None if scene is None else scene.plane
        self._positions = np.empty((0, 2)) if scene is None else scene.positions
        if plane is not None and weights is not None and len(weights) == len(plane.origin) + 1:
            self.form = weights_form(weights[:-1], weights[-1], plane)
        self.update()

    def draw(self, painter: QPainter) -> None:
        area, colour = self.rect(), comparison_colour(self.theme)
        if self.note:
            centre = QPointF(area.center().x(), 1.6 * painter.fontMetrics().height())
            draw_label(painter, centre, self.note, self.theme, area.width() - 30, pad=8)
        line = None if self.form is None else screen_line(self.frame, *self.form)
        if line is None:
            return
        painter.setPen(QPen(colour, 1, Qt.PenStyle.DotLine))
        for f in (-1, 1):
            line.draw(painter, f)
        painter.setPen(QPen(colour, 2.4))
        line.draw(painter)
        along = np.outer(_LABEL_ALONG, line.along) * min(area.width(), area.height())
        places, rows = (line.foot + along).clip(-1e5, 1e5), self.frame.to_pixels(self._positions)
        draw_label_clear_of(painter, places, "descent", self.theme, rows)


class DescentPanel(QObject):
    """`run` is the finished descent, if switched on. With no rate set, a good one is found."""

    changed = Signal()

    def __init__(self, shell: Shell, elements: Elements) -> None:
        super().__init__(shell.window)
        self.run: Descent | None = None
        self._shell = shell
        self._recording: Recording | None = None
        self._optimum = 0.0
        self._rate: float | None = None
        self._passes = _FIRST_PASSES
        self._quick_fix: QuickFix | None = None
        tip = "Minimise the primal directly: one pass over the points for each step of SMO."
        self.switch = check_box("Race gradient descent", tip, False, self._start)
        tip = "Each pass moves w and b by this much times the gradient. Above 2 it diverges."
        self.rate = NumberField("Learning rate", tip)
        self.passes = NumberField("Passes", "How many times it goes over the points.", self._passes)
        self.note = plain_label(wrap=True)
        self._fix = push_button("", "", lambda: self._quick_fix and self._quick_fix.apply())
        self._fields, self._presets = QWidget(), QWidget()
        self.holders = self._lay_out(elements)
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
        self._rate = None
        self.switch.setChecked(False)
        self.set_passes(_FIRST_PASSES)

    def options(self) -> dict[str, float | bool]:
        rate = {} if self._rate is None else {"rate": self._rate}
        return {"race": self.switch.isChecked(), **rate, "passes": self._passes}

    def has_run_away(self, position: int) -> bool:
        """Its w then flips and grows along one direction, so its line would pass for a good one."""
        run = self.run
        if run is None or self.outcome != "diverged":
            return False
        done = min(position, run.passes)
        return done == run.passes or bool(run.primal[done] > _RUN_AWAY * run.primal[0])

    def show_position(self, position: int) -> None:
        run, outcome = self.run, self.outcome
        if run is not None and outcome is not None:
            done = min(position, run.passes)
            ending = _ENDINGS[outcome] if done == run.passes else ""
            is_huge = run.primal[done] > 1e6 * self._optimum
            cost = (
                "over a million times the optimum" if is_huge else format_number(run.primal[done])
            )
            self.note.setText(f"Pass {done:,} of {run.passes:,}: primal {cost}. {ending}")

    def _lay_out(self, elements: Elements) -> list[QWidget]:
        hbox(captioned("rate", self.rate), captioned("passes", self.passes), parent=self._fields)
        hbox(
            push_button(
                "Good rate", "Try twenty rates and take the best.", lambda: self.set_rate(None)
            ),
            push_button(
                "Too high", "Set a rate that diverges.", lambda: self.set_rate(_DIVERGING_RATE)
            ),
            parent=self._presets,
        )
        settings = QWidget()
        flow = FlowLayout(settings)
        flow.addWidget(elements.add("rate", self._fields))
        flow.addWidget(elements.add("presets", self._presets))
        return [
            elements.add("race", self.switch),
            settings,
            elements.add("descent", self.note, self._fix),
        ]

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
        for settings in (self._fields, self._presets):
            settings.setVisible(on and blocker is None)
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
