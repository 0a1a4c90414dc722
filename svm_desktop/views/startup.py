"""The life of the process that shows the window."""

from __future__ import annotations

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from svm_desktop.contracts.resources import resource_path
from svm_desktop.views.application.error_reporter import ErrorReporter
from svm_desktop.views.application.window_layout import WindowLayout
from svm_desktop.views.assembly import build_shell
from svm_desktop.views.help.welcome import Welcome
from svm_desktop.views.shell.window import MainWindow

_SWITCH_SECONDS = 0.0001
_COLLECT_MILLISECONDS = 500


def run_window(paths: Sequence[Path]) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("svm-desktop")
    application.setOrganizationName("svm-desktop")
    application.setDesktopFileName("svm-desktop")
    application.setWindowIcon(QIcon(str(resource_path("icons", "svm-desktop.svg"))))
    shell = build_shell(QSettings())
    share_interpreter(application)
    signal.signal(signal.SIGINT, lambda *_: shell.window.close())
    shell.feature(WindowLayout).show_window()
    sys.excepthook = shell.feature(ErrorReporter).report
    if sys.platform == "darwin":
        application.installEventFilter(_OpenedInFinder(shell.window))
    if paths:
        shell.documents.open_files(paths)
    else:
        shell.feature(Welcome).greet()
    status = application.exec()
    shell.workspace.jobs.close()
    return status


class _OpenedInFinder(QObject):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.files_dropped.emit([Path(event.file())])
        return False


def share_interpreter(application: QApplication) -> QTimer:
    """Keep workers from holding up the GUI thread, or destroying its objects."""
    # Painting takes the interpreter's lock thousands of times, and waits this long for each.
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.disable()
    gc.freeze()
    timer = QTimer(application, interval=_COLLECT_MILLISECONDS)
    timer.timeout.connect(_collect_cycles)
    timer.start()
    return timer


def _collect_cycles() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), (700, 10, 10), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else int(due[1]))
