"""The status bar: the latest message, and progress with Cancel for whatever takes a while."""

from __future__ import annotations

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QStatusBar

from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.text import ElidedLabel, describe, plain_label
from svm_desktop.workspace.jobs import Job, Jobs, JobSlot

_NOTICEABLE_SECONDS = 0.3


class StatusLine(QObject):
    """`can_cancel` says whether some work is shown."""

    can_cancel = Signal(bool)

    def __init__(self, bar: QStatusBar, jobs: Jobs) -> None:
        super().__init__(bar)
        self.message, self.activity = ElidedLabel(), plain_label(muted=True)
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setFixedSize(140, 12)
        self.progress.setAccessibleName("Progress")
        self.cancel = text_button("Cancel")
        describe(self.cancel, "Cancel", "Stop the work that is named beside this button.")
        self.cancel.clicked.connect(self.stop)
        bar.setSizeGripEnabled(False)
        bar.setMinimumHeight(self.cancel.sizeHint().height() + 10)
        self.state = plain_label()
        self.state.setContentsMargins(6, 0, 6, 0)
        self.message.setContentsMargins(6, 0, 0, 0)
        bar.addWidget(self.message, 1)
        for widget in (self.activity, self.progress, self.cancel):
            bar.addPermanentWidget(widget)
            widget.hide()
        bar.addPermanentWidget(self.state)
        self._jobs = jobs
        self._shown: JobSlot | None = None
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        jobs.started.connect(self._start_polling)

    def show_message(self, text: str) -> None:
        self.message.set_text(text)

    def show_state(self, text: str) -> None:
        """How the last fit ended."""
        self.state.setText(text)

    def stop(self) -> None:
        if self._shown is not None:
            self._shown.stop()
        self._refresh()

    def _start_polling(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        running = {slot: slot.running for slot in self._jobs.slots if slot.running is not None}
        long = [slot for slot, job in running.items() if _worth_showing(job)]
        self._shown = long[0] if long else None
        for widget in (self.activity, self.progress, self.cancel):
            widget.setVisible(bool(long))
        self.can_cancel.emit(bool(long))
        if long:
            job = running[long[0]]
            self.activity.setText(f"{job.text or job.title}…")
            self.progress.setValue(round(job.fraction * 1000))
        if not running:
            self._timer.stop()


def _worth_showing(job: Job) -> bool:
    return bool(job.title) and job.wanted and job.age > _NOTICEABLE_SECONDS
