"""Predictions to a CSV file."""

from __future__ import annotations

from svm_desktop.analysis.prediction import predict_rows
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.writing import write_csv
from svm_desktop.export.outcome import Written, convergence_notes
from svm_desktop.export.predictions import prediction_table
from svm_desktop.views.exporting.exporter import Exporter, with_probabilities
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.predicting import Predictor


def export_predictions(shell: Shell, predictor: Predictor) -> None:
    exporter = shell.feature(Exporter)
    batch, fit, shown = predictor.batch, shell.trainer.current, predictor.prediction
    if batch is None or fit is None or shown is None:
        return
    path = exporter.destination("Predictions", "predictions.csv", also_from=batch.path)
    if path is None:
        return

    def work(progress: Progress) -> Written:
        model, prediction = with_probabilities(fit, progress.part(0, 0.4)).model, shown
        if model.calibration is not shown.model.calibration:
            prediction = predict_rows(model, batch.table, None, progress.part(0.4, 0.7))
        table = prediction_table(prediction, flags=True)
        write_csv(table, path, batch.form, progress.part(0.7, 1))
        return Written((path,), tuple(convergence_notes(model)))

    exporter.run(work)
