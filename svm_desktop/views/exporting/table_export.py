"""Exporting a table as CSV, with a dialog that chooses the table, its rows and its separator."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from svm_desktop.analysis.calibrating import likelier_notes
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted
from svm_desktop.data.reading import TextForm
from svm_desktop.data.writing import write_csv
from svm_desktop.export import tables
from svm_desktop.export.outcome import ExportResult, convergence_notes
from svm_desktop.export.predictions import probability_columns
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation
from svm_desktop.results.table_checks import data_advice, with_leaks
from svm_desktop.views.shell.exporter import Exporter, evaluator, with_probabilities
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import export_buttons
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.probabilities import NOTE

MakeTable = Callable[[Progress], pd.DataFrame]
TABLES = {
    "predictions": (
        "Predictions",
        "Your columns, then each row's {results}.",
    ),
    "data": ("Data", "Your columns alone, with your edits."),
    "support": ("Support vectors", "The rows that the model rests on, with their coefficients."),
    "held_out": (
        "Held-out predictions",
        "Each row as predicted by a model that did not train on it, with its fold, its decision "
        "value and, if they are switched on, its probabilities.",
    ),
    "scores": ("Scores", "Held-out scores, overall and for any classes."),
}
_RESULTS = {
    "classification": "predicted class, f, α, ξ, role and any probabilities",
    "regression": "predicted number, residual, β, ξ and role",
    "novelty": "verdict, rank from the most unusual, f, α and role",
}
_FORMS = {
    TextForm(",", "."): "Commas:  1.5,2.5",
    TextForm(";", ","): "Semicolons:  1,5;2,5",
    TextForm(";", "."): "Semicolons:  1.5;2.5",
    TextForm("\t", "."): "Tabs:  1.5 ⇥ 2.5",
    TextForm("\t", ","): "Tabs:  1,5 ⇥ 2,5",
}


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

    def work(progress: Progress) -> ExportResult:
        table = make(progress.part(0, 0.5)) if make else tables.data_table(project, ids)
        write_csv(table, path, form, progress.part(0.5, 1))
        return ExportResult((path,), notes)

    exporter.run(work)


def _of_the_model(shell: Shell, fit: Fit, kind: str, ids: Ints | None) -> MakeTable:
    """What the window holds is read here; the function returned may then run on any thread."""
    evaluate = evaluator(shell, fit)
    if kind == "scores":
        return lambda progress: tables.score_table(_checked(evaluate, progress))
    if kind == "held_out":
        return lambda progress: tables.held_out_table(
            evaluate(progress.part(0, 0.5)), ids, progress.part(0.5, 1)
        )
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


def _checked(evaluate: Callable[[Progress], Evaluation], progress: Progress) -> Evaluation:
    evaluation = evaluate(progress.part(0, 0.8))
    return with_leaks(evaluation, data_advice(evaluation, progress.part(0.8, 1)))


class TableDialog(QDialog):
    """`no_model` says why only the data can be exported, if so."""

    def __init__(self, parent: QWidget, project: Project, selected: int, no_model: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a table")
        self._has_test_file, self._selected, self._no_model = bool(project.test), selected, no_model
        self._results = _RESULTS[project.settings.task]
        kinds = [(name, TABLES[name][0]) for name in (["data"] if no_model else TABLES)]
        own = project.source.form
        forms = {own: _FORMS.get(own, f"As the data came in:  1{own.decimal}5{own.separator}2")}
        rows = [(False, "All rows"), (True, f"The {counted(selected, 'selected row')}")]
        self.kind = ComboBox("Table", "What the file will hold.", kinds, letters=28)
        self.rows = ComboBox(
            "Rows", "Select rows first to export only those.", rows[: 1 + bool(selected)]
        )
        self.form = ComboBox(
            "Separator",
            "The separator and decimal mark. The first choice is the one that the data came in.",
            (forms | _FORMS).items(),
        )
        self._about = plain_label(muted=True, wrap=True)
        self._about.setMinimumHeight(3 * self.fontMetrics().height())
        layout = QFormLayout(self)
        layout.addRow("&Table", self.kind)
        layout.addRow("", self._about)
        layout.addRow("&Rows", self.rows)
        layout.addRow("&Separator", self.form)
        layout.addRow(export_buttons(self))
        self.kind.chosen.connect(self._follow_kind)
        self._follow_kind()

    def _follow_kind(self) -> None:
        kind = self.kind.value
        self._about.setText(f"{TABLES[kind][1].format(results=self._results)} {self._no_model}")
        of_the_table = kind != "scores" and not (kind == "held_out" and self._has_test_file)
        self.rows.setEnabled(of_the_table and self._selected > 0)
        if not of_the_table:
            self.rows.set_value(False)
