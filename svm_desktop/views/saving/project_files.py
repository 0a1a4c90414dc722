"""Save, Save as, opening a project, the title's mark and the question about unsaved work."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QProgressDialog, QWidget

from svm_desktop.contracts.errors import SvmError
from svm_desktop.project.file import SUFFIX
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.question import ask
from svm_desktop.workspace.permutations import Permutations
from svm_desktop.workspace.saved_state import has_unsaved_work, name_of, read_document, saved_state
from svm_desktop.workspace.saver import Saved, Saver
from svm_desktop.workspace.search import Searches
from svm_desktop.workspace.workspace import Document

_NOTICEABLE_MS = 300


class ProjectFiles(QObject):
    """`changed` follows anything that may alter what is unsaved."""

    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        self._failure: Notice | None = None
        self.saver = Saver(shell.workspace, shell.trainer)
        self.saver.saved.connect(self._show_saved)
        self.saver.failed.connect(self._offer_save_elsewhere)
        self._reader = shell.workspace.jobs.slot(done=self._show, failed=shell.notices.problem)
        shell.workspace.opened.connect(self._reset_for_document)
        shell.workspace.project_changed.connect(self.changed)
        shell.workspace.kept_changed.connect(self.changed)
        shell.trainer.changed.connect(self.changed)
        Searches.of(shell.workspace).changed.connect(self.changed)
        shell.feature(Permutations).changed.connect(self.changed)
        self.changed.connect(self._mark_title)
        shell.documents.file_requested.connect(self._reader.cancel)
        shell.documents.openers[SUFFIX] = self.open
        shell.documents.guards.append(self.may_leave)
        self._add_commands()

    def open(self, path: Path) -> None:
        self._reader.start(partial(read_document, path), f"Opening {path.name}")

    def save(self, document: Document | None = None, *, elsewhere: bool = False) -> bool:
        """Start to save, asking where if need be. False if the user backs out."""
        document = document or self._workspace.document
        _wait_for_save(self._shell.window, self.saver)
        path = self._choose_path(document) if elsewhere else self._own_path(document)
        if path is not None:
            self._workspace.saving.emit()
            self.saver.save(document, path)
        return path is not None

    def may_leave(self) -> bool:
        _wait_for_save(self._shell.window, self.saver)
        workspace = self._workspace
        own, shown = workspace.stashed or workspace.document, workspace.document
        # A lesson's scene is the user's work only once they have saved it.
        unsaved = [own] if shown is own or saved_state(shown).file is None else [shown, own]
        return all(map(self._may_drop, unsaved))

    def _add_commands(self) -> None:
        commands, key = self._shell.commands, QKeySequence.StandardKey
        tip = "Save the data, the settings, the model and what is in view, in one file."
        icon = "content-save-outline"
        save = commands.add(
            "File", 200, "&Save project", self.save, tip, shortcut=key.Save, icon=icon
        )
        commands.add_to_toolbar(save, 120, "Save")
        tip, save_as = "Save the project under another name.", partial(self.save, elsewhere=True)
        commands.add("File", 201, "Save project &as…", save_as, tip, shortcut="Ctrl+Shift+S")

    def _may_drop(self, document: Document) -> bool:
        if not has_unsaved_work(document):
            return True
        question = f"Save your work on “{name_of(document)}”?"
        detail = "Otherwise your changes are lost."
        answer = ask(self._shell.window, question, detail, safe="&Save", risky="&Don't save")
        if answer != "&Save":
            return answer is not None
        before = saved_state(document)
        if self.save(document):
            _wait_for_save(self._shell.window, self.saver)
        return saved_state(document) is not before

    def _own_path(self, document: Document) -> Path | None:
        file = saved_state(document).file
        if file is None:
            return self._choose_path(document)
        if not file.changed_elsewhere:
            return file.path
        question = f"Another window or program has saved “{file.path.name}” since you opened it."
        detail = "Save a copy to keep both versions."
        answer = ask(self._shell.window, question, detail, safe="Save a &copy…", risky="&Replace")
        if answer == "&Replace":
            return file.path
        return self._choose_path(document, " copy") if answer else None

    def _choose_path(self, document: Document, ending: str = "") -> Path | None:
        source, file = document.history.project.source, saved_state(document).file
        known = file.path if file else source.path
        stem = known.stem if known else source.name
        kinds = [f"SVM Desktop project (*{SUFFIX})"]
        path = self._shell.dialogs.to_save("Save project", kinds, f"{stem}{ending}{SUFFIX}")
        if path is None or path.suffix.lower() == SUFFIX:
            return path
        # "trial 2.5" must open as a project again, and "data.csv" must stay a table.
        path = path.with_name(path.name + SUFFIX)
        question = f"“{path.name}” already exists. Replace it?"
        return (
            None
            if path.exists() and not ask(self._shell.window, question, risky="&Replace")
            else path
        )

    def _show_saved(self, saved: Saved) -> None:
        notices, message = self._shell.notices, f"Saved “{saved.path.name}” in {saved.path.parent}"
        if saved.contents.model is None:
            coming = self._shell.trainer.busy
            message += "; the model follows when it is trained" if coming else ", without a model"
        if notices.banner is not None and notices.banner.notice is self._failure:
            notices.dismiss()
        notices.show_message(f"{message}.")
        self._shell.documents.remember(saved.path)
        self._shell.documents.set_title(name_of(self._workspace.document))
        self.changed.emit()

    def _offer_save_elsewhere(self, problem: SvmError) -> None:
        document = self.saver.document
        again = partial(self.save, document, elsewhere=True)
        self._failure = Notice(f"{problem} Your work is still open.", "Save elsewhere…", again)
        self._shell.notices.problem(self._failure)

    def _show(self, document: Document) -> None:
        file = saved_state(document).file
        assert file is not None
        if not self._shell.documents.open(document, file.path):
            return
        if file.changed_elsewhere:  # The question about unsaved work has just saved this file.
            self.open(file.path)

    def _reset_for_document(self) -> None:
        self._reader.cancel()
        self._shell.documents.set_title(name_of(self._workspace.document))

    def _mark_title(self) -> None:
        workspace = self._workspace
        is_own = workspace.stashed is None or saved_state(workspace.document).file is not None
        self._shell.window.setWindowModified(is_own and has_unsaved_work(workspace.document))


def _wait_for_save(parent: QWidget, saver: Saver) -> None:
    """No edit can slip in meanwhile. A save that takes a while gets a dialog with Cancel."""
    if not saver.busy:
        return
    loop = QEventLoop()
    timer = QTimer(loop, interval=_NOTICEABLE_MS)
    saver.ended.connect(loop.quit)
    timer.timeout.connect(loop.quit)
    timer.start()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if saver.busy:
        dialog = QProgressDialog("Saving the project…", "Cancel", 0, 100, parent, autoReset=False)
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.canceled.connect(saver.slot.stop)
        dialog.show()
        while saver.busy:
            loop.exec()
            dialog.setValue(round(100 * saver.slot.running.fraction) if saver.slot.running else 100)
        dialog.hide()
        dialog.deleteLater()
    saver.ended.disconnect(loop.quit)
    timer.stop()
