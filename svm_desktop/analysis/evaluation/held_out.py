"""A learner's answers on held-out rows. It sees training rows alone, preprocessing included."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation import metrics
from svm_desktop.analysis.evaluation.plan import EvaluationPlan
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.preprocessing import Preprocessor


class Classifier(Protocol):
    @property
    def preprocessor(self) -> Preprocessor: ...
    @property
    def converged(self) -> bool: ...
    def scores(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """(rows, classes) of encoded rows, largest for the predicted class."""


Learner = Callable[[Dataset, Progress], Classifier]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One entry for each time that a row of `plan.graded` was tested, fold after fold.

    `scores` holds each of SCORES, over all folds together. `settings` are those of each fold's
    SVM, which differ where each was tuned.
    """

    plan: EvaluationPlan
    rows: Ints
    fold: Ints
    class_scores: Floats
    scores: dict[str, float]
    converged: bool
    settings: tuple[Settings, ...] = ()

    @property
    def classes(self) -> np.ndarray:
        return self.plan.graded.classes

    @cached_property
    def codes(self) -> Ints:
        return self.plan.graded.codes[self.rows]

    @cached_property
    def predicted(self) -> Ints:
        return self.class_scores.argmax(axis=1)

    @cached_property
    def row_count(self) -> int:
        return len(np.unique(self.rows))

    @property
    def unit_count(self) -> int:
        """How many groups were tested or, where there are none, how many rows."""
        return int(self._units.max()) + 1

    @cached_property
    def _units(self) -> Ints:
        groups = self.plan.graded.groups
        return np.unique(self.rows if groups is None else groups[self.rows], return_inverse=True)[1]

    @cached_property
    def confusion(self) -> Ints:
        return metrics.confusion(self.codes, self.predicted, len(self.classes))

    @property
    def accuracy(self) -> float:
        return self.scores["accuracy"]

    @property
    def guessing(self) -> float:
        """The accuracy, on the same rows, of always naming the largest class of training."""
        return float(np.mean(self.codes == self.plan.dataset.class_sizes.argmax()))

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval of the accuracy.

        Replicates, and repeats of a row, tend to be right or wrong together. So the size that
        enters is that of an independent sample with the variance seen between groups.
        """
        p = self.accuracy
        excess = np.bincount(self._units, (self.predicted == self.codes) - p)
        variance = float(excess @ excess) / len(self.rows) ** 2
        n = min(p * (1 - p) / variance, self.row_count) if variance > 1e-20 else len(excess)
        low, high = metrics.wilson_interval(p, n)
        return float(low), float(high)

    def rows_in_cell(self, true: int, predicted: int) -> Ints:
        return np.unique(self.rows[(self.codes == true) & (self.predicted == predicted)])


def svm_learner(settings: Settings) -> Learner:
    return lambda dataset, progress: fit_model(dataset, settings, progress=progress)


def cross_validate(plan: EvaluationPlan, learner: Learner, progress: Progress = SILENT) -> HeldOut:
    rows, scores, settings, converged = [], [], [], True
    for fold, step in plan.rounds(progress):
        model = learner(plan.dataset.take(fold.train), step.part(0, 0.9))
        x = model.preprocessor.transform(plan.graded.features.take(fold.test))
        rows.append(fold.test)
        scores.append(widened(model.scores(x, step.part(0.9, 1)), plan, -np.inf))
        converged &= model.converged
        if isinstance(model, Model):
            settings.append(model.settings)
    folds = np.repeat(np.arange(len(rows)), [len(test) for test in rows])
    tested, class_scores = np.concatenate(rows), np.concatenate(scores)
    overall = metrics.all_scores(plan.graded.codes[tested], class_scores)
    summary = {name: float(value) for name, value in overall.items()}
    return HeldOut(plan, tested, folds, class_scores, summary, converged, tuple(settings))


def fold_models(
    held_out: HeldOut, model: Model, progress: Progress
) -> Iterator[tuple[Model, Dataset, Ints, Progress]]:
    """Each fold's SVM again, with the rows it learned from and those that grade it.

    They are refitted, as keeping them all could take more memory than the table. A test file
    grades `model` itself.
    """
    plan = held_out.plan
    for (fold, step), settings in zip(plan.rounds(progress), held_out.settings, strict=True):
        if plan.separate:
            yield model, plan.dataset, fold.test, step
        else:
            training = plan.dataset.take(fold.train)
            refitted = fit_model(training, settings, progress=step.part(0, 0.2))
            yield refitted, training, fold.test, step.part(0.2, 1)


def widened(by_class: Floats, plan: EvaluationPlan, fill: float) -> Floats:
    """With a column for each class that only the test file has."""
    lacking = len(plan.graded.classes) - by_class.shape[1]
    return np.pad(by_class, ((0, 0), (0, lacking)), constant_values=fill) if lacking else by_class
