"""One fold's predictions under many targets, with whatever the targets do not change done once."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.cross_validation import Learner
from svm_desktop.analysis.fitting import kernel_for
from svm_desktop.analysis.preparation.preparer import Preparer, steps_for
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.matrices import stacked
from svm_desktop.data.splits import Fold
from svm_desktop.solver import MOST_DENSE_ROWS, solve_dense

_VALUES_AT_ONCE = 2_000_000


class ShuffledFold:
    """Runs the learner on each target. `converged` says whether every fit so far did.

    Its *answers* are predictions or, for a metric that `needs_outputs`, outputs.
    """

    def __init__(
        self, dataset: Dataset, fold: Fold, learner: Learner, needs_outputs: bool = False
    ) -> None:
        self.dataset, self.fold, self.learner = dataset, fold, learner
        self.needs_outputs, self.converged = needs_outputs, True
        self._training: Dataset | None = None

    def answers(self, targets: np.ndarray, progress: Progress) -> np.ndarray:
        """(targets, test rows, ...), from `targets` (targets, all rows)."""
        share = 1 / len(targets)
        return np.array(
            [
                self._learned(target, progress.part(at * share, (at + 1) * share))
                for at, target in enumerate(targets)
            ]
        )

    def forget(self) -> None:
        """Free the memory of what would have served the next targets."""
        self._training = None

    def _training_rows(self) -> Dataset:
        if self._training is None:
            self._training = self.dataset.take(self.fold.train)
        return self._training

    def _learned(self, target: np.ndarray, progress: Progress) -> np.ndarray:
        outputs = self._outputs(target[self.fold.train], progress)
        return outputs if self.needs_outputs else self.dataset.task.predictions(outputs)

    def _outputs(self, shuffled: np.ndarray, progress: Progress) -> Floats:
        task = self.dataset.task
        known, target = task.restricted_to(shuffled)
        try:
            known.check_trainable(target)
        except InputError:  # A rotation can leave the earliest rows with one class.
            return np.tile(task.guess(shuffled), (len(self.fold.test), 1))
        model = self.learner(replace(self._training_rows(), task=known, target=target), progress)
        self.converged &= model.converged
        x = model.preparation.transform(self.dataset.features.take(self.fold.test))
        return task.widen(model.outputs(x, progress.quiet()), known)


class DenseFold(ShuffledFold):
    """The same for an SVM of fixed settings on few rows, whose fits are solved in batches.

    Only the steps that use the target are fitted again. With none, one kernel matrix serves all.
    """

    def __init__(self, dataset: Dataset, fold: Fold, learner: Learner, settings: Settings) -> None:
        super().__init__(dataset, fold, learner)
        self.settings = settings
        self._uses_target = any(step.uses_target for step in steps_for(settings))
        self._preparer: Preparer | None = None
        self._shared_matrix: Floats | None = None

    def forget(self) -> None:
        self._training = self._preparer = self._shared_matrix = None

    @staticmethod
    def suits(dataset: Dataset, settings: Settings, training_rows: int) -> bool:
        kernel = kernel_for(settings, np.eye(2))
        small = training_rows <= MOST_DENSE_ROWS and len(dataset.labelled) <= 2 * MOST_DENSE_ROWS
        # Each shuffle gives a detector other rows to learn from, and so another matrix.
        same_rows = len(dataset.training_rows) == len(dataset.labelled)
        return small and same_rows and kernel.allows_warm_start

    def answers(self, targets: np.ndarray, progress: Progress) -> np.ndarray:
        task, (train, test) = self.dataset.task, self.fold
        predicted = np.empty((len(targets), len(test)), dtype=targets.dtype)
        # A target that leaves a class out of training has other machines, and is fitted alone.
        ordered, done = np.sort(targets[:, train]), np.zeros(len(targets), dtype=bool)
        kinds = 1 + np.count_nonzero(np.diff(ordered), axis=1)
        whole = np.flatnonzero(kinds >= max(len(task.classes), 2))
        per_fit = len(train) + len(test)
        per_fit *= len(train) if self._uses_target else 1
        at_once = 1 + _VALUES_AT_ONCE // (per_fit + len(test) * len(task.classes) ** 2)
        for start in range(0, len(whole), at_once):
            some = whole[start : start + at_once]
            predicted[some], done[some] = self._solved(targets[some][:, train], progress)
        for at in np.flatnonzero(~done):
            predicted[at] = self._learned(targets[at], progress.quiet())
        return predicted

    def _solved(self, targets: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        task, settings = self.dataset.task, self.settings
        if self._uses_target:
            matrices = np.array([self._matrix(target, progress) for target in targets])
        else:
            if self._shared_matrix is None:
                self._shared_matrix = self._matrix(targets[0], progress)[None]
            matrices = self._shared_matrix
        # A number is standardised by its own training rows, which each shuffle changes.
        tasks = [task.restricted_to(each)[0] if task.is_numeric else task for each in targets]
        weights = self._training_rows().weights
        formulations = [
            own.formulation(target, settings).weighted(weights)
            for own, target in zip(tasks, targets, strict=True)
        ]
        values, solved, _ = solve_dense(matrices, formulations, [settings.C], progress)
        if task.is_numeric:
            outputs = np.array(
                [own.outputs(values[at, 0], settings) for at, own in enumerate(tasks)]
            )
        else:
            outputs = task.outputs(values.reshape(-1, values.shape[-1]), settings)
        return task.predictions(outputs).reshape(len(targets), -1), solved[:, 0]

    def _matrix(self, target: np.ndarray, progress: Progress) -> Floats:
        if self._preparer is None:
            test = self.dataset.features.take(self.fold.test)
            memory = current_budget().memory * self._uses_target
            self._preparer = self._training_rows().preparer(test, memory)
        _, x, x_test = self._preparer.with_target(target).prepare(self.settings, progress.quiet())
        assert x_test is not None
        return kernel_for(self.settings, x).matrix(x, stacked([x, x_test]))
