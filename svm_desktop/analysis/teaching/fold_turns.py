"""Cross-validation turn by turn, and its score beside the training score as γ changes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.evaluation.plan import EvaluationPlan
from svm_desktop.analysis.fitting import fit_model, kernel_for
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.teaching.learning_curve import are_correct
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import NotSeparableError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress

_OCTAVES = np.arange(-7, 11)


@dataclass(frozen=True, eq=False)
class Turn:
    """`model` learned from the rows `train`. `right` marks those of `test` that it gets right."""

    train: Ints
    test: Ints
    model: Model
    right: Bools


def take_turns(
    plan: EvaluationPlan, settings: Settings, progress: Progress = SILENT
) -> tuple[Turn, ...]:
    turns = []
    for fold, step in plan.folds_with_progress(progress):
        training = plan.dataset.take(fold.train)
        model = fit_model(training, settings.for_machines(), progress=step)
        right = are_correct(model, plan.dataset, fold.test, step.quiet(), training.task)
        turns.append(Turn(fold.train, fold.test, model, right))
    return tuple(turns)


def pooled_accuracy(turns: tuple[Turn, ...]) -> float:
    return float(np.concatenate([turn.right for turn in turns]).mean())


@dataclass(frozen=True, eq=False)
class ValidationCurve:
    """For each γ, the accuracy of the model of all rows on those rows, and the held-out one."""

    gammas: Floats
    training: Floats
    held_out: Floats
    converged: bool

    def through(self, gamma: float, training: float, held_out: float) -> ValidationCurve:
        """With the scores at one more γ."""
        gammas, at = np.unique(np.append(gamma, self.gammas), return_index=True)
        scores = np.append(training, self.training)[at], np.append(held_out, self.held_out)[at]
        return ValidationCurve(gammas, *scores, self.converged)


def validation_curve(
    plan: EvaluationPlan, settings: Settings, progress: Progress = SILENT
) -> ValidationCurve:
    """At the powers of two around the γ that suits the rows' spread.

    A γ at which a hard margin cannot be found is left out.
    """
    dataset, settings = plan.dataset, settings.for_machines()
    prepared = dataset.prepared(settings, progress.quiet())
    usual = kernel_for(replace(settings, gamma="scale"), prepared[1]).gamma
    found, converged = [], True
    for at, gamma in enumerate(2.0 ** (np.round(np.log2(usual)) + _OCTAVES)):
        step = progress.part(at / len(_OCTAVES), (at + 1) / len(_OCTAVES))
        tried = replace(settings, gamma=float(gamma))
        try:
            whole = fit_model(dataset, tried, prepared=prepared, progress=step.part(0, 0.2))
            turns = take_turns(plan, tried, step.part(0.2, 1))
        except NotSeparableError:
            continue
        training = are_correct(whole, dataset, dataset.labelled, step.quiet()).mean()
        converged &= whole.converged and all(turn.model.converged for turn in turns)
        found.append((gamma, training, pooled_accuracy(turns)))
    gammas, trained, held_out = np.reshape(found, (-1, 3)).T
    return ValidationCurve(gammas, trained, held_out, converged)
