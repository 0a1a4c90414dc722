"""Runs the open project's searches in the background, and keeps their results with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.search.duration import TimeEstimate, estimate_time, is_too_large
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.search.tuning import search_finer, search_kernels
from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.searches import SearchResults
from svm_desktop.project.state import Project
from svm_desktop.solver import warm_up
from svm_desktop.workspace.workspace import Document, Workspace

Results = tuple[SearchResult, ...]


def searches_in(document: Document) -> tuple[Results, bool]:
    """What is saved: the results, and whether they are of other data than the project's."""
    kept, project = document.searches, document.history.project
    results = tuple(result for result in kept.results if len(result.cells))
    return results, bool(results) and not (kept.project and kept.project.same_data(project))


def restore_searches(document: Document, results: Results, stale: bool) -> None:
    """Put saved results into a document that is about to be opened."""
    document.searches = SearchResults(None if stale else document.history.project, results)


class Searches(QObject):
    """`estimate` is set while a search too large for its kernel matrix waits for the user's word.

    `finished` follows `changed` when a search has run to its end.
    """

    changed = Signal()
    finished = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.scheduler: str | None = None
        self.problem: SvmError | None = None
        self.estimate: TimeEstimate | None = None
        self.slot = workspace.jobs.slot()
        self._workspace = workspace
        self._chosen_score: str | None = None
        self._searched = workspace.project
        self._pending = (workspace.project.settings.kernel, SearchPlan())
        self.slot.partial.connect(self._take)
        self.slot.done.connect(self._finish)
        self.slot.failed.connect(self._fail)
        self.slot.stopped.connect(self.changed)
        workspace.opened.connect(self._reset_for_document)
        workspace.project_changed.connect(self._follow)

    @staticmethod
    def of(workspace: Workspace) -> Searches:
        return workspace.findChild(Searches) or Searches(workspace)

    @property
    def by_kernel(self) -> SearchResults:
        return self._workspace.document.searches

    @property
    def results(self) -> Results:
        """Those with a finished cell, one for each kernel."""
        return searches_in(self._workspace.document)[0]

    @property
    def stale(self) -> bool:
        return any(self.outdated_by(result) for result in self.results)

    @property
    def busy(self) -> bool:
        return self.slot.busy

    @property
    def scores_offered(self) -> tuple[str, ...]:
        return Classification.search_metrics(self._workspace.project.settings)

    @property
    def default_score(self) -> str:
        return Classification.default_score(self._workspace.project.settings)

    @property
    def score(self) -> str:
        """It follows the class weights, unless the user chose another."""
        return self._chosen_score or self.default_score

    def result_for(self, settings: Settings) -> SearchResult | None:
        return self.by_kernel.of_kernel(settings.kernel)

    def outdated_by(self, result: SearchResult) -> str:
        return self.by_kernel.outdated_by(self._workspace.project, result)

    def set_score(self, score: str) -> None:
        """Every cell holds every score, so nothing is searched again."""
        self._chosen_score = None if score == self.default_score else score
        self._keep(self.by_kernel)

    def start(self, kernel: str, plan: SearchPlan, *, confirmed: bool = False) -> None:
        project, scheduler = self._workspace.project, self.scheduler
        settings = replace(project.settings, kernel=kernel)
        plan = replace(plan, score=self.score, folds=project.validation.folds)
        earlier = self.by_kernel.holding_for(project)
        settled = [result for result in earlier if result.is_sample or not result.missing]
        if settled and not confirmed:
            # The choice of rows stands, unless it was for all of them and ended in Cancel.
            plan, confirmed = replace(plan, sample=settled[0].plan.sample), True
        self._pending = (kernel, plan)

        def work(progress: Progress) -> Results | TimeEstimate:
            dataset = project.dataset()
            dataset.check_trainable()
            if not (confirmed or scheduler) and is_too_large(dataset, plan):
                progress.report(0, "Estimating how long the search will take")
                return estimate_time(dataset, settings, plan, progress)
            return search_kernels(
                dataset, settings, plan, progress, scheduler, earlier=earlier, detailed=True
            )

        self._run(project, work)

    def proceed(self, sample: int | None) -> None:
        """Run the last search asked for on a sample of so many rows, or on all of them."""
        kernel, plan = self._pending
        self.start(kernel, replace(plan, sample=sample), confirmed=True)

    def refine(self, result: SearchResult, grid: ParameterGrid) -> None:
        project, scheduler = self._workspace.project, self.scheduler

        def work(progress: Progress) -> Results:
            step = progress.part(0, 1, lambda partial: progress.publish((partial,)))
            return (search_finer(project.dataset(), result, grid, step, scheduler),)

        self._run(project, work)

    def _run(self, project: Project, work: Callable[[Progress], object]) -> None:
        def prepared(progress: Progress) -> object:
            progress.report(0, "Preparing the solver")
            warm_up()
            return work(progress)

        self._searched, self.problem, self.estimate = project, None, None
        self.slot.start(prepared, "Tuning")
        self.changed.emit()

    def _take(self, results: Results) -> None:
        """Earlier scores stay until there is a new one, so that an early Cancel loses nothing."""
        earlier = self.by_kernel.of_kernel(results[0].settings.kernel)
        if earlier is None or any(len(result.cells) for result in results):
            self._keep(self.by_kernel.updated(self._searched, results))

    def _keep(self, kept: SearchResults) -> None:
        self._workspace.document.searches = kept.scored_by(self.score)
        self.changed.emit()

    def _finish(self, outcome: Results | TimeEstimate) -> None:
        if isinstance(outcome, TimeEstimate):
            self.estimate = outcome
            self.changed.emit()
        else:
            self._take(outcome)
            self.finished.emit()

    def _fail(self, problem: SvmError) -> None:
        self.problem = problem
        self.changed.emit()

    def _follow(self) -> None:
        """An edit that would leave the running search out of date ends it."""
        project, searched = self._workspace.project, self._searched
        before = SearchResults(searched, self.by_kernel.holding_for(searched))
        if not project.same_data(searched) or before.holding_for(project) != before.results:
            self.slot.cancel()
            self.problem = self.estimate = None
        if any(result.plan.score != self.score for result in self.by_kernel.holding_for(project)):
            self._keep(self.by_kernel)
        else:
            self.changed.emit()

    def _reset_for_document(self) -> None:
        self.slot.cancel()
        self._searched, self.problem, self.estimate = self._workspace.project, None, None
        self.scheduler = self._chosen_score = None
        if results := self.by_kernel.results:
            score = results[0].plan.score
            if score != Classification.default_score(results[0].settings):
                self._chosen_score = score
            self._pending = (results[0].settings.kernel, results[0].plan)
        self.changed.emit()
