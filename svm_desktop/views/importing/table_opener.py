"""Opens a table as the new document, unless nothing can be learned from it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading import DETECT, Imported, ReadOptions, TableSource
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.data.roles import suggest_roles
from svm_desktop.project.state import new_project
from svm_desktop.views.importing.table_reader import OPTIONS, TableReader, pasted
from svm_desktop.views.shell.documents import ANY_OTHER
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.workspace import Document, new_document

_FILTERS = ("All files (*)",)
_IMPORT = "import"  # Names this feature's advice, and its entry in a document's extras.


@dataclass(frozen=True)
class _OpenedTable:
    source: TableSource
    imported: Imported
    document: Document
    blocker: InputError | None


class TableOpener(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._reader = shell, shell.feature(TableReader)
        self._slot = shell.workspace.jobs.slot(
            done=self._show_unless_blocked, failed=shell.notices.problem
        )
        shell.workspace.opened.connect(self._slot.cancel)
        shell.documents.file_requested.connect(self._slot.cancel)
        shell.documents.openers[ANY_OTHER] = self.open
        add = partial(shell.commands.add, "File")
        action = add(
            110,
            "&Open…",
            self._choose_file,
            "Open a table or a project.",
            shortcut=QKeySequence.StandardKey.Open,
            icon="folder-open-outline",
        )
        shell.commands.add_to_toolbar(action, 100)
        add(
            140,
            "Paste as new &table",
            self._paste,
            "Open the cells that you copied from a spreadsheet.",
            shortcut="Ctrl+Shift+V",
        )
        add(
            150,
            f"&{OPTIONS}",
            self._show_options,
            "Read the table again with another separator, decimal mark, header, sheet or types.",
        )

    def open(self, path: Path) -> None:
        self._read(TableSource(path), DETECT)

    def _read(self, source: TableSource, options: ReadOptions) -> None:
        self._slot.cancel()
        self._reader.read(source, options, partial(self._prepare, source))

    def _choose_file(self) -> None:
        if path := self._shell.dialogs.to_open("Open", _FILTERS):
            self._shell.documents.open_file(path)

    def _paste(self) -> None:
        if source := pasted(self._shell):
            if source.path is None:
                self._read(source, DETECT)
            else:
                self._shell.documents.open_file(source.path)

    def _show_options(self) -> None:
        """Preview the open table's file or, if it came from none, one that the user picks."""
        source, options = self._shell.workspace.document.extras.get(_IMPORT, (None, DETECT))
        if source is None and (path := self._shell.dialogs.to_open("Import", _FILTERS)):
            source = TableSource(path)
        if source is not None:
            self._reader.preview(source, options, partial(self._prepare, source))

    def _prepare(self, source: TableSource, imported: Imported) -> None:
        self._slot.start(partial(_prepared, source, imported), f"Opening {source.name}")

    def _show_unless_blocked(self, read: _OpenedTable) -> None:
        if read.blocker is None:
            self._show(read)
        else:
            notice = Notice(str(read.blocker), "Open anyway", partial(self._show, read))
            self._shell.notices.problem(notice)

    def _show(self, read: _OpenedTable) -> None:
        if self._shell.documents.open(read.document, read.source.path):
            self._shell.notices.show_message(read.imported.summary)
            self._shell.notices.advise(_IMPORT, self._notices(read.source, read.imported))

    def _notices(self, source: TableSource, imported: Imported) -> list[Notice]:
        """Each note, with the way to keep a word that it names, or else to the preview."""
        notices = []
        for note in map(without_option_names, imported.notes):
            word = next(
                (word for word in imported.missing_markers if note.startswith(f"“{word}”")), None
            )
            if word is None:
                notices.append(Notice(note, OPTIONS, self._show_options))
            else:
                options = replace(imported.given, keep_words=(*imported.given.keep_words, word))
                notices.append(Notice(note, f"Keep “{word}”", partial(self._read, source, options)))
        return notices


def _prepared(source: TableSource, imported: Imported, progress: Progress) -> _OpenedTable:
    roles = suggest_roles(imported.frame, imported.label)
    progress.report(0.3)
    lines = imported.lines if source.path else None
    project = new_project(imported.frame, roles, source.name, source.path, imported.form, lines)
    progress.report(0.6)
    blocker = None
    try:
        project.dataset().check_trainable()
    except InputError as error:
        blocker = error
    document = new_document(project)
    document.extras[_IMPORT] = (source, imported.given)
    return _OpenedTable(source, imported, document, blocker)
