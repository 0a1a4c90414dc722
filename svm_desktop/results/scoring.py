"""A fit's held-out scores, by the validation that its project asks for, and which to report."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from svm_desktop.analysis.advice.outliers import flattening_outliers
from svm_desktop.analysis.dataset import Dataset, number_groups
from svm_desktop.analysis.evaluation.cross_validation import (
    Learner,
    cross_validate,
    svm_learner,
    with_inner_folds,
)
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.plan import EvaluationPlan, plan_split, plan_test_file
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.search.result import fixed_settings
from svm_desktop.analysis.search.tuning import search
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.order import FILE_ORDER, read_order
from svm_desktop.data.splits import CannotSplitError, Fold
from svm_desktop.project.changes import as_imported
from svm_desktop.project.score_log import ScoreLog
from svm_desktop.project.state import Project
from svm_desktop.results.caveats import FEW_ROWS, caveats
from svm_desktop.results.fit import Fit

Scorer = Callable[[Progress], HeldOut]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`plain` holds the fit's settings fixed. `nested` repeats the search inside each fold.

    `imported` scores the rows as they were imported, where some were changed by hand. `leaks` are
    the sentences of the table's checks that found the score flattered. Each result follows the
    threshold and the confidence of the fit's settings.
    """

    fit: Fit
    plain: HeldOut
    nested: HeldOut | None = None
    imported: HeldOut | None = None
    log: ScoreLog = field(default_factory=ScoreLog)
    leaks: tuple[str, ...] = ()

    @property
    def as_tuned(self) -> bool:
        """Whether the settings are a search's best, and do as well as a search still would."""
        project = self.fit.project
        if project.tuned is None or project.hand_tuned:
            return False
        skill = self.plain.skill
        if self.nested is None or skill is None:
            return True
        return not skill.is_clearly_worse_than(self.nested.undecided.scores[skill.name])

    @property
    def held_out(self) -> HeldOut:
        """The most honest result so far on the table as it is."""
        return self.nested if self.nested and self.as_tuned else self.plain

    @property
    def headline(self) -> HeldOut:
        """The score to report: that of the imported rows, if changing them clearly bettered it."""
        return self.imported if self.imported and self._bettered else self.held_out

    @property
    def _bettered(self) -> Estimate | None:
        """The score of `held_out` that owes much to the changes by hand, if one does."""
        if self.imported is None:
            return None
        own, imported = self.held_out.undecided, self.imported.undecided
        for now in own.estimates:
            before = imported.estimate_of(now.name)
            significant = now is own.skill and now.beats_guessing and not before.beats_guessing
            if now.gain_over(before.value) > 0 and (
                significant or before.is_clearly_worse_than(now.value)
            ):
                return now
        return None

    @property
    def awaits_nested(self) -> bool:
        return needs_nesting(self.fit.project) and self.nested is None

    @property
    def awaits_imported(self) -> bool:
        changed = self.fit.project.test is None and len(self.fit.changes.rows) > 0
        return changed and self.imported is None

    @property
    def optimistic(self) -> bool:
        """Whether `held_out` flatters, and a more honest score exists or is to come."""
        return self.awaits_nested or self.awaits_imported or self.headline is not self.held_out

    @cached_property
    def caveats(self) -> tuple[str, ...]:
        """Why even the headline may flatter, besides the `leaks`."""
        fit = self.fit
        return tuple(caveats(fit.project, fit.changes, self.log, self.headline.undecided))

    @property
    def qualifier(self) -> str:
        """What must be said beside the headline, or ""."""
        if self.awaits_nested or self.awaits_imported:
            return "optimistic"
        return "possibly optimistic" if self.caveats or self.leaks else ""

    @property
    def held_out_qualifier(self) -> str:
        return "optimistic" if self.optimistic else self.qualifier

    @property
    def headline_reason(self) -> str:
        """Why the headline is not `held_out`, or ""."""
        if (now := self._bettered) is None:
            return ""
        moved = "raised" if now.metric.greater_is_better else "lowered"
        name = "score" if now.metric.is_share else now.metric.noun
        return (
            f"Changing rows by hand {moved} the {name} to {now.text}, "
            "but nobody can pick or mend new rows in that way."
        )

    @property
    def method(self) -> str:
        """Completes "scored by …"."""
        title = self.plain.plan.title
        return title if self.held_out is self.plain else f"{title}, tuned afresh in each fold"


def needs_nesting(project: Project) -> bool:
    return project.tuned is not None and not project.hand_tuned and project.test is None


def may_flatter(fit: Fit, tuned: bool) -> bool:
    """Whether any model's plain score on this fit's table rests on choices that its rows made."""
    changes, project = fit.changes, fit.project
    picked = changes.keeps_few_columns or len(changes.rows) > FEW_ROWS * len(project.table)
    return project.test is None and (tuned or picked)


