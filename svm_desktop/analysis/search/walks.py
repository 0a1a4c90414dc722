"""A search's unit of work: one fold, one value of the second parameter, and a walk up C."""

from __future__ import annotations

import threading
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.metrics import SCORES, auc, confusion, confusion_scores
from svm_desktop.analysis.fitting import class_weights, kernel_for
from svm_desktop.analysis.model import strategy_for
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.budget import Budget
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.preprocessing import learn_preprocessor
from svm_desktop.data.splits import Fold
from svm_desktop.solver import MulticlassStrategy, PathPoint, c_svc, solve_path

_VALUES_SCORED_AT_ONCE = 1_000_000
_SHARE_FOR_ENCODED_FOLDS = 0.25


@dataclass(frozen=True)
class Walk:
    """`settings` holds the kernel's parameters. Scores on training rows are a `detailed` walk's."""

    settings: Settings
    c_values: tuple[float, ...]
    fold: int
    score: str
    detailed: bool

    @property
    def scores(self) -> tuple[str, ...]:
        return tuple(SCORES) if self.detailed else (self.score,)


@dataclass(frozen=True, eq=False)
class WalkScores:
    """`held_out` and `training` are (values of C, the walk's scores); the rest, one for each C."""

    held_out: Floats
    training: Floats
    support: Floats
    converged: Bools
    failures: list[str]

    @staticmethod
    def failed(walk: Walk, reason: str) -> WalkScores:
        count = len(walk.c_values)
        held_out, training = np.full((2, count, len(walk.scores)), np.nan)
        support, converged = np.full(count, np.nan), np.zeros(count, dtype=bool)
        return WalkScores(held_out, training, support, converged, [reason] * count)


Outcomes = Generator[tuple[Walk, WalkScores], None, None]
"""Walks in the order in which they finish."""


@dataclass(frozen=True, eq=False)
class EncodedFold:
    """Both parts as the training part's preprocessing maps them.

    `codes` index `present`, the classes that have training rows; `test_codes` index all classes.
    """

    x: Floats
    codes: Ints
    x_test: Floats
    test_codes: Ints
    present: Ints
    strategy: MulticlassStrategy
    weights: Floats


class Folds:
    """The rows and their split, shared by every walk. `settings` gives scaling and weights."""

    def __init__(self, dataset: Dataset, parts: Sequence[Fold], settings: Settings) -> None:
        self.dataset = dataset
        self.parts = tuple(parts)
        self.settings = settings
        self._encoded: dict[int, EncodedFold] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster gets the rows once, and each worker encodes its own folds."""
        return Folds, (self.dataset, self.parts, self.settings)

    def encoded(self, fold: int, memory: int) -> EncodedFold:
        """Kept for the next walk, unless all the folds would take too much of `memory`."""
        with self._lock:
            if fold in self._encoded:
                return self._encoded[fold]
            encoded = self._encode(*self.parts[fold])
            size = (encoded.x.nbytes + encoded.x_test.nbytes) * len(self.parts)
            if size <= memory * _SHARE_FOR_ENCODED_FOLDS:
                self._encoded[fold] = encoded
            return encoded

    def _encode(self, train: Ints, test: Ints) -> EncodedFold:
        dataset, settings = self.dataset, self.settings
        training = dataset.take(train)
        training.check_trainable()
        learned = learn_preprocessor(training.features, settings.scaling)
        return EncodedFold(
            learned.transform(training.features),
            training.codes,
            learned.transform(dataset.features.take(test)),
            dataset.codes[test],
            np.unique(dataset.codes[train]),
            strategy_for(settings, training.classes),
            class_weights(settings, training),
        )


def score_walk(folds: Folds, walk: Walk, budget: Budget, progress: Progress) -> WalkScores:
    """A fit that is refused fails its own cell and those of larger C, but ends no search."""
    scores = WalkScores.failed(walk, "")
    points: list[PathPoint] = []
    done = 0

    def score_points() -> None:
        nonlocal done
        if points:
            _record(scores, slice(done, done + len(points)), points, fold, walk, class_count)
            done += len(points)
            points.clear()

    class_count = len(folds.dataset.classes)
    try:
        fold = folds.encoded(walk.fold, budget.memory)
        values = (len(fold.x) * walk.detailed + len(fold.x_test)) * len(fold.strategy.sides)
        for point in _path(fold, walk, budget, progress):
            points.append(point)
            if len(points) * values > _VALUES_SCORED_AT_ONCE:
                score_points()
    except SvmError as error:
        reached = done + len(points)
        scores.failures[reached:] = [str(error)] * (len(walk.c_values) - reached)
    score_points()
    return scores


def _path(fold: EncodedFold, walk: Walk, budget: Budget, progress: Progress) -> Iterator[PathPoint]:
    kernel = kernel_for(walk.settings, fold.x)
    return solve_path(
        fold.x,
        c_svc(fold.codes, fold.strategy, fold.weights),
        kernel,
        walk.c_values,
        fold.x_test,
        progress,
        budget=budget,
        with_training=walk.detailed,
    )


def _record(
    scores: WalkScores,
    places: slice,
    points: list[PathPoint],
    fold: EncodedFold,
    walk: Walk,
    class_count: int,
) -> None:
    scores.support[places] = [point.support_count for point in points]
    scores.converged[places] = [point.converged for point in points]
    # Once no multiplier is at C the solver repeats its last point, which is scored only once.
    is_new = [at == 0 or point is not points[at - 1] for at, point in enumerate(points)]
    new = [point for point, wanted in zip(points, is_new, strict=True) if wanted]
    source = np.cumsum(is_new) - 1

    def graded(values: list[Floats], codes: Ints) -> Floats:
        class_scores = _class_scores(fold, values, class_count)
        found = confusion_scores(confusion(codes, class_scores.argmax(axis=-1), class_count))
        if "auc" in walk.scores:
            found["auc"] = auc(codes, class_scores)
        return np.column_stack([found[name] for name in walk.scores])[source]

    scores.held_out[places] = graded([point.test_values for point in new], fold.test_codes)
    if values := [point.train_values for point in new if point.train_values is not None]:
        scores.training[places] = graded(values, fold.present[fold.codes])


def _class_scores(fold: EncodedFold, values: list[Floats], class_count: int) -> Floats:
    """(models, rows, classes). A class that training lacked is never predicted."""
    known = fold.strategy.scores(np.concatenate(values)).reshape(len(values), len(values[0]), -1)
    if len(fold.present) == class_count:
        return known
    scores = np.full((*known.shape[:2], class_count), -np.inf)
    scores[..., fold.present] = known
    return scores
