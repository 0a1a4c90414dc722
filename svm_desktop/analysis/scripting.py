"""`fit`, as scripts call it."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal

from svm_desktop.analysis.calibrating import calibration_notes, fit_calibrated
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.fit_notes import fit_notes
from svm_desktop.analysis.fitting import check_weighted_classes, preparation_notes, stall_message
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.sparse_steps import scaling_for, unscaled_note
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.analysis.wishes import checked_wishes
from svm_desktop.contracts.errors import ConvergenceWarning, PreparationWarning
from svm_desktop.contracts.parameters import TASKS, UNSTATED_SCALING, ClassWeight, Settings
from svm_desktop.contracts.steps import checked_steps
from svm_desktop.data.numbers_as_text import numbers_as_text_note


def fit(
    X: Any,
    y: Any = None,
    kernel: str = Settings.kernel,
    C: float = Settings.C,
    gamma: float | Literal["scale"] = Settings.gamma,
    degree: int = Settings.degree,
    coef0: float = Settings.coef0,
    scaling: str = UNSTATED_SCALING,
    multiclass: str = Settings.multiclass,
    class_weight: ClassWeight = None,
    probability: bool = False,
    groups: Any = None,
    seed: int = Settings.seed,
    steps: Iterable[str] = (),
    task: str = Settings.task,
    epsilon: float = Settings.epsilon,
    nu: float = Settings.nu,
    sample_weight: Any = None,
    positive: Hashable | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    confidence: float | None = None,
) -> Model:
    """Train a support vector machine for the task: classification, regression or novelty.

    X is an array or data frame of shape (rows, columns) and may hold text and missing cells.
    It may be a scipy sparse matrix; a very sparse one is not scaled unless `scaling` is given.
    y has one label or number per row; rows without one are left out. `C=inf` is the hard margin.
    Regression standardises y unless `scaling="none"`, and `epsilon` and C then refer to that.
    Novelty detection takes every row of X as normal, and has `nu` in place of y and C.
    A row's `sample_weight` multiplies its C, and 0 leaves the row out.
    `probability` calibrates on held-out folds, drawn by `seed`, that keep `groups` together.
    `steps` prepare the rows, as in `["snv", "select:k=20"]`, and are replayed on new ones.
    Of two classes, `positive` is the one to find. `min_sensitivity` or `min_specificity` then sets
    the threshold that `predict` follows. `confidence` gives `predict_set` or `predict_interval`.
    Bad input raises a ValueError; a fit that stalls warns and has `converged` false.
    """
    settings = Settings(
        kernel=kernel,
        C=C,
        gamma=gamma,
        degree=degree,
        coef0=coef0,
        scaling=scaling,
        multiclass=multiclass,
        class_weight=class_weight,
        probability=probability,
        seed=seed,
        steps=checked_steps(steps),
        task=task,
        epsilon=epsilon,
        nu=nu,
        positive=positive,
        min_sensitivity=min_sensitivity,
        min_specificity=min_specificity,
        confidence=confidence,
    )
    dataset = make_dataset(X, y, groups, settings).weighted(sample_weight)
    for note in _unused_arguments(task, y, C=C, epsilon=epsilon, nu=nu):
        warnings.warn(note, stacklevel=2)
    if (chosen := scaling_for(dataset.features, scaling)) != scaling:
        warnings.warn(unscaled_note(dataset.features), PreparationWarning, stacklevel=2)
    settings = replace(settings, scaling=chosen)
    if note := numbers_as_text_note(dataset.features):
        warnings.warn(note, stacklevel=2)
    check_weighted_classes(settings, dataset)
    settings = checked_wishes(settings, dataset)
    if positive is None and isinstance(settings.positive, str):
        note = f"The class to find was taken to be the rarer, “{settings.positive}”; set positive."
        warnings.warn(note, stacklevel=2)
    model = fit_calibrated(dataset, settings)
    for note in preparation_notes(model, dataset):
        warnings.warn(note, PreparationWarning, stacklevel=2)
    if not model.converged:
        warnings.warn(stall_message(model), ConvergenceWarning, stacklevel=2)
    for note in (*fit_notes(model, dataset), *calibration_notes(model)):
        warnings.warn(note, stacklevel=2)
    return model


def _unused_arguments(task: str, y: Any, **numbers: float) -> Iterator[str]:
    if y is not None and not TASK_TYPES[task].needs_labels:
        yield (
            "A detector does not use y: it takes every row of X as normal. "
            "To learn one class, pass only that class's rows."
        )
    for name, value in numbers.items():
        if name not in TASKS[task].parameters and value != getattr(Settings, name):
            yield f"{name} has no effect, since the task is {task}."
