"""Other detectors of the unusual. Each is set to reject the share ν of its training rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.baselines.forests import MOST_FOREST_ROWS, TREES, single_precision
from svm_desktop.analysis.baselines.loading import load_sklearn
from svm_desktop.analysis.baselines.rows import unpacked_rows
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.matrices import dense

NEIGHBOURS = 5
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class Detector:
    """Its output is how far a row's `strangeness` stays below the `limit`."""

    preparation: Preparation
    strangeness: Callable[[Floats], Floats]
    limit: float
    converged: bool = True

    def outputs(self, x: Floats, progress: Progress = SILENT) -> Floats:
        return self.limit - _in_batches(self.strangeness, x, progress)[:, None]


def fit_isolation(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Detector:
    load_sklearn(progress, "sklearn.ensemble")
    from sklearn.ensemble import IsolationForest

    preparation, x = _normal_rows(dataset, settings, progress)
    forest = IsolationForest(n_estimators=TREES, random_state=settings.seed % 2**32)
    forest.fit(single_precision(unpacked_rows(x)))

    def strangeness(rows: Floats) -> Floats:
        return -forest.score_samples(single_precision(dense(rows)))

    return Detector(preparation, strangeness, _limit(strangeness, x, settings, progress))


def fit_neighbours(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Detector:
    load_sklearn(progress, "sklearn.neighbors")
    from sklearn.neighbors import NearestNeighbors

    preparation, x = _normal_rows(dataset, settings, progress)
    index, rank = NearestNeighbors().fit(x), min(NEIGHBOURS, x.shape[0] - 1)

    def distance_to(rank: int) -> Callable[[Floats], Floats]:
        return lambda rows: index.kneighbors(rows, rank)[0][:, -1]

    # A training row is its own nearest neighbour, which does not count.
    limit = _limit(distance_to(rank + 1), x, settings, progress)
    return Detector(preparation, distance_to(rank), limit)


def _normal_rows(
    dataset: Dataset, settings: Settings, progress: Progress
) -> tuple[Preparation, Floats]:
    preparation, x = dataset.prepared(settings, progress.quiet())
    order = np.random.default_rng(settings.seed).permutation(x.shape[0])
    return preparation, x[np.sort(order[:MOST_FOREST_ROWS])]


def _limit(
    strangeness: Callable[[Floats], Floats], x: Floats, settings: Settings, progress: Progress
) -> float:
    """Just above the quantile, so that rows which tie with it are normal."""
    quantile = np.quantile(_in_batches(strangeness, x, progress), 1 - settings.nu)
    return float(np.nextafter(quantile, np.inf))


def _in_batches(compute: Callable[[Floats], Floats], x: Floats, progress: Progress) -> Floats:
    parts = [np.empty(0)]
    for start in range(0, x.shape[0], _ROWS_AT_ONCE):
        progress.check()
        parts.append(compute(x[start : start + _ROWS_AT_ONCE]))
    return np.concatenate(parts)
