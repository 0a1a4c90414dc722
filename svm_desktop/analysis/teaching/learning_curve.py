"""Training and held-out accuracy against the number of rows that a learner is given."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.cross_validation import FittedModel, Learner
from svm_desktop.analysis.evaluation.plan import EvaluationPlan
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress

_SIZES = 7
_FEWEST_PER_CLASS = 4


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One entry for each size, pooled over the folds. `rows` is the mean size."""

    rows: Floats
    training: Floats
    held_out: Floats
    converged: bool


def learning_curve(
    plan: EvaluationPlan, learner: Learner, seed: int, progress: Progress = SILENT
) -> LearningCurve:
    """Each size adds rows to the one before, up to all of a fold's training rows.

    The rows depend on the plan and the seed alone, so every learner is given the same ones.
    """
    dataset, random = plan.dataset, np.random.default_rng(seed)
    fewest = min(_FEWEST_PER_CLASS * len(dataset.classes) / len(dataset.labelled), 0.5)
    shares = np.geomspace(fewest, 1, _SIZES)
    edges = np.append(0, np.cumsum(shares)) / shares.sum()
    trained, trained_right, tested, tested_right = np.zeros((4, _SIZES))
    folds, converged = np.zeros(_SIZES), True
    for fold, step in plan.folds_with_progress(progress):
        order = _stratified_order(fold.train, dataset.target[fold.train], random)
        for at, share in enumerate(shares):
            step.report(edges[at])
            rows = np.sort(order[: max(round(share * len(order)), len(dataset.classes))])
            part = dataset.take(rows)
            try:
                part.check_trainable()
            except InputError:
                continue  # So few rows may all be alike.
            model = learner(part, step.part(edges[at], edges[at + 1]))
            converged &= model.converged
            folds[at] += 1
            trained[at] += len(rows)
            tested[at] += len(fold.test)
            correct = partial(are_correct, model, progress=step.quiet(), task=part.task)
            trained_right[at] += correct(dataset, rows).sum()
            tested_right[at] += correct(plan.test_rows, fold.test).sum()
    kept = folds == folds.max(initial=1)
    return LearningCurve(
        trained[kept] / folds[kept],
        trained_right[kept] / trained[kept],
        tested_right[kept] / tested[kept],
        converged,
    )


def are_correct(
    model: FittedModel, dataset: Dataset, rows: Ints, progress: Progress, task: Task | None = None
) -> Bools:
    """`task` is the model's own, where it learned from rows that may lack a class."""
    x = model.preparation.transform(dataset.features.take(rows))
    outputs = dataset.task.widen(model.outputs(x, progress), task or dataset.task)
    return dataset.task.predictions(outputs) == dataset.target[rows]


def _stratified_order(rows: Ints, codes: Ints, random: np.random.Generator) -> Ints:
    """A random order that starts with one row of each class and keeps their proportions."""
    turn = np.empty(len(rows))
    for code in np.unique(codes):
        members = np.flatnonzero(codes == code)
        turn[members] = random.permutation(len(members)) / len(members)
    return rows[np.argsort(turn, kind="stable")]
