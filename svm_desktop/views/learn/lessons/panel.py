"""The lesson's side panel: the explanation, the task's card, and under it the way on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QDockWidget, QFrame, QLineEdit, QScrollArea, QWidget

from svm_desktop.lessons.language import Figures
from svm_desktop.lessons.reader import Lesson
from svm_desktop.views.learn.lessons.card import TaskCard
from svm_desktop.views.learn.lessons.progress import StepRecord
from svm_desktop.views.learn.lessons.question import RIGHT_COLOUR
from svm_desktop.views.learn.lessons.text import LessonText
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import IconButton, push_button
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, describe, emphasise, plain_label

_WIDTH_IN_LINES, _NARROWEST_IN_LINES = 28, 15
_TYPE_SCALE = 1.1


class StepMark(QAbstractButton):
    """One step in the strip of progress."""

    def __init__(self, record: StepRecord, is_current: bool, appearance: Appearance) -> None:
        super().__init__()
        self._appearance, self._is_current, self._is_done = appearance, is_current, record.done
        name = f"Step {record.number}"
        describe(self, name, f"{name}: {record.step}{' (done)' * record.done}")
        self.setFixedHeight(12)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        colour = theme.accent if self._is_current else theme.border
        inset = 2 if self._is_current else 4
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(RIGHT_COLOUR if self._is_done else colour))
            painter.drawRoundedRect(self.rect().adjusted(0, inset, 0, -inset), 2, 2)


class FittedScrollArea(QScrollArea):
    """No taller than what it holds, so that whatever follows stands right under that."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(content)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A scroll area hears of its content's events."""
        changes = (QEvent.Type.LayoutRequest, QEvent.Type.Resize)
        if event.type() in changes and watched is self._content:
            self._fit()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        needed = max(self._content.heightForWidth(self.width()), 1)
        self.setMaximumHeight(needed)
        # Left to Qt, a scroll bar would narrow the text, and so go on being needed.
        policy = Qt.ScrollBarPolicy
        fits = self.height() >= needed
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOff if fits else policy.ScrollBarAlwaysOn
        )


class LessonPanel(QDockWidget):
    """`turned` carries how many steps to go on by, which is -1 for the step before."""

    turned = Signal(int)
    restarted = Signal()
    left = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__("Lesson", shell.window)
        self._appearance, self._window = shell.appearance, shell.window
        self.name, self.title = ElidedLabel(muted=True), plain_label(wrap=True)
        self.count = plain_label(muted=True)
        self.explanation, self.card = LessonText(shell.appearance), TaskCard(shell)
        self.marks: list[StepMark] = []
        self._strip = hbox(spacing=3)
        emphasise(self.title, 1.4)
        tip = "End the lesson and return to your own work, just as you left it."
        self.leave = push_button("Leave", tip, self.left.emit)
        self.back = push_button("Back", "Go to the step before.", lambda: self.turned.emit(-1))
        self.next = push_button("Next", "", lambda: self.turned.emit(1))
        tip = "Put this step's points and settings back as they were."
        self.again = IconButton(
            shell.appearance, "restart", "Restart step", tip, self.restarted.emit
        )
        self._reveal = QTimer(self, singleShot=True, interval=30)  # Once the layout has grown.
        self._reveal.timeout.connect(self._scroll_to_the_end)
        self.card.advanced.connect(self._follow_card)
        self._lay_out()
        self.setMinimumWidth(_NARROWEST_IN_LINES * self.fontMetrics().height())
        shell.window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        self._fit_width()
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._fit_width)
        shell.appearance.scale_changed.connect(self._refit.start)
        shell.window.installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._refit_if_large()
        elif isinstance(event, QKeyEvent) and self._means_next(event):
            self.next.click()
            return True
        return False

    def show_step(
        self, lesson: Lesson, at: int, is_followed: bool, borrowed: Sequence[QWidget]
    ) -> None:
        """`is_followed` says whether another lesson comes after this one."""
        step = lesson.steps[at]
        self._is_last, self._is_followed = step is lesson.steps[-1], is_followed
        self.name.set_text(lesson.title)
        self.count.setText(f"{at + 1} of {len(lesson.steps)}")
        self.title.setText(step.title)
        self.explanation.set_passage(step.text)
        self.card.show_step(step, borrowed)
        self.back.setEnabled(at > 0)
        self.body.verticalScrollBar().setValue(0)
        self._reveal.stop()
        self._name_next(ready=not (step.task or step.question))
        self.show()
        self._refit_if_large()

    def show_progress(self, records: Sequence[StepRecord], at: int) -> None:
        for mark in self.marks:
            mark.hide()
            mark.deleteLater()
        self.marks = [StepMark(each, each.number == at + 1, self._appearance) for each in records]
        for place, mark in enumerate(self.marks):
            mark.clicked.connect(partial(self._turn, place - at))
            self._strip.addWidget(mark, 1)

    def show_figures(self, figures: Figures, holds: bool) -> None:
        self.explanation.quote(figures)
        self.card.show_figures(figures, holds)

    def _means_next(self, event: QKeyEvent) -> bool:
        """Enter, if it neither ends some typing nor has itself just finished the step."""
        field = self._window.focusWidget()
        return (
            event.type() == QEvent.Type.KeyPress
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and not event.isAutoRepeat()
            and self.isVisible()
            and self.next.isDefault()
            and not self._reveal.isActive()
            and not (isinstance(field, QLineEdit) and not field.isReadOnly())
        )

    def _fit_width(self) -> None:
        """However large the text, the figure keeps two thirds of the window."""
        width = min(_WIDTH_IN_LINES * self.fontMetrics().height(), self._window.width() // 3)
        self._window.resizeDocks([self], [width], Qt.Orientation.Horizontal)

    def _refit_if_large(self) -> None:
        """With large text, a wide figure squeezes the panel, which would then stay narrow."""
        if self._appearance.scale > 1:
            self._refit.start()

    def _turn(self, by: int, *_: object) -> None:
        self.turned.emit(by)

    def _follow_card(self) -> None:
        self._name_next(ready=self.card.done)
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
        font = self.next.font()
        font.setBold(ready)
        self.next.setFont(font)
        describe(self.next, name, tip)

    def _scroll_to_the_end(self) -> None:
        bar = self.body.verticalScrollBar()
        bar.setValue(bar.maximum())

    def _lay_out(self) -> None:
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.setTitleBarWidget(QWidget())
        content = QWidget()
        font = content.font()
        font.setPointSizeF(font.pointSizeF() * _TYPE_SCALE)
        content.setFont(font)
        vbox(self.title, self.explanation, self.card, parent=content, spacing=8)
        self.body = FittedScrollArea(content)
        self.body.setAccessibleName("The lesson's text")
        top = hbox(self.name, self.count, self.again, self.leave, grow=self.name)
        bottom = hbox(self.card.question.help_buttons, STRETCH, self.back, self.next)
        whole = QWidget()
        parts = (top, self._strip, self.body, bottom, STRETCH)
        vbox(*parts, parent=whole, grow=self.body, spacing=6, margins=(8, 3, 10, 3))
        self.setWidget(whole)
