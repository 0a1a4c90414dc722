"""A long table of results, which can be sorted and exported."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QPushButton

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.data.writing import write_csv
from svm_desktop.export.outcome import ExportResult
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.table_view import ModelIndex, TableView
from svm_desktop.views.widgets.text import tooltip

_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole


class _FrameModel(QAbstractTableModel):
    """The index of `frame` holds each row's place before it was sorted."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        super().__init__()
        self.frame, self._meanings = pd.DataFrame(), meanings

    def set_frame(self, frame: pd.DataFrame) -> None:
        self.beginResetModel()
        self.frame = frame
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.frame)

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else self.frame.shape[1]

    def data(self, index: ModelIndex, role: int = _ROLE.DisplayRole) -> Any:
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        value = self.frame.iat[index.row(), index.column()]
        text = typeset_number(value) if isinstance(value, float) else str(value)
        text = "–" if pd.isna(value) else text
        return text if role == _ROLE.DisplayRole else tooltip(text)

    def headerData(self, at: int, side: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if side == Qt.Orientation.Vertical or at >= self.frame.shape[1]:
            return None
        title = self.frame.columns[at]
        answers: dict[int, str] = {
            _ROLE.DisplayRole: title,
            _ROLE.ToolTipRole: tooltip(self._meanings.get(title, "")),
        }
        return answers.get(role)


class ResultTable(TableView):
    """`meanings` gives the tooltip of each column's title."""

    def __init__(self, name: str, tip: str, meanings: Mapping[str, str]) -> None:
        model = _FrameModel(meanings)
        super().__init__(name, model)
        model.setParent(self)
        self.frame, self._model = model.frame, model
        self.setToolTip(tooltip(tip))
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.sortIndicatorChanged.connect(self._sort)

    def show_frame(self, frame: pd.DataFrame) -> None:
        if frame is not self.frame:
            self.frame = frame
            self._sort()

    def chosen_places(self) -> Ints:
        """The selected rows' places in `frame`."""
        return np.asarray(self._model.frame.index)[self.chosen_rows()]

    def export_button(self, shell: Shell, ending: str) -> QPushButton:
        """`ending` follows the data's name in the name of the file."""

        def export() -> None:
            exporter, frame = shell.feature(Exporter), self._model.frame
            form = shell.workspace.project.source.form
            if form.separator not in ",;":  # A spreadsheet would not split a CSV file at tabs.
                form = replace(form, separator=";" if form.decimal == "," else ",")
            if (path := exporter.destination("CSV table", ending)) is None:
                return

            def write(progress: Progress) -> ExportResult:
                write_csv(frame, path, form, progress)
                return ExportResult((path,))

            exporter.run(write)

        return push_button("Export the table…", "Save this table as a CSV file.", export)

    def _sort(self) -> None:
        header, frame = self.horizontalHeader(), self.frame
        if 0 <= (at := header.sortIndicatorSection()) < frame.shape[1]:
            ascending = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            frame = frame.sort_values(frame.columns[at], ascending=ascending, kind="stable")
        self._model.set_frame(frame)
