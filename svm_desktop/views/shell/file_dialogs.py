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
        return next(iter(self._answer(dialog)), None)

    def to_open_many(self, title: str, filters: Sequence[str]) -> list[Path]:
        dialog = self._dialog(title, filters)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        return self._answer(dialog)

    def folder_to_open(self, title: str) -> Path | None:
        dialog = self._dialog(title, ())
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        return next(iter(self._answer(dialog)), None)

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
        return next(iter(self._answer(dialog)), None)

    def _dialog(self, title: str, filters: Sequence[str]) -> QFileDialog:
        folder = str(self._preferences.value("folder", ""))
        return QFileDialog(self._window, title, folder, ";;".join(filters))

    def _answer(self, dialog: QFileDialog) -> list[Path]:
        paths = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
        dialog.deleteLater()
        if paths:
            self._preferences.setValue("folder", str(paths[0].parent))
        return paths
