"""A batch's predictions: their scores, a filter and the table."""

from __future__ import annotations

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svm_desktop.analysis.prediction import Prediction
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.results.fit import Fit
from svm_desktop.views.predicting.results_table import ResultsModel
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.choice import Choice
from svm_desktop.views.widgets.grid import Grid
from svm_desktop.views.widgets.text import emphasise, plain_label

_CLASSES_COUNTED = 6
_FLAG_LETTERS = 45


class _CopyingGrid(Grid):
    copy_asked = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_asked.emit()  # Qt would copy one cell.
        else:
            super().keyPressEvent(event)


class Results(QWidget):
    selection_changed = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.rows = ResultsModel(appearance)
        self.grid = _CopyingGrid("Predictions", self.rows)
        self.headline, self.scores = plain_label(wrap=True), plain_label(wrap=True)
        self.filter = Choice("Show", "Which of the new rows the table lists.", letters=20)
        self._filters: dict[str, Bools] = {}
        emphasise(self.headline)
        bar = QHBoxLayout()
        bar.addWidget(self.headline, 1)
        bar.addWidget(self.filter)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(bar)
        layout.addWidget(self.scores)
        layout.addWidget(self.grid, 1)
        self.filter.chosen.connect(self._arrange)
        self.grid.horizontalHeader().sortIndicatorChanged.connect(self._arrange)
        self.grid.selectionModel().selectionChanged.connect(self.selection_changed)

    @property
    def selection(self) -> Ints:
        """Places in the batch, in its own order."""
        return np.sort(self.rows.order[self.grid.chosen_rows()])

    def selected_frame(self) -> pd.DataFrame:
        return self.rows.frame.iloc[self.selection]

    def show_prediction(self, name: str, prediction: Prediction, fit: Fit) -> None:
        self.rows.show_prediction(prediction, fit)
        self.headline.setText(f"{name}: {_class_counts(prediction)}")
        scores = " · ".join(map(_unbroken, prediction.score_texts().items()))
        self.scores.setText(f"On {counted(prediction.graded.sum(), 'row')} with a label: {scores}")
        self.scores.setVisible(bool(scores))
        self._offer_filters(prediction)
        self.grid.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._arrange()
        self.grid.fit_columns()
        if prediction.flags:
            column = self.rows.places.index(self.rows.frame.shape[1] - 1)
            measure = self.fontMetrics().horizontalAdvance
            width = max(measure(flag.texts[0][:_FLAG_LETTERS]) for flag in prediction.flags)
            self.grid.setColumnWidth(column, width + 16)

    def go_to(self, place: int) -> None:
        if place not in self.rows.order:
            self.filter.set_value("All rows")
            self._arrange()
        self.grid.selectRow(int(np.flatnonzero(self.rows.order == place)[0]))

    def _offer_filters(self, prediction: Prediction) -> None:
        filters = {
            "All rows": np.full(len(prediction.codes), True),
            "Flagged": prediction.flag_texts != "",
            "Misclassified": prediction.wrong,
            "Inside the margin": prediction.lead < 1,
        }
        self._filters = {title: rows for title, rows in filters.items() if rows.any()}
        self.filter.set_options((t, f"{t} ({rows.sum():,})") for t, rows in self._filters.items())
        self.filter.setCurrentIndex(0)

    def _arrange(self, *_: object) -> None:
        header = self.grid.horizontalHeader()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        kept = self._filters[self.filter.value]
        self.rows.arrange(kept, header.sortIndicatorSection(), descending)
        self.selection_changed.emit()


def _class_counts(prediction: Prediction) -> str:
    counts = np.bincount(prediction.codes)
    found = np.flatnonzero(counts)
    if len(found) > _CLASSES_COUNTED:
        return f"{len(prediction.codes):,} rows predicted, in {len(found)} classes"
    classes = prediction.model.classes
    parts = [f"{counts[code]:,} as “{format_value(classes[code])}”" for code in found]
    return f"predicted {', '.join(parts)}"


def _unbroken(words: tuple[str, str]) -> str:
    return " ".join(words).replace(" ", "\N{NO-BREAK SPACE}")
