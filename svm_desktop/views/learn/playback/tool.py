"""Records SMO on the machine in view, and puts each step's model on the canvas."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching.machine_problem import machine_problem
from svm_desktop.analysis.teaching.playback import MOST_ROWS, MOST_STEPS, Recording, record
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import shown_machine
from svm_desktop.views.learn.altered_model import AlteredModel
from svm_desktop.views.learn.highlight import HighlightLayer
from svm_desktop.views.learn.playback.descent_panel import DescentLine
from svm_desktop.views.learn.playback.panel import PlaybackPanel
from svm_desktop.views.learn.playback.playback_controls import SPEEDS
from svm_desktop.views.learn.quick_fixes import subset_fix
from svm_desktop.views.learn.tool import Blocker, QuickFix, TeachingTool, as_flag, as_number

_SUBSET_ROWS = 200
_QUIET_MS = 250


class PlaybackTool(TeachingTool):
    name = "playback"
    title = "Playback"
    tip = "Watch training step by step, and race it against another way."
    share = 0.48
    FACTS: ClassVar = {
        "step": "The steps of SMO played so far.",
        "steps": "The steps of SMO in all.",
        "playing": "Whether it is playing.",
        "finished": "Whether SMO is at its last step.",
        "dual": "The dual objective at this step.",
        "primal": "The primal objective at this step.",
        "gap": "Primal minus dual, over the primal, at this step.",
        "support_vectors": "The points with α > 0 at this step.",
        "racing": "Whether gradient descent is racing.",
        "rate": "Its learning rate.",
        "passes": "Its passes in all.",
        "descent_primal": "Its primal objective at this step.",
        "descent_finished": "Whether it is at its last pass.",
        "descent_outcome": "How it ends: arrived, slow, bouncing or diverged.",
        "diverged": "Whether it ends by diverging.",
    }
    OPTIONS: ClassVar = {
        "step": "The step to go to.",
        "speed": "Steps a second: 1, 3, 10, 30, 100 or 1000.",
        "race": "Whether gradient descent races.",
        "rate": "Its learning rate.",
        "passes": "Its number of passes.",
    }
    ELEMENTS: ClassVar = {
        "player": "The buttons that play and step, with the slider and the speed.",
        "summary": "The step, its gap and its objectives, in words.",
        "box": "The move of the two α along their line.",
        "bars": "A bar for each α.",
        "objectives": "The primal and the dual against the step.",
        "race": "The check box of gradient descent.",
        "rate": "Its learning rate and its passes.",
        "presets": "The buttons that set a good rate and one that is too high.",
        "descent": "How gradient descent is doing, in words.",
    }

    def build(self) -> QWidget:
        canvas = self.shell.canvas
        self.recording: Recording | None = None
        self._fit_and_machine: tuple[Fit, int] | None = None
        self._altered = AlteredModel(self.shell)
        self._failure: SvmError | None = None
        self.panel = PlaybackPanel(self.shell, self.elements)
        self.controls, self.descent_panel = self.panel.controls, self.panel.descent_panel
        self.highlight = HighlightLayer(canvas.frame, canvas.appearance, 5)
        self.descent_line = DescentLine(canvas.frame, canvas.appearance, -5)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._recorder = self.workspace.jobs.slot()
        self._quiet.timeout.connect(self._record)
        self._recorder.done.connect(self._take_recording)
        self._recorder.failed.connect(self._fail)
        self._recorder.stopped.connect(lambda: self._fail(SvmError("The recording was cancelled.")))
        self.controls.moved.connect(self._show_step)
        self.controls.started.connect(self._report)
        self.descent_panel.changed.connect(self._show_curves)
        self.panel.objectives.picked.connect(lambda at: self.controls.go_to(at[0]))
        self.panel.bars.picked.connect(self._select_bar)
        self.trainer.target_changed.connect(self._follow_edit)
        self.trainer.target_changed.connect(self._retry)
        canvas.renderer.scene_changed.connect(self._mark_canvas)
        return self.panel.widget

    def blocker(self) -> Blocker | None:
        project = self.trainer.target
        rows = int(((project.colours >= 0) & ~project.is_excluded).sum())
        if rows > MOST_ROWS:
            return Blocker(
                f"Playback follows textbook SMO, two points a step, on up to {MOST_ROWS:,} points. "
                f"This model is trained on {rows:,}.",
                (subset_fix(self.workspace, _SUBSET_ROWS),),
            )
        if self._failure is not None:
            return Blocker(str(self._failure), (QuickFix("Record again", self._retry),))
        return None

    def enter(self) -> None:
        self.panel.show_nothing("Recording…")
        self.reset()
        # Early on half the rows are wrong, and their crosses would hide the chosen pair.
        self.override_view(layers=self.workspace.view.layers - {"errors"})

    def refresh(self) -> None:
        self.choose_one_machine()
        fit = self.trainer.current
        if fit is None:
            return
        machine = shown_machine(fit.model, self.workspace.view) or 0
        last = self._fit_and_machine
        if last is None or (last[0].rows, last[1]) != (fit.rows, machine):
            self._drop_recording()
            self._fit_and_machine = (fit, machine)
            self._quiet.start(_QUIET_MS if self.workspace.in_gesture else 0)

    def leave(self) -> None:
        self._drop_recording()

    def set_option(self, name: str, value: Any) -> None:
        if name == "race":
            self.descent_panel.switch.setChecked(as_flag(name, value))
        elif name == "rate":
            self.descent_panel.set_rate(as_number(name, value))
        elif name == "passes":
            self.descent_panel.set_passes(as_number(name, value))
        elif name == "step":
            self._wanted_step = as_number(name, value)
            self._awaits_race = self.descent_panel.switch.isChecked()
            self.controls.go_to(self._wanted_step)
        elif value in SPEEDS:
            self.controls.speed.set_value(value)
        else:
            raise InputError(f"“speed” must be one of {', '.join(map(str, SPEEDS))}.")

    def options(self) -> dict[str, Any]:
        step = self.controls.position if self.recording else int(min(self._wanted_step, MOST_STEPS))
        return {"speed": self.controls.speed.value, **self.descent_panel.options(), "step": step}

    def reset(self) -> None:
        self._wanted_step, self._awaits_race = 0.0, False
        self.controls.reset()
        self.descent_panel.reset()

    @property
    def _done(self) -> int:
        """With gradient descent, the timeline may go on after SMO's last step."""
        return min(self.controls.position, len(self.recording.steps)) if self.recording else 0

    def _follow_edit(self) -> None:
        if self._fit_and_machine is not None and not self.trainer.describes_target(
            self._fit_and_machine[0]
        ):
            self._drop_recording()

    def _drop_recording(self) -> None:
        if self.recording is not None:
            # Someone who edits at the end wants to see the new end.
            self._wanted_step = np.inf if self._done == len(self.recording.steps) else 0
        self.recording = self._fit_and_machine = None
        self._quiet.stop()
        self._recorder.cancel()
        self.controls.play(False)
        self.descent_panel.compare_with(None)
        self.panel.show_nothing("Recording…")
        self.report(dict.fromkeys(self.FACTS))
        self._mark_canvas()
        self._altered.clear()

    def _record(self) -> None:
        assert self._fit_and_machine is not None
        fit, machine = self._fit_and_machine

        def work(progress: Progress) -> Recording:
            problem = machine_problem(fit.model, fit.dataset, fit.x, machine)
            return record(problem, fit.model.expansions.kernel, progress)

        self._recorder.start(work, "Recording SMO")

    def _fail(self, problem: SvmError) -> None:
        self._failure = problem
        self.blocker_changed.emit()

    def _retry(self) -> None:
        self._failure = None
        self.blocker_changed.emit()

    def _take_recording(self, recording: Recording) -> None:
        assert self._fit_and_machine is not None
        fit, machine = self._fit_and_machine
        self.panel.show_recording(recording, fit.project)
        self.panel.show_curves(recording)
        self.controls.go_to(self._wanted_step)
        self.recording = recording
        self.descent_panel.compare_with(recording, fit.model.expansions.machines[machine].dual)
        self._show_step()

    def _show_curves(self) -> None:
        if self.recording is not None:
            race = self.descent_panel
            if race.run is None and race.switch.isChecked() and self.controls.position > self._done:
                # Another run is on its way, and until then the timeline is only as long as SMO.
                self._wanted_step, self._awaits_race = self.controls.position, True
            self.panel.show_curves(self.recording)
            if self._awaits_race and self.descent_panel.run is not None:
                self._awaits_race = False  # Only now is the timeline long enough.
                self.controls.go_to(self._wanted_step)
            self._show_step()

    def _show_step(self) -> None:
        recording, done = self.recording, self._done
        if recording is None or self._fit_and_machine is None:
            return
        fit, machine = self._fit_and_machine
        self._altered.show(fit, lambda: recording.model_at(done, fit.model, fit.x, machine))
        self.panel.show_step(recording, done)
        self._mark_canvas()
        self._report()

    def _mark_canvas(self) -> None:
        recording, scene, run = self.recording, self.shell.canvas.shown, self.descent_panel.run
        weights = None if run is None else run.weights[min(self.controls.position, run.passes)]
        if self.descent_panel.has_run_away(self.controls.position):
            self.descent_line.show_weights(scene, None, "Descent has diverged. This line is SMO's.")
        else:
            self.descent_line.show_weights(scene, weights)
        if recording is None or scene is None or not 0 < self.controls.position <= self._done:
            self.highlight.show_points()
        elif len(scene.positions) == len(self.trainer.target.ids):
            i, j = scene.positions[recording.problem.rows[recording.pairs[self._done - 1]]]
            self.highlight.show_points((i, "point i"), (j, "point j"))

    def _select_bar(self, position: Floats) -> None:
        self.workspace.select(self.panel.bar_ids[max(round(position[0]), 0) :][:1])

    def _report(self) -> None:
        recording, done, run = self.recording, self._done, self.descent_panel.run
        if recording is None:
            return
        has_primal = not np.isnan(recording.primal[done])
        passes = 0 if run is None else min(self.controls.position, run.passes)
        self.report(
            {
                "step": done,
                "steps": len(recording.steps),
                "playing": self.controls.playing,
                "finished": done == len(recording.steps),
                "dual": float(recording.dual[done]),
                "primal": float(recording.primal[done]) if has_primal else None,
                "gap": recording.gap_at(done) if has_primal else None,
                "support_vectors": int(np.count_nonzero(self.panel.bars.alpha)),
                "racing": run is not None,
                "rate": run.rate if run else None,
                "passes": run.passes if run else None,
                "descent_primal": float(run.primal[passes]) if run else None,
                "descent_finished": passes == run.passes if run else None,
                "descent_outcome": self.descent_panel.outcome,
                "diverged": self.descent_panel.outcome == "diverged",
            }
        )
