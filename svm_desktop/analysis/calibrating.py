"""What a trained model learns from held-out rows: probabilities, a threshold and a confidence.

It is a step of its own, since it costs several more fits.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.decision_rule import HeldOutOutputs
from svm_desktop.analysis.fitting import fit_model, refit_on
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.budget import SMALLEST_MEMORY, Budget, current_budget
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.data.splits import CannotSplitError, Split, Validation, split_rows
from svm_desktop.solver import (
    TOLERANCE,
    HeldOutValues,
    WorkerPool,
    fit_sigmoids,
    own_held_out_values,
)

_DOING = "Calibrating probabilities"
_HOLDING_OUT = "Predicting held-out rows"
_STALLED = "A fit behind the probabilities did not converge, so they are approximate."
_SAFE_SPREAD = 10 * TOLERANCE


def fit_calibrated(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Model:
    """A model, with the probabilities, threshold and confidence that the settings ask for."""
    calibrates = settings.probability and not _shares_folds(settings, dataset)
    ends = np.cumsum([1, 3 * settings.needs_held_out, 2 * calibrates])
    fitted, decided, _ = (ends / ends[-1]).tolist()
    model = fit_model(dataset, settings, progress=progress.part(0, fitted))
    model = with_held_out(model, dataset, progress.part(fitted, decided))
    return calibrate(model, dataset, progress.part(decided, 1)) if settings.probability else model


def with_held_out(model: Model, dataset: Dataset, progress: Progress = SILENT) -> Model:
    """The same machines, trained on `dataset`, able to decide as their settings ask."""
    if model.can_decide(model.settings):
        return model
    return replace(model, held_out=held_out_outputs(dataset, model.settings, progress))


def held_out_outputs(
    dataset: Dataset, settings: Settings, progress: Progress = SILENT
) -> HeldOutOutputs:
    """By five folds that keep the groups and the order. A table too small to split gives none."""
    task = dataset.task
    try:
        folds = list(split_rows(dataset, Validation(), settings.seed))
    except CannotSplitError:
        folds = []
    rows, converged = [np.empty(0, dtype=np.intp)], True
    outputs = [np.empty((0, len(task.classes) or 1))]
    for index, (train, test) in enumerate(folds):
        progress.report(index / len(folds), _HOLDING_OUT)
        part = fit_model(dataset.take(train), settings, progress=progress.quiet())
        x = part.preparation.transform(dataset.features.take(test), progress.quiet())
        rows.append(test)
        outputs.append(task.widen(part.outputs(x, progress.quiet()), part.task))
        converged &= part.converged
    return HeldOutOutputs(dataset.target[np.concatenate(rows)], np.concatenate(outputs), converged)


def calibrate(model: Model, dataset: Dataset, progress: Progress = SILENT) -> Model:
    """The same machines, trained on `dataset`, with a sigmoid each."""
    return with_sigmoids(model, dataset, held_out_values(model, dataset, progress), progress)


def held_out_values(model: Model, dataset: Dataset, progress: Progress = SILENT) -> HeldOutValues:
    settings, strategy = model.settings, model.strategy
    try:
        split = split_rows(dataset, Validation(settings.calibration), settings.seed)
    except CannotSplitError as error:
        return HeldOutValues(strategy, str(error))
    if model.held_out is not None and _shares_folds(settings, dataset):
        shared = HeldOutValues(strategy, _note(split, model.held_out.converged))
        shared.add(model.held_out.target, model.held_out.outputs[:, 1:])
        return shared
    # Starting from the model of all rows is quick, and safe only where the folds then forget it:
    # their problem must have one optimum, and their values must dwarf the solver's tolerance.
    # Folds by order start cold: one pass would train each of them on the later rows too.
    if model.expansions.kernel.allows_warm_start and dataset.order is None:
        found = _values_in_one_pass(model, dataset, split, progress)
        found = found or _values_fold_by_fold(model, dataset, split, progress, warm=True)
        if found.least_spread(progress) > _SAFE_SPREAD:
            return found
    return _values_fold_by_fold(model, dataset, split, progress, warm=False)


def _shares_folds(settings: Settings, dataset: Dataset) -> bool:
    """Whether the threshold's folds serve the probabilities too: the second class's output is f."""
    return settings.needs_held_out and settings.calibration == "kfold" and len(dataset.classes) == 2


def _values_in_one_pass(
    model: Model, dataset: Dataset, split: Split, progress: Progress
) -> HeldOutValues | None:
    """Only where the folds have nothing to learn in their steps, γ or class weights."""
    settings, features = model.settings, dataset.features.take(split.rows)
    learns_gamma = settings.gamma == "scale" and "gamma" in settings.numbers_in_use
    learns_weights = settings.class_weight == "balanced"
    if learns_gamma or learns_weights or model.preparation.learned_from(features):
        return None
    x, codes, folds = (
        model.preparation.transform(features),
        dataset.target[split.rows],
        split.places[0],
    )
    formulation = dataset.formulation(settings)
    progress.report(0, _DOING)
    values = own_held_out_values(model.expansions, x, formulation, settings.C, folds, progress)
    if values is None:
        return None
    found = HeldOutValues(model.strategy, split.note)
    found.add_own(codes[folds >= 0], values[folds >= 0])
    return found


def _values_fold_by_fold(
    model: Model, dataset: Dataset, split: Split, progress: Progress, *, warm: bool
) -> HeldOutValues:
    folds, budget = list(split), current_budget()
    parts: dict[int, HeldOutValues] = {}
    stalled = []

    def hold_out(own_budget: Budget, index: int) -> None:
        progress.report(len(parts) / len(folds), _DOING)
        (train, test), step = folds[index], progress.quiet()
        if warm:
            part = refit_on(model, dataset, train, own_budget, step)
        else:
            part = fit_model(dataset.take(train), model.settings, budget=own_budget, progress=step)
        stalled.append(not part.converged)
        parts[index] = _test_values(model, part, dataset, test, own_budget, step)

    # A small fit cannot keep every core busy, so folds run side by side while memory allows.
    largest = max(len(fold.train) for fold in folds)
    room = budget.memory // max(8 * largest**2, SMALLEST_MEMORY)
    workers = max(1, min(budget.threads, len(folds), room))
    together = len(folds) - len(folds) % workers
    share = Budget(budget.threads // workers, budget.memory // workers)
    with WorkerPool(workers, progress) as pool:
        pool.share(range(together), partial(hold_out, share), work=len(split.rows) ** 2)
    for index in range(together, len(folds)):
        hold_out(budget, index)
    found = HeldOutValues(model.strategy, _note(split, not any(stalled)))
    for index in range(len(folds)):
        found.extend(parts[index])
    return found


def _note(split: Split, converged: bool) -> str:
    return split.note if converged else f"{split.note} {_STALLED}".lstrip()


def _test_values(
    model: Model, part: Model, dataset: Dataset, test: Ints, budget: Budget, progress: Progress
) -> HeldOutValues:
    x = part.preparation.transform(dataset.features.take(test))
    found, machines = HeldOutValues(model.strategy), _matching_machines(model, part)
    for rows in part.batches(x.shape[0]):
        values = part.expansions.values(x[rows], progress, budget=budget)
        found.add(dataset.target[test[rows]], np.where(machines < 0, np.nan, values[:, machines]))
    return found


def _matching_machines(model: Model, part: Model) -> Ints:
    """Each machine's place among a fold's, or −1: a fold by order may lack a class."""

    def named_sides(each: Model) -> list[tuple[object, ...]]:
        names = dict(enumerate(each.classes.tolist()))
        return [
            (names[positive], None if negative is None else names[negative])
            for positive, negative in each.strategy.sides
        ]

    places = {sides: place for place, sides in enumerate(named_sides(part))}
    return np.array([places.get(sides, -1) for sides in named_sides(model)])


def with_sigmoids(
    model: Model, dataset: Dataset, held_out: HeldOutValues, progress: Progress = SILENT
) -> Model:
    return replace(model, calibration=fit_sigmoids(held_out, dataset.class_sizes, progress))


def likelier_notes(model: Model, predicted: Ints, probabilities: Floats) -> np.ndarray:
    """For each row, "" or words that name a class likelier than the predicted one.

    A threshold prefers the less likely class on purpose, so with one there are no notes.
    """
    if model.rule.threshold:
        return np.full(len(predicted), "", dtype=object)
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
