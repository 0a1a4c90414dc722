"""Writes documents to their files in the background, one save after another."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.file import Contents, save_project
from svm_desktop.workspace.saved_state import (
    SavedState,
    contents_of,
    has_unsaved_work,
    saved_state,
    set_saved_state,
    version_of,
)
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Document, Workspace


@dataclass(frozen=True)
class Saved:
    document: Document
    path: Path
    contents: Contents


class Saver(QObject):
    """A file saved before its model was ready is saved again, unasked, when it is.

    `ended` follows `saved`, `failed` and the user's Cancel alike.
    """

    saved = Signal(object)
    failed = Signal(object)
    ended = Signal()

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        super().__init__(workspace)
        self.slot = workspace.jobs.slot(done=self._take, failed=self._fail, stopped=self.ended)
        self._workspace = workspace
        self.document: Document | None = None
        self._unfinished: Document | None = None
        trainer.changed.connect(self._complete)
        workspace.opened.connect(self._forget)

    @property
    def busy(self) -> bool:
        return self.slot.busy

    def save(self, document: Document, path: Path) -> None:
        contents = contents_of(document)
        self.document, self._unfinished = document, None

        def work(progress: Progress) -> SavedState:
            save_project(path, contents, progress)
            return SavedState(contents, version_of(path))

        self.slot.start(work, "Saving")

    def _take(self, state: SavedState) -> None:
        document, self.document = self.document, None
        assert document and state.contents and state.file
        set_saved_state(document, state)
        self._unfinished = document
        self.saved.emit(Saved(document, state.file.path, state.contents))
        self._complete()
        self.ended.emit()

    def _fail(self, problem: SvmError) -> None:
        self.failed.emit(problem)
        self.ended.emit()

    def _forget(self) -> None:
        if self._unfinished not in (self._workspace.document, self._workspace.stashed):
            self._unfinished = None

    def _complete(self) -> None:
        document = self._unfinished
        if document is None or self.busy or has_unsaved_work(document):
            return
        state = saved_state(document)
        assert state.contents and state.file
        more_is_ready = _model_parts(contents_of(document)) > _model_parts(state.contents)
        if more_is_ready and not state.file.changed_elsewhere:
            self.save(document, state.file.path)


def _model_parts(contents: Contents) -> int:
    model = contents.model
    return 0 if model is None else 1 + (model.calibration is not None)
