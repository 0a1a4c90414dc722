"""A batch's predictions: their scores, a filter and the table."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.prediction import Prediction
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.column_format import ColumnFormat
from svm_desktop.contracts.wording import (
    counted,
    format_proportion,
    format_value,
    typeset_number,
    with_minus_signs,
)
from svm_desktop.data.labels import NO_LABEL
from svm_desktop.export.predictions import prediction_table
from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import score_text
from svm_desktop.results.row_labels import normal_colour
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.table_view import LONGEST_TEXT, ModelIndex, TableView
from svm_desktop.views.widgets.text import ALIGN_LEFT, ALIGN_RIGHT, emphasise, plain_label, tooltip

_CLASSES_COUNTED = 6
_FLAG_LETTERS = 45
_Role = Qt.ItemDataRole


class _CopyingTableView(TableView):
    copy_requested = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_requested.emit()  # Qt would copy one cell.
        else:
            super().keyPressEvent(event)


class PredictionsView(QWidget):
    selection_changed = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.rows = PredictionsModel(appearance)
        self.table_view = _CopyingTableView("Predictions", self.rows)
        self.headline, self.scores = plain_label(wrap=True), plain_label(wrap=True)
        self.filter = ComboBox("Show", "Which of the new rows the table lists.")
        self.filter.fit_to_contents()
        self._filters: dict[str, Bools] = {}
        emphasise(self.headline)
        bar = hbox(self.headline, self.filter, grow=self.headline)
        vbox(bar, self.scores, self.table_view, parent=self, grow=self.table_view)
        self.filter.chosen.connect(self._arrange)
        self.table_view.horizontalHeader().sortIndicatorChanged.connect(self._arrange)
        self.table_view.selectionModel().selectionChanged.connect(self.selection_changed)

    @property
    def selection(self) -> Ints:
        """Rows of the batch, in its own order."""
        return np.sort(self.rows.order[self.table_view.chosen_rows()])

    def selected_frame(self) -> pd.DataFrame:
        return self.rows.frame.iloc[self.selection]

    def show_prediction(self, name: str, prediction: Prediction, fit: Fit) -> None:
        self.rows.show_prediction(prediction, fit)
        self.headline.setText(f"{name}: {_overview(prediction)}")
        scores = " · ".join(
            _unbroken(METRICS[metric].title, score_text(fit.project, metric, value))
            for metric, value in prediction.scores.items()
        )
        known = "a measured value" if fit.project.has_numeric_target else "a label"
        self.scores.setText(
            f"On {counted(prediction.labelled.sum(), 'row')} with {known}: {scores}"
        )
        self.scores.setVisible(bool(scores))
        self._list_filters(prediction)
        header = self.table_view.horizontalHeader()
        header.setSortIndicator(self.rows.ranking_column, Qt.SortOrder.AscendingOrder)
        self._arrange()
        self.table_view.fit_columns()
        if prediction.flags:
            column = self.rows.column_order.index(self.rows.frame.shape[1] - 1)
            measure = self.fontMetrics().horizontalAdvance
            width = max(measure(flag.texts[0][:_FLAG_LETTERS]) for flag in prediction.flags)
            self.table_view.setColumnWidth(column, width + 16)

    def go_to(self, row: int) -> None:
        if row not in self.rows.order:
            self.filter.set_value("All rows")
            self._arrange()
        self.table_view.selectRow(int(np.flatnonzero(self.rows.order == row)[0]))

    def _list_filters(self, prediction: Prediction) -> None:
        filters = {
            "All rows": np.full(len(prediction.table), True),
            "Unusual": prediction.unusual,
            "Uncertain": prediction.uncertain,
            "Flagged": prediction.flag_texts != "",
            "Misclassified": prediction.wrong,
            "Inside the margin": prediction.lead < 1,
        }
        self._filters = {title: rows for title, rows in filters.items() if rows.any()}
        self.filter.set_options((t, f"{t} ({rows.sum():,})") for t, rows in self._filters.items())
        self.filter.setCurrentIndex(0)
        self.filter.setVisible(len(self._filters) > 1)

    def _arrange(self, *_: object) -> None:
        header = self.table_view.horizontalHeader()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        kept = self._filters[self.filter.value]
        self.rows.arrange(kept, header.sortIndicatorSection(), descending)
        self.selection_changed.emit()


def _overview(prediction: Prediction) -> str:
    predicted, rows = prediction.predicted, counted(len(prediction.table), "row")
    if prediction.model.task.is_numeric:
        ends = dict.fromkeys(map(typeset_number, (predicted.min(), predicted.max())))
        return f"{rows}, predicted as {' to '.join(ends)}"
    if not len(prediction.model.classes):
        return f"{prediction.unusual.sum():,} of {rows} unusual"
    counts = np.bincount(predicted)
    found = np.flatnonzero(counts)
    doubt = f"; {count:,} of them uncertain" if (count := prediction.uncertain.sum()) else ""
    if len(found) > _CLASSES_COUNTED:
        return f"{rows} predicted, in {len(found)} classes{doubt}"
    classes = prediction.model.classes
    parts = [f"{counts[code]:,} as “{format_value(classes[code])}”" for code in found]
    return f"predicted {', '.join(parts)}{doubt}"


def _colours(prediction: Prediction, fit: Fit) -> Ints | None:
    """As on the canvas. A number has none."""
    if len(prediction.model.classes):
        return fit.class_colours[prediction.predicted]
    if prediction.model.task.is_numeric:
        return None
    return np.where(prediction.unusual, NO_LABEL, normal_colour(fit.project) or 0)


def _unbroken(*words: str) -> str:
    return " ".join(words).replace(" ", "\N{NO-BREAK SPACE}")


class PredictionsModel(QAbstractTableModel):
    """`frame` is the table as exported. `column_order` and `order` index its columns and rows."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.frame = pd.DataFrame()
        self.column_order: list[int] = []
        self.order: Ints = np.empty(0, dtype=np.intp)
        self._appearance = appearance
        self._own_count = 0
        self._values: dict[int, np.ndarray] = {}
        self.ranking_column = -1
        self._colours: Ints | None = None
        self._formats: dict[int, Callable[[float], str]] = {}
        self._has_classes = False
        self._class_columns = range(0)
        self._sorted_column = -1
        self._wrong: Bools = np.empty(0, dtype=bool)

    def show_prediction(self, prediction: Prediction, fit: Fit) -> None:
        self.beginResetModel()
        self.frame, self._values = prediction_table(prediction, flags=True), {}
        self._own_count = own = prediction.table.shape[1]
        self._colours, self._wrong = _colours(prediction, fit), prediction.wrong
        self._formats, self._has_classes = {}, bool(len(prediction.model.classes))
        predicted, *shares, flags = range(own, self.frame.shape[1])
        label = np.flatnonzero(prediction.table.columns == fit.project.roles.label).tolist()
        # Flags go before the probabilities of many classes, which would push them out of view.
        early = 2 * (prediction.model.rule.limits is not None)  # The confidence's columns.
        early = early if len(shares) > early + 3 else len(shares)
        added = [*shares[:early], flags, *shares[early:]]
        added = added if prediction.flags else shares
        others = [at for at in range(own) if at not in label]
        self.column_order = [predicted, *label, *added, *others]
        self._class_columns = range(0 if self._colours is None else 1 + len(label))
        # A detector's rows start in the order of f, with the most unusual first.
        self.ranking_column = (
            self.column_order.index(shares[0]) if "f" in prediction.figures else -1
        )
        self.order = np.arange(len(self.frame))
        self.endResetModel()

    def arrange(self, kept: Bools, column: int, descending: bool) -> None:
        """List only the kept rows, sorted by a column or, for -1, as they came."""
        rows = np.flatnonzero(kept)
        if 0 <= column < len(self.column_order):
            cells = pd.Series(self.values(column)[rows])
            rows = rows[cells.sort_values(ascending=not descending, kind="stable").index]
        self.beginResetModel()
        self.order, self._sorted_column = rows, column
        self.endResetModel()

    def title(self, column: int) -> str:
        return self.frame.columns[self.column_order[column]]

    def values(self, column: int) -> np.ndarray:
        if column not in self._values:
            self._values[column] = np.asarray(self.frame.iloc[:, self.column_order[column]])
        return self._values[column]

    def text(self, row: int, column: int) -> str:
        value = self.values(column)[self.order[row]]
        if pd.isna(value):
            return ""
        if column not in self._formats:
            self._formats[column] = self._format(column)
        return self._formats[column](value)

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.column_order)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        theme = self._appearance.theme
        if orientation == Qt.Orientation.Vertical:
            if role == LONGEST_TEXT:
                return str(self.order.max(initial=0) + 1)
            return str(self.order[section] + 1) if role == _Role.DisplayRole else None
        if role == _Role.ForegroundRole and self._is_added(section):
            return mix(theme.text, theme.accent, 0.8)
        if role == _Role.TextAlignmentRole and section != self._sorted_column:
            return self._alignment(section)  # A sorted column's arrow stands at the right.
        return self.title(section) if role == _Role.DisplayRole else None

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> Any:
        row, column, theme = self.order[index.row()], index.column(), self._appearance.theme
        if role == _Role.DisplayRole:
            return self.text(index.row(), column)
        if role == _Role.ToolTipRole:
            return tooltip(self.text(index.row(), column))
        if role == _Role.TextAlignmentRole:
            return self._alignment(column)
        if role == _Role.DecorationRole and not column and self._colours is not None:
            return class_icon(int(self._colours[row]))
        if role == _Role.ForegroundRole and not column and self._wrong[row]:
            return mix(theme.base, theme.danger, 1)
        if role == _Role.ForegroundRole and self.column_order[column] == self.frame.shape[1] - 1:
            return mix(theme.base, theme.warning, 1)
        return None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return ALIGN_RIGHT if self._holds_numbers(column) else ALIGN_LEFT

    def _holds_numbers(self, column: int) -> bool:
        """A class that is a number is none."""
        return self.values(column).dtype.kind in "iuf" and column not in self._class_columns

    def _format(self, column: int) -> Callable[[float], str]:
        values, computed = self.values(column), self._is_added(column)
        if not self._holds_numbers(column):
            return format_value
        if values.dtype.kind != "f":
            return lambda whole: with_minus_signs(str(whole))
        if computed and self._has_classes:
            return format_proportion
        return ColumnFormat.of(values, computed).text

    def _is_added(self, column: int) -> bool:
        return self.column_order[column] >= self._own_count
