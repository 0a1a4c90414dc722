"""The Train command, and what the window says when a fit ends well or badly."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject

from svm_desktop.contracts.errors import KernelOverflowError, NotSeparableError, SvmError
from svm_desktop.contracts.wording import format_seconds
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell

_FINITE_C = 100.0
_WAITING = "Larger work waits for the solver, which is compiled once, in about a minute"


class TrainingStatus(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._trainer = shell, shell.trainer
        tip = "Train on the present data and settings."
        shell.commands.add("Model", 100, "&Train", shell.trainer.train, tip, shortcut="Ctrl+R")
        tip = "Stop the work that the status bar shows."
        cancel = shell.commands.add(
            "Model", 101, "Ca&ncel", shell.notices.status.stop, tip, shortcut="Ctrl+."
        )
        cancel.setEnabled(False)
        shell.notices.status.can_cancel.connect(cancel.setEnabled)
        shell.trainer.changed.connect(self._refresh)

    def _refresh(self) -> None:
        trainer, notices, advice = self._trainer, self._shell.notices, []
        fit = trainer.current
        if not trainer.prepared:
            notices.status.show_state(_WAITING)
        elif fit is not None:
            took = "" if fit.seconds is None else f" in {format_seconds(fit.seconds)}"
            outcome = "Trained" if fit.model.converged else "Stalled, not converged,"
            notices.status.show_state(f"{outcome}{took}".rstrip(","))
        elif not trainer.busy or not self._shell.workspace.in_gesture:
            notices.status.show_state("" if trainer.busy else "Not trained")
        if trainer.problem is not None and not trainer.busy and len(trainer.target.table):
            advice += self._notices_for(trainer.problem)
        if trainer.too_slow:
            text = "That fit was slow, so after an edit the model now waits for Train."
            resume = partial(trainer.set_automatic, True)
            advice.append(Notice(text, "Train as I edit", resume, warning=False))
        notices.advise("training", advice)

    def _notices_for(self, problem: SvmError) -> list[Notice]:
        if isinstance(problem, NotSeparableError):
            return [self._fix(problem, f"Use C = {_FINITE_C:g}", C=_FINITE_C)]
        if isinstance(problem, KernelOverflowError):
            degree = min(self._trainer.target.settings.degree, 3)
            safe = {"scaling": "standard", "gamma": "scale", "coef0": 1.0, "degree": degree}
            return [self._fix(problem, "Use safe values", **safe)]
        return []

    def _fix(self, problem: SvmError, title: str, **settings: object) -> Notice:
        apply = partial(self._shell.workspace.edit_settings, title, **settings)
        return Notice(str(problem), title, apply)
