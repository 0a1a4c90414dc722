"""What the Predict page has to point out, each with its one-click fix."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from svm_desktop.analysis.calibrating import calibration_notes
from svm_desktop.data import lookalikes
from svm_desktop.project import edits
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.predicting import Batch, Predictor

_READING_NOTES_SHOWN = 2


def model_notices(shell: Shell) -> list[Notice]:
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
    if not shell.workspace.project.settings.probability:
        switch_on = partial(edits.set_settings, probability=True)
        apply = partial(shell.workspace.edit, "Turn probabilities on", switch_on)
        notices.append(Notice("Probabilities are off.", "Add probabilities", apply, warning=False))
    return notices


def batch_notices(predictor: Predictor, batch: Batch, use: Callable[[Batch], None]) -> list[Notice]:
    notices = [Notice(note) for note in batch.notes[:_READING_NOTES_SHOWN]]
    fit, prediction = predictor.fit, predictor.prediction
    if fit is None or prediction is None or not prediction.scores:
        return notices
    if batch.path is not None and batch.path == fit.project.source.path:
        notices.append(Notice("The model trained on this file, so these scores flatter it."))
    classes = fit.model.classes.tolist()
    strangers = prediction.truth == len(classes)
    if strangers.any():
        labels = batch.table[fit.project.roles.label][strangers].drop_duplicates()
        text = lookalikes.describe_unseen(labels)
        if merges := lookalikes.match_lookalikes(labels, classes):
            merge = partial(use, batch.merged(merges))
            text = f"{lookalikes.describe_lookalikes(merges)} Those rows count as wrong."
            notices.append(Notice(text, "Merge them", merge))
        else:
            notices.append(Notice(text))
    return notices
