"""Long work off the GUI thread. A job is a plain function of a Progress."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QMetaMethod, QObject, QThread, QTimer, Signal

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.solver import THREAD_STACK_BYTES

Work = Callable[[Progress], Any]

_NICENESS = 8  # With every core at work, the GUI thread still gets one at once.


class Job(QThread):
    """`fraction` and `text` are polled, so that work may report as often as it likes."""

    published = Signal(object, object)
    ended = Signal(object)

    def __init__(self, work: Work, title: str) -> None:
        super().__init__()
        self.title = title
        self.fraction = 0.0
        self.text = ""
        self.began = time.monotonic()
        self.result: Any = None
        self.last_published: object = None
        self.error: Exception | None = None
        self.progress = Progress(self._store_progress, self._publish)
        self._work = work
        self.setStackSize(THREAD_STACK_BYTES)

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    @property
    def wanted(self) -> bool:
        return not self.progress.stop.is_set()

    def run(self) -> None:
        if sys.platform == "linux":  # Here Qt's priorities do nothing, and niceness is by thread.
            os.nice(_NICENESS)
        try:
            self.result = self._work(self.progress)
        except Exception as error:
            self.error = error
        self.ended.emit(self)

    def release(self) -> None:
        """A job and its Progress refer to each other; large results must not wait on that cycle."""
        self.wait()
        self.result = self.error = self.last_published = None
        del self._work

    def _store_progress(self, fraction: float, text: str) -> None:
        self.fraction, self.text = fraction, text or self.text

    def _publish(self, partial: object) -> None:
        self.last_published = partial
        self.published.emit(self, partial)


class JobSlot(QObject):
    """Runs one job at a time. The newest request wins, and a cancelled job emits nothing.

    `partial` carries each result that the job publishes. Where each stands for those before it,
    listen to `newest`, which leaves out any that the next has overtaken on its way here.
    `failed` carries an SvmError. `stopped` says that the user pressed Cancel.
    """

    done = Signal(object)
    partial = Signal(object)
    newest = Signal(object)
    failed = Signal(object)
    stopped = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.running: Job | None = None
        self._waiting: tuple[Work, str] | None = None
        self._jobs = jobs
        self._grace_timer = QTimer(self, singleShot=True)
        self._grace_timer.timeout.connect(self._interrupt)

    @property
    def busy(self) -> bool:
        return self._waiting is not None or (self.running is not None and self.running.wanted)

    def start(self, work: Work, title: str = "", grace: float = 0.0) -> None:
        """A job with a `title` shows in the status bar, with progress and Cancel.

        The job before it may finish and deliver until it is `grace` seconds old. Without
        that, a steady drag would cancel every job and show nothing.
        """
        if self._jobs.closed:
            return
        self._waiting = (work, title)
        if self.running is None:
            self._start_waiting()
        elif self.running.age < grace:
            self._grace_timer.start(max(0, round((grace - self.running.age) * 1000)))
        else:
            self._interrupt()

    def preempt(self) -> bool:
        """End the grace period if a request waits, and return whether one does."""
        if self._waiting is not None:
            self._interrupt()
        return self._waiting is not None

    def cancel(self) -> None:
        self._waiting = None
        self._interrupt()

    def stop(self) -> None:
        """Cancel at the user's request."""
        if self.busy:
            self.cancel()
            self.stopped.emit()

    def _interrupt(self) -> None:
        self._grace_timer.stop()
        if self.running is not None:
            self.running.progress.cancel()

    def _start_waiting(self) -> None:
        if self._waiting is None or self.running is not None:
            return
        job = self.running = Job(*self._waiting)
        self._waiting = None
        job.published.connect(self._pass_on)
        job.ended.connect(self._finish)
        job.start(QThread.Priority.LowPriority)
        self._jobs.started.emit()

    def _pass_on(self, job: Job, partial: object) -> None:
        if job.wanted:
            self.partial.emit(partial)
        if job.wanted and partial is job.last_published:
            self.newest.emit(partial)

    def _finish(self, job: Job) -> None:
        result, error = job.result, job.error
        job.release()
        self.running = None
        self._grace_timer.stop()
        if job.wanted and error is None:
            self.done.emit(result)
        elif job.wanted and error is not None and not isinstance(error, Cancelled):
            has_listener = self.isSignalConnected(QMetaMethod.fromSignal(self.failed))
            (self.failed if has_listener else self._jobs.failed).emit(_as_user_error(error))
        self._start_waiting()


class Jobs(QObject):
    """Every slot of one window. `failed` is emitted for those whose own is not connected."""

    started = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.closed = False
        self.slots: list[JobSlot] = []

    def slot(self, **receivers: object) -> JobSlot:
        """Each keyword names one of the new slot's signals, and gives what to connect it to."""
        slot = JobSlot(self)
        self.slots.append(slot)
        for signal, receiver in receivers.items():
            getattr(slot, signal).connect(receiver)
        return slot

    @property
    def idle(self) -> bool:
        return all(slot.running is None for slot in self.slots)

    def close(self) -> None:
        """A thread that outlives its window aborts the process."""
        self.closed = True
        for slot in self.slots:
            slot.cancel()
        for slot in self.slots:
            if slot.running is not None:
                slot.running.wait()


def _as_user_error(error: Exception) -> SvmError:
    if isinstance(error, SvmError):
        return error
    if isinstance(error, MemoryError):
        return SvmError("There is not enough memory for this; use fewer rows or columns.")
    sys.excepthook(type(error), error, error.__traceback__)
    return SvmError("This stopped on an unexpected error; your work is unchanged.")
