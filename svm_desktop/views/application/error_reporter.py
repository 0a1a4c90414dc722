"""Reports an uncaught exception: the work stays open, and the details go to a log."""

from __future__ import annotations

import platform
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from importlib import metadata
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, QStandardPaths, Qt, Signal
from PySide6.QtWidgets import QApplication

from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell

_LARGEST_LOG = 2**20


class ErrorReporter(QObject):
    _happened = Signal(str)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._notices = shell.notices
        self._last = ""
        # Queued, since an error may come from any thread or from the middle of painting.
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    @property
    def log(self) -> Path:
        folder = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.AppLocalDataLocation
        )
        return Path(folder, "errors.log")

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """Fit to be `sys.excepthook`."""
        sys.__excepthook__(kind, error, trace)
        self._happened.emit("".join(traceback.format_exception(kind, error, trace)))

    def _show(self, trace: str) -> None:
        if trace == self._last and self._notices.banner is not None:
            return
        self._last = trace
        system = f"Python {platform.python_version()}, {platform.platform()}"
        when = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
        details = f"{when} SVM Desktop {metadata.version('svm-desktop')}, {system}\n{trace}\n"
        text = "Something unexpected went wrong. Your work is still here."
        with suppress(OSError):
            self._write(details)
            text += f" The details are in {self.log}."
        copy = Notice(text, "Copy details", lambda: QApplication.clipboard().setText(details))
        self._notices.problem(copy)

    def _write(self, details: str) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        full = self.log.exists() and self.log.stat().st_size > _LARGEST_LOG
        with self.log.open("w" if full else "a", encoding="utf-8") as file:
            file.write(details)
