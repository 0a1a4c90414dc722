"""The lesson's side panel: the explanation, the task with its controls, and what it showed."""

from __future__ import annotations

from functools import partial
from html import escape

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDockWidget, QFrame, QLabel, QScrollArea, QWidget

from svm_desktop.contracts.parameters import CHOICES, NUMBERS
from svm_desktop.lessons.language import Figures, format_figure, to_html
from svm_desktop.lessons.reader import CONTROLS, Lesson, LessonStep
from svm_desktop.views.evaluate.probability_switch import ProbabilitySwitch
from svm_desktop.views.learn.tool_widgets import stacked
from svm_desktop.views.panels.parameter_row import ParameterRow
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.buttons import IconButton, check_box, push_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, describe, emphasise, plain_label

_WIDTH_IN_LINES, _NARROWEST_IN_LINES = 22, 16
_TYPE_SCALE = 1.1
_DONE = "#2e9e55"


class StepControls(QWidget):
    """The few settings that a step asks for, beside its task, so that no side column is needed."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._controls = {name: self._control(name) for name in CONTROLS}
        vbox(*self._controls.values(), parent=self, spacing=4)
        shell.trainer.changed.connect(self._refresh)

    def show_only(self, names: tuple[str, ...]) -> None:
        self.setVisible(bool(names))
        for name, control in self._controls.items():
            control.setVisible(name in names)
        self._refresh()

    def _control(self, name: str) -> QWidget:
        if name in NUMBERS:
            return ParameterRow(name, self._shell.workspace)
        if name in CHOICES:
            choice = ComboBox(
                CHOICES[name].symbol, CHOICES[name].help, CHOICES[name].options.items()
            )
            choice.chosen.connect(partial(self._choose, name))
            return choice
        box = check_box("Probabilities", "Say how likely each class is. No prediction changes.")
        box.clicked.connect(self._shell.feature(ProbabilitySwitch).switch)
        return box

    def _choose(self, name: str, value: str) -> None:
        label = f"Change the {CHOICES[name].symbol.lower()}"
        self._shell.workspace.edit_settings(label, **{name: value})

    def _refresh(self) -> None:
        settings, fit = self._shell.trainer.target.settings, self._shell.trainer.fit
        for name, control in self._controls.items():
            value = getattr(settings, name)
            if isinstance(control, ParameterRow):
                from_data = fit.model.expansions.kernel.gamma if fit else None
                control.show_value(from_data if value == "scale" else value)
            elif isinstance(control, ComboBox):
                control.set_value(value)
            elif isinstance(control, QCheckBox):
                control.setChecked(value)


class LessonText(QLabel):
    """A lesson's text. A figure that is not known now keeps its last value, greyed."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setSizePolicy(plain_label(wrap=True).sizePolicy())
        self._appearance = appearance
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * _TYPE_SCALE)
        self.setFont(font)
        self.set_source("")
        appearance.changed.connect(self._write)

    def set_source(self, text: str) -> None:
        self._source = text
        self._last: Figures = {}
        self.quote({})

    def quote(self, figures: Figures) -> None:
        self._now, self._last = figures, {**self._last, **figures}
        self._write()

    def _write(self) -> None:
        theme = self._appearance.theme

        def figure(name: str, style: str) -> str:
            text = escape(format_figure(self._last[name], style)) if name in self._last else "…"
            return (
                f'<b style="color: {theme.accent if name in self._now else theme.muted}">{text}</b>'
            )

        tint = mix(theme.window, theme.text, 0.07).name()
        self.setText(to_html(self._source, figure, tint) if self._source else "")


class TaskCard(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.done = False
        self.controls, self._tick = StepControls(shell), plain_label("✓ Done")
        heading = plain_label("Your turn")
        self.task, self.then = LessonText(shell.appearance), LessonText(shell.appearance)
        self._appearance = shell.appearance
        emphasise(heading)
        emphasise(self._tick)
        self._tick.setContentsMargins(0, 6, 0, 0)
        vbox(
            heading,
            self.task,
            self.controls,
            self._tick,
            self.then,
            parent=self,
            spacing=5,
            margins=(10, 6, 8, 6),
        )

    def show_step(self, step: LessonStep) -> None:
        self.setVisible(bool(step.task or step.controls))
        self.task.set_source(step.task)
        self.then.set_source(step.then)
        self.controls.show_only(step.controls)
        self.set_done(False)

    def set_done(self, done: bool) -> None:
        self.done = done
        self._tick.setVisible(done)
        self.then.setVisible(done)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        tone = _DONE if self.done else theme.warning
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), mix(theme.base, tone, 0.1))
            painter.fillRect(0, 0, 3, self.height(), tone)


