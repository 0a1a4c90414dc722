"""A step's question on screen: its choices or its number field, a hint, and the verdict."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QSizePolicy, QWidget

from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.language import Figures, format_figure
from svm_desktop.lessons.passages import Passage
from svm_desktop.lessons.questions import Question, Verdict
from svm_desktop.views.learn.lessons.text import LessonText
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import ALIGN_RIGHT, describe, emphasise, plain_label

RIGHT_COLOUR = "#2e9e55"
_TRIES_BEFORE_THE_ANSWER = 2
_MARKS = {"right": "✓", "wrong": "✗", "chosen": "●", "": "○"}


class ChoiceButton(QAbstractButton):
    """`mark` is one of _MARKS."""

    def __init__(self, text: Passage, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.words, self._sign = LessonText(appearance), plain_label()
        self._row = hbox(self._sign, self.words, parent=self, grow=self.words, margins=(8, 3, 6, 3))
        self.words.set_passage(text)
        for part in (self._sign, self.words):
            part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.set_mark("")

    def set_mark(self, mark: str) -> None:
        self.mark = mark
        self._sign.setText(_MARKS[mark])
        self.update()

    def quote(self, figures: Figures) -> None:
        self.words.quote(figures)
        describe(self, self.words.plain_text(), "Choose this answer.")

    def sizeHint(self) -> QSize:
        return self._row.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        tones = {"right": RIGHT_COLOUR, "wrong": theme.danger, "chosen": theme.accent}
        tone = tones.get(self.mark, theme.accent)
        lit = bool(self.mark) or self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(mix(theme.base, tone, 0.12 if lit else 0))
            painter.setPen(QPen(QColor(tone if self.mark or self.hasFocus() else theme.border)))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)


class QuestionBox(QWidget):
    """`given` is the answer, as a choice's place or a typed number. It is `settled` once that is
    right, the right one has been shown, or a prediction has been judged.

    `judged` carries an answer's words and whether it was right.
    """

    changed = Signal()
    judged = Signal(str, bool)
    hinted = Signal()
    revealed = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.ask, self.hint, self.reason = (LessonText(appearance) for _ in range(3))
        font = self.hint.font()
        font.setItalic(True)
        self.hint.setFont(font)
        self.verdict = plain_label(wrap=True)
        emphasise(self.verdict)
        self.choices: list[ChoiceButton] = []
        self._choices = vbox(spacing=3)
        self.field, self._unit = QLineEdit(alignment=ALIGN_RIGHT, maxLength=30), plain_label("%")
        describe(self.field, "Your answer", "Type a number, such as 0.5, 0,5 or 1/2.")
        self.field.setPlaceholderText("a number")
        self.field.returnPressed.connect(self._submit_number)
        self.check = push_button("Check", "Give this answer.", self._submit_number)
        self._number = QWidget()
        hbox(self.field, self._unit, self.check, parent=self._number, grow=self.field)
        self.hint_button = push_button("Hint", "Get a nudge towards the answer.", self._show_hint)
        self.reveal = push_button("Show the answer", "See the right number.", self._show_answer)
        self.help_buttons = QWidget()
        hbox(self.hint_button, self.reveal, STRETCH, parent=self.help_buttons)
        parts = (self.ask, self._choices, self._number, self.hint, self.verdict, self.reason)
        vbox(*parts, parent=self, spacing=5)
        self.set_question(None)

    def set_question(self, question: Question | None) -> None:
        self.question = question
        self.given: int | str | None = None
        self.settled = question is None
        self._figures: Figures = {}
        self._may_judge = self._awaits_verdict = False
        self._wrong_tries = 0
        for button in self.choices:
            button.hide()
            button.deleteLater()
        offered = () if question is None else question.choices
        self.choices = [ChoiceButton(choice.text, self._appearance) for choice in offered]
        for at, button in enumerate(self.choices):
            button.clicked.connect(partial(self._submit, at))
            self._choices.addWidget(button)
        self.ask.set_passage(() if question is None else question.ask)
        self.hint.set_passage(())
        self.field.clear()
        self._number.setVisible(bool(question and question.numbers))
        self._unit.setVisible(bool(question and question.percent))
        self._say("", ())
        self._show_state()

    def quote(self, figures: Figures, may_judge: bool) -> None:
        """A prediction waits for `may_judge`. What is settled keeps the figures that it had."""
        if not self.settled:
            self._figures, self._may_judge = figures, may_judge
            for text in (self.ask, self.hint, self.reason):
                text.quote(figures)
            for choice in self.choices:
                choice.quote(figures)
            self._judge()

    @property
    def _is_closed(self) -> bool:
        is_prediction = self.question is not None and self.question.predict
        return self.settled or (is_prediction and self.given is not None)

    def _submit_number(self) -> None:
        assert self.question is not None
        try:
            self.question.readings(self.field.text())
        except InputError:
            self._say("Type a number, such as 0.5 or 1/2.", ())
            self.changed.emit()
        else:
            self._submit(self.field.text().strip())

    def _submit(self, answer: int | str, *_: object) -> None:
        if self._is_closed:
            return
        self.given, self._awaits_verdict = answer, True
        if isinstance(answer, int):
            self.choices[answer].set_mark("chosen")
        self._say("", ())
        self._judge()
        self._show_state()
        self.changed.emit()

    def _judge(self) -> None:
        question, given = self.question, self.given
        if question is None or given is None or not (self._awaits_verdict and self._may_judge):
            return
        if (verdict := question.judge(given, self._figures)) is None:
            return
        self._awaits_verdict = False
        self._wrong_tries += not verdict.right
        self.settled = verdict.right or question.predict
        self._show_verdict(question, verdict)
        if isinstance(given, int):
            self.choices[given].set_mark("right" if verdict.right else "wrong")
            given = self.choices[given].words.plain_text()
        self._show_state()
        self.judged.emit(given, verdict.right)

    def _show_verdict(self, question: Question, verdict: Verdict) -> None:
        if verdict.right:
            self._say("✓ As you predicted." if question.predict else "✓ Right.", verdict.reason)
        elif not question.predict:
            self._say("Not quite. Try again.", verdict.reason)
        elif question.numbers:
            self._say(f"It turned out to be {self._right_number()}.", verdict.reason)
        else:
            self._say("It turned out otherwise.", verdict.reason)
            rights = [choice.verdict.right for choice in question.choices]
            self.choices[rights.index(True)].set_mark("right")

    def _right_number(self) -> str:
        assert self.question is not None
        value = self.question.numbers[0].value(self._figures)
        if value is None:
            return ""
        if self.question.percent:
            return format_figure(value, ":%")
        return format_figure(int(value) if float(value).is_integer() else value, "")

    def _show_hint(self) -> None:
        assert self.question is not None
        self.hint.set_passage(self.question.hint, self._figures)
        self._show_state()
        self.hinted.emit()

    def _show_answer(self) -> None:
        assert self.question is not None
        if number := self._right_number():
            self.settled = True
            self.field.setText(number.removesuffix("%").strip())
            self._say(f"The answer is {number}.", self.question.why)
            self._show_state()
            self.revealed.emit()

    def _say(self, verdict: str, reason: Passage) -> None:
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        self.reason.set_passage(reason, self._figures)

    def _show_state(self) -> None:
        """Once it is closed, the choices that no longer matter make room for what follows."""
        question, closed = self.question, self._is_closed
        for button in self.choices:
            is_news = button.mark != "wrong" or bool(question and question.predict)
            button.setVisible(not closed or (bool(button.mark) and is_news))
        if closed:
            self.hint.set_passage(())
        self.field.setReadOnly(closed)
        self.check.setVisible(not closed)
        self.check.setText("Predict" if question and question.predict else "Check")
        self.hint_button.setVisible(
            bool(question and question.hint) and not closed and self.hint.isHidden()
        )
        is_stuck = self._wrong_tries >= _TRIES_BEFORE_THE_ANSWER and not self.choices
        self.reveal.setVisible(is_stuck and not closed)
