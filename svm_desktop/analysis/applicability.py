"""New rows that are unlike every training row, though each of their columns may be in range.

The measure is the Mahalanobis distance to the nearest training row, which sees both a gap between
the rows and a broken relation between columns. Held-out training rows show how far is usual.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.matrices import is_sparse
from svm_desktop.data.splits import CannotSplitError, k_fold, stratified_sample

_LEAST_ROWS = 20
_MOST_ROWS, _MOST_OF_BOTH = 2000, 500
_RIDGE = 0.02  # Of the mean variance, so that a direction without spread counts finitely.
_LEAST_FENCE = 0.25  # Of the rows' own spread. Rounded values repeat, and lie at distance 0.
_ENTRIES_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class _Whitening:
    """Shrinks each principal axis until it varies no more than the ridge."""

    centre: Floats
    axes: Floats
    shrinkage: Floats
    unit: float

    @classmethod
    def of(cls, x: Floats) -> _Whitening:
        centre = x.mean(axis=0)
        extent = float(np.abs(x - centre).max()) or 1.0
        _, lengths, axes = np.linalg.svd((x - centre) / extent, full_matrices=False)
        ridge = _RIDGE * float(lengths @ lengths) / x.shape[1] or 1.0
        unit = extent * np.sqrt(ridge / len(x))
        return cls(centre, axes, 1 - np.sqrt(ridge / (lengths**2 + ridge)), unit)

    def __call__(self, x: Floats) -> Floats:
        x = (x - self.centre) / self.unit
        return x - (x @ self.axes.T * self.shrinkage) @ self.axes


def unlike_rows(model: Model, dataset: Dataset, x: Floats, progress: Progress = SILENT) -> Ints:
    """Positions among the encoded rows `x`. `dataset` is what the model was trained on."""
    none, seed = np.empty(0, dtype=np.intp), model.settings.seed
    # Nearly every sparse row has columns that its nearest neighbour lacks.
    if len(dataset.labelled) < _LEAST_ROWS or is_sparse(x):
        return none
    size = _MOST_ROWS if x.shape[1] <= _MOST_OF_BOTH else _MOST_OF_BOTH
    whole = size >= len(dataset.labelled)
    sample = dataset.take(dataset.labelled if whole else stratified_sample(dataset, size, seed))
    try:
        folds = list(k_fold(sample, 5, seed))
    except CannotSplitError:
        return none
    known, usual = model.preparation.transform(sample.features, progress.quiet()), []
    for train, test in folds:
        progress.check()
        usual.append(_nearest(_Whitening.of(known[train]), known[test], known[train], progress))
    whitening = _Whitening.of(known)
    median, high = np.quantile(np.concatenate(usual), [0.5, 0.99])
    spread = np.sqrt((whitening(known) ** 2).sum(axis=1).mean())
    fence = max(high + (high - median) / 2, _LEAST_FENCE * spread)
    far = np.flatnonzero(~(_nearest(whitening, x, known, progress) <= fence))
    if len(far) and not whole:
        known = model.preparation.transform(dataset.labelled_features, progress.quiet())
        far = far[~(_nearest(whitening, x[far], known, progress) <= fence)]
    return far


def _nearest(whitening: _Whitening, x: Floats, known: Floats, progress: Progress) -> Floats:
    """The distance from each row of `x` to the nearest of `known`."""
    known = whitening(known)
    half_squares, found = (known**2).sum(axis=1) / 2, np.empty(len(x))
    size = max(1, _ENTRIES_AT_ONCE // max(known.shape))
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, len(x), size):
            progress.check()
            rows = whitening(x[start : start + size])
            closeness = rows @ known.T
            closeness -= half_squares
            found[start : start + size] = (rows**2).sum(axis=1) - 2 * closeness.max(axis=1)
        return np.sqrt(np.maximum(found, 0))
