"""Keeps a model trained on the open project."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit, finished_fit, fit_project
from svm_desktop.solver import seconds_waited
from svm_desktop.workspace.solver_status import SolverStatus
from svm_desktop.workspace.workspace import Workspace

SLOW_FIT_SECONDS = 4.0
_DRAG_GRACE_SECONDS = 0.25


class FitSource(QObject):
    """Rows to draw (`target`) and a model to draw with them (`fit`), which may lag behind."""

    changed = Signal()

    def __init__(self, target: Project, fit: Fit | None = None) -> None:
        super().__init__()
        self.target = target
        self.fit = fit

    @property
    def busy(self) -> bool:
        return False

    @property
    def current(self) -> Fit | None:
        """The finished fit of the target, or None."""
        fit = self.fit
        return fit if fit and self._is_finished_for_target(fit) else None

    def number(self, name: str) -> float | None:
        """A setting of the target. For γ = "scale" it is what the fit made of that, if it has."""
        value, fit = getattr(self.target.settings, name), self.fit
        if value != "scale":
            return value
        is_known = fit is not None and fit.model.settings.gamma == "scale"
        return fit.model.expansions.kernel.gamma if fit and is_known else None

    def describes_target(self, fit: Fit) -> bool:
        """Whether a fit, finished or not, is of the target's data and settings."""
        return fit.project.same_model(self.target)

    def _is_finished_for_target(self, fit: Fit) -> bool:
        finished = fit.rows is not None and fit.model.can_decide(self.target.settings)
        return finished and self.describes_target(fit)

    def show(self, fit: Fit) -> None:
        self.target, self.fit = fit.project, fit
        self.changed.emit()


class Trainer(FitSource):
    """The target is the open project or, during a preview, that project with other settings.

    `automatic` is the switch; a slow fit turns it off for the open document.
    """

    target_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.project)
        self.problem: SvmError | None = None
        self.automatic = True
        self.too_slow = False
        self.previewing = False
        self.solver = SolverStatus(workspace.jobs)
        self._workspace = workspace
        self._finished: Fit | None = None
        self._slot = workspace.jobs.slot(
            done=self._take, newest=self._take_unfinished, failed=self._fail, stopped=self._abandon
        )
        self.solver.changed.connect(self.changed)
        workspace.opened.connect(self._reset_for_document)
        workspace.project_changed.connect(self._follow)

    @property
    def busy(self) -> bool:
        return self._slot.busy

    @property
    def prepared(self) -> bool:
        """False while some work waits for the solver to be compiled."""
        return not self.solver.is_awaited

    def set_automatic(self, automatic: bool) -> None:
        self.automatic, self.too_slow = automatic, False
        if automatic:
            self.catch_up()
        self.changed.emit()

    def catch_up(self) -> None:
        """Train, unless the model is current or on its way."""
        if self.current is None and not self.busy:
            self.train()

    def preview(self, settings: Settings | None) -> None:
        """Show the model of other settings without editing the project. Any edit ends it."""
        project = self._workspace.project
        if settings is not None or self.previewing:
            self.previewing = settings is not None and settings != project.settings
            wanted = (
                replace(project, settings=settings) if settings and self.previewing else project
            )
            self._set_target(wanted, train=True, grace=_DRAG_GRACE_SECONDS)

    def amend(self, model: Model) -> None:
        """Swap in the same machines with or without a calibration. A stale model is ignored."""
        fit = self.current
        if fit is not None and fit.model is not model and fit.model.expansions is model.expansions:
            settings, held_out = model.settings.deciding_as(fit.model.settings), fit.model.held_out
            self._take(replace(fit, model=replace(model, settings=settings, held_out=held_out)))

    def train(self, grace: float = 0.0) -> None:
        target = self.target

        def work(progress: Progress) -> Fit:
            began = seconds_waited()
            fit = fit_project(target, self.fit, progress)
            # A wait for the compiled code must not count as a slow fit, and end automatic training.
            if (waited := seconds_waited() - began) and fit.seconds is not None:
                own = fit.seconds - waited
                return replace(fit, seconds=own if own > 0 else None)
            return fit

        self._slot.start(work, "Training", grace)
        self.changed.emit()

    def _reset_for_document(self) -> None:
        self.solver.prepare()
        self._slot.cancel()
        self.fit = self._finished = self.problem = None
        self.automatic, self.too_slow = self.automatic or self.too_slow, False
        self.target, self.previewing = self._workspace.project, False
        trained = self._workspace.document.trained
        if trained is None or not trained[0].same_model(self.target):
            self.train()
            return
        project, model = self.target, trained[1].deciding_as(self.target.settings)
        self._slot.start(
            lambda progress: finished_fit(project, project.dataset(), model, None, progress),
            "Applying the saved model",
        )
        self.changed.emit()

    def _follow(self) -> None:
        self.previewing = False
        grace = _DRAG_GRACE_SECONDS if self._workspace.in_gesture else 0.0
        self._set_target(self._workspace.project, self.automatic, grace)

    def _set_target(self, target: Project, train: bool, grace: float) -> None:
        before, self.target = self.target, target
        finished = self._finished
        lacks_held_out = target.settings.needs_held_out and not before.settings.needs_held_out
        if finished is not None and self._is_finished_for_target(finished):
            self._slot.cancel()
            self._take(finished)
        elif before.same_model(target) and not lacks_held_out:
            self.changed.emit()
        elif train or (finished is not None and self.describes_target(finished)):
            self.train(grace)
        else:
            self._slot.cancel()
            self.problem = None
            self._abandon()
        self.target_changed.emit()

    def _take(self, fit: Fit) -> None:
        if self.describes_target(fit):
            fit = fit.for_project(self.target)
        before = self._finished
        is_new = before is None or fit.model.expansions is not before.model.expansions
        self.fit = self._finished = fit
        self.problem = None
        if not self.previewing:
            self._workspace.document.trained = (fit.project, fit.model)
        if is_new and self.automatic and (fit.seconds or 0) > SLOW_FIT_SECONDS:
            self.automatic, self.too_slow = False, True
        self.changed.emit()

    def _take_unfinished(self, fit: Fit) -> None:
        self.fit, self.problem = fit, None
        self.changed.emit()

    def _fail(self, problem: SvmError) -> None:
        self.fit = self._finished = None
        self.problem = problem
        self.changed.emit()

    def _abandon(self) -> None:
        self.fit = self._finished
        self.changed.emit()
