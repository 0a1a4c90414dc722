"""Loads the solver's compiled code in a job, which on a first start has it compiled."""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal

from svm_desktop.solver import begin_preparing
from svm_desktop.workspace.jobs import Jobs


class SolverStatus(QObject):
    """`is_awaited` is true from when work too large for the numpy solver begins to wait."""

    changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.is_awaited = False
        self._has_begun = False
        self._slot = jobs.slot(partial=self._set_awaited, done=self._set_awaited)

    def prepare(self) -> None:
        """Call before any other job uses the solver."""
        if not self._has_begun:
            self._has_begun = True
            self._slot.start(begin_preparing())

    def _set_awaited(self, awaited: bool | None) -> None:
        if self.is_awaited != bool(awaited):
            self.is_awaited = bool(awaited)
            self.changed.emit()
