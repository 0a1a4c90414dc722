"""What the window says where a step had to adapt, or could not."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject

from svm_desktop.analysis.fitting import fold_notes
from svm_desktop.analysis.preparation.sparse_steps import STANDARDISED_ZEROS_NOTE
from svm_desktop.contracts.errors import StepError
from svm_desktop.contracts.wording import format_value, listed
from svm_desktop.project import step_edits
from svm_desktop.project.state import Project
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.scores import Scores


class PreparationAdvice(QObject):
    def __init__(self, shell: Shell, scores: Scores) -> None:
        super().__init__(shell.window)
        self._shell, self._scores = shell, scores
        scores.changed.connect(self._refresh)
        shell.workspace.project_changed.connect(self._offer_words)

    def _refresh(self) -> None:
        trainer, evaluation = self._shell.trainer, self._scores.current
        notes = [] if trainer.current is None else trainer.current.preparation_notes
        if evaluation is not None:
            notes += fold_notes(evaluation.fit.model, evaluation.held_out.preparation_notes)
        notices = list(map(self._notice, notes))
        if isinstance(trainer.problem, StepError) and not trainer.busy:
            notices += self._with_fix(trainer.problem)
        self._shell.notices.advise("preparation", notices)

    def _notice(self, note: str) -> Notice:
        if note != STANDARDISED_ZEROS_NOTE:
            return Notice(note, warning=False)
        title = "Do not scale"
        return Notice(
            note, title, partial(self._shell.workspace.edit_settings, title, scaling="none")
        )

    def _offer_words(self) -> None:
        workspace, notices = self._shell.workspace, []
        if not workspace.project.free_text:
            for name in step_edits.unused_prose(workspace.project)[:1]:
                change = partial(step_edits.use_words, column=name)
                use = partial(workspace.edit, "Use the words of a text", change)
                text = f"“{name}” is free text, which the model does not use."
                notices.append(Notice(text, "Use its words", use, warning=False))
        self._shell.notices.advise("free text", notices)

    def _with_fix(self, problem: StepError) -> list[Notice]:
        workspace, remedy = self._shell.workspace, problem.remedy
        texts = [is_on and step.text for step, is_on in step_edits.listed_steps(workspace.project)]
        if problem.step not in texts:
            return []
        place = texts.index(problem.step)
        values = [f"{key} {format_value(value)}" for key, value in remedy.items()]
        title = f"Use {listed(values)}" if remedy else "Switch the step off"

        def fix(project: Project) -> Project:
            if remedy:
                return step_edits.change_step(project, place, **remedy)
            return step_edits.switch_step(project, place, is_on=False)

        return [Notice(str(problem), title, partial(workspace.edit, title, fix))]
