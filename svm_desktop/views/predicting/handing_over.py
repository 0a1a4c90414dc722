"""Predictions to a CSV file or to the clipboard."""

from __future__ import annotations

from pathlib import Path

import pandas as pd
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from svm_desktop.analysis.prediction import predict_rows
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted
from svm_desktop.data.writing import clipboard_text, write_csv
from svm_desktop.export.outcome import Written, convergence_notes
from svm_desktop.export.predictions import prediction_table
from svm_desktop.views.exporting.exporter import Exporter, with_probabilities
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.question import ask
from svm_desktop.workspace.predicting import Predictor


class HandingOver(QObject):
    def __init__(self, shell: Shell, predictor: Predictor) -> None:
        super().__init__(shell.window)
        self._shell, self._predictor = shell, predictor
        self._copier = shell.workspace.jobs.slot()
        self._copier.done.connect(self._copied)

    def export(self) -> None:
        exporter, predictor = self._shell.feature(Exporter), self._predictor
        batch, fit, shown = predictor.batch, self._shell.trainer.current, predictor.prediction
        if batch is None or fit is None or shown is None:
            return
        path = exporter.destination("Predictions", "predictions.csv")
        if path is None or not self._may_replace(path, batch.path):
            return

        def work(progress: Progress) -> Written:
            model, prediction = with_probabilities(fit, progress.part(0, 0.4)).model, shown
            if model.calibration is not shown.model.calibration:
                prediction = predict_rows(model, batch.table, None, progress.part(0.4, 0.7))
            table = prediction_table(prediction, flags=True)
            write_csv(table, path, batch.form, progress.part(0.7, 1))
            return Written((path,), tuple(convergence_notes(model)))

        exporter.run(work)

    def copy(self, rows: pd.DataFrame) -> None:
        if len(rows) and (batch := self._predictor.batch) is not None:
            decimal = batch.form.decimal
            self._copier.start(lambda _: (len(rows), clipboard_text(rows, decimal)), "Copying")

    def _copied(self, answer: tuple[int, str]) -> None:
        QApplication.clipboard().setText(answer[1])
        self._shell.notices.say(f"Copied {counted(answer[0], 'row')}.")

    def _may_replace(self, path: Path, source: Path | None) -> bool:
        if not (source and source.exists() and path.exists() and path.samefile(source)):
            return True
        question = f"“{path.name}” is the file that these rows came from. Replace it?"
        return ask(self._shell.window, question, risky="Replace") is not None
