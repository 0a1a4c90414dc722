"""“Add this scene to a lesson”: the words of a new step, and the lesson file that gets it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
)

from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.parameters import CHOICES, NUMBERS, Settings
from svm_desktop.lessons.reader import LONGEST_TITLE, SUFFIX, Lesson
from svm_desktop.lessons.stages import PAGE_ELEMENTS
from svm_desktop.lessons.writer import (
    DraftQuestion,
    DraftStep,
    add_step,
    check_scene,
    question_table,
)
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.lessons.player import LessonPlayer
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import describe, emphasise, menu_text, plain_label, shortened

_FILES = [f"Lessons (*{SUFFIX})"]
_WRONG_ANSWERS = 3


class LessonAuthoring(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._explorer = shell, shell.feature(Explorer)
        self._last: Path | None = None
        self._writing = shell.workspace.jobs.slot(done=self._show_added, failed=self._show_problem)
        self.dialog: StepDialog | None = None
        tip = "Make the points, model and view on screen a step of a lesson of your own."
        shell.commands.add("File", 411, "Add this scene to a &lesson…", self._ask, tip)

    def _ask(self) -> None:
        try:
            self._scene = self._scene_in_view()
        except InputError as error:
            self._shell.notices.problem(error)
            return
        dialog = self.dialog = StepDialog(self._shell, self._scene.project.settings, self._last)
        dialog.wanted.connect(self._write)
        dialog.finished.connect(self._writing.cancel)
        dialog.open()

    def _scene_in_view(self) -> DraftStep:
        shell, tool = self._shell, self._explorer.tool
        project, now = shell.trainer.target, shell.workspace.view
        check_scene(project)
        view = shell.workspace.document.own_view  # A tool changes it again when the step plays.
        if tool is not None and tool.active:
            view = replace(view, kind=now.kind, x=now.x, y=now.y, ranges=now.ranges)
            return DraftStep("", "", project, view, tool.name, tool.options())
        page, evaluate = shell.pages.current.name, shell.feature(EvaluatePage)
        if page == "evaluate" and evaluate.calibration.isVisible():
            page = "calibration"
        return DraftStep("", "", project, view, page if page in PAGE_ELEMENTS else "boundary")

    def _write(self, where: str) -> None:
        dialogs, dialog = self._shell.dialogs, self.dialog
        assert dialog is not None
        path = self._last
        if where == "new":
            path = dialogs.to_save("Start a lesson", _FILES, f"My lesson{SUFFIX}")
        elif where == "other":
            path = dialogs.to_open("Add to a lesson", _FILES)
        if path is not None:
            draft, tools = dialog.filled(self._scene), self._explorer.tools
            self._writing.start(
                lambda progress: add_step(
                    path, draft, tools, is_new=where == "new", progress=progress
                ),
                "Writing the lesson",
            )

    def _show_added(self, lesson: Lesson) -> None:
        assert self.dialog is not None
        self.dialog.accept()
        self._last = lesson.path
        text = f"This scene is now step {len(lesson.steps)} of “{lesson.path.name}”."
        play = partial(self._shell.feature(LessonPlayer).open, lesson.path)
        self._shell.notices.problem(Notice(text, "Play the lesson", play, warning=False))

    def _show_problem(self, error: SvmError) -> None:
        assert self.dialog is not None
        self.dialog.problem.setText(str(error))


class StepDialog(QDialog):
    """`wanted` carries where the step is to go: "new", "other" or the "last" lesson."""

    wanted = Signal(str)

    def __init__(self, shell: Shell, settings: Settings, last: Path | None) -> None:
        super().__init__(shell.window)
        self.setWindowTitle("Add this scene to a lesson")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.title = _field("Title", "The step's heading.")
        self.title.setMaxLength(LONGEST_TITLE)
        self.text = QPlainTextEdit(tabChangesFocus=True)
        tip = "What the student reads. **Two stars** make bold; {margin} quotes the live margin."
        describe(self.text, "Text", tip)
        self.text.setPlaceholderText(tip)
        self.text.setMaximumHeight(7 * self.fontMetrics().height())
        offered = {"kernel": CHOICES["kernel"]} | {n: NUMBERS[n] for n in settings.numbers_in_use}
        self.controls = {name: check_box(each.symbol, each.help) for name, each in offered.items()}
        self.ask = _field("Question", "Leave this empty for a step with no question.")
        self.right = _field("Right answer", "A choice or, with no wrong answers, a number.")
        self.wrong = [
            (
                _field(f"Wrong answer {number}", "Another choice."),
                _field(f"Reason {number}", "Why it is wrong."),
            )
            for number in range(1, _WRONG_ANSWERS + 1)
        ]
        self.hint = _field("Hint", "Shown if the student asks for it.")
        self.problem = plain_label(wrap=True)
        emphasise(self.problem)
        self._lay_out(self._buttons(last))

    @property
    def question(self) -> DraftQuestion | None:
        wrong = tuple((text.text(), why.text()) for text, why in self.wrong if text.text().strip())
        question = DraftQuestion(self.ask.text(), self.right.text(), wrong, self.hint.text())
        return question if self.ask.text().strip() else None

    def filled(self, scene: DraftStep) -> DraftStep:
        return replace(
            scene,
            title=self.title.text(),
            text=self.text.toPlainText(),
            controls=tuple(name for name, box in self.controls.items() if box.isChecked()),
            question=self.question,
        )

    def _submit(self, where: str, *_: object) -> None:
        try:
            self._check_words()
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.problem.clear()
            self.wanted.emit(where)

    def _check_words(self) -> None:
        """Before a file is asked for, so that it need not be chosen twice."""
        title, text = self.title.text().strip(), self.text.toPlainText().strip()
        asks, answers = (bool(field.text().strip()) for field in (self.ask, self.right))
        if not (title and text):
            raise InputError("A step needs a title and a text.")
        if asks != answers:
            raise InputError("A question and its right answer go together.")
        if self.question is not None:
            question_table(self.question)

    def _buttons(self, last: Path | None) -> QDialogButtonBox:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        buttons.rejected.connect(self.reject)
        places = {
            "other": ("Add to a lesson…", "Choose a lesson file, and add this step at its end."),
            "new": (
                "Start a new lesson…",
                "Choose a name for a lesson that begins with this step.",
            ),
        }
        if last is not None:
            places["last"] = (f"Add to “{shortened(last.stem, 20)}”", f"Add this step to {last}.")
        for where, (title, tip) in places.items():
            button = QPushButton(menu_text(title))
            describe(button, title, tip)
            button.clicked.connect(partial(self._submit, where))
            buttons.addButton(button, QDialogButtonBox.ButtonRole.AcceptRole)
        button.setDefault(True)
        return buttons

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        form = QFormLayout()
        form.addRow("Title", self.title)
        form.addRow("Text", self.text)
        form.addRow("The student may change", hbox(*self.controls.values(), STRETCH, spacing=14))
        form.addRow("Question", self.ask)
        form.addRow("Right answer", self.right)
        for text, why in self.wrong:
            form.addRow("Wrong answer", hbox(text, why))
        form.addRow("Hint", self.hint)
        about = "The step will hold the points, the model, the view and the tool as they are now."
        parts = (plain_label(about, muted=True, wrap=True), form, self.problem, buttons)
        vbox(*parts, parent=self, spacing=8, margins=(12, 12, 12, 12))
        self.resize(44 * self.fontMetrics().height(), self.sizeHint().height())


def _field(name: str, tip: str) -> QLineEdit:
    field = QLineEdit(placeholderText=tip)
    describe(field, name, tip)
    return field
