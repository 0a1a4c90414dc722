"""The prepared rows that a baseline learns from: a sample of them, and folds within them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.matrices import can_unpack, dense, is_sparse
from svm_desktop.data.splits import CannotSplitError, k_fold, stratified_sample

TOO_SPARSE = "This model needs every cell, and the sparse table has too many."

_MOST_SPARSE_COLUMNS = 2000
_INNER_FOLDS, _FEWEST_SAMPLED = 5, 100


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """Every row of `dataset` has a target, and `x` holds them encoded."""

    dataset: Dataset
    preparation: Preparation
    x: Floats
    seed: int

    def sample(self, most: int) -> Ints:
        most, rows = max(most, _FEWEST_SAMPLED), self.dataset.labelled
        return rows if len(rows) <= most else stratified_sample(self.dataset, most, self.seed)

    def inner_folds(self, most: int) -> Iterator[tuple[Ints, Ints]]:
        """Of a sample, with its groups and its order respected. Too few rows give none."""
        rows = self.sample(most)
        with suppress(CannotSplitError):
            for train, test in k_fold(self.dataset.take(rows), _INNER_FOLDS, self.seed):
                yield rows[train], rows[test]

    def weights(self, rows: Ints) -> Floats | None:
        """With a mean of 1."""
        if self.dataset.weights is None:
            return None
        weights = self.dataset.weights[rows] / self.dataset.weights[rows].max()
        return weights / weights.mean()

    def standard_target(self) -> tuple[Floats, float, float]:
        """A numeric target from −1 to 1, with its origin and unit, so that no unit matters."""
        target = self.dataset.target
        origin = float(self.dataset.task.guess(target)[0])
        unit = float(np.abs(target - origin).max()) or 1.0
        return (target - origin) / unit, origin, unit


def training_rows(dataset: Dataset, settings: Settings, progress: Progress) -> TrainingRows:
    preparation, x = dataset.prepared(settings, progress.quiet())
    return TrainingRows(
        dataset.take(dataset.labelled), preparation, unpacked_rows(x), settings.seed
    )


class TooSparseError(InputError):
    """A model that needs every cell was given too many sparse ones."""


def unpacked_rows(x: Matrix) -> Floats:
    if is_sparse(x) and (x.shape[1] > _MOST_SPARSE_COLUMNS or not can_unpack(x)):
        raise TooSparseError(TOO_SPARSE)
    return dense(x)
