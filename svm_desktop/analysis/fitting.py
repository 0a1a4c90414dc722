"""From a dataset and settings to a model."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.arrays import Ints, Matrix
from svm_desktop.contracts.budget import Budget
from svm_desktop.contracts.errors import InputError, KernelOverflowError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.data.matrices import cell_variance
from svm_desktop.solver import (
    TOLERANCE,
    Kernel,
    KernelExpansions,
    WarmStart,
    train,
)

_SHARE_FOR_STEPS = 0.5


def fit_model(
    dataset: Dataset,
    settings: Settings,
    *,
    prepared: tuple[Preparation, Matrix] | None = None,
    start: WarmStart | None = None,
    tolerance: float = TOLERANCE,
    budget: Budget | None = None,
    progress: Progress = SILENT,
) -> Model:
    """Train on the labelled rows, publishing unfinished models on the way.

    A caller that already has `dataset.prepared(settings)` passes it as `prepared`.
    """
    share = _SHARE_FOR_STEPS if settings.steps and prepared is None else 0.0
    preparation, x = prepared or dataset.prepared(settings, progress.part(0, share))

    def as_model(expansions: KernelExpansions) -> Model:
        return Model(settings, dataset.task, preparation, expansions, dataset.training_rows)

    def publish(expansions: KernelExpansions) -> None:
        progress.publish(as_model(expansions))

    expansions = train(
        x,
        dataset.formulation(settings),
        kernel_for(settings, x),
        settings.C,
        start=start,
        tolerance=tolerance,
        budget=budget,
        progress=progress.part(share, 1, publish if progress.wants_partials else None),
    )
    return as_model(expansions)


def refit_on(
    model: Model, dataset: Dataset, rows: Ints, budget: Budget, progress: Progress = SILENT
) -> Model:
    """Train on `rows` alone, which hold every class, starting from the model of all `dataset`.

    The other rows leave a trace, up to the solver's tolerance where there is one optimum.
    """
    place = np.full(len(dataset.target), -1, dtype=np.intp)
    place[rows] = np.arange(len(rows))
    start = WarmStart(model.expansions, place[model.training_rows])
    return fit_model(
        dataset.take(rows), model.settings, start=start, budget=budget, progress=progress
    )


def kernel_for(settings: Settings, x: Matrix) -> Kernel:
    """The kernel with γ as a number; "scale" is 1 / (features × variance of `x`)."""
    gamma = settings.gamma
    if gamma == "scale":
        with np.errstate(over="ignore", invalid="ignore"):
            spread = x.shape[1] * cell_variance(x)
        if not np.isfinite(spread):
            raise KernelOverflowError("The kernel overflows on values this large; scale them.")
        gamma = 1 / spread if spread > np.finfo(float).tiny else 1.0
    return Kernel(settings.kernel, gamma, settings.degree, settings.coef0)


def check_weighted_classes(settings: Settings, dataset: Dataset) -> None:
    """Refuse a weight for a misspelt class. Folds skip this, since they may lack a class."""
    if isinstance(settings.class_weight, Mapping):
        known = set(map(format_value, dataset.classes))
        if unknown := [name for name in settings.class_weight if format_value(name) not in known]:
            raise InputError(
                f"class_weight names {quoted_names(unknown)}, "
                f"but the classes are {quoted_names(dataset.classes)}."
            )


def preparation_notes(model: Model, dataset: Dataset) -> list[str]:
    """Where the steps had to adapt to `dataset`, which the model was trained on."""
    if not model.settings.steps:
        return list(model.preparation.notes)
    _, doubts = model.preparation.transform_with_doubts(dataset.features)
    return [*model.preparation.notes, *(doubt.sentence for doubt in doubts)]


def fold_notes(model: Model, notes: Iterable[str]) -> list[str]:
    """Of the `notes` of the folds' preparations, one of each kind that `model` has none of."""
    kind = partial(re.sub, r"[\d,]+", "")  # Each fold has counts of its own.
    found = {kind(note): f"In a fold, {note[0].lower()}{note[1:]}" for note in notes}
    for note in model.preparation.notes:
        found.pop(kind(note), None)
    return list(found.values())


def stall_message(model: Model) -> str:
    remedy = "scale the features" if model.settings.scaling == "none" else "lower C"
    return f"The fit stalled before it converged, so its results are approximate; {remedy}."
