"""Holding the window, but not freezing it, until a save is on the disk."""

from __future__ import annotations

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from svm_desktop.workspace.saving import Saver

_NOTICEABLE_MS = 300


def wait_for_save(parent: QWidget, saver: Saver) -> None:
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
