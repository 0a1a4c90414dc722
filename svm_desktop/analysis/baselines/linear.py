"""Ridge regression and partial least squares. Folds of the training rows say how far to shrink."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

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
from svm_desktop.solver import single_threaded_blas

MOST_COMPONENTS = 15
PENALTIES = 10.0 ** np.arange(1, -10.5, -0.5)
"""Those that ridge tries, strongest first, as shares of the centred rows' sum of squares."""
_MOST_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class Linear:
    """`coefficients` is (columns, outputs)."""

    preparation: Preparation
    mean: Floats
    coefficients: Floats
    intercepts: Floats
    converged: bool = True

    def outputs(self, x: Floats, progress: Progress = SILENT) -> Floats:
        return (dense(x) - self.mean) @ self.coefficients + self.intercepts


_Path = Callable[[Floats, Floats, int], Floats]
"""From centred rows and their (rows, outputs) truth, the coefficients of so many ever freer
models: (models, columns, outputs). Where the rows allow fewer, there are fewer."""


def fit_ridge(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Linear:
    return _regressor(training_rows(dataset, settings, progress), _ridge, len(PENALTIES), progress)


def fit_pls(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Linear:
    load_sklearn(progress, "sklearn.cross_decomposition")
    return _regressor(training_rows(dataset, settings, progress), _pls, MOST_COMPONENTS, progress)


def fit_pls_da(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Linear:
    """Partial least squares onto a column of 0 and 1 for each class."""
    load_sklearn(progress, "sklearn.cross_decomposition")
    rows = training_rows(dataset, settings, progress)
    codes = rows.dataset.target
    weights = class_weights(settings, rows.dataset.classes, codes)

    def mistakes(outputs: Floats, test: Ints) -> Floats:
        return ((outputs * weights).argmax(axis=-1) != codes[test]) @ weights[codes[test]]

    model = _best(rows, np.eye(len(weights))[codes], _pls, MOST_COMPONENTS, mistakes, progress)
    return replace(
        model, coefficients=model.coefficients * weights, intercepts=model.intercepts * weights
    )


def _regressor(rows: TrainingRows, path: _Path, length: int, progress: Progress) -> Linear:
    y, origin, unit = rows.standard_target()

    def squares(outputs: Floats, test: Ints) -> Floats:
        return ((outputs[..., 0] - y[test]).clip(-1e100, 1e100) ** 2).sum(axis=-1)

    model = _best(rows, y[:, None], path, length, squares, progress)
    return replace(
        model, coefficients=model.coefficients * unit, intercepts=origin + model.intercepts * unit
    )


@single_threaded_blas()
def _best(
    rows: TrainingRows,
    truth: Floats,
    path: _Path,
    length: int,
    loss: Callable[[Floats, Ints], Floats],
    progress: Progress,
) -> Linear:
    """The first model of the path with the least loss. With too few rows to choose, the first."""

    def fitted(train: Ints, count: int) -> tuple[Floats, Floats, Floats]:
        progress.check()
        x, y, weights = rows.x[train], truth[train], rows.weights(train)
        mean, intercepts = (np.average(each, axis=0, weights=weights) for each in (x, y))
        x, y = x - mean, y - intercepts
        if weights is not None:
            # Each row with its mirror image, so that they stay centred once they are weighted.
            x, y = (np.vstack([v, -v]) * np.sqrt(np.tile(weights, 2))[:, None] for v in (x, y))
        unit = np.abs(x).max() or 1.0
        return mean, path(x / unit, y, count) / unit, intercepts

    losses, most = np.zeros(length), _MOST_VALUES // rows.x.shape[1]
    for train, test in rows.inner_folds(most // 4):
        mean, coefficients, intercepts = fitted(train, length)
        found = loss((rows.x[test] - mean) @ coefficients + intercepts, test)
        losses += np.pad(found, (0, length - len(found)), "edge")
    mean, coefficients, intercepts = fitted(rows.sample(most), int(losses.round(9).argmin()) + 1)
    return Linear(rows.preparation, mean, coefficients[-1], intercepts)


def _ridge(x: Floats, y: Floats, count: int) -> Floats:
    """(XᵀX + λI)⁻¹Xᵀy = Xᵀ(XXᵀ + λI)⁻¹y. One decomposition of the smaller serves every λ.

    scikit-learn's RidgeCV does the same only for leave-one-out, which knows no groups or order.
    """
    wide = x.shape[1] > len(x)
    values, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    penalties = PENALTIES[:count, None, None] * (values.sum() or 1.0)
    along = vectors.T @ (y if wide else x.T @ y)
    solutions = vectors @ (along / (values[:, None] + penalties))
    return x.T @ solutions if wide else solutions


def _pls(x: Floats, y: Floats, count: int) -> Floats:
    from sklearn.cross_decomposition import PLSRegression

    iterations = int(np.clip(10 * _MOST_VALUES / x.size, 30, 500))
    model = PLSRegression(min(count, x.shape[1], len(x) - 1), scale=False, max_iter=iterations)
    warnings.filterwarnings("ignore", category=UserWarning, module=r"sklearn\.cross_decomposition")
    while model.n_components:
        # It divides 0 by 0 when the columns have run out of directions.
        with suppress(ValueError), np.errstate(all="ignore"):
            model.fit(x, y)
            if np.isfinite(model.coef_).all():
                terms = model.x_rotations_.T[:, :, None] * model.y_loadings_.T[:, None]
                return np.cumsum(terms, axis=0)
        model.n_components -= 1
    return np.zeros((1, x.shape[1], y.shape[1]))
