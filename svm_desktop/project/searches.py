"""Searches of a project: whether they still hold, and what they have to do with its settings."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.search.plan import Cell, SearchPlan
from svm_desktop.analysis.search.result import SearchResult, fixed_settings, ranked
from svm_desktop.contracts.parameters import Settings
from svm_desktop.project.state import Project

_RETYPED = 0.01


@dataclass(frozen=True, eq=False)
class SearchResults:
    """At most one result for each kernel. `project` is what was searched; None if that is lost."""

    project: Project | None = None
    results: tuple[SearchResult, ...] = ()

    def of_kernel(self, kernel: str) -> SearchResult | None:
        return next((result for result in self.results if result.settings.kernel == kernel), None)

    def outdated_by(self, project: Project, result: SearchResult) -> str:
        """What has changed since this result was found, or "" if it still holds."""
        if self.project is None or not self.project.same_data(project):
            return "the data"
        if project.validation.folds != result.plan.folds:
            return "the number of folds"
        now = replace(project.settings, kernel=result.settings.kernel)
        same = fixed_settings(now, result.axes) == fixed_settings(result.settings, result.axes)
        return "" if same else "a setting that the search holds fixed"

    def holding_for(self, project: Project) -> tuple[SearchResult, ...]:
        return tuple(result for result in self.results if not self.outdated_by(project, result))

    def updated(self, project: Project, found: tuple[SearchResult, ...]) -> SearchResults:
        """With new results. Other kernels' stay, if they were scored on the same folds."""
        kept = [result for result in self.holding_for(project) if result.rows == found[0].rows]
        by_kernel = {result.settings.kernel: result for result in (*kept, *found)}
        return SearchResults(project, tuple(by_kernel.values()))

    def scored_by(self, score: str) -> SearchResults:
        """A result that lacks this score, as one of other class weights may, keeps its own."""
        results = [
            replace(found, plan=replace(found.plan, score=score))
            if found.plan.score != score and found.can_rank_by(score)
            else found
            for found in self.results
        ]
        return replace(self, results=tuple(results))

    def marked(self, before: Project, after: Project) -> Project:
        """`after`, an edit of `before`, saying whether a search has guided its settings.

        That follows from the settings, and not from the way in which they were entered.
        """
        old, new = (replace(each.settings.for_machines(), seed=0) for each in (before, after))
        relabelled = before.roles.label != after.roles.label
        applied = (before.tuned, before.hand_tuned) != (after.tuned, after.hand_tuned)
        moved = applied or relabelled or _kernel_and_numbers(old) != _kernel_and_numbers(new)
        results = [result for result in self.results if result.best is not None]
        if self.project is not None and self.project.roles.label != after.roles.label:
            results = []
        if not (moved and results) and (after.tuned is None or old == new):
            return after
        own = [result for result in results if _is_among_best(after.settings, result)]
        plan = self.plan_behind(own[0]) if own else after.tuned or self.plan_behind(results[0])
        return replace(after, tuned=plan, hand_tuned=not own)

    def plan_behind(self, result: SearchResult) -> SearchPlan:
        """What a nested score must repeat. Taking the best of several kernels is tuning too."""
        if len(self.results) == 1 or ranked(self.results)[0] is not result:
            return result.plan
        return replace(result.plan, kernels=tuple(found.settings.kernel for found in self.results))


def cell_settings(project: Project, result: SearchResult, cell: Cell) -> Settings:
    """The project's own settings, but for the kernel and what the cell sets."""
    return cell.applied_to(replace(project.settings, kernel=result.settings.kernel))


def apply_tuning(project: Project, settings: Settings, plan: SearchPlan) -> Project:
    if (project.settings, project.tuned) == (settings, plan):
        return project
    return replace(project, settings=settings, tuned=plan, hand_tuned=False)


def _kernel_and_numbers(settings: Settings) -> list[object]:
    return [getattr(settings, name) for name in ("kernel", *settings.numbers_in_use)]


def _is_among_best(settings: Settings, result: SearchResult) -> bool:
    """Whether these are a cell within one standard error of the best, to the digits shown."""
    own, searched = (
        replace(fixed_settings(each, result.axes), seed=0) for each in (settings, result.settings)
    )
    values = {name: getattr(settings, name) for name in result.axes}
    if own != searched or "scale" in values.values():
        return False
    same = [np.isclose(result.cells.values[name], values[name], _RETYPED, 0) for name in values]
    return bool(np.all([result.near_best, *same], axis=0).any())
