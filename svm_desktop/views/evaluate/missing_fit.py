"""Why there is no model to show."""

from __future__ import annotations

from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.workspace.trainer import Trainer


def missing_fit(trainer: Trainer) -> Notice:
    if trainer.busy:
        return Notice("Training…")
    if not len(trainer.target.table):
        return Notice("There are no rows yet. Draw some on the Model page.")
    if trainer.problem is not None:
        return Notice(str(trainer.problem))
    return Notice("There is no model of these settings yet.", "Train", trainer.train)
