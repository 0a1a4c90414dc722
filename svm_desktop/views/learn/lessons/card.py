"""“Your turn”: a step's prediction, task, controls and question, each when its time has come."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from svm_desktop.lessons.language import Condition, Figures
from svm_desktop.lessons.reader import LessonStep, Nudge
from svm_desktop.views.learn.lessons.controls import StepControls
from svm_desktop.views.learn.lessons.question import RIGHT_COLOUR, QuestionBox
from svm_desktop.views.learn.lessons.text import LessonText
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import mix
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import emphasise, plain_label

_NO_BOUNDARY = (
    "The classes are mixed now, so no boundary can part them. **Restart step**, the round arrow, "
    "puts the points back.",
)


class TaskCard(QWidget):
    """`task_done` stays true once the task's conditions have held. `advanced` follows any step
    towards `done`.
    """

    advanced = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.done = self.task_done = False
        self._appearance = shell.appearance
        self._heading = plain_label()
        emphasise(self._heading)
        self.task, self.then = LessonText(shell.appearance), LessonText(shell.appearance)
        self.controls, self.question = StepControls(shell), QuestionBox(shell.appearance)
        self.nudge = LessonText(shell.appearance)
        font = self.nudge.font()
        font.setItalic(True)
        self.nudge.setFont(font)
        parts = (self._heading, self.task, self.controls, self.question, self.then, self.nudge)
        self._column = vbox(*parts, parent=self, spacing=6, margins=(11, 7, 8, 8))
        for signal in (self.question.changed, self.question.hinted, self.question.revealed):
            signal.connect(self._follow_question)

    def show_step(self, step: LessonStep, borrowed: Sequence[QWidget]) -> None:
        self._step, self._holds = step, False
        self._figures: Figures = {}
        self.task_done = not step.task
        self.task.set_passage(step.task)
        self.then.set_passage(step.then)
        self._nudging: Nudge | None = None
        self.nudge.set_passage(())
        self.question.set_question(step.question)
        self.controls.show_stage(step.stage, borrowed)
        self._has_controls = bool(step.stage.controls or borrowed)
        self.setVisible(bool(step.task or step.question or self._has_controls))
        self._arrange()

    def show_figures(self, figures: Figures, holds: bool) -> None:
        """What a task showed keeps the figures of the last moment at which it was fulfilled."""
        self._figures, self._holds = figures, holds
        before = (self.task_done, self.done)
        self.task_done |= holds and not self._awaits_prediction
        self.task.quote(figures)
        self.then.quote(figures if holds or not self._step.task else {})
        self.question.quote(figures, self.task_done)
        self._show_nudge(self._fitting_nudge())
        self._arrange()
        if before != (self.task_done, self.done):
            self.advanced.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        tone = RIGHT_COLOUR if self.done else theme.accent
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), mix(theme.base, tone, 0.07))
            painter.fillRect(0, 0, 3, self.height(), tone)

    @property
    def _awaits_prediction(self) -> bool:
        question = self._step.question
        return question is not None and question.predict and self.question.given is None

    def _fitting_nudge(self) -> Nudge | None:
        figures, shown = self._figures, self._nudging
        if figures.get("no_solution") and not self._holds:
            return Nudge((Condition("no_solution", "==", True),), _NO_BOUNDARY)
        if self.task_done or self._awaits_prediction:
            return None
        for nudge in self._step.nudges:
            if all(each.holds(figures) for each in nudge.when):
                return nudge
        # A drag leaves the model's figures unknown for moments, which must not make it blink.
        known = [each for each in shown.when if each.figure in figures] if shown else []
        return shown if all(each.holds(figures) for each in known) else None

    def _show_nudge(self, nudge: Nudge | None) -> None:
        if nudge != self._nudging:
            self._nudging = nudge
            self.nudge.set_passage(nudge.say if nudge else ())
        self.nudge.quote(self._figures)

    def _follow_question(self) -> None:
        self.show_figures(self._figures, self._holds)
        self.advanced.emit()

    def _arrange(self) -> None:
        step, waits = self._step, self._awaits_prediction
        predicts = step.question is not None and step.question.predict
        self.done = bool(step.task or step.question) and self.task_done and self.question.settled
        is_asked = step.question is not None and (predicts or self.task_done)
        # A prediction stands above the task until its verdict, which belongs below.
        place = 1 if predicts and not self.question.settled else 3
        if self._column.indexOf(self.question) != place:
            self._column.removeWidget(self.question)
            self._column.insertWidget(place, self.question)
        self.question.setVisible(is_asked)
        self.question.help_buttons.setVisible(is_asked)
        self.task.setVisible(bool(step.task) and not waits and not (self.task_done and is_asked))
        self.controls.setVisible(self._has_controls and not waits)
        self.then.setVisible(bool(step.then) and self.done)
        heading = "Predict first" if waits else "Your turn"
        if step.task and self.task_done:
            heading = "Good. Now a question"
        self._heading.setText("✓ Done" if self.done else heading)
        self.update()
