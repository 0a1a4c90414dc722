"""Puts the advice on the current fit in the Advice section, with a button for each fix."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from svm_desktop.analysis.calibrating import calibration_notes
from svm_desktop.project.state import Project
from svm_desktop.results.advice import Advice
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.scores import Scores


class AdviceList(QObject):
    """The Tune page sets `tune`, which starts a search."""

    def __init__(self, shell: Shell, scores: Scores) -> None:
        super().__init__(shell.window)
        self.tune: Callable[[], object] | None = None
        self._shell, self._scores = shell, scores
        scores.changed.connect(Throttle(self._refresh, self).request)

    def _refresh(self) -> None:
        trainer = self._shell.trainer
        fit, notices = trainer.current, []
        # A fix would edit the project, which a previewed model is not of.
        if fit is not None and not trainer.previewing:
            notices = [self._notice(advice) for advice in self._scores.advice]
            said = {notice.text for notice in notices}
            notes = [note for note in calibration_notes(fit.model) if note not in said]
            notices += [Notice(note, warning=False) for note in notes]
        self._shell.notices.advise("scores", notices)

    def _notice(self, advice: Advice) -> Notice:
        if advice.edit is None:
            return Notice(advice.text, advice.fix if self.tune else "", self.tune, advice.warning)
        return Notice(advice.text, advice.fix, partial(self._apply_fix, advice.fix, advice.edit))

    def _apply_fix(self, label: str, edit: Callable[[Project], Project]) -> None:
        """A fix asks for the new model, even where edits wait for Train."""
        self._shell.workspace.edit(label, edit)
        self._shell.trainer.catch_up()
