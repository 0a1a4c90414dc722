"""Copies of unsaved work, kept where the next start will find them after a crash."""

from __future__ import annotations

import json
import secrets
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.file import SUFFIX, Contents, save_project
from svm_desktop.workspace.saved_state import (
    FileVersion,
    SavedState,
    contents_of,
    has_unsaved_work,
    name_of,
    read_document,
    saved_state,
    set_saved_state,
)
from svm_desktop.workspace.workspace import Document, Workspace

SHORTEST_DELAY = 2.0
_DELAY_PER_SECOND_OF_WRITING = 10
_LONGEST_RETRY_DELAY = 60.0
_KEY = "recovery"


class RecoveryCopy:
    """A project file, metadata on where it belongs, and a lock that dies with its process."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._metadata_path = path.with_suffix(".json")
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Never by age alone: its window may be open for weeks.

    def claim(self) -> bool:
        """False while another window has it."""
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def describe(self) -> tuple[str, datetime]:
        """The work's name, and when it was copied."""
        return self._read_metadata()[0], datetime.fromtimestamp(self.path.stat().st_mtime)

    def write(
        self, contents: Contents, name: str, file: FileVersion | None, progress: Progress
    ) -> None:
        stored = {"name": name, "file": file and [str(file.path), file.stamp]}
        with atomic_write(self._metadata_path) as stream:
            stream.write(json.dumps(stored).encode())
        save_project(self.path, contents, progress)

    def read(self, progress: Progress) -> Document:
        document = read_document(self.path, progress)
        set_saved_state(document, SavedState(None, self._read_metadata()[1]))
        document.extras[_KEY] = self
        return document

    def discard(self) -> None:
        temporaries = self.path.parent.glob(f".{self.path.stem}.*.tmp")
        for path in (self.path, self._metadata_path, *temporaries):
            with suppress(OSError):
                path.unlink()
        self.release()

    def _read_metadata(self) -> tuple[str, FileVersion | None]:
        try:
            stored = json.loads(self._metadata_path.read_bytes())
            file = stored["file"] and FileVersion(Path(stored["file"][0]), tuple(stored["file"][1]))
            return str(stored["name"]), file
        except (OSError, ValueError, LookupError, TypeError):  # The work opens without it.
            return "a project", None


def abandoned_copies(folder: Path) -> list[RecoveryCopy]:
    """Those of windows that are gone, newest first. None is left claimed."""
    found = []
    for path in folder.glob(f"*{SUFFIX}"):
        copy = RecoveryCopy(path)
        if copy.claim():
            with suppress(OSError):  # Its window may have closed just now.
                found.append((path.stat().st_mtime, copy))
            copy.release()
    return [copy for _, copy in sorted(found, key=lambda pair: -pair[0])]


class Recovery(QObject):
    """Follows the user's own work, also while a lesson has stashed it."""

    written = Signal()
    failed = Signal(object)

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        super().__init__(workspace)
        self.folder = folder
        self._workspace = workspace
        self._document: Document | None = None
        self._copied: object = None
        self._delay = SHORTEST_DELAY
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.copy_now)
        self._slot = workspace.jobs.slot(done=self._record_success, failed=self._retry_later)

    def follow(self) -> None:
        """Call after anything that may change what is unsaved."""
        document = self._workspace.stashed or self._workspace.document
        if document is not self._document or not has_unsaved_work(document):
            self.discard()
        self._document = document
        if has_unsaved_work(document) and not self._timer.isActive():
            self._timer.start(round(self._delay * 1000))

    def copy_now(self) -> None:
        document = self._document
        if document is None or not has_unsaved_work(document):
            return
        if self._slot.busy:
            self.follow()
            return
        self._workspace.saving.emit()
        contents, name, file = contents_of(document), name_of(document), saved_state(document).file
        version = (
            contents.project,
            contents.searches,
            contents.page,
            [(model.name, model) for model in contents.kept],
            contents.model and contents.model.expansions,
        )
        if version == self._copied or (copy := self._claimed_copy(document)) is None:
            return

        def work(progress: Progress) -> tuple[object, float]:
            began = time.monotonic()
            copy.write(contents, name, file, progress)
            return version, time.monotonic() - began

        self._slot.start(work)

    def discard(self) -> None:
        self._timer.stop()
        self._copied, self._delay = None, SHORTEST_DELAY
        if self._document is not None and _KEY in self._document.extras:
            self._slot.cancel()
            if self._slot.running is not None:
                self._slot.running.wait()  # Or it could put the copy back.
            self._document.extras.pop(_KEY).discard()

    def _claimed_copy(self, document: Document) -> RecoveryCopy | None:
        if _KEY not in document.extras:
            copy = RecoveryCopy(self.folder / f"{secrets.token_hex(8)}{SUFFIX}")
            with suppress(OSError):
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
            if not copy.claim():
                self._retry_later(SvmError(f"Nothing can be written to {self.folder}."))
                return None
            document.extras[_KEY] = copy
        return document.extras[_KEY]

    def _record_success(self, result: tuple[object, float]) -> None:
        self._copied, seconds = result
        self._delay = max(SHORTEST_DELAY, _DELAY_PER_SECOND_OF_WRITING * seconds)
        self.written.emit()

    def _retry_later(self, problem: SvmError) -> None:
        self._timer.start(round(self._delay * 1000))
        self._delay = max(self._delay, min(2 * self._delay, _LONGEST_RETRY_DELAY))
        self.failed.emit(problem)
