"""Shows one step of a recording in words and charts."""

from __future__ import annotations

import numpy as np
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching.playback import Recording
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.wording import format_number
from svm_desktop.project.state import Project
from svm_desktop.views.learn.playback.charts import (
    AlphaChart,
    BoxChart,
    ObjectiveChart,
    was_clipped,
)
from svm_desktop.views.learn.playback.descent_panel import DescentPanel
from svm_desktop.views.learn.playback.playback_controls import PlaybackControls
from svm_desktop.views.learn.tool_widgets import SummaryCard, stacked
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import hbox, vbox


class PlaybackPanel:
    """`bar_ids` are the ids of the rows that have a bar, from left to right."""

    def __init__(self, shell: Shell, elements: Elements) -> None:
        appearance = shell.appearance
        self.controls, self.descent_panel = (
            PlaybackControls(appearance),
            DescentPanel(shell, elements),
        )
        self.summary = SummaryCard(appearance)
        # Two lines at all times, or the charts would jump during play.
        self.summary.detail.setMinimumHeight(2 * self.summary.fontMetrics().lineSpacing())
        self.box, self.bars = BoxChart(appearance), AlphaChart(appearance)
        self.objectives = ObjectiveChart(appearance)
        self.bar_ids: Ints = np.empty(0, dtype=np.intp)
        self._bar_rows = self._ids = self.bar_ids
        add, charts = elements.add, QWidget()
        pair = hbox(add("box", self.box), add("bars", self.bars))
        vbox(pair, add("objectives", self.objectives), parent=charts)
        self.widget = stacked(
            add("player", self.controls),
            add("summary", self.summary),
            charts,
            *self.descent_panel.holders,
            grow=charts,
        )

    def show_nothing(self, headline: str, detail: str = "") -> None:
        self.summary.set_text(headline, detail)
        self.controls.setEnabled(False)
        self.box.show_step(None)
        self.bar_ids = self.bar_ids[:0]
        self.bars.show_alpha(np.empty(0), self.bar_ids)
        self.objectives.show_curves({})

    def show_recording(self, recording: Recording, project: Project) -> None:
        problem = recording.problem
        picked, first_picks = np.unique(recording.pairs, return_index=True)
        self._bar_rows = picked[np.lexsort([first_picks, problem.y[picked]])]
        self._ids = project.ids[problem.rows]
        self.bar_ids = self._ids[self._bar_rows]
        self.bars.show_rows(
            project.colours[problem.rows[self._bar_rows]],
            problem.limits[self._bar_rows],
            float(recording.moved_to.max()),
        )
        self.controls.setEnabled(True)

    def show_curves(self, recording: Recording) -> None:
        curves = {"primal": recording.primal, "dual": recording.dual}
        if np.isnan(recording.primal[0]):
            del curves["primal"]
        if self.descent_panel.run is not None:
            curves["descent"] = self.descent_panel.run.primal
        runs_away = self.descent_panel.outcome in ("diverged", "bouncing")
        self.objectives.show_curves(curves, logarithmic=runs_away)
        self.controls.set_length(max(map(len, curves.values())) - 1)

    def show_step(self, recording: Recording, done: int) -> None:
        step = recording.steps[done - 1] if done else None
        pair = np.reshape(step.pair if step else (), (-1, 1))
        highlighted = np.nonzero(pair == self._bar_rows)[1]
        self.box.show_step(step)
        self.bars.show_alpha(
            recording.alpha_at(done)[self._bar_rows], highlighted, step.before if step else ()
        )
        self.objectives.show_position(self.controls.position)
        self.descent_panel.show_position(self.controls.position)
        at_end, race = done == len(recording.steps), self.descent_panel
        if race.has_run_away(self.controls.position):
            smo = "SMO, the solid line, " + (
                "has converged." if at_end and recording.converged else "is unaffected."
            )
            detail = f"Its w and b grow with every pass, so it has no line to draw. {smo}"
            self.summary.set_text("Gradient descent has diverged", detail, warning=True)
            return
        title = "Step" if race.run is None else "SMO: step"
        self.summary.set_text(
            f"{title} {done:,} of {len(recording.steps):,}{_gap(recording, done)}",
            self._step_text(recording, done),
            warning=at_end and not recording.converged,
        )

    def _step_text(self, recording: Recording, done: int) -> str:
        if not done:
            return "Every α is 0, so f is 0 everywhere. Press Play, or take one step."
        objectives = f"dual {format_number(recording.dual[done])}"
        if np.isfinite(recording.primal[done]):
            objectives += f", primal {format_number(recording.primal[done])}"
        step = recording.steps[done - 1]
        if step.converged:
            return f"SMO has converged: no pair can gain any more. It ends with {objectives}."
        if done == len(recording.steps):
            return "Not converged: the recording stops here. Lower C, or scale the features."
        one, other = self._ids[list(step.pair)] + 1
        how = "until the box stops them" if was_clipped(step) else "to the best point of their line"
        return f"Points {one} and {other} move {how}: {objectives}."


def _gap(recording: Recording, done: int) -> str:
    if not done or not np.isfinite(recording.primal[done]):
        return ""
    gap = 100 * recording.gap_at(done)
    return f" · gap {gap:.{1 if gap >= 1 else 3}f} %"
