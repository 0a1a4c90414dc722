"""Works through a lesson by mouse, and checks at each step what any step must do."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QComboBox, QSlider, QStyle

from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.lessons.player import LessonPlayer


class LessonDriver:
    def __init__(self, app):
        self.app = app
        self.player = app.shell.feature(LessonPlayer)
        self.panel = self.player.panel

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
        parts = (self.panel.explanation, self.panel.card.task, self.panel.card.then)
        shown = " ".join(part.text() for part in parts if part.isVisible())
        return QTextDocumentFragment.fromHtml(shown).toPlainText()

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
        self._assert_displayed()

    def _assert_displayed(self):
        assert ">…<" not in self.panel.explanation.text(), "a figure never arrived"
        assert self.app.window.size().toTuple() == (1280, 720)
        assert not self.app.canvas.isVisible() or self.app.canvas.width() >= 360

    def assert_not_done(self):
        self.app.settle()
        assert not self.panel.card.done

    def assert_done(self):
        self.app.wait(lambda: self.panel.card.done)
        self.app.settle()
        assert ">…<" not in self.panel.card.then.text(), "a figure never arrived"
        self._assert_displayed()

    def next_step(self):
        assert self.panel.next.text() == "Next"
        self.app.click(self.panel.next)
        self.assert_step_ready()

    def assert_finished(self):
        assert self.player.step is self.player.lesson.steps[-1]
        assert self.panel.card.done or not self.player.step.task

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
