"""The Predict commands, and keeping their page and the canvas in step with the predictions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction

from svm_desktop.analysis.calibrating import calibration_notes
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.prediction import Prediction
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data import lookalikes
from svm_desktop.data.reading import Imported, TableSource
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.data.writing import write_csv
from svm_desktop.export.outcome import ExportResult, convergence_notes
from svm_desktop.export.predictions import prediction_table
from svm_desktop.results.fit import Fit
from svm_desktop.results.new_rows import input_summary, new_rows
from svm_desktop.views.evaluate.why.row_view import ChosenRow, RowView
from svm_desktop.views.importing.table_reader import paste_batch, read_batch
from svm_desktop.views.predicting.overlay import PredictionOverlay
from svm_desktop.views.predicting.page import PredictPage
from svm_desktop.views.shell.exporter import Exporter, with_probabilities
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.pages import Page
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.deferred import Deferred
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.predictor import Batch, Predictor

_NAME = "predict"
_HINT = (
    "Give the model new rows: open or drop a file, paste rows from a spreadsheet, or type one."
    "\n\nColumns are matched by name. Rows that have a label are also scored."
)
_READING_NOTES_SHOWN = 2


class PredictController(QObject):
    """The rows last opened or pasted stay with their document. Off its page, nothing runs."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        self.predictor = Predictor(shell.workspace, shell.trainer)
        self.overlay = PredictionOverlay(shell.canvas)
        self._listed: Prediction | None = None
        self._asked: tuple[Dataset, Preparation] | None = None
        self._typing_problem: SvmError | None = None
        self._throttle = Throttle(self._refresh, self, 30)
        self.why = Deferred(lambda: RowView(shell, self._chosen_row))
        sources = self._add_commands()
        uses = [self.explaining, self.export]
        self.page = page = PredictPage(sources, uses, self.why, shell.appearance)
        tip = "The model's answers for new rows."
        shell.pages.add(Page(_NAME, "Predict", tip, 300, page, 0.53, parts=()))
        page.paste_requested.connect(self._paste)
        page.files_dropped.connect(self._read, Qt.ConnectionType.QueuedConnection)
        page.form.edited.connect(self._predict)
        page.results.selection_changed.connect(self._show_selection)
        page.results.table_view.copy_requested.connect(self._copy)
        self.overlay.picked.connect(self._pick)
        self.overlay.changed.connect(self._caption)
        self.predictor.changed.connect(self._throttle.request)
        shell.pages.changed.connect(self._predict)
        shell.trainer.changed.connect(self._follow_model)
        shell.workspace.opened.connect(self._reset_for_document)

    @property
    def _active(self) -> bool:
        return self._shell.pages.current.name == _NAME

    def _add_commands(self) -> list[QAction]:
        commands = self._shell.commands
        tip = "Give the model new rows: a file, pasted rows or one typed row."
        commands.add("Model", 400, "Pre&dict new rows", self._show, tip, shortcut="Ctrl+D")
        tip = "Predict every row of a table."
        opening = commands.action(
            "Open a file…", self._choose_file, tip, icon="folder-open-outline"
        )
        tip = "Predict rows copied from a spreadsheet."
        pasting = commands.action("Paste rows", self._paste, tip, icon="content-paste")
        tip = "Predict one row from values that you type."
        self.typing = commands.action("Type a row", self._switch_form, tip, icon="form-textbox")
        self.typing.setCheckable(True)
        tip = "What each feature contributes to the selected row's answer."
        self.explaining = commands.action("Why?", self._show_selection, tip, icon="chart-waterfall")
        self.explaining.setCheckable(True)
        tip = "Save the new rows with their predictions."
        export = partial(_export_predictions, self._shell, self.predictor)
        self.export = commands.action("Export CSV…", export, tip, icon="export")
        return [opening, pasting, self.typing]

    def _show(self) -> None:
        self._shell.pages.show(_NAME)
        self.page.setFocus()

    def _switch_form(self) -> None:
        self._predict()
        if self.typing.isChecked():
            self.page.show_part(self.page.form)
            next(iter(self.page.form.fields.values()), self.page).setFocus()

    def _choose_file(self) -> None:
        if paths := self._shell.dialogs.to_open_many("Rows to predict", ["All files (*)"]):
            self._read(paths)

    def _read(self, paths: list[Path]) -> None:
        read_batch(self._shell, paths, partial(self._take, TableSource.of(paths)))

    def _paste(self) -> None:
        paste_batch(self._shell, partial(self._take, None))

    def _take(self, source: TableSource | None, imported: Imported) -> None:
        name, path = (source.name, source.path) if source else ("Pasted rows", None)
        notes = tuple(map(without_option_names, imported.notes))
        self._shell.notices.dismiss()
        self._shell.notices.show_message(imported.summary)
        self._use(Batch(name, imported.frame, imported.form, path, notes))

    def _use(self, batch: Batch) -> None:
        self._shell.workspace.document.extras[_NAME] = batch
        self.typing.setChecked(False)
        self._predict()

    def _reset_for_document(self) -> None:
        self.typing.setChecked(False)
        self.page.form.clear()
        self._predict()

    def _follow_model(self) -> None:
        if self._active and self.typing.isChecked():
            self._predict()
        elif self._active:
            self._throttle.request()

    def _predict(self, *_: object) -> None:
        batch, self._typing_problem = None, None
        if self._active and self.typing.isChecked():
            try:
                batch = self._typed_batch()
            except SvmError as problem:
                self._typing_problem = problem
        elif self._active:
            batch = self._shell.workspace.document.extras.get(_NAME)
        self.predictor.predict(batch)
        if batch is None or not self.typing.isChecked():
            self._refresh()

    def _typed_batch(self) -> Batch | None:
        fit, form = self._shell.trainer.current, self.page.form
        if fit is None:
            return None
        if self._asked is None or self._asked[0] is not fit.dataset:
            edited = bool(fit.project.column_edits)
            self._asked = (
                fit.dataset,
                input_summary(fit.project) if edited else fit.model.preparation,
            )
        inputs = self._asked[1]
        form.build_fields(inputs)
        return Batch("Typed row", form.row(inputs.schema), fit.project.source.form)

    def _refresh(self) -> None:
        predictor, page = self.predictor, self.page
        batch, fit, prediction = predictor.batch, predictor.fit, predictor.prediction
        self.overlay.show_prediction(prediction)
        self.export.setEnabled(prediction is not None)
        notices = _model_notices(self._shell) if self._active else []
        if batch is not None:
            notices += [_about(batch, each) for each in _batch_notices(predictor, batch, self._use)]
        page.notices.show_notices(notices)
        if self.typing.isChecked():
            page.show_part(page.form)
            if prediction is None or fit is None:
                page.form.show_text("No prediction", self._why_none())
            else:
                page.form.show_answer(prediction, fit.project.roles.label)
        elif batch is None or fit is None or prediction is None:
            page.show_message(self._why_none())
        else:
            if prediction is not self._listed:
                self._listed = prediction
                page.results.show_prediction(batch.name, prediction, fit)
            page.show_part(page.results)
        self._show_selection()

    def _why_none(self) -> str:
        trainer = self._shell.trainer
        if trainer.problem is not None:
            return f"There is no model to predict with. {trainer.problem}"
        if problem := self._typing_problem or self.predictor.problem:
            return _about(self.predictor.batch, Notice(str(problem))).text
        if self.predictor.batch is None and not self.typing.isChecked():
            return _HINT
        return "Waiting for the model…" if trainer.current is None else "Predicting…"

    def _show_selection(self) -> None:
        typed = self.typing.isChecked()
        self.overlay.select(np.arange(1) if typed else self.page.results.selection)
        has_rows = self.predictor.batch is not None
        self.explaining.setEnabled(has_rows)
        self.why.setVisible(has_rows and self.explaining.isChecked())
        if self.why.isVisible():
            self.why.content.refresh_soon()

    def _chosen_row(self, fit: Fit) -> ChosenRow | Notice:
        prediction, rows = self.predictor.prediction, self.page.results.selection
        if prediction is None or prediction.model.expansions is not fit.model.expansions:
            return Notice("There is no prediction to explain yet.")
        if self.typing.isChecked():
            return ChosenRow("Typed row", prediction.features, 0)
        if len(rows) != 1 or prediction is not self._listed:
            return Notice("Select one row above to see why it gets its answer.")
        return ChosenRow(f"New row {rows[0] + 1:,}", prediction.features, int(rows[0]))

    def _pick(self, row: int) -> None:
        if not self.typing.isChecked():
            self.page.results.go_to(row)

    def _copy(self) -> None:
        rows, batch = self.page.results.selected_frame(), self.predictor.batch
        if len(rows) and batch is not None:
            self._shell.copier.copy(rows, batch.form.decimal)

    def _caption(self) -> None:
        text = ""
        if len(self.overlay.layer.pixels):
            text = "The canvas marks new rows by their prediction, and fades the training rows."
            if hidden := self.overlay.out_of_view:
                text += f" Outside the picture: {hidden:,}."
        self.page.caption.setText(text)


