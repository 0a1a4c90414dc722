"""Keeps new rows predicted by the current model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.prediction import Prediction
from svm_desktop.contracts.arrays import Bools
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.lookalikes import merge_labels
from svm_desktop.data.reading import TextForm
from svm_desktop.project import final_test
from svm_desktop.results.fit import Fit
from svm_desktop.results.new_rows import NewRows, new_rows
from svm_desktop.results.overlap import Overlap, find_overlap
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Batch:
    """New rows. For scoring, `merges` respells their labels and `unscored` hides some.

    The table stays as it came.
    """

    name: str
    table: pd.DataFrame
    form: TextForm
    path: Path | None = None
    notes: tuple[str, ...] = ()
    merges: Mapping[str, str] = field(default_factory=dict)
    unscored: Bools | None = None

    def labels(self, rows: NewRows) -> pd.Series | None:
        if (given := rows.labels) is None:
            return None
        labels = merge_labels(given, self.merges)
        return labels if self.unscored is None else labels.astype(object).mask(self.unscored)

    def merged(self, merges: Mapping[str, str]) -> Batch:
        return replace(self, merges={**self.merges, **merges})

    def not_scoring(self, rows: Bools) -> Batch:
        return replace(self, unscored=rows if self.unscored is None else self.unscored | rows)


class Predictor(QObject):
    """`prediction` is of `batch` by the model of `fit`, the current one, or else None.

    `rows` are the batch's after the column edits. `overlap` follows, where the batch has labels.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        super().__init__(workspace)
        self.batch: Batch | None = None
        self.fit: Fit | None = None
        self.prediction: Prediction | None = None
        self.rows: NewRows | None = None
        self.problem: SvmError | None = None
        self._trainer = trainer
        self._model: Model | None = None
        self._logged: Batch | None = None
        self._workspace = workspace
        self._slot = workspace.jobs.slot(
            done=self._take, failed=self._fail, stopped=self._note_stop
        )
        self.overlap = BackgroundResult[Overlap | None](workspace, "Checking for training rows")
        self.overlap.changed.connect(self.changed)
        trainer.changed.connect(self._follow)

    def predict(self, batch: Batch | None) -> None:
        """None clears the prediction."""
        self.batch, self.rows, self.prediction, self.problem = batch, None, None, None
        fit = self.fit = self._trainer.current
        self._model = None if fit is None else fit.model
        self._slot.cancel()
        self.overlap.suspend()
        if batch is not None and fit is not None:

            def work(progress: Progress) -> tuple[NewRows, Prediction]:
                rows = new_rows(fit.project, batch.table)
                return rows, rows.predicted(fit.model, batch.labels(rows), progress, fit.dataset)

            self._slot.start(work, "Predicting")
        self.changed.emit()

    def _follow(self) -> None:
        if self.batch is None:
            return
        fit = self._trainer.current
        if (fit and fit.model) is not self._model:
            self.predict(self.batch)

    def _take(self, found: tuple[NewRows, Prediction]) -> None:
        self.rows, self.prediction = found
        fit, batch, table = self.fit, self.batch, self.rows.edited
        labels = batch and batch.labels(self.rows)
        # A detector's count of unusual rows is a score, even where there is no label.
        if fit and batch and (labels is not None or not fit.project.needs_label):
            work = partial(find_overlap, fit.project, fit.dataset, table, labels)
            self.overlap.request((fit.dataset, batch), work)
            if batch is not self._logged and final_test.is_revealed_by(fit.project, table):
                self._logged = batch
                self._workspace.log_opening()
        self.changed.emit()

    def _fail(self, problem: SvmError) -> None:
        self.problem = problem
        self.changed.emit()

    def _note_stop(self) -> None:
        self._fail(SvmError("Predicting was cancelled; open or paste the rows again to go on."))
