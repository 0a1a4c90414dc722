"""Exporting a table as CSV."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from svm_desktop.analysis.calibrating import likelier_notes
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.writing import write_csv
from svm_desktop.export import tables
from svm_desktop.export.outcome import Written, convergence_notes
from svm_desktop.export.predictions import probability_columns
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import evaluate
from svm_desktop.views.exporting.exporter import Exporter, with_probabilities
from svm_desktop.views.exporting.known import known_evaluation
from svm_desktop.views.exporting.table_dialog import TABLES, TableDialog
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.probabilities import NOTE

MakeTable = Callable[[Progress], pd.DataFrame]


def export_table(exporter: Exporter) -> None:
    shell, no_model = exporter.shell, exporter.why_no_fit()
    project, selection = shell.workspace.project, shell.workspace.selection
    fit = shell.trainer.current
    dialog = TableDialog(shell.window, project, len(selection), no_model.text if no_model else "")
    accepted = dialog.exec()
    kind, form, ids = dialog.kind.value, dialog.form.value, selection if dialog.rows.value else None
    dialog.deleteLater()
    path = exporter.destination("CSV table", f"{TABLES[kind][0].lower()}.csv") if accepted else None
    if path is None:
        return
    make = _of_the_model(shell, fit, kind, ids) if fit and kind != "data" else None
    notes = tuple(convergence_notes(fit.model)) if fit and make else ()

    def work(progress: Progress) -> Written:
        table = make(progress.part(0, 0.5)) if make else tables.data_table(project, ids)
        write_csv(table, path, form, progress.part(0.5, 1))
        return Written((path,), notes)

    exporter.run(work)


def _of_the_model(shell: Shell, fit: Fit, kind: str, ids: Ints | None) -> MakeTable:
    """What the window holds is read here; the function returned may then run on any thread."""
    known = known_evaluation(shell, fit)
    if kind == "scores":
        return lambda progress: tables.score_table(known or evaluate(fit, progress))
    if kind == "held_out":
        return lambda progress: tables.held_out_table(known or evaluate(fit, progress), ids)
    # A support vector is described by a machine that it supports, whichever the canvas shows.
    rows = fit.rows if kind == "support" and fit.rows else shell.canvas.results_of(fit)
    columns = {column.title: column.values for column in shell.columns.of(fit, rows)}

    def make(progress: Progress) -> pd.DataFrame:
        model = with_probabilities(fit, progress.part(0, 0.8)).model
        if model.calibration is not None:
            shares = model.probabilities(fit.x, progress.part(0.8, 1))
            columns.update(probability_columns(model.classes, shares))
            columns[NOTE] = likelier_notes(model, rows.predicted, shares)
        table = tables.support_table if kind == "support" else tables.results_table
        return table(fit, columns, ids)

    return make
