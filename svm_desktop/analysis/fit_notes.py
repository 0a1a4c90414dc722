"""Sentences for a model that converged, and yet cannot be what was wanted."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from svm_desktop.analysis.advice.outliers import wild_values
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.wording import format_number
from svm_desktop.solver import TOLERANCE


def fit_notes(model: Model, dataset: Dataset) -> list[str]:
    """`model` was trained on `dataset`."""
    notes = (check(model, dataset) for check in _CHECKS.get(model.task.name, ()))
    return [note for note in notes if note]


def _constant(model: Model, dataset: Dataset) -> str:
    if len(model.support):
        return ""
    value = model.task.outputs(model.expansions.intercepts[None], model.settings).item()
    return (
        f"With ε = {format_number(model.settings.epsilon)} the tube holds every row, so no support "
        f"vector remains and every prediction is {format_number(value)}; lower ε."
    )


def _wild_target(model: Model, dataset: Dataset) -> str:
    """ε and C refer to the standard deviation, which one value can set."""
    target = dataset.target[model.training_rows]
    wild = np.flatnonzero(wild_values(target))
    if model.settings.scaling == "none" or not len(wild):
        return ""
    return (
        f"The target {format_number(target[wild[0]])} in row {model.training_rows[wild[0]] + 1:,} "
        "is so far from the rest that the tube is too wide for them; correct it or leave it out."
    )


def has_no_region(model: Model, dataset: Dataset) -> bool:
    """A detector parts its rows from the origin of feature space, at which f = b."""
    tolerance = TOLERANCE * dataset.formulation(model.settings).tolerance_unit
    return model.expansions.kernel.has_feature_space and bool(model.intercept > -10 * tolerance)


def _no_region(model: Model, dataset: Dataset) -> str:
    if not has_no_region(model, dataset):
        return ""
    return (
        "With this kernel the rows surround the origin, so the detector has no boundary and its "
        "answers mean nothing; use the Gaussian kernel."
    )


_CHECKS: dict[str, tuple[Callable[[Model, Dataset], str], ...]] = {
    "regression": (_constant, _wild_target),
    "novelty": (_no_region,),
}