def evaluation_plan(project: Project, dataset: Dataset) -> EvaluationPlan:
    test = project.test
    if test is None:
        return plan_split(dataset, project.validation, project.settings.seed)
    table = project.test_table
    plan = plan_test_file(dataset, table, project.roles.label, test.name)
    if (order := project.roles.order) is not None and order in (FILE_ORDER, *table):
        # The interval then allows for neighbours that are wrong together.
        plan = replace(plan, test_rows=replace(plan.test_rows, order=read_order(table, order)))
    if (group := project.roles.group) is not None and group in test.table:
        groups = number_groups(test.table[group])
        plan = replace(plan, test_rows=replace(plan.test_rows, groups=groups))
    return replace(plan, title="the final test") if test.final else plan


def evaluate(
    fit: Fit,
    progress: Progress = SILENT,
    scheduler: str | None = None,
    log: ScoreLog | None = None,
) -> Evaluation:
    """Every score that the fit needs. It does not check the table for leaks."""
    searches = needs_nesting(fit.project)
    first = 0.05 if searches else 1.0

    def decided(score: Scorer, start: float, stop: float) -> HeldOut:
        return ready_to_decide(fit, score, progress.part(start, stop)).decided(fit.project.settings)

    found = Evaluation(fit, decided(partial(score_settings, fit), 0, first), log=log or ScoreLog())
    second = (1 + first) / 2 if found.awaits_imported else 1.0
    if searches:
        nested = partial(score_nested, fit.project, found.plain.plan, scheduler=scheduler)
        found = replace(found, nested=decided(nested, first, second))
    if found.awaits_imported:
        with suppress(SvmError):  # The score then stays marked as optimistic.
            imported = partial(score_imported, fit, scheduler=scheduler)
            found = replace(found, imported=decided(imported, second, 1))
    return found


def ready_to_decide(fit: Fit, score: Scorer, progress: Progress = SILENT) -> HeldOut:
    """With the inner folds, if the fit's settings need them."""
    if not fit.project.settings.needs_held_out:
        return score(progress)
    share = 0.7 if needs_nesting(fit.project) else 0.2
    return with_inner_folds(score(progress.part(0, share)), fit.model, progress.part(share, 1))


def score_settings(fit: Fit, progress: Progress = SILENT) -> HeldOut:
    plan = evaluation_plan(fit.project, fit.dataset)
    learner = (
        (lambda *_: fit.model.undecided) if plan.separate else svm_learner(fit.project.settings)
    )
    return cross_validate(plan, learner, progress)


def score_nested(
    project: Project,
    plan: EvaluationPlan,
    progress: Progress = SILENT,
    scheduler: str | None = None,
) -> HeldOut:
    return cross_validate(plan, procedure(project, scheduler), progress)


def score_imported(fit: Fit, progress: Progress = SILENT, scheduler: str | None = None) -> HeldOut:
    """Every imported row is tested with its original cells and label.

    Rows that were picked by how a model treats them tell of the others' labels, so the folds also
    train on the imported rows. Only a few corrections are kept, such as that of one wild cell.
    """
    project, imported = fit.project, as_imported(fit.project)
    dataset = imported.dataset()
    wild = _mended_wild_rows(fit, imported, dataset)
    plan = evaluation_plan(imported, dataset.without_labels(wild) if len(wild) else dataset)
    if len(fit.changes.rows) <= FEW_ROWS * len(imported.table):
        label = project.roles.label
        task, target = fit.dataset.task.encode(imported.table[label] if label else imported.ids)
        now = project.positions(imported.ids)
        folds = [
            Fold(np.intersect1d(now[train], fit.dataset.labelled), test)
            for train, test in plan.folds
        ]
        test_rows = replace(plan.dataset, task=task, target=target)
        plan = replace(plan, dataset=fit.dataset, test_rows=test_rows, folds=tuple(folds))
    return cross_validate(plan, procedure(project, scheduler), progress)


def _mended_wild_rows(fit: Fit, imported: Project, dataset: Dataset) -> Ints:
    """One wild cell would make up all of a squared error, and it shows without any model."""
    found = flattening_outliers(dataset, by_range=True) if dataset.task.is_numeric else []
    wild = np.concatenate([np.empty(0, dtype=np.intp), *(each.rows for each in found)])
    return wild[np.isin(imported.ids[wild], fit.changes.rows)]


def procedure_key(project: Project) -> object:
    """Equal for projects with one procedure. A search overwrites the settings that it varies."""
    settings, tuning = project.settings, project.tuned
    if tuning is None or project.hand_tuned:
        return settings.for_machines()
    return tuning, fixed_settings(tuning.candidates(settings)[0].applied_to(settings), tuning.grid)


def procedure(project: Project, scheduler: str | None = None) -> Learner:
    """How the project's model comes from training rows, with the search that chose its settings.

    No search can repeat a choice by hand, so such settings are held fixed.
    """
    settings, tuning = project.settings, project.tuned
    if tuning is None or project.hand_tuned:
        return svm_learner(settings)

    def tuned_model(training: Dataset, step: Progress) -> Model:
        try:
            best = search(training, settings, tuning, step.part(0, 0.95), scheduler).best_settings
        except CannotSplitError:
            # Too few rows are left to search on. The tuned values would bring the test rows in.
            searched = {"gamma", *tuning.grid}
            defaults = {name: getattr(Settings, name) for name in searched}
            best = replace(tuning.candidates(settings)[0].applied_to(settings), **defaults)
        return fit_model(training, best, progress=step.part(0.95, 1))

    return tuned_model
