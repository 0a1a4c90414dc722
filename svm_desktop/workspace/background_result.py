"""A cached result, computed again in the background once its inputs have stopped changing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.time_left import with_time_left
from svm_desktop.workspace.workspace import Workspace

Result = TypeVar("Result")
_PAUSE_MILLISECONDS = 200


class BackgroundResult(QObject, Generic[Result]):
    """A key is whatever decides the result, so equal keys share one.

    `latest` may be out of date; `value` never is. One that is not `active` is not computed.
    With `publishes`, `unfinished` is what the work for the present key has published so far.
    """

    changed = Signal()

    def __init__(
        self, workspace: Workspace, title: str, active: bool = True, publishes: bool = False
    ) -> None:
        super().__init__(workspace)
        self.title = title
        self.tells_time_left = False
        self.latest: Result | None = None
        self.unfinished: Result | None = None
        self.problem: SvmError | None = None
        self.stopped = False
        self._viewers: set[object] = {None} if active else set()
        self._publishes = publishes
        self._key: object = None
        self._latest_key: object = None
        self._work: Callable[[Progress], Result] | None = None
        self._slot = workspace.jobs.slot(done=self._take, failed=self._fail, stopped=self._stop)
        self._slot.newest.connect(self._take_unfinished)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._start)
        workspace.opened.connect(self.clear)

    @property
    def value(self) -> Result | None:
        return self.value_for(self._key)

    def value_for(self, key: object) -> Result | None:
        return self.latest if key is not None and key == self._latest_key else None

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
        self.unfinished, self.problem, self.stopped = None, None, False
        self._schedule()
        self.changed.emit()

    def set_active(self, active: bool, viewer: object = None) -> None:
        """It is active as long as it is for any viewer."""
        before = bool(self._viewers)
        (self._viewers.add if active else self._viewers.discard)(viewer)
        if bool(self._viewers) != before:
            self._schedule()

    def _schedule(self) -> None:
        self._slot.cancel()
        self._pause.stop()
        unanswered = self.value is None and self.problem is None and not self.stopped
        if self._viewers and self._work is not None and unanswered:
            self._pause.start()

    def _start(self) -> None:
        if self._work is not None:
            run = partial(
                _run, self._work, self.title if self.tells_time_left else "", self._publishes
            )
            self._slot.start(run, self.title)

    def _take(self, value: Result) -> None:
        self.latest, self._latest_key = value, self._key
        self.changed.emit()

    def _take_unfinished(self, value: Result) -> None:
        self.unfinished = value
        self.changed.emit()

    def _fail(self, problem: SvmError) -> None:
        self.latest = self._latest_key = None
        self.problem = problem
        self.changed.emit()

    def _stop(self) -> None:
        self.stopped = True
        self.changed.emit()


def _run(
    work: Callable[[Progress], Result], title: str, publishes: bool, progress: Progress
) -> Result:
    """A stage's own text, such as "Tuning", would mislead here. A `title` gets the time left."""
    silent = Progress(lambda fraction, _: progress.report(fraction), stop=progress.stop)
    reporting = with_time_left(progress, title) if title else silent
    return work(replace(reporting, on_partial=progress.on_partial if publishes else None))
