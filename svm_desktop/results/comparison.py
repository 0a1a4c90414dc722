"""Models to hold against one another, each trained on a project's rows and scored on its folds."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from svm_desktop.analysis.baselines import BASELINES, Baseline, baseline_settings, baselines_of
from svm_desktop.analysis.baselines.forests import TREES, fit_forest
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.cross_validation import (
    FittedModel,
    Learner,
    cross_validate,
    svm_learner,
)
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.teaching.learning_curve import LearningCurve, are_correct, learning_curve
from svm_desktop.contracts.arrays import Bools
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import CHOICES, KERNELS, NUMBERS, Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import counted, format_number, quoted_names
from svm_desktop.data.splits import Validation
from svm_desktop.project.kept import KeptModel
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import evaluation_plan

_MOST_FOLDS_FOR_A_CURVE = 10
_TIMED_FITS, _SECONDS_FOR_TIMING = 3, 0.5


@dataclass(frozen=True)
class ModelSpec:
    """What makes a model, apart from the rows: an SVM, or the `baseline` of that name.

    Rows are no part of it, since two models can share folds only if they share rows. Only a
    forest reads `trees`.
    """

    settings: Settings
    features: tuple[str, ...]
    tuned: bool = False
    baseline: str | None = None
    trees: int = TREES

    @property
    def learner(self) -> Learner:
        if self.baseline is None:
            return svm_learner(self.settings)
        if self.baseline == "forest":
            return lambda data, progress: fit_forest(data, self.settings, progress, self.trees)
        return BASELINES[self.baseline].learner(self.settings)

    def summary(self, other: ModelSpec | None = None) -> str:
        """The kernel and its numbers, after whatever else sets it apart from `other`."""
        settings, parts = self.settings, []
        if other is not None and other.features != self.features:
            parts.append(counted(len(self.features), "feature"))
        last = settings.last_class
        apart = {
            "steps": " then ".join(settings.steps) or "no steps",
            "scaling": "unscaled" if settings.scaling == "none" else f"{settings.scaling} scaling",
            "multiclass": CHOICES["multiclass"].options[settings.multiclass],
            "last_class": f"last class {'by name' if last is None else last}",
            "class_weight": "weighted" if settings.class_weight else "unweighted",
        }
        for name, text in apart.items():
            if other is not None and getattr(other.settings, name) != getattr(settings, name):
                parts.append(text)
        parts.append(KERNELS[settings.kernel].title)
        for name in settings.numbers_in_use:
            value = getattr(settings, name)
            told = "from the data" if isinstance(value, str) else f"= {format_number(value, 3)}"
            parts.append(f"{NUMBERS[name].symbol} {told}")
        return ", ".join(parts)


def baselines_for(project: Project) -> dict[str, Baseline]:
    """Points to play with are spared those that only matter in reporting real data."""
    offered = baselines_of(project.settings.task).items()
    return {name: each for name, each in offered if project.is_imported or not each.is_slow}


def spec_of(project: Project, baseline: str | None = None) -> ModelSpec:
    features = project.roles.features
    if baseline is not None:
        tuned = project.tuned is not None and bool(project.settings.steps)
        return ModelSpec(baseline_settings(project.settings), features, tuned, baseline)
    return ModelSpec(project.settings.for_machines(), features, project.tuned is not None)


def spec_of_kept(model: KeptModel, project: Project) -> ModelSpec:
    settings = replace(model.settings.for_machines(), seed=project.settings.seed)
    return ModelSpec(settings, model.features, model.tuned is not None)


@dataclass(frozen=True, eq=False)
class ComparedModel:
    """`model` is trained on all the rows in `seconds`, and `wrong` marks those that it misses."""

    model: FittedModel
    wrong: Bools
    training_accuracy: float
    held_out: HeldOut
    seconds: float


def compare_model(spec: ModelSpec, fit: Fit, progress: Progress = SILENT) -> ComparedModel:
    project, dataset = _with_features(spec, fit)
    plan = evaluation_plan(project, dataset)
    model, seconds = _timed_fit(spec, dataset, progress.part(0, 0.2))
    model = fit.model if spec == spec_of(fit.project) else model
    wrong = dataset.target >= 0
    wrong[wrong] = ~are_correct(model, dataset, dataset.labelled, progress.quiet())
    learner = (lambda *_: model) if plan.separate else spec.learner
    held_out = cross_validate(plan, learner, progress.part(0.2, 1))
    accuracy = 1 - float(wrong.sum()) / len(dataset.labelled)
    return ComparedModel(model, wrong, accuracy, held_out, seconds)


def _timed_fit(spec: ModelSpec, dataset: Dataset, progress: Progress) -> tuple[FittedModel, float]:
    """The quickest of a few fits from scratch. A baseline's first may also load its library."""
    fewest, times = 1 if spec.baseline is None else 2, list[float]()
    while True:
        began = time.perf_counter()
        model = spec.learner(dataset, progress.quiet() if times else progress)
        times.append(time.perf_counter() - began)
        if len(times) == _TIMED_FITS or (len(times) >= fewest and times[-1] > _SECONDS_FOR_TIMING):
            return model, min(times)


def learning_curve_of(spec: ModelSpec, fit: Fit, progress: Progress = SILENT) -> LearningCurve:
    """On the project's own folds or, where those are very many, on five."""
    project, dataset = _with_features(spec, fit)
    plan = evaluation_plan(project, dataset)
    if len(plan.folds) > _MOST_FOLDS_FOR_A_CURVE:
        plan = evaluation_plan(replace(project, validation=Validation()), dataset)
    return learning_curve(plan, spec.learner, project.settings.seed, progress)


def _with_features(spec: ModelSpec, fit: Fit) -> tuple[Project, Dataset]:
    project, roles = fit.project, fit.project.roles
    if spec.features == roles.features:
        return project, fit.dataset
    usable = set(project.table.columns) - {roles.label, roles.group}
    if gone := [name for name in spec.features if name not in usable]:
        raise InputError(f"This model needs {quoted_names(gone)} as a feature.")
    project = replace(project, roles=replace(roles, features=spec.features))
    return project, project.dataset()
