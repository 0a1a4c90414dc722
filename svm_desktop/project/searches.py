"""Searches of a project: whether they still hold, and what they have to do with its settings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.search.plan import MOST_CANDIDATES, Candidate, Cell, SearchPlan
from svm_desktop.analysis.search.result import (
    SearchResult,
    compares_preparations,
    fixed_settings,
    leaders,
    ranked,
)
from svm_desktop.contracts.parameters import Settings
from svm_desktop.project.state import Project

_RETYPED = 0.01


@dataclass(frozen=True, eq=False)
class SearchResults:
    """At most one result for each candidate. `project` is what was searched; None if that is lost.

    Whoever has seen them all chooses among them all, however many searches they came from.
    """

    project: Project | None = None
    results: tuple[SearchResult, ...] = ()

    def of(self, candidate: Candidate) -> SearchResult | None:
        return next((result for result in self.results if result.candidate == candidate), None)

    def for_task(self, settings: Settings) -> SearchResults:
        """Empty if they are of another task, whose cells and scores mean nothing for this one."""
        same = all(result.settings.task == settings.task for result in self.results)
        return self if same else SearchResults()

    def outdated_by(self, project: Project, result: SearchResult) -> str:
        """What has changed since this result was found, or "" if it still holds."""
        if self.project is None or not self.project.same_data(project):
            return "the data"
        if project.validation.folds != result.plan.folds:
            return "the number of folds"
        now = result.candidate.applied_to(project.settings)
        same = fixed_settings(now, result.axes) == fixed_settings(result.settings, result.axes)
        return "" if same else "a setting that the search holds fixed"

    def holding_for(self, project: Project) -> tuple[SearchResult, ...]:
        return tuple(result for result in self.results if not self.outdated_by(project, result))

    def updated(self, project: Project, found: tuple[SearchResult, ...]) -> SearchResults:
        """With new results. Other candidates' stay, if they were scored on the same folds."""
        new = {result.candidate for result in found}
        others = replace(
            self, results=tuple(old for old in self.results if old.candidate not in new)
        )
        kept = [result for result in others.holding_for(project) if result.rows == found[0].rows]
        return SearchResults(project, (*kept, *found)[-MOST_CANDIDATES:])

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
        normal = after.settings.normal_class
        results = [
            result
            for result in self.for_task(after.settings).results
            if result.best is not None and result.settings.normal_class == normal
        ]
        if self.project is not None and self.project.roles.label != after.roles.label:
            results = []
        old, new = (each.settings.for_machines().unseeded for each in (before, after))
        moved = (
            (before.tuned, before.hand_tuned) != (after.tuned, after.hand_tuned)
            or before.roles.label != after.roles.label
            or (old.task, old.normal_class) != (new.task, new.normal_class)
            or _kernel_and_numbers(old) != _kernel_and_numbers(new)
            or (old.steps != new.steps and compares_preparations(results))
        )
        if not (moved and results) and (after.tuned is None or old == new):
            return after
        own = next((result for result in results if _is_among_best(after.settings, result)), None)
        # No search ends at a loser among its own preparations, so none can repeat that choice.
        if own is None or (own.plan.preparations and own not in leaders(results)):
            return replace(
                after, tuned=after.tuned or self.plan_behind(results[0]), hand_tuned=True
            )
        plan = self._with_forgotten(self.plan_behind(own), before.tuned, own)
        return replace(after, tuned=plan, hand_tuned=False)

    def plan_behind(self, result: SearchResult) -> SearchPlan:
        """What a nested score must repeat. Taking the best of several candidates is tuning too."""
        seen = [found for found in self.results if len(found.cells)]
        if result not in leaders(seen) and not result.plan.preparations:
            return result.plan
        steps, kernels = zip(*(found.candidate for found in seen), strict=True)
        return replace(
            result.plan,
            kernels=tuple(dict.fromkeys(kernels)) if len(set(kernels)) > 1 else (),
            preparations=steps if compares_preparations(seen) else (),
        )

    def _with_forgotten(
        self, plan: SearchPlan, earlier: SearchPlan | None, result: SearchResult
    ) -> SearchPlan:
        """Steps that won an earlier search are still its choice once its results are gone."""
        if earlier is None or compares_preparations(self.results):
            return plan
        won = result.settings.steps in earlier.preparations
        return replace(plan, preparations=earlier.preparations) if won else plan


def cell_settings(project: Project, result: SearchResult, cell: Cell) -> Settings:
    """The project's own settings, but for the candidate and what the cell sets."""
    return cell.applied_to(result.candidate.applied_to(project.settings))


def apply_winner(project: Project, results: Sequence[SearchResult]) -> Project:
    """The project with the best cell of the winning candidate, as tuned by the whole choice."""
    winner = ranked(results)[0]
    plan = SearchResults(project, tuple(results)).plan_behind(winner)
    return apply_tuning(project, cell_settings(project, winner, winner.best_cell), plan)


def apply_tuning(project: Project, settings: Settings, plan: SearchPlan) -> Project:
    if (project.settings, project.tuned) == (settings, plan):
        return project
    return replace(project, settings=settings, tuned=plan, hand_tuned=False)


def _kernel_and_numbers(settings: Settings) -> list[object]:
    return [getattr(settings, name) for name in ("kernel", *settings.numbers_in_use)]


def _is_among_best(settings: Settings, result: SearchResult) -> bool:
    """Whether these are a cell within one standard error of the best, to the digits shown."""
    own, searched = (
        fixed_settings(each, result.axes).unseeded for each in (settings, result.settings)
    )
    values = {name: getattr(settings, name) for name in result.axes}
    if own != searched or "scale" in values.values():
        return False
    same = [np.isclose(result.cells.values[name], values[name], _RETYPED, 0) for name in values]
    return bool(np.all([result.near_best, *same], axis=0).any())
