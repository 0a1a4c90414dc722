"""The table of new rows, with what the model says of each in front."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from svm_desktop.analysis.prediction import Prediction
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.wording import format_value
from svm_desktop.export.predictions import prediction_table
from svm_desktop.results.fit import Fit
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.text import tooltip

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ResultsModel(QAbstractTableModel):
    """`frame` is the table as exported. `places` are its columns, and `order` its rows, in view."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.frame = pd.DataFrame()
        self.places: list[int] = []
        self.order: Ints = np.empty(0, dtype=np.intp)
        self._appearance = appearance
        self._own_count = 0
        self._values: dict[int, np.ndarray] = {}
        self._colours = self.order
        self._wrong: Bools = np.empty(0, dtype=bool)

    def show_prediction(self, prediction: Prediction, fit: Fit) -> None:
        self.beginResetModel()
        self.frame, self._values = prediction_table(prediction, flags=True), {}
        self._own_count = own = prediction.table.shape[1]
        self._colours, self._wrong = fit.class_colours[prediction.codes], prediction.wrong
        predicted, *shares, flags = range(own, self.frame.shape[1])
        label = np.flatnonzero(prediction.table.columns == fit.project.roles.label).tolist()
        # Flags go before the probabilities of many classes, which would push them out of view.
        added = [*shares, flags] if len(shares) <= 3 else [flags, *shares]
        added = added if prediction.flags else shares
        self.places = [predicted, *label, *added, *(at for at in range(own) if at not in label)]
        self.order = np.arange(len(self.frame))
        self.endResetModel()

    def arrange(self, kept: Bools, column: int, descending: bool) -> None:
        """List only the kept rows, sorted by a column or, for -1, as they came."""
        rows = np.flatnonzero(kept)
        if 0 <= column < len(self.places):
            cells = pd.Series(self.values(column)[rows])
            rows = rows[cells.sort_values(ascending=not descending, kind="stable").index]
        self.beginResetModel()
        self.order = rows
        self.endResetModel()

    def title(self, column: int) -> str:
        return self.frame.columns[self.places[column]]

    def values(self, column: int) -> np.ndarray:
        if column not in self._values:
            self._values[column] = np.asarray(self.frame.iloc[:, self.places[column]])
        return self._values[column]

    def text(self, row: int, column: int) -> str:
        value = self.values(column)[self.order[row]]
        if pd.isna(value):
            return ""
        is_share = column and self._is_added(column) and isinstance(value, float)
        return f"{value:.3f}" if is_share else format_value(value)

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.places)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        theme = self._appearance.theme
        if orientation == Qt.Orientation.Vertical:
            return str(self.order[section] + 1) if role == _Role.DisplayRole else None
        if role == _Role.ForegroundRole and self._is_added(section):
            return mix(theme.ink, theme.accent, 0.8)
        return self.title(section) if role == _Role.DisplayRole else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        row, column, theme = self.order[index.row()], index.column(), self._appearance.theme
        if role == _Role.DisplayRole:
            return self.text(index.row(), column)
        if role == _Role.ToolTipRole:
            return tooltip(self.text(index.row(), column))
        if role == _Role.TextAlignmentRole:
            return _RIGHT if column and self.values(column).dtype.kind in "iuf" else None
        if role == _Role.DecorationRole and not column:
            return class_icon(int(self._colours[row]))
        if role == _Role.ForegroundRole and not column and self._wrong[row]:
            return mix(theme.paper, theme.danger, 1)
        if role == _Role.ForegroundRole and self.places[column] == self.frame.shape[1] - 1:
            return mix(theme.paper, theme.warning, 1)
        return None

    def _is_added(self, column: int) -> bool:
        return self.places[column] >= self._own_count
