"""Asking for a file, starting in the folder that was used last."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|\x00-\x1f]+')


class FileDialogs:
    """Filters read like "Tables (*.csv *.tsv)"."""

    def __init__(self, window: QWidget, preferences: QSettings) -> None:
        self._window = window
        self._preferences = preferences

    def to_open(self, title: str, filters: Sequence[str]) -> Path | None:
        dialog = self._dialog(title, filters)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        return self._answer(dialog)

    def to_save(self, title: str, filters: Sequence[str], name: str) -> Path | None:
        """The dialog adds the chosen filter's suffix and asks before it replaces a file."""
        dialog = self._dialog(title, filters)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.filterSelected.connect(
            lambda chosen: dialog.setDefaultSuffix(
                chosen.partition("*.")[2].split(")")[0].split(" ")[0]
            )
        )
        dialog.selectFile(_NOT_IN_FILE_NAMES.sub("", name))
        return self._answer(dialog)

    def _dialog(self, title: str, filters: Sequence[str]) -> QFileDialog:
        folder = str(self._preferences.value("folder", ""))
        return QFileDialog(self._window, title, folder, ";;".join(filters))

    def _answer(self, dialog: QFileDialog) -> Path | None:
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        if path is not None:
            self._preferences.setValue("folder", str(path.parent))
        return path
