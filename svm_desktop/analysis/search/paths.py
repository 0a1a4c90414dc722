"""A search's unit of work: one fold, fixed values on the outer axes, and the path up C."""

from __future__ import annotations

import threading
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.fitting import kernel_for
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.budget import Budget
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.splits import Fold
from svm_desktop.solver import PathPoint, solve_path

_VALUES_SCORED_AT_ONCE = 1_000_000
_SHARE_FOR_ENCODED_FOLDS = 0.25


@dataclass(frozen=True)
class PathTask:
    """`settings` holds the outer axes' values. A `detailed` path scores its training rows too."""

    settings: Settings
    c_values: tuple[float, ...]
    fold: int
    metrics: tuple[str, ...]
    detailed: bool


@dataclass(frozen=True, eq=False)
class PathScores:
    """`held_out` and `training` are (values of C, the path's metrics); the rest, one for each C."""

    held_out: Floats
    training: Floats
    support: Floats
    converged: Bools
    failures: list[str]

    @staticmethod
    def failed(path: PathTask, reason: str) -> PathScores:
        count = len(path.c_values)
        held_out, training = np.full((2, count, len(path.metrics)), np.nan)
        support, converged = np.full(count, np.nan), np.zeros(count, dtype=bool)
        return PathScores(held_out, training, support, converged, [reason] * count)


FinishedPaths = Generator[tuple[PathTask, PathScores], None, None]
"""Paths in the order in which they finish."""


@dataclass(frozen=True, eq=False)
class EncodedFold:
    """Both parts as the training part's steps and `task` encode them.

    `test_task` also knows what only the test part holds.
    """

    task: Task
    x: Floats
    target: np.ndarray
    x_test: Floats
    test_task: Task
    test_target: np.ndarray


class SearchFolds:
    """The rows and their split, shared by every path. `settings` gives the steps."""

    def __init__(self, dataset: Dataset, parts: Sequence[Fold], settings: Settings) -> None:
        self.dataset = dataset
        self.parts = tuple(parts)
        self.settings = settings
        self._encoded: dict[int, EncodedFold] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster gets the rows once, and each worker encodes its own folds."""
        return SearchFolds, (self.dataset, self.parts, self.settings)

    def encoded(self, fold: int, memory: int) -> EncodedFold:
        """Kept for the next path, unless all the folds would take too much of `memory`."""
        with self._lock:
            if fold in self._encoded:
                return self._encoded[fold]
            encoded = self._encode(*self.parts[fold])
            size = (encoded.x.nbytes + encoded.x_test.nbytes) * len(self.parts)
            if size <= memory * _SHARE_FOR_ENCODED_FOLDS:
                self._encoded[fold] = encoded
            return encoded

    def _encode(self, train: Ints, test: Ints) -> EncodedFold:
        dataset, training = self.dataset, self.dataset.take(train)
        preparation, x = training.prepared(self.settings)
        x_test = preparation.transform(dataset.features.take(test))
        test_task, test_target = training.task.encode(dataset.task.decode(dataset.target[test]))
        return EncodedFold(training.task, x, training.target, x_test, test_task, test_target)


def score_path(
    folds: SearchFolds, path: PathTask, budget: Budget, progress: Progress
) -> PathScores:
    """A fit that is refused fails its own cell and those of larger C, but ends no search."""
    scores = PathScores.failed(path, "")
    points: list[PathPoint] = []
    done = 0

    def score_points() -> None:
        nonlocal done
        if points:
            _record(scores, slice(done, done + len(points)), points, fold, path)
            done += len(points)
            points.clear()

    try:
        fold = folds.encoded(path.fold, budget.memory)
        rows = len(fold.x) * path.detailed + len(fold.x_test)
        for point in _solved(fold, path, budget, progress):
            points.append(point)
            if len(points) * rows * point.test_values.shape[1] > _VALUES_SCORED_AT_ONCE:
                score_points()
    except SvmError as error:
        reached = done + len(points)
        scores.failures[reached:] = [str(error)] * (len(path.c_values) - reached)
    score_points()
    return scores


def _solved(
    fold: EncodedFold, path: PathTask, budget: Budget, progress: Progress
) -> Iterator[PathPoint]:
    return solve_path(
        fold.x,
        fold.task.formulation(fold.target, path.settings),
        kernel_for(path.settings, fold.x),
        path.c_values,
        fold.x_test,
        progress,
        budget=budget,
        with_training=path.detailed,
    )


def _record(
    scores: PathScores, places: slice, points: list[PathPoint], fold: EncodedFold, path: PathTask
) -> None:
    scores.support[places] = [point.support_count for point in points]
    scores.converged[places] = [point.converged for point in points]
    # Once no multiplier is at C the solver repeats its last point, which is scored only once.
    is_new = [at == 0 or point is not points[at - 1] for at, point in enumerate(points)]
    new = list(compress(points, is_new))
    source = np.cumsum(is_new) - 1

    def scored(values: list[Floats], target: np.ndarray) -> Floats:
        outputs = fold.task.outputs(np.concatenate(values), path.settings)
        outputs = outputs.reshape(len(new), len(target), -1)
        weights = fold.test_task.row_weights(target, path.settings)
        found = fold.task.score(target, outputs, path.metrics, weights)
        return np.column_stack(list(found.values()))[source]

    scores.held_out[places] = scored([point.test_values for point in new], fold.test_target)
    if values := [point.train_values for point in new if point.train_values is not None]:
        scores.training[places] = scored(values, fold.target)
