"""A cached result, computed again in the background once its inputs have stopped changing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.workspace.workspace import Workspace

Result = TypeVar("Result")
_PAUSE_MILLISECONDS = 200


class BackgroundResult(QObject, Generic[Result]):
    """A key is whatever decides the result, so equal keys share one.

    `latest` may be out of date; `value` never is. One that is not `active` is not computed.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, title: str, active: bool = True) -> None:
        super().__init__(workspace)
        self.title = title
        self.latest: Result | None = None
        self.problem: SvmError | None = None
        self.stopped = False
        self._active = active
        self._key: object = None
        self._latest_key: object = None
        self._work: Callable[[Progress], Result] | None = None
        self._slot = workspace.jobs.slot(done=self._take, failed=self._fail, stopped=self._stop)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._start)
        workspace.opened.connect(self.clear)

    @property
    def value(self) -> Result | None:
        return self.latest if self._key is not None and self._key == self._latest_key else None

    def request(self, key: object, work: Callable[[Progress], Result]) -> None:
        if key != self._key:
            self._key, self._work = key, work
            self.retry()

    def suspend(self) -> None:
        """Cancel the work but keep `latest`: there are no inputs for now."""
        if self._key is not None:
            self._key = self._work = None
            self.retry()

    def clear(self) -> None:
        self.latest = self._latest_key = self._key = self._work = None
        self.retry()

    def retry(self) -> None:
        self.problem, self.stopped = None, False
        self._schedule()
        self.changed.emit()

    def set_active(self, active: bool) -> None:
        if active != self._active:
            self._active = active
            self._schedule()

    def _schedule(self) -> None:
        self._slot.cancel()
        self._pause.stop()
        unanswered = self.value is None and self.problem is None and not self.stopped
        if self._active and self._work is not None and unanswered:
            self._pause.start()

    def _start(self) -> None:
        work = self._work
        if work is not None:
            # The title alone: a stage's own text, such as "Tuning", would mislead here.
            self._slot.start(lambda progress: work(_without_text(progress)), self.title)

    def _take(self, value: Result) -> None:
        self.latest, self._latest_key = value, self._key
        self.changed.emit()

    def _fail(self, problem: SvmError) -> None:
        self.latest = self._latest_key = None
        self.problem = problem
        self.changed.emit()

    def _stop(self) -> None:
        self.stopped = True
        self.changed.emit()


def _without_text(progress: Progress) -> Progress:
    return Progress(lambda fraction, _: progress.report(fraction), stop=progress.stop)
