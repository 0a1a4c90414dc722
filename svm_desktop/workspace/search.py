"""Runs the open project's searches in the background, and keeps their results with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.search.auto import auto_plan, selection_plan
from svm_desktop.analysis.search.duration import TimeEstimate, estimate_time, is_too_large
from svm_desktop.analysis.search.plan import Candidate, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.search.tuning import check_tunable, search_candidates, search_finer
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.searches import SearchResults
from svm_desktop.project.state import Project
from svm_desktop.solver import wait_until_prepared
from svm_desktop.workspace.workspace import Document, Workspace

Results = tuple[SearchResult, ...]


@dataclass(frozen=True)
class SearchRequest:
    """`plan` for one candidate; or Auto; or the candidate with ever more features `ranked_by`."""

    candidate: Candidate
    plan: SearchPlan = field(default_factory=SearchPlan)
    auto: bool = False
    ranked_by: str = ""

    @property
    def varies_steps(self) -> bool:
        return self.auto or bool(self.ranked_by)

    def plan_for(self, dataset: Dataset, settings: Settings, progress: Progress) -> SearchPlan:
        if self.auto:
            return auto_plan(dataset.features, settings, self.plan)
        if self.ranked_by:
            return selection_plan(dataset, settings, self.ranked_by, self.plan, progress.quiet())
        return self.plan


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

    `request` is the last search asked for. `finished` follows `changed` when it has run to its end.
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
        self._chosen_scores: dict[str, str] = {}
        self._searched = workspace.project
        self.request = SearchRequest(Candidate.of(workspace.project.settings))
        self.slot.newest.connect(self._take)
        self.slot.done.connect(self._finish)
        self.slot.failed.connect(self._fail)
        self.slot.stopped.connect(self.changed)
        workspace.opened.connect(self._reset_for_document)
        workspace.project_changed.connect(self._follow)

    @staticmethod
    def of(workspace: Workspace) -> Searches:
        return workspace.findChild(Searches) or Searches(workspace)

    @property
    def kept(self) -> SearchResults:
        """Those of another task wait unseen, until it is back or a new search replaces them."""
        return self._workspace.document.searches.for_task(self._workspace.project.settings)

    @property
    def results(self) -> Results:
        """Those with a finished cell, one for each candidate."""
        return tuple(result for result in self.kept.results if len(result.cells))

    @property
    def stale(self) -> bool:
        return any(self.outdated_by(result) for result in self.results)

    @property
    def busy(self) -> bool:
        return self.slot.busy

    @property
    def has_nothing_to_tune(self) -> bool:
        """Whether the settings alone show that, as for a detector that takes all rows as normal."""
        settings = self._workspace.project.settings
        return not TASK_TYPES[settings.task].needs_labels and settings.normal_class is None

    @property
    def scores_offered(self) -> tuple[str, ...]:
        settings = self._workspace.project.settings
        return TASK_TYPES[settings.task].search_metrics(settings)

    @property
    def default_score(self) -> str:
        settings = self._workspace.project.settings
        return TASK_TYPES[settings.task].default_score(settings)

    @property
    def score(self) -> str:
        """It follows the task and the class weights, unless the user chose another."""
        return self._chosen_scores.get(self._workspace.project.settings.task, self.default_score)

    def result_for(self, settings: Settings) -> SearchResult | None:
        return self.kept.of(Candidate.of(settings))

    def outdated_by(self, result: SearchResult) -> str:
        return self.kept.outdated_by(self._workspace.project, result)

    def set_score(self, score: str) -> None:
        """Every cell holds every score, so nothing is searched again."""
        self._choose(score, self._workspace.project.settings)
        self._keep(self.kept)

    def start(self, request: SearchRequest, *, confirmed: bool = False) -> None:
        project, scheduler = self._workspace.project, self.scheduler
        settings = request.candidate.applied_to(project.settings)
        base = replace(request.plan, score=self.score, folds=project.validation.folds)
        earlier = self.kept.holding_for(project)
        settled = [result for result in earlier if result.is_sample or not result.missing]
        if settled and not confirmed:
            # The choice of rows stands, unless it was for all of them and ended in Cancel.
            base, confirmed = replace(base, sample=settled[0].plan.sample), True
        self.request = request = replace(request, plan=base)

        def work(progress: Progress) -> Results | TimeEstimate:
            dataset = project.dataset()
            check_tunable(dataset)
            plan = request.plan_for(dataset, settings, progress)
            if not (confirmed or scheduler) and is_too_large(dataset, plan):
                progress.report(0, "Estimating how long the search will take")
                return estimate_time(dataset, settings, plan, progress)
            return search_candidates(
                dataset, settings, plan, progress, scheduler, earlier=earlier, detailed=True
            )

        self._run(project, work)

    def proceed(self, sample: int | None) -> None:
        """Run the last search asked for on a sample of so many rows, or on all of them."""
        plan = replace(self.request.plan, sample=sample)
        self.start(replace(self.request, plan=plan), confirmed=True)

    def refine(self, result: SearchResult, grid: ParameterGrid) -> None:
        project, scheduler = self._workspace.project, self.scheduler
        self.request = SearchRequest(result.candidate, replace(result.plan, preparations=()))
        self._run(
            project,
            lambda progress: search_finer(project.dataset(), result, grid, progress, scheduler),
        )

    def _choose(self, score: str, settings: Settings) -> None:
        self._chosen_scores[settings.task] = score
        if score == TASK_TYPES[settings.task].default_score(settings):
            del self._chosen_scores[settings.task]

    def _run(self, project: Project, work: Callable[[Progress], object]) -> None:
        def prepared(progress: Progress) -> object:
            progress.report(0, "Preparing the solver")
            wait_until_prepared(progress)
            return work(progress)

        self._searched, self.problem, self.estimate = project, None, None
        self.slot.start(prepared, "Searching")
        self.changed.emit()

    def _take(self, results: Results) -> None:
        """Earlier scores stay until there is a new one, so that an early Cancel loses nothing."""
        if not self.results or any(len(result.cells) for result in results):
            # Auto chooses among its own list alone.
            kept = SearchResults() if self.request.auto else self.kept
            self._keep(kept.updated(self._searched, results))

    def _keep(self, kept: SearchResults) -> None:
        if kept.results:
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
        """An edit that would leave the running search out of date, or changes a step, ends it."""
        project, searched = self._workspace.project, self._searched
        before = SearchResults(searched, self.kept.holding_for(searched))
        same = project.same_data(searched) and project.settings.steps == searched.settings.steps
        if not same or before.holding_for(project) != before.results:
            self.slot.cancel()
            self.problem = self.estimate = None
        if any(result.plan.score != self.score for result in self.kept.holding_for(project)):
            self._keep(self.kept)
        else:
            self.changed.emit()

    def _reset_for_document(self) -> None:
        self.slot.cancel()
        self._searched, self.problem, self.estimate = self._workspace.project, None, None
        self.scheduler, self._chosen_scores = None, {}
        self.request = SearchRequest(Candidate.of(self._searched.settings))
        if results := self._workspace.document.searches.results:
            self._choose(results[0].plan.score, results[0].settings)
            plan = replace(results[0].plan, preparations=())
            self.request = SearchRequest(results[0].candidate, plan)
        self.changed.emit()
