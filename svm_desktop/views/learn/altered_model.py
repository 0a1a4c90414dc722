"""Puts a variant of the trained model on the canvas, such as one part of the way through SMO."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.progress import Progress
from svm_desktop.results.fit import Fit, finished_fit
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.trainer import FitSource

_GRACE_SECONDS = 1.0


class AlteredModel(QObject):
    """`source` is None while the canvas shows the trained model."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self.source: FitSource | None = None
        self._shell = shell
        self._slot = shell.workspace.jobs.slot(done=self._take)

    def show(self, fit: Fit, make: Callable[[], Model]) -> None:
        """`make` runs in a job, and gives a model of the rows of `fit`."""

        def work(progress: Progress) -> Fit:
            return finished_fit(fit.project, fit.dataset, make(), None, progress)

        self._slot.start(work, "", _GRACE_SECONDS)

    def clear(self) -> None:
        self._slot.cancel()
        if self.source is not None:
            self.source = None
            self._shell.canvas.set_source(self._shell.trainer)

    def _take(self, fit: Fit) -> None:
        if self.source is None:
            self.source = FitSource(fit.project, fit)
            self._shell.canvas.set_source(self.source)
        else:
            self.source.show(fit)
