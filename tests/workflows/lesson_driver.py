"""Works through a lesson by mouse, and checks at each step what any step must do."""

import os
from pathlib import Path
from unicodedata import normalize

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QComboBox, QSlider, QStyle

from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.lessons.player import LessonPlayer
from svm_desktop.views.learn.lessons.text import LessonText
from svm_desktop.views.widgets.formula import FormulaView


class LessonDriver:
    """With SVM_DESKTOP_STEP_PICTURES set to a folder, it saves a picture of each step there."""

    def __init__(self, app):
        self.app = app
        self.player = app.shell.feature(LessonPlayer)
        self.panel = self.player.panel
        self.question = self.panel.card.question

    @property
    def fit(self):
        return self.app.trainer.current

    @property
    def tool(self):
        return self.app.shell.feature(Explorer).tool

    @property
    def points(self):
        return self.app.project.table.iloc[:, :2].to_numpy()

    @property
    def words(self):
        """All that the panel's body says."""
        return " ".join(text.plain_text() for text in self._texts)

    @property
    def verdict(self):
        """What is said of the last answer."""
        return f"{self.question.verdict.text()} {self.question.reason.plain_text()}"

    @property
    def _texts(self):
        return [text for text in self.panel.findChildren(LessonText) if text.isVisible()]

    def __getitem__(self, figure):
        return self.player.figures[figure]

    def start(self, number):
        self.app.learn(f"{number}. ")
        self.assert_step_ready()

    def assert_step_ready(self):
        self.app.settle()
        assert self.app.shell.notices.banner is None and self.fit is not None
        assert self.app.shell.feature(Explorer).page.blocker is None or self.tool is None
        assert not self.panel.card.done, "the task was done before the user touched anything"
        assert not (self.player.step.task and self.panel.card.task_done)
        assert not self.panel.card.nudge.isVisible(), "a nudge came before any try"
        self._assert_displayed("0-start")

    def _assert_displayed(self, moment):
        self.app.pause(0.002)
        if folder := os.environ.get("SVM_DESKTOP_STEP_PICTURES"):
            self.app.pause(0.1)
            Path(folder).mkdir(parents=True, exist_ok=True)
            name = f"{self.player.lesson.path.stem[:2]}-{self.player.at + 1}-{moment}.png"
            self.app.window.grab().save(str(Path(folder, name)))
        assert not any(text.lacks_a_figure for text in self._texts), "a figure never arrived"
        assert self.app.window.size().toTuple() == (1280, 720)
        assert not self.app.canvas.isVisible() or self.app.canvas.width() >= 360
        formulas = [each for each in self.panel.findChildren(FormulaView) if each.isVisible()]
        assert all(formula.shrinkage > 0.75 for formula in formulas), "a formula is too wide"

    def assert_not_done(self):
        self.app.settle()
        assert not self.panel.card.done

    def assert_nudged(self, words):
        self.app.wait(lambda: words in self.panel.card.nudge.plain_text())
        self.assert_not_done()
        assert self.panel.card.nudge.isVisible()
        self._assert_displayed("1-nudged")

    def assert_task_done(self):
        """The task, though not yet the question after it."""
        self.app.wait(lambda: self.panel.card.task_done)
        self.app.settle()

    def assert_done(self):
        self.app.wait(lambda: self.panel.card.done)
        self.app.settle()
        assert not self.panel.card.nudge.isVisible()
        self._assert_displayed("2-done")

    def answer(self, answer):
        """Click the choice that starts with this text, or type this number and press Check."""
        self.app.wait(self.question.isVisible)
        self.app.settle()
        if self.question.choices:
            (choice,) = _best_match(self.question.choices, answer)
            self.app.click(choice)
        else:
            self.app.type_into(self.question.field, str(answer))
        self.app.settle()

    def assert_wrong(self):
        """The last answer, or the prediction now that its task is done, got a reason."""
        self.app.wait(self.question.verdict.isVisible)
        self.app.settle()
        assert not self.verdict.startswith("✓") and self.question.reason.plain_text()
        assert self.question.question.predict or not self.panel.card.done
        self._assert_displayed("1-wrong")

    def answer_wrongly_then_rightly(self, right):
        """Take the hint, give each wrong choice or a wrong number, and then this answer."""
        self.app.wait(self.question.isVisible)
        self.press("Hint")
        assert self.question.hint.plain_text() in self.words
        names = [choice.accessibleName() for choice in self.question.choices]
        wrongs = [-987]
        if names:
            (chosen,) = _best_match(self.question.choices, right)
            wrongs = [name for name in names if name != chosen.accessibleName()]
        for wrong in wrongs:
            self.answer(wrong)
            self.assert_wrong()
        self.answer(right)
        self.assert_done()

    def next_step(self):
        assert self.panel.next.text() == "Next"
        self.app.click(self.panel.next)
        self.assert_step_ready()

    def assert_finished(self):
        assert self.player.step is self.player.lesson.steps[-1]
        assert self.panel.card.done or not (self.player.step.task or self.player.step.question)

    def press(self, *names):
        for name in names:
            self.app.click(self.app.named(name, QAbstractButton))
            self.app.settle()

    def choose(self, name, title):
        self.app.choose(self.app.named(name, QComboBox), title)
        self.app.settle()

    def tab(self, tabs, at):
        self.app.click(tabs, tabs.tabRect(at).center())
        self.app.settle()

    def click_row(self, wanted):
        """Of the wanted rows, the one that stands most alone."""
        gaps = np.linalg.norm(self.points[:, None] - self.points, axis=2)
        row = int(np.where(wanted, np.sort(gaps, axis=1)[:, 1], -1).argmax())
        assert wanted[row]
        self.app.click_canvas(self.points[row])
        self.app.settle()
        return row

    def slide(self, name, value):
        slider = self.app.named(name, QSlider)
        handle = slider.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)

        def point(position):
            ends = (slider.minimum(), slider.maximum())
            along = QStyle.sliderPositionFromValue(*ends, position, slider.width() - handle)
            return QPoint(along + handle // 2, slider.height() // 2)

        self.app.drag(slider, [point(slider.value()), point(slider.position_of(value))])
        self.app.settle()


def _best_match(choices, text):
    """A name has plain digits where its text has raised or lowered ones."""
    names, text = [normalize("NFKC", c.accessibleName()) for c in choices], normalize("NFKC", text)
    exact = [choice for choice, name in zip(choices, names, strict=True) if name == text]
    return exact or [c for c, name in zip(choices, names, strict=True) if name.startswith(text)]
