"""Rows to the clipboard, as a spreadsheet takes them."""

from __future__ import annotations

import pandas as pd
from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from svm_desktop.contracts.wording import counted
from svm_desktop.data.writing import clipboard_text
from svm_desktop.views.shell.notices import Notices
from svm_desktop.workspace.jobs import Jobs


class RowCopier(QObject):
    def __init__(self, jobs: Jobs, notices: Notices) -> None:
        super().__init__(notices)
        self._slot, self._notices = jobs.slot(done=self._set_clipboard), notices

    def copy(self, rows: pd.DataFrame, decimal: str) -> None:
        self._slot.start(lambda _: (len(rows), clipboard_text(rows, decimal)), "Copying")

    def _set_clipboard(self, answer: tuple[int, str]) -> None:
        count, text = answer
        QGuiApplication.clipboard().setText(text)
        self._notices.show_message(f"Copied {counted(count, 'row')}.")