def _about(batch: Batch | None, notice: Notice) -> Notice:
    return notice.about(batch.name) if batch and batch.path else notice


def _model_notices(shell: Shell) -> list[Notice]:
    trainer = shell.trainer
    if trainer.current is None:
        waits = not trainer.busy and trainer.problem is None
        return [Notice("The model is out of date.", "Train", trainer.train)] if waits else []
    notices = []
    if trainer.previewing:
        text = "This model is only a preview from Tune."
        notices.append(Notice(text, "Use the project's", partial(trainer.preview, None)))
    if not trainer.current.model.converged:
        notices.append(Notice("The fit did not converge, so its predictions are approximate."))
    notices += map(Notice, calibration_notes(trainer.current.model)[:1])
    if (settings := shell.workspace.project.settings).has_classes and not settings.probability:
        apply = partial(shell.workspace.edit_settings, "Turn probabilities on", probability=True)
        notices.append(Notice("Probabilities are off.", "Add probabilities", apply, warning=False))
    return notices


def _batch_notices(
    predictor: Predictor, batch: Batch, use: Callable[[Batch], None]
) -> list[Notice]:
    notices = [Notice(note) for note in batch.notes[:_READING_NOTES_SHOWN]]
    fit, rows, prediction = predictor.fit, predictor.rows, predictor.prediction
    if fit is None or rows is None or prediction is None:
        return notices
    notices += [Notice(note, warning=False) for note in rows.notes]
    if not prediction.scores:
        return notices
    if (overlap := predictor.overlap.value) is not None:
        text = overlap.sentence("labelled row", prediction.predicted)
        fix = "Hide the scores" if overlap.is_total else "Score without them"
        notices.append(Notice(text, fix, partial(use, batch.not_scoring(overlap.rows))))
    elif batch.unscored is None and batch.path and batch.path == fit.project.source.path:
        notices.append(Notice("The model trained on this file, so these scores flatter it."))
    classes = fit.model.classes.tolist()
    unseen = prediction.truth >= len(classes)
    if classes and unseen.any():
        labels = rows.edited[fit.project.roles.label][unseen].drop_duplicates()
        text = lookalikes.describe_unseen(labels)
        if merges := lookalikes.match_lookalikes(labels, classes):
            merge = partial(use, batch.merged(merges))
            text = f"{lookalikes.describe_lookalikes(merges)} Those rows count as wrong."
            notices.append(Notice(text, "Merge them", merge))
        else:
            notices.append(Notice(text))
    return notices


def _export_predictions(shell: Shell, predictor: Predictor) -> None:
    exporter = shell.feature(Exporter)
    batch, fit, shown = predictor.batch, shell.trainer.current, predictor.prediction
    if batch is None or fit is None or shown is None:
        return
    path = exporter.destination("Predictions", "predictions.csv", also_from=batch.path)
    if path is None:
        return

    def work(progress: Progress) -> ExportResult:
        model, prediction = with_probabilities(fit, progress.part(0, 0.4)).model, shown
        if model.calibration is not shown.model.calibration:
            prediction = new_rows(fit.project, batch.table).predicted(
                model, None, progress.part(0.4, 0.7), fit.dataset
            )
        table = prediction_table(prediction, flags=True)
        write_csv(table, path, batch.form, progress.part(0.7, 1))
        return ExportResult((path,), tuple(convergence_notes(model)))

    exporter.run(work)
