"""What the forms share: a live preview, one line for a problem, and the two buttons."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from svm_desktop.contracts.errors import SvmError
from svm_desktop.project.state import Project
from svm_desktop.views.data.editor import Change, TableEditor
from svm_desktop.views.shell.notice_cards import Notice, NoticeList
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import describe, emphasise, plain_label

_TYPING_PAUSE_MILLISECONDS = 200


@dataclass(frozen=True)
class Draft:
    """An edit as the form now stands. `change` and `preview` run in a job, so they read no widget.

    `preview` takes the project before and after the change. `column` is shown once it is made.
    """

    label: str
    change: Change
    preview: Callable[[Project, Project], Any]
    column: str | None = None


class EditForm(QWidget):
    """A subclass fills `fields` and `results`, and calls `preview_soon` when a field changes."""

    closed = Signal(object)

    def __init__(self, shell: Shell, title: str, verb: str) -> None:
        super().__init__()
        self.workspace = shell.workspace
        self._editor = shell.feature(TableEditor)
        self._applied: Change | None = None
        self.title, self.hint = plain_label(title, wrap=True), plain_label(muted=True, wrap=True)
        self.outcome = plain_label(wrap=True)
        self.problems = NoticeList(shell.appearance, wide=True)
        self.accept = push_button(verb, "Make this change. Undo takes it back.", self._apply)
        self.cancel = push_button("Cancel", "Leave the table as it is.", self._cancel)
        self.fields, self.results = QFormLayout(), vbox()
        emphasise(self.title, 1.15)
        buttons = hbox(STRETCH, self.accept, self.cancel)
        parts = (self.title, self.hint, self.fields, self.problems, self.outcome, self.results)
        layout = vbox(*parts, parent=self, spacing=6)
        layout.setStretchFactor(self.results, 1000)
        layout.addStretch(1)
        layout.addLayout(buttons)
        self._slot = self.workspace.jobs.slot(done=self._show_preview, failed=self.show_problem)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._preview)

    def start(self) -> None:
        """Empty the fields, as the form opens."""

    def follow(self, current: str | None, selected: Sequence[str]) -> None:
        """The column list's selection, or the project, has changed."""
        self.preview_soon()

    def draft(self) -> Draft:
        """Raises InputError where the fields make no edit."""
        raise NotImplementedError

    def is_blank(self) -> bool:
        """Whether nothing has been entered yet, which is no cause for complaint."""
        return False

    def show_preview(self, preview: Any) -> None:
        """What the draft's `preview` gave, or None. Unless this is replaced, it is a sentence."""
        self.outcome.setText(preview or "")

    def add_field(self, caption: str, name: str, tip: str, example: str = "") -> QLineEdit:
        field = QLineEdit(placeholderText=example)
        describe(field, name, tip)
        field.textChanged.connect(self.preview_soon)
        self.fields.addRow(caption, field)
        return field

    def clear_preview(self) -> None:
        self._show_preview(None)

    def tab_after(self, first: QWidget) -> None:
        """Qt would put the two buttons first, and a new form after the rest of the window."""
        for one, other in pairwise([first, *self._tab_stops()]):
            QWidget.setTabOrder(one, other)

    def focus_first_field(self) -> None:
        next(stop for stop in self._tab_stops() if stop.isVisibleTo(self)).setFocus()

    def preview_soon(self, *_: object) -> None:
        self._slot.cancel()
        self._pause.start()

    def show_problem(self, problem: SvmError) -> None:
        self.show_preview(None)
        self.problems.show_notices([Notice(str(problem))])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._cancel()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self._cancel if self.cancel.hasFocus() else self._apply)()
        else:
            super().keyPressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause.stop()
        self._slot.cancel()

    def _tab_stops(self) -> list[QWidget]:
        buttons, parts = [self.accept, self.cancel], self.findChildren(QWidget)
        own = [part for part in parts if part.window() is self.window() and part not in buttons]
        return [part for part in own if part.focusPolicy() & Qt.FocusPolicy.TabFocus] + buttons

    def _preview(self) -> None:
        if not self.isVisible():
            return
        if self.is_blank():
            self.clear_preview()
        elif draft := self._draft_or_problem():
            project = self.workspace.project
            self._slot.start(lambda _: draft.preview(project, draft.change(project)))

    def _show_preview(self, preview: object) -> None:
        self.problems.show_notices([])
        self.show_preview(preview)

    def _draft_or_problem(self) -> Draft | None:
        try:
            return self.draft()
        except SvmError as problem:
            self.show_problem(problem)
            return None

    def _apply(self) -> None:
        self._pause.stop()
        self._slot.cancel()
        if not self._editor.is_making(self._applied) and (draft := self._draft_or_problem()):
            self._applied = draft.change
            self._editor.apply(
                draft.label, draft.change, lambda: self.closed.emit(draft.column), self.show_problem
            )

    def _cancel(self) -> None:
        self._editor.withdraw(self._applied)
        self.closed.emit(None)


def typed_values(text: str, *, numbers: bool) -> tuple[str, ...]:
    """Semicolons part the values. Numbers may also be parted by spaces, but 0,5 is one number."""
    parts = re.split(r"[;\s]|,(?=\s|$|[-−])" if numbers else ";", text)
    return tuple(filter(None, map(str.strip, parts)))
