"""The folds of a search, each prepared once for each preparation."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.preparation.cache import Cache
from svm_desktop.analysis.preparation.preparer import Preparer
from svm_desktop.analysis.search.gram import GramMatrix
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Floats, Matrix
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.matrices import byte_size
from svm_desktop.data.splits import Fold
from svm_desktop.solver import MOST_DENSE_ROWS, Formulation

_FEW_ROWS = 300
_SHARE_FOR_ENCODED_FOLDS = _SHARE_FOR_STEPS = 0.25
_COPIES_WHILE_PREPARING = 4


class FoldTargets(NamedTuple):
    """Both parts as the training part's `task` encodes them.

    `training` and `weights` are of the rows that a model learns from. `test_task` also knows what
    only the test part holds.
    """

    task: Task
    training: np.ndarray
    test_task: Task
    test: np.ndarray
    weights: Floats | None

    def formulation(self, settings: Settings) -> Formulation:
        return self.task.formulation(self.training, settings).weighted(self.weights)


@dataclass(frozen=True, eq=False)
class EncodedFold:
    """Both parts after the steps that the training part taught. `notes` say how they adapted."""

    targets: FoldTargets
    x: Matrix
    x_test: Matrix
    notes: tuple[str, ...]

    @cached_property
    def gram(self) -> GramMatrix | None:
        """Where it saves time: with few rows, or with fewer rows than columns."""
        most = max(_FEW_ROWS, min(self.x.shape[1], MOST_DENSE_ROWS))
        return (
            GramMatrix(self.x, self.x_test)
            if self.x.shape[0] + self.x_test.shape[0] <= most
            else None
        )


class SearchFolds:
    """The rows and their split, shared by every path. Paths may differ from `settings` in steps."""

    def __init__(self, dataset: Dataset, parts: Sequence[Fold], settings: Settings) -> None:
        self.dataset = dataset
        self.parts = tuple(parts)
        self.settings = settings
        self._locks = [threading.Lock() for _ in self.parts]
        self._preparers: dict[int, tuple[Preparer, FoldTargets]] = {}
        self._encoded: Cache[EncodedFold] = Cache(
            int(current_budget().memory * _SHARE_FOR_ENCODED_FOLDS)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster gets the rows once, and each worker encodes its own folds."""
        return SearchFolds, (self.dataset, self.parts, self.settings)

    def encoded(self, fold: int, settings: Settings, progress: Progress) -> EncodedFold:
        """Kept for the next path, as far as memory allows."""
        with self._locks[fold]:
            if (encoded := self._encoded.get((fold, settings.steps))) is None:
                preparer, targets = self._preparer(fold)
                preparation, x, x_test = preparer.prepare(settings, progress)
                assert x_test is not None
                encoded = EncodedFold(targets, x, x_test, preparation.notes)
                size = (
                    byte_size(x) + byte_size(x_test) + (encoded.gram.nbytes if encoded.gram else 0)
                )
                self._encoded.put((fold, settings.steps), encoded, size)
            return encoded

    def _preparer(self, fold: int) -> tuple[Preparer, FoldTargets]:
        """It is kept if there is room for the work that several preparations share."""
        if fold in self._preparers:
            return self._preparers[fold]
        dataset, (train, test) = self.dataset, self.parts[fold]
        training = dataset.take(train)
        room = int(current_budget().memory * _SHARE_FOR_STEPS / len(self.parts))
        room *= _COPIES_WHILE_PREPARING * dataset.features.nbytes <= room
        preparer = training.preparer(dataset.features.take(test), room)
        test_task, test_target = training.task.translate(dataset.target[test], dataset.task)
        rows = training.training_rows
        weights = None if training.weights is None else training.weights[rows]
        targets = FoldTargets(training.task, training.target[rows], test_task, test_target, weights)
        found = preparer, targets
        if room:
            self._preparers[fold] = found
        return found
