"""What was done to the table, in words. Each entry has a button that takes it back."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from svm_desktop.contracts.wording import counted
from svm_desktop.data.editing.columns import ColumnEdit
from svm_desktop.data.editing.conditions import Condition
from svm_desktop.project import data_edits
from svm_desktop.project.appending import appended_files, remove_appended
from svm_desktop.project.changes import fair_conditions
from svm_desktop.project.state import Project
from svm_desktop.views.data.editor import TableEditor
from svm_desktop.views.data.wording import PICKS_ROWS
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import IconButton
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import emphasise, plain_label, shortened, tooltip

Entry = ColumnEdit | Condition | str
"""A text is the name of an appended file."""

_LINES_IN_VIEW = 6
_LONGEST_SENTENCE = 240


class ChangeList(QWidget):
    """Hidden while it is empty."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.sentences: list[str] = []
        self._entries: list[Entry] = []
        self._shown: Project | None = None
        self._appearance, self._editor = shell.appearance, shell.feature(TableEditor)
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFrameShape(QFrame.Shape.NoFrame)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        bar = self._area.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))
        title = plain_label("Done to the table")
        emphasise(title)
        vbox(title, self._area, parent=self, spacing=2)
        self.hide()

    def show_changes(self, project: Project) -> None:
        if self._shown is not None and self._shown.same_data(project):
            return
        self._shown, listed = project, _described(project)
        entries, sentences = [entry for entry, _ in listed], [text for _, text in listed]
        if (entries, sentences) == (self._entries, self.sentences):
            return
        self._entries, self.sentences = entries, sentences
        inside = QWidget()
        rows = vbox(parent=inside, spacing=0)
        for entry, sentence in zip(entries, self.sentences, strict=True):
            label = plain_label(shortened(sentence, _LONGEST_SENTENCE), wrap=True)
            label.setToolTip(tooltip(shortened(sentence, 10 * _LONGEST_SENTENCE)))
            change = partial(_without, entry=entry)
            remove = partial(self._editor.apply, "Remove a change to the table", change)
            name = f"Remove: {label.text()}"
            button = IconButton(self._appearance, "close", name, "Take this back.", remove)
            button.setAutoRaise(True)
            rows.addLayout(hbox(button, label, grow=label, spacing=4))
        rows.addStretch()
        if (old := self._area.takeWidget()) is not None:
            old.deleteLater()
        self._area.setWidget(inside)
        self.setVisible(bool(entries))
        self._fit()

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _fit(self) -> None:
        if (inside := self._area.widget()) is not None:
            most = _LINES_IN_VIEW * self.fontMetrics().lineSpacing()
            self._area.setFixedHeight(min(max(inside.heightForWidth(self.width()), 0), most))


def _described(project: Project) -> list[tuple[Entry, str]]:
    """In the order in which they take effect."""
    listed: list[tuple[Entry, str]] = [
        (file, f"“{file}” was appended, with {counted(rows, 'row')}.")
        for file, rows in appended_files(project).items()
    ]
    listed += [(edit, edit.describe()) for edit in project.column_edits]
    fair = fair_conditions(project)
    for condition in project.conditions:
        kept = f"Only rows where {condition.describe()} are kept."
        listed.append((condition, kept if condition in fair else f"{kept} {PICKS_ROWS}"))
    return listed


def _without(project: Project, entry: Entry) -> Project:
    """The entry is found again, since an earlier click may have moved it."""
    if isinstance(entry, str):
        return remove_appended(project, entry)
    if isinstance(entry, Condition):
        return data_edits.set_conditions(project, [c for c in project.conditions if c != entry])
    places = [at for at, edit in enumerate(project.column_edits) if edit == entry]
    return data_edits.remove_column_edit(project, places[-1]) if places else project
