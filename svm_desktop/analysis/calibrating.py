"""Probabilities for a trained model. A step of its own, since it costs several more fits."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.fitting import fit_model, refit_on
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.data.splits import CannotSplitError, Validation, split_rows
from svm_desktop.solver.calibration import fit_sigmoids


@dataclass(frozen=True, eq=False)
class HeldOutValues:
    """Decision values (rows, machines), each from a machine that did not train on the row."""

    codes: Ints
    values: Floats
    note: str


def fit_calibrated(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Model:
    """A model, with probabilities if the settings ask for them."""
    if not settings.probability:
        return fit_model(dataset, settings, progress=progress)
    model = fit_model(dataset, settings, progress=progress.part(0, 0.3))
    return calibrate(model, dataset, progress.part(0.3, 1))


def calibrate(model: Model, dataset: Dataset, progress: Progress = SILENT) -> Model:
    """The same machines, trained on `dataset`, with a sigmoid each."""
    return with_sigmoids(model, dataset, held_out_values(model, dataset, progress), progress)


def held_out_values(model: Model, dataset: Dataset, progress: Progress = SILENT) -> HeldOutValues:
    settings = model.settings
    try:
        split = split_rows(dataset, Validation(settings.calibration), settings.seed)
    except CannotSplitError as error:
        nothing = np.empty((0, len(model.ensemble.machines)))
        return HeldOutValues(dataset.codes[:0], nothing, str(error))
    codes, values, count = [], [], len(split)
    for index, (train, test) in enumerate(split):
        progress.report(index / count, "Calibrating probabilities")
        part = refit_on(model, dataset, train, progress.quiet())
        x = part.preprocessor.transform(dataset.features.take(test))
        values.append(part.ensemble.values(x, progress.quiet()))
        codes.append(dataset.codes[test])
    return HeldOutValues(np.concatenate(codes), np.concatenate(values), split.note)


def with_sigmoids(
    model: Model, dataset: Dataset, held_out: HeldOutValues, progress: Progress = SILENT
) -> Model:
    scheme, sizes = model.ensemble.scheme, dataset.class_sizes
    sigmoids = fit_sigmoids(scheme, held_out.values, held_out.codes, sizes, progress)
    return replace(model, calibration=replace(sigmoids, note=held_out.note))


def likelier_notes(model: Model, predicted: Ints, probabilities: Floats) -> np.ndarray:
    """For each row, "" or words that name a class likelier than the predicted one."""
    texts = np.array(
        [*(f"{format_value(label)} is likelier" for label in model.classes), ""], object
    )
    own = probabilities[np.arange(len(predicted)), predicted]
    return texts[np.where(probabilities.max(axis=1) > own, probabilities.argmax(axis=1), -1)]


def calibration_notes(model: Model) -> list[str]:
    """What a user should know before trusting the probabilities, a sentence each."""
    calibration = model.calibration
    if calibration is None:
        return []
    faults = [
        (calibration.assumed, "is assumed, not fitted: a class has no row to hold out"),
        (calibration.reversed, "is reversed: held-out rows tend to fall on the wrong side"),
        (calibration.flat, "is flat: the decision value says little about held-out rows"),
    ]
    notes = [calibration.note] if calibration.note else []
    for marked, fault in faults:
        if marked.any():
            names = quoted_names(map(model.machine_name, np.flatnonzero(marked).tolist()))
            notes.append(f"The sigmoid of {names} {fault}.")
    return notes
