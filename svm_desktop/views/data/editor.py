"""Makes an edit of the whole table in a job, since on a large one it can take seconds."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from svm_desktop.contracts.errors import SvmError
from svm_desktop.project.state import Project
from svm_desktop.workspace.workspace import Workspace

Change = Callable[[Project], Project]


@dataclass(frozen=True)
class _Request:
    label: str
    change: Change
    done: Callable[[], object] | None
    failed: Callable[[SvmError], object] | None


class TableEditor(QObject):
    """Edits are made in the order of asking. `refused` tells of one that failed or was stopped."""

    refused = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._waiting: deque[_Request] = deque()
        self._slot = workspace.jobs.slot(done=self._commit, failed=self._fail, stopped=self._drop)
        workspace.opened.connect(self._drop)

    def is_making(self, change: Change | None) -> bool:
        return any(request.change is change for request in self._waiting)

    def withdraw(self, change: Change | None) -> None:
        if self.is_making(change):
            self._slot.cancel()
            self._waiting = deque(each for each in self._waiting if each.change is not change)
            self._start()

    def apply(
        self,
        label: str,
        change: Change,
        done: Callable[[], object] | None = None,
        failed: Callable[[SvmError], object] | None = None,
    ) -> None:
        """A refusal goes to `failed` or, without it, to the window's line for problems."""
        self._waiting.append(_Request(label, change, done, failed))
        if len(self._waiting) == 1:
            self._start()

    def _start(self) -> None:
        if self._waiting:
            project, request = self._workspace.project, self._waiting[0]
            self._slot.start(lambda _: (project, request.change(project)), request.label)

    def _commit(self, result: tuple[Project, Project]) -> None:
        before, after = result
        if before is self._workspace.project:  # Or it is made again, on what the user has now.
            request = self._waiting.popleft()
            self._workspace.edit(request.label, lambda _: after)
            if request.done is not None:
                request.done()
        self._start()

    def _fail(self, problem: SvmError) -> None:
        (self._waiting.popleft().failed or self._workspace.refused.emit)(problem)
        self._start()
        self.refused.emit()

    def _drop(self) -> None:
        self._slot.cancel()
        if self._waiting:
            self._waiting.clear()
            self.refused.emit()
