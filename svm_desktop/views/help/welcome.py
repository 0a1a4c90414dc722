"""The card that tells a newcomer what to do first."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from svm_desktop.project.edits import set_settings
from svm_desktop.project.starters import generated_project
from svm_desktop.project.state import Project
from svm_desktop.views.importing.table_opener import TableOpener
from svm_desktop.views.learn.lessons.listing import Course
from svm_desktop.views.shell.pages import MODEL_PAGE
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.buttons import IconButton, push_button
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import emphasise, plain_label
from svm_desktop.workspace.workspace import Document, new_document

_DISMISSED = "welcome/dismissed"
_INTRODUCTION = "A support vector machine (SVM) drew this line between two classes of points."
_TO_DRAG = ("Drag a point", "Pull one across the line, and the line follows.")
_DRAGGED = ("✓ You trained an SVM", "It learns again as you drag. Now try the sliders.")


class Welcome(QObject):
    """The card stands beside the example that it speaks of, and goes when that does."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        self._example: Document | None = None
        self.card = WelcomeCard(shell.appearance, self._open_table, self._take_course, self.dismiss)
        self._section = shell.window.right.add("", self.card, 0)
        self._section.hide()
        self._table: object = None
        self._is_opening = False
        tip = "Open the first example again, with the card that says what to try."
        shell.commands.add("Help", 0, "Getting &started", self._show_example, tip)
        shell.pages.changed.connect(self._refresh)
        shell.workspace.project_changed.connect(self._refresh)
        shell.workspace.opened.connect(self._follow_document)

    def greet(self) -> None:
        """At a start with no file to open."""
        if not self._shell.preferences.value(_DISMISSED, False, bool):
            self._show_example()

    def dismiss(self) -> None:
        self._shell.preferences.setValue(_DISMISSED, True)
        self._example = None
        self._refresh()

    def _open_table(self) -> None:
        self._is_opening = True
        self._shell.feature(TableOpener).choose_files()

    def _take_course(self) -> None:
        self.dismiss()
        self._shell.feature(Course).resume()

    def _follow_document(self) -> None:
        if self._is_opening and self._workspace.project.is_imported:
            self.dismiss()
        self._is_opening = False

    def _show_example(self) -> None:
        shell = self._shell
        example = new_document(_first_example())
        if shell.documents.open(example):
            self._example = example
            self.card.show_dragged(False)
            shell.pages.show(MODEL_PAGE)
            shell.pages.switch_part("right", True)

    def _refresh(self) -> None:
        project = self._workspace.project
        is_shown = self._workspace.document is self._example and project.settings.has_classes
        self._section.setVisible(is_shown and self._shell.pages.current.name == MODEL_PAGE)
        if is_shown and self._workspace.in_gesture and project.table is not self._table:
            self.card.show_dragged(True)
        self._table = project.table if is_shown else None


class WelcomeCard(QWidget):
    def __init__(
        self,
        appearance: Appearance,
        open_table: Callable[[], object],
        take_course: Callable[[], object],
        dismiss: Callable[[], object],
    ) -> None:
        super().__init__()
        self._appearance = appearance
        title, self.task, self._how = plain_label("Start here"), plain_label(), _line("")
        emphasise(title, 1.3)
        emphasise(self.task, 1.1)
        tip = "Help → Getting started brings it back."
        close = IconButton(appearance, "close", "Close this card", tip, dismiss)
        close.setAutoRaise(True)
        course = push_button("Take the course", "Your work is set aside meanwhile.", take_course)
        table = push_button("Open your table…", "Train a model on your own data.", open_table)
        column = vbox(parent=self, spacing=3, margins=(12, 8, 10, 10))
        column.addLayout(hbox(title, close, grow=title))
        column.addWidget(_line(_INTRODUCTION))
        for first, second in (
            (self.task, self._how),
            (course, _line("Short lessons from scratch.")),
            (table, _line("Any CSV file or spreadsheet.")),
        ):
            column.addSpacing(9)
            column.addWidget(first)
            column.addWidget(second)
        for button in (course, table):
            emphasise(button)
        column.addSpacing(9)
        column.addWidget(
            plain_label(
                "Rest the pointer on any symbol to see what it means.", muted=True, wrap=True
            )
        )
        self.show_dragged(False)

    def show_dragged(self, dragged: bool) -> None:
        task, how = _DRAGGED if dragged else _TO_DRAG
        self.task.setText(task)
        self._how.setText(how)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(mix(theme.base, theme.accent, 0.1))
            painter.setPen(QColor(theme.accent))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


def _first_example() -> Project:
    """With few points and a large C the line follows a drag. A small γ makes the margin a band."""
    return set_settings(generated_project("moons", 40, 0.12, seed=1), C=500.0, gamma=0.3)


def _line(text: str) -> QLabel:
    label = plain_label(text, wrap=True)
    label.setAlignment(Qt.AlignmentFlag.AlignTop)
    return label
