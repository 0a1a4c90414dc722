"""Random forests, grown a few trees at a time so that they can be cancelled."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_desktop.analysis.baselines.loading import load_sklearn
from svm_desktop.analysis.baselines.rows import TrainingRows, training_rows
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.tasks.classification import class_weights
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.matrices import dense

TREES = 100
MOST_FOREST_ROWS = 10_000
_WORK_AT_ONCE, _VALUES_IN_A_TREE = 3e5, 150_000
_MOST_VALUES_TRIED = 50_000  # At the root of one tree.


@dataclass(frozen=True, eq=False)
class Forest:
    """Its outputs are each class's share of the votes, or the mean of the trees' numbers."""

    preparation: Preparation
    trees: tuple[Any, ...]
    origin: float = 0.0
    unit: float = 1.0
    converged: bool = True

    def outputs(self, x: Floats, progress: Progress = SILENT) -> Floats:
        rows = single_precision(dense(x))
        total = np.zeros((len(rows), self.trees[0].tree_.max_n_classes))
        for tree in self.trees:
            progress.check()
            answer = getattr(tree, "predict_proba", tree.predict)
            total += answer(rows, check_input=False).reshape(total.shape)
        return self.origin + self.unit * total / len(self.trees)


def fit_forest(
    dataset: Dataset, settings: Settings, progress: Progress = SILENT, trees: int | None = None
) -> Forest:
    """With scikit-learn's defaults."""
    load_sklearn(progress, "sklearn.ensemble")
    from sklearn.ensemble import RandomForestClassifier

    rows = training_rows(dataset, settings, progress)
    sample, codes = rows.sample(MOST_FOREST_ROWS), rows.dataset.target
    weights = class_weights(settings, rows.dataset.classes, codes)
    leaves = _VALUES_IN_A_TREE // len(weights)
    forest = RandomForestClassifier(
        max_features=int(rows.x.shape[1] ** 0.5),
        max_leaf_nodes=leaves if leaves < len(sample) else None,
        class_weight=dict(enumerate(weights)) if settings.class_weight else None,
    )
    warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
    return Forest(rows.preparation, _grown(forest, rows, sample, codes, progress, trees or TREES))


def fit_regression_forest(
    dataset: Dataset, settings: Settings, progress: Progress = SILENT
) -> Forest:
    """Each split tries a third of the columns or, in a large table, as few as their square root."""
    load_sklearn(progress, "sklearn.ensemble")
    from sklearn.ensemble import RandomForestRegressor

    rows = training_rows(dataset, settings, progress)
    sample, columns = rows.sample(MOST_FOREST_ROWS), rows.x.shape[1]
    tried = min(-(-columns // 3), max(_MOST_VALUES_TRIED // len(sample), int(columns**0.5)))
    y, origin, unit = rows.standard_target()
    trees = _grown(RandomForestRegressor(max_features=tried), rows, sample, y, progress, TREES)
    return Forest(rows.preparation, trees, origin, unit)


def _grown(
    forest: Any,
    rows: TrainingRows,
    sample: Ints,
    y: np.ndarray,
    progress: Progress,
    trees: int,
) -> tuple[Any, ...]:
    forest.set_params(random_state=rows.seed % 2**32, warm_start=True)
    x, y, weights = single_precision(rows.x[sample]), y[sample], rows.weights(sample)
    at_once = 1 + int(_WORK_AT_ONCE / (len(x) * forest.max_features))
    for grown in range(0, trees, at_once):
        progress.report(grown / trees)
        forest.set_params(n_estimators=min(grown + at_once, trees)).fit(x, y, weights)
    return tuple(forest.estimators_)


def single_precision(x: Floats) -> np.ndarray:
    """Trees work in single precision, where neither a value nor their sum may overflow."""
    return np.ascontiguousarray(x.clip(-1e30, 1e30), dtype=np.float32)
