"""Fits a learner in each fold. It sees training rows alone, preparation included."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from svm_desktop.analysis.calibrating import held_out_outputs
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.decision_rule import HeldOutOutputs
from svm_desktop.analysis.evaluation.held_out import HeldOut, score_folds
from svm_desktop.analysis.evaluation.plan import EvaluationPlan
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.splits import CannotSplitError


class FittedModel(Protocol):
    @property
    def preparation(self) -> Preparation: ...
    @property
    def converged(self) -> bool: ...
    def outputs(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """(rows, the task's outputs) of encoded rows."""


Learner = Callable[[Dataset, Progress], FittedModel]


def svm_learner(settings: Settings) -> Learner:
    return lambda dataset, progress: fit_model(dataset, settings, progress=progress)


def cross_validate(plan: EvaluationPlan, learner: Learner, progress: Progress = SILENT) -> HeldOut:
    dataset, test_rows = plan.dataset, plan.test_rows
    rows, parts, guesses, settings, converged = [], [], [], [], True
    notes: dict[str, None] = {}
    for fold, step in plan.folds_with_progress(progress):
        training = dataset.take(fold.train)
        _check_fold(training)
        model = learner(training, step.part(0, 0.9))
        x = model.preparation.transform(test_rows.features.take(fold.test), step.quiet())
        notes |= dict.fromkeys(model.preparation.notes)
        rows.append(fold.test)
        parts.append(dataset.task.widen(model.outputs(x, step.part(0.9, 1)), training.task))
        guesses.append(dataset.task.guess(dataset.target[fold.train]))
        converged &= model.converged
        if isinstance(model, Model):
            settings.append(model.settings)
    folds = np.repeat(np.arange(len(rows)), [len(test) for test in rows])
    tested, outputs = np.concatenate(rows), np.concatenate(parts)
    scores, guessing = (
        score_folds(dataset.task, test_rows.target[tested], each, folds)
        for each in (outputs, _guesses(plan, tested, np.array(guesses)[folds]))
    )
    return HeldOut(
        plan, tested, folds, outputs, scores, guessing, converged, tuple(settings), tuple(notes)
    )


def _check_fold(training: Dataset) -> None:
    """The splits keep every class in training, but know nothing of a target's values."""
    try:
        training.task.check_trainable(training.target)
    except InputError as error:
        cause = f"{str(error)[0].lower()}{str(error)[1:]}"
        raise CannotSplitError(f"There is no score: with some rows held out, {cause}") from error


def _guesses(plan: EvaluationPlan, tested: Ints, of_training_rows: Floats) -> Floats:
    """The mean is that of each fold's training rows. The largest class is one for all folds."""
    dataset, test_rows = plan.dataset, plan.test_rows
    if not len(dataset.classes):
        return of_training_rows
    # Along an order the classes' shares drift, and a guess from all rows would be too easy to beat.
    drifts = test_rows.order is not None and not plan.has_unseen_classes
    known = test_rows.target[tested] if drifts else dataset.target[dataset.labelled]
    return np.broadcast_to(dataset.task.guess(known), of_training_rows.shape)


def with_inner_folds(held_out: HeldOut, model: Model, progress: Progress = SILENT) -> HeldOut:
    """Ready to be `decided`. A test file tests `model` itself, with its own held-out rows."""
    plan, inner = held_out.plan, []
    for (fold, step), settings in zip(
        plan.folds_with_progress(progress), held_out.settings, strict=True
    ):
        if plan.tests_whole_model and model.held_out is not None:
            inner.append(model.held_out)
            continue
        training = plan.dataset.take(fold.train)
        own = held_out_outputs(training, settings, step)
        # By order, an early fold may lack a class.
        target = plan.dataset.task.translate(own.target, training.task)[1]
        outputs = plan.dataset.task.widen(own.outputs, training.task)
        inner.append(HeldOutOutputs(target, outputs, own.converged))
    return replace(held_out, inner=tuple(inner), _undecided=held_out.undecided)


def fold_models(
    held_out: HeldOut, model: Model, progress: Progress
) -> Iterator[tuple[Model, Dataset, Ints, Progress]]:
    """Each fold's SVM again, with the rows it learned from and those that test it.

    They are refitted, as keeping them all could take more memory than the table. A test file
    tests `model` itself. A fold's model may know fewer classes than `model`: see `Task.widen`.
    """
    plan = held_out.plan
    for (fold, step), settings in zip(
        plan.folds_with_progress(progress), held_out.settings, strict=True
    ):
        if plan.separate:
            yield model.undecided, plan.dataset, fold.test, step
        else:
            training = plan.dataset.take(fold.train)
            refitted = fit_model(training, settings, progress=step.part(0, 0.2))
            yield refitted, training, fold.test, step.part(0.2, 1)


def fold_preparations(held_out: HeldOut, progress: Progress) -> Iterator[Preparation]:
    """Each fold's preparation again, without its SVM."""
    plan = held_out.plan
    for (fold, step), settings in zip(
        plan.folds_with_progress(progress), held_out.settings, strict=True
    ):
        yield plan.dataset.take(fold.train).prepared(settings, step)[0]
