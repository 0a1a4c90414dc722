"""A fit's held-out scores, by the validation that its project asks for."""

from __future__ import annotations

from dataclasses import dataclass, replace

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.held_out import HeldOut, cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import EvaluationPlan, plan_split, plan_test_file
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.splits import CannotSplitError
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`plain` holds the fit's settings fixed. `nested` repeats the search inside each fold."""

    fit: Fit
    plain: HeldOut
    nested: HeldOut | None = None

    @property
    def optimistic(self) -> bool:
        """Whether the rows behind `held_out` also chose the settings."""
        return needs_nesting(self.fit.project) and self.nested is None

    @property
    def held_out(self) -> HeldOut:
        """The most honest result so far."""
        return self.nested if self.nested and self.as_tuned else self.plain

    @property
    def as_tuned(self) -> bool:
        """False where the settings were since moved to ones clearly worse than a search finds."""
        if self.nested is None:
            return self.fit.project.tuned is not None
        return self.plain.interval[1] >= self.nested.accuracy

    @property
    def method(self) -> str:
        """Completes "scored by …"."""
        title = self.plain.plan.title
        return title if self.held_out is self.plain else f"{title}, tuned afresh in each fold"


def needs_nesting(project: Project) -> bool:
    return project.tuned is not None and project.test is None


def evaluation_plan(project: Project, dataset: Dataset) -> EvaluationPlan:
    if project.test is None or project.roles.label is None:
        return plan_split(dataset, project.validation, project.settings.seed)
    return plan_test_file(dataset, project.test.table, project.roles.label, project.test.name)


def evaluate(fit: Fit, progress: Progress = SILENT, scheduler: str | None = None) -> Evaluation:
    """The whole evaluation, nested if the settings were tuned."""
    if not needs_nesting(fit.project):
        return Evaluation(fit, score_settings(fit, progress))
    plain = score_settings(fit, progress.part(0, 0.05))
    nested = score_nested(fit.project, plain.plan, progress.part(0.05, 1), scheduler)
    return Evaluation(fit, plain, nested)


def score_settings(fit: Fit, progress: Progress = SILENT) -> HeldOut:
    plan = evaluation_plan(fit.project, fit.dataset)
    learner = (lambda *_: fit.model) if plan.separate else svm_learner(fit.project.settings)
    return cross_validate(plan, learner, progress)


def score_nested(
    project: Project,
    plan: EvaluationPlan,
    progress: Progress = SILENT,
    scheduler: str | None = None,
) -> HeldOut:
    settings, tuning = project.settings, project.tuned
    assert tuning is not None

    def tuned_model(training: Dataset, step: Progress) -> Model:
        try:
            best = search(training, settings, tuning, step.part(0, 0.95), scheduler).best_settings
        except CannotSplitError:
            # Too few rows are left to search on. The tuned values would bring the test rows in.
            searched = {"gamma", *tuning.grid}
            best = replace(settings, **{name: getattr(Settings, name) for name in searched})
        return fit_model(training, best, progress=step.part(0.95, 1))

    return cross_validate(plan, tuned_model, progress)