class LessonPanel(QDockWidget):
    """`turned` carries -1 for the step before and 1 for the next."""

    turned = Signal(int)
    restarted = Signal()
    left = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__("Lesson", shell.window)
        self.name, self.title = ElidedLabel(muted=True), plain_label(wrap=True)
        self.explanation, self.card = LessonText(shell.appearance), TaskCard(shell)
        self.step_number = plain_label(muted=True)
        emphasise(self.title, 1.25)
        tip = "End the lesson and return to your own work, just as you left it."
        self.leave = push_button("Leave", tip, self.left.emit)
        self.back = push_button("Back", "Go to the step before.", lambda: self.turned.emit(-1))
        self.next = push_button("Next", "", lambda: self.turned.emit(1))
        tip = "Put this step's rows and settings back as they were."
        self.again = IconButton(
            shell.appearance, "restart", "Restart step", tip, self.restarted.emit
        )
        self.body = QScrollArea(widgetResizable=True)
        self._is_last = False
        self._reveal = QTimer(self, singleShot=True, interval=30)  # Once the layout has grown.
        self._reveal.timeout.connect(self._scroll_to_the_end)
        self._lay_out()
        line = self.fontMetrics().height()
        self.setMinimumWidth(_NARROWEST_IN_LINES * line)
        shell.window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        shell.window.resizeDocks([self], [_WIDTH_IN_LINES * line], Qt.Orientation.Horizontal)
        self.hide()

    def show_step(self, lesson: Lesson, at: int, is_followed: bool) -> None:
        """`is_followed` says whether another lesson comes after this one."""
        step = lesson.steps[at]
        self._is_last, self._is_followed = step is lesson.steps[-1], is_followed
        self.name.set_text(lesson.title)
        self.title.setText(step.title)
        self.step_number.setText(f"Step {at + 1} of {len(lesson.steps)}")
        self.explanation.set_source(step.text)
        self.card.show_step(step)
        self.back.setEnabled(at > 0)
        self.body.verticalScrollBar().setValue(0)
        self._reveal.stop()
        self._name_next(ready=not step.task)
        self.show()

    def show_figures(self, figures: Figures, holds: bool) -> None:
        """What a task showed keeps the figures of the last moment at which it was fulfilled."""
        self.explanation.quote(figures)
        self.card.task.quote(figures)
        self.card.then.quote(figures if holds else {})
        if holds and not self.card.done:
            self.card.set_done(True)
            self._name_next(ready=True)
            self._reveal.start()

    def _name_next(self, ready: bool) -> None:
        name, tip = "Next", "Go to the next step."
        if self._is_last and self._is_followed:
            name, tip = "Next lesson", "Start the next lesson."
        elif self._is_last:
            name, tip = "Finish", "Return to your own work."
        elif not ready:
            name, tip = "Skip", "Go on without doing the task."
        self.next.setText(name)
        self.next.setDefault(ready)
        describe(self.next, name, tip)

    def _scroll_to_the_end(self) -> None:
        bar = self.body.verticalScrollBar()
        bar.setValue(min(bar.maximum(), self.card.y()))

    def _lay_out(self) -> None:
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.setTitleBarWidget(QWidget())
        self.body.setAccessibleName("The lesson's text")
        self.body.setFrameShape(QFrame.Shape.NoFrame)
        self.body.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.setWidget(stacked(self.title, self.explanation, self.card))
        top = hbox(self.name, self.leave, grow=self.name)
        bottom = hbox(self.step_number, self.again, self.back, self.next, grow=self.step_number)
        self.explanation.setContentsMargins(0, 0, 0, 4)
        whole = stacked(top, self.body, bottom, grow=self.body)
        whole.setContentsMargins(6, 3, 6, 3)
        self.setWidget(whole)
