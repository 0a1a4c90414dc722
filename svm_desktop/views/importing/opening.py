"""Opens a table as the new document, unless nothing can be learned from it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading import Imported, ReadOptions, import_table
from svm_desktop.data.roles import suggest_roles
from svm_desktop.project.state import new_project
from svm_desktop.views.shell.documents import ANY_OTHER
from svm_desktop.views.shell.notices import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.workspace import Document, new_document

_FILTERS = ("All files (*)",)


@dataclass(frozen=True)
class _Read:
    imported: Imported
    document: Document
    obstacle: InputError | None


class Opening(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        self._slot = shell.workspace.jobs.slot()
        self._slot.done.connect(self._offer)
        self._slot.failed.connect(shell.notices.problem)
        shell.workspace.opened.connect(self._slot.cancel)
        shell.documents.openers[ANY_OTHER] = self.open
        action = shell.commands.add(
            "File",
            110,
            "&Open…",
            self._ask,
            "Open a table or a project.",
            shortcut=QKeySequence.StandardKey.Open,
            icon="folder-open-outline",
        )
        shell.commands.add_to_toolbar(action, 100)

    def open(self, path: Path) -> None:
        self._slot.start(partial(_read, path), f"Reading {path.name}")

    def _ask(self) -> None:
        if path := self._shell.dialogs.to_open("Open", _FILTERS):
            self._shell.documents.open_file(path)

    def _offer(self, read: _Read) -> None:
        if read.obstacle is None:
            self._show(read)
        else:
            notice = Notice(str(read.obstacle), "Open anyway", partial(self._show, read))
            self._shell.notices.problem(notice)

    def _show(self, read: _Read) -> None:
        if self._shell.documents.open(read.document, read.document.history.project.source.path):
            self._shell.notices.say(read.imported.summary)
            self._shell.notices.advise("import", [Notice(note) for note in read.imported.notes])


def _read(path: Path, progress: Progress) -> _Read:
    imported = import_table(path, ReadOptions(), progress)
    roles = suggest_roles(imported.frame, imported.label)
    project = new_project(imported.frame, roles, path.name, path, imported.form)
    obstacle = None
    try:
        project.dataset().check_trainable()
    except InputError as error:
        obstacle = error
    return _Read(imported, new_document(project), obstacle)
