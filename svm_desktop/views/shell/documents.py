"""Replacing the open document: who reads which file, who may object, and the recent files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal

from svm_desktop.views.shell.window import MainWindow
from svm_desktop.workspace.workspace import Document, Workspace

_RECENT_KEPT = 10
ANY_OTHER = "*"


class Documents(QObject):
    """`openers` maps a lower-case suffix, or ANY_OTHER, to a function that opens such a file.
    `opener_of_many` is given several files at once, or a folder.

    Each of `guards` is asked before the open work is replaced or closed, and may say no.
    On `file_requested`, whoever is still reading an earlier file gives it up. `shown` follows
    `open`, once every view has taken up the new document.
    """

    file_requested = Signal()
    shown = Signal()

    def __init__(self, window: MainWindow, workspace: Workspace, preferences: QSettings) -> None:
        super().__init__(window)
        self.openers: dict[str, Callable[[Path], None]] = {}
        self.opener_of_many: Callable[[Sequence[Path]], None] | None = None
        self.guards: list[Callable[[], bool]] = []
        self._window, self._workspace, self._preferences = window, workspace, preferences
        window.may_close = self.may_leave
        # Queued, so that a question about unsaved work does not hold up the program dropped from.
        window.files_dropped.connect(self.open_files, Qt.ConnectionType.QueuedConnection)
        window.closing.connect(workspace.jobs.close)
        workspace.opened.connect(self._title_after_source)

    @property
    def recent(self) -> list[Path]:
        names = self._preferences.value("recent", [], list)
        return [Path(name) for name in names] if isinstance(names, list) else []

    def may_leave(self) -> bool:
        self._window.finish_typing()
        return all(guard() for guard in self.guards)

    def open_file(self, path: Path) -> None:
        self.file_requested.emit()
        self.openers.get(path.suffix.lower(), self.openers[ANY_OTHER])(path)

    def open_files(self, paths: Sequence[Path]) -> None:
        if self.opener_of_many is not None and (len(paths) > 1 or paths[0].is_dir()):
            self.file_requested.emit()
            self.opener_of_many(paths)
        else:
            self.open_file(paths[0])

    def open(self, document: Document, path: Path | None = None) -> bool:
        """Show a document that is ready, unless a guard objects."""
        if not self.may_leave():
            return False
        self._workspace.open(document)
        self.shown.emit()
        if path is not None:
            self.remember(path)
        return True

    def remember(self, path: Path) -> None:
        names = dict.fromkeys(map(str, [path.absolute(), *self.recent]))
        self._preferences.setValue("recent", list(names)[:_RECENT_KEPT])

    def set_title(self, name: str) -> None:
        """The window's `setWindowModified` puts its mark after the name."""
        self._window.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – SVM Desktop")

    def _title_after_source(self) -> None:
        self.set_title(self._workspace.project.source.name)
