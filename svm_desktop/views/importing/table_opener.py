"""Opens a table as the new document, unless nothing can be learned from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence

from svm_desktop.analysis.tasks.novelty import Novelty
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading import DETECT, Imported, ReadOptions, TableSource
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.data.roles import describe_lacking_role
from svm_desktop.data.targets import is_named_as_target
from svm_desktop.project.step_edits import unused_prose, use_words
from svm_desktop.results.task_choice import guessed_project, switch_task
from svm_desktop.views.importing.table_reader import OPTIONS, TableReader, pasted
from svm_desktop.views.shell.documents import ANY_OTHER
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.workspace import Document, new_document

_FILTERS = ("All files (*)",)
_IMPORT = "import"  # Names this feature's advice, and its entry in a document's extras.
_ROLES = "lacking role"


@dataclass(frozen=True)
class _OpenedTable:
    """`blocker` says why it does not open unasked, and `way_on` is the button that opens it.

    `lacking` says why it has no label or feature.
    """

    source: TableSource
    imported: Imported
    document: Document
    blocker: str
    lacking: str
    way_on: str


class TableOpener(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._reader = shell, shell.feature(TableReader)
        self._guess: tuple[str | None, str] | None = None
        self._slot = shell.workspace.jobs.slot(
            done=self._show_unless_blocked, failed=shell.notices.problem
        )
        shell.workspace.opened.connect(self._slot.cancel)
        shell.documents.file_requested.connect(self._slot.cancel)
        shell.documents.openers[ANY_OTHER] = self.open
        shell.documents.opener_of_many = self.open_many
        shell.workspace.project_changed.connect(self._forget_lacking_role)
        add = partial(shell.commands.add, "File")
        action = add(
            110,
            "&Open…",
            self.choose_files,
            "Open a table, a project, or many files with a spectrum in each.",
            shortcut=QKeySequence.StandardKey.Open,
            icon="folder-open-outline",
        )
        shell.commands.add_to_toolbar(action, 100)
        add(
            115,
            "Open a &folder of spectra…",
            self._choose_folder,
            "Make one table of many two-column files. Their folders become the classes.",
        )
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
            "Read the table again with another separator, header, sheet, missing codes or types.",
        )

    def open(self, path: Path) -> None:
        self.open_many([path])

    def open_many(self, paths: Sequence[Path]) -> None:
        self._read(TableSource.of(paths), DETECT)

    def _read(self, source: TableSource, options: ReadOptions) -> None:
        self._slot.cancel()
        self._reader.read(source, options, partial(self._prepare, source, False))

    def choose_files(self) -> None:
        if paths := self._shell.dialogs.to_open_many("Open", _FILTERS):
            self._shell.documents.open_files(paths)

    def _choose_folder(self) -> None:
        if folder := self._shell.dialogs.folder_to_open("Open a folder of spectra"):
            self._shell.documents.open_files([folder])

    def _paste(self) -> None:
        if source := pasted(self._shell):
            if source.path is None:
                self._read(source, DETECT)
            else:
                self._shell.documents.open_files([source.path])

    def _show_options(self) -> None:
        """Preview the open table's file or, if it came from none, one that the user picks."""
        source, options = self._shell.workspace.document.extras.get(_IMPORT, (None, DETECT))
        if source is None and (path := self._shell.dialogs.to_open("Import", _FILTERS)):
            source = TableSource(path)
        if source is not None:
            self._preview(source, options)

    def _preview(self, source: TableSource, options: ReadOptions) -> None:
        self._reader.preview(source, options, partial(self._prepare, source, True))

    def _prepare(self, source: TableSource, previewed: bool, imported: Imported) -> None:
        wanted = previewed or source.is_many or imported.given != DETECT
        self._slot.start(partial(_prepared, source, imported, wanted), f"Opening {source.name}")

    def _show_unless_blocked(self, read: _OpenedTable) -> None:
        if not read.blocker:
            self._show(read)
            return
        notice = Notice(read.blocker, read.way_on, partial(self._show, read))
        if len(read.imported.sheets) > 1:  # Another sheet may be the one that was meant.
            choose = partial(self._preview, read.source, read.imported.given)
            notice = Notice(read.blocker, "Choose a sheet…", choose)
        self._shell.notices.problem(notice.about(read.source.name))

    def _show(self, read: _OpenedTable) -> None:
        if self._shell.documents.open(read.document, read.source.path):
            self._shell.notices.show_message(f"{read.source.name}: {read.imported.summary}")
            self._shell.notices.advise(_IMPORT, self._notices(read.source, read.imported))
            self._shell.notices.advise(_ROLES, self._role_notices(read))

    def _role_notices(self, read: _OpenedTable) -> list[Notice]:
        project = self._shell.workspace.project
        self._guess = (project.roles.label, project.settings.task)
        if read.lacking:
            return [Notice(read.lacking)]
        label = str(project.roles.label)
        if not project.has_numeric_target or is_named_as_target(project.table, label):
            return []
        text = f"No column looks like a class, so “{label}” is predicted as a number."
        change = partial(switch_task, task=Novelty.name)
        detect = partial(self._shell.workspace.edit, "Change the task", change)
        return [Notice(text, "Find unusual rows instead", detect, warning=False)]

    def _forget_lacking_role(self) -> None:
        project = self._shell.workspace.project
        roles, is_guess = project.roles, self._guess == (project.roles.label, project.settings.task)
        is_whole = roles.features and (roles.label is not None or not project.needs_label)
        if is_whole and not (is_guess and project.has_numeric_target):
            self._shell.notices.advise(_ROLES, [])

    def _notices(self, source: TableSource, imported: Imported) -> list[Notice]:
        """Each note, with the options that answer it, or else the way to the preview."""
        notices = []
        for note in imported.notes:
            title, apply = OPTIONS, partial(self._preview, source, imported.given)
            if fix := imported.fixes.get(note):
                title, apply = fix.title, partial(self._read, source, fix.options)
            notices.append(Notice(without_option_names(note), title, apply))
        return notices


def _prepared(
    source: TableSource, imported: Imported, wanted: bool, progress: Progress
) -> _OpenedTable:
    """A table that is plainly `wanted` opens even with no label, which a join may bring."""
    frame, left_out = imported.frame, imported.left_out
    project = guessed_project(imported, source.name, source.path)
    roles, way_on = project.roles, "Open anyway"
    progress.report(0.6)
    sheet, sheets = imported.found.sheet, imported.sheets
    lacking = describe_lacking_role(frame, roles, source.name, sheet, sheets, left_out)
    blocker = lacking = f"{lacking}." if lacking else ""
    if lacking and roles.label is not None and (texts := unused_prose(project)):
        project, lacking = use_words(project, texts[0]), ""
        blocker = f"“{texts[0]}” is free text, and there is no other feature to learn from."
        way_on = "Use its words"
    elif not lacking:
        try:
            project.dataset().check_trainable()
        except InputError as error:
            blocker = f"In the sheet “{sheet}”: {error}" if len(sheets) > 1 else str(error)
        if len(project.palette) == 1 and not wanted:  # Good samples alone make a detector.
            project, way_on = switch_task(project, Novelty.name), "Open it to find unusual rows"
    document = new_document(project)
    document.extras[_IMPORT] = (source, imported.given)
    return _OpenedTable(source, imported, document, "" if wanted else blocker, lacking, way_on)
