"""The two textbook classifiers: logistic regression, and a Gaussian for each class."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax

from svm_desktop.analysis.baselines.loading import load_sklearn
from svm_desktop.analysis.baselines.rows import unpacked_rows
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.preparation.sparse_steps import scaling_for
from svm_desktop.analysis.tasks.classification import class_weights
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.matrices import dense
from svm_desktop.solver import single_threaded_blas

SHRINKAGE = 0.01
"""How far each covariance is drawn to the identity, so that a class of few rows still has one."""
_TOLERANCE = 1e-5
_MAX_ITERATIONS = 2000


@dataclass(frozen=True, eq=False)
class Logistic:
    """`weights` is (columns, classes)."""

    preparation: Preparation
    weights: Floats
    intercepts: Floats
    converged: bool

    def outputs(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """(rows, classes): the logarithm of each probability."""
        return log_softmax(x @ self.weights + self.intercepts, axis=1)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """`variances` lie along the rows of `axes`; in every other direction it is SHRINKAGE."""

    mean: Floats
    axes: Floats
    variances: Floats

    def log_density(self, x: Floats) -> Floats:
        """Up to a constant that all classes share."""
        offsets = (x - self.mean).clip(-1e100, 1e100)  # A wild row's square must not overflow.
        along = (offsets @ self.axes.T) ** 2 @ (1 / self.variances - 1 / SHRINKAGE)
        squares = along + np.einsum("ij,ij->i", offsets, offsets) / SHRINKAGE
        return -(squares + np.log(self.variances / SHRINKAGE).sum()) / 2


@dataclass(frozen=True, eq=False)
class Generative:
    preparation: Preparation
    gaussians: tuple[Gaussian, ...]
    priors: Floats
    converged: bool = True

    def outputs(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """(rows, classes): the logarithm of each probability, by Bayes' rule."""
        x = dense(x)
        joint = np.tile(np.log(self.priors), (len(x), 1))
        for code, gaussian in enumerate(self.gaussians):
            progress.check()
            joint[:, code] += gaussian.log_density(x)
        return log_softmax(joint, axis=1)


@dataclass(frozen=True)
class _CancelCallback:
    """scikit-learn's FitCallback, which is called at every iteration."""

    progress: Progress

    def on_fit_task_begin(self, estimator: object, context: object) -> None:
        self.progress.check()

    setup = on_fit_task_end = on_fit_task_begin

    def teardown(self, estimator: object, context: object) -> None:
        pass


@single_threaded_blas()
def fit_logistic(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Logistic:
    """Minimise ½‖W‖² + Σ weight × −log P(true class). With two classes, one has W = 0."""
    load_sklearn(progress, "sklearn.linear_model")
    from sklearn.linear_model import LogisticRegression

    preparation, x, codes, weights = _standardised(dataset, settings, progress)
    model = LogisticRegression(tol=_TOLERANCE, max_iter=_MAX_ITERATIONS)
    # `converged` takes the place of its warnings. catch_warnings is not safe among threads.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"sklearn\.linear_model")
    by_row = weights[codes] * (1 if dataset.weights is None else dataset.weights[dataset.labelled])
    model.set_callbacks(_CancelCallback(progress)).fit(x, codes, sample_weight=by_row)
    w = np.vstack([model.coef_.T, model.intercept_])
    if len(dataset.classes) == 2:
        w = np.insert(w, 0, 0, axis=1)
    return Logistic(preparation, w[:-1], w[-1], bool(model.n_iter_[0] < _MAX_ITERATIONS))


@single_threaded_blas()
def fit_generative(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Generative:
    """Quadratic discriminant analysis, from the principal components of each class.

    QuadraticDiscriminantAnalysis gives the same, but cannot be cancelled, and refuses a class
    with fewer rows than columns unless it may keep a matrix of columns × columns for each.
    """
    load_sklearn(progress, "sklearn.decomposition")
    from sklearn.decomposition import PCA

    preparation, x, codes, weights = _standardised(dataset, settings, progress)
    x, gaussians = unpacked_rows(x), []
    for code in range(len(dataset.classes)):
        progress.report(code / len(dataset.classes))
        rows = x[codes == code]
        rows = rows.repeat(2, axis=0) if len(rows) == 1 else rows  # PCA divides by rows − 1.
        # The covariance is taken within the span of the rows, where it is small. The solver
        # "full" would need no such basis, but holds the GIL, and so the window, while it works.
        basis = np.linalg.qr(rows[: x.shape[1]].T).Q
        with np.errstate(invalid="ignore"):  # Equal rows have no shares of variance.
            pca = PCA(svd_solver="covariance_eigh").fit(rows @ basis)
        variances = (1 - SHRINKAGE) * pca.singular_values_**2 / len(rows) + SHRINKAGE
        gaussians.append(Gaussian(rows.mean(axis=0), pca.components_ @ basis.T, variances))
    priors = dataset.class_sizes * weights
    return Generative(preparation, tuple(gaussians), priors / priors.sum())


def _standardised(
    dataset: Dataset, settings: Settings, progress: Progress
) -> tuple[Preparation, Floats, Ints, Floats]:
    """The preparation, the encoded rows, their classes and each class's weight."""
    preparation, x = dataset.prepared(
        replace(settings, scaling=scaling_for(dataset.features)), progress.quiet()
    )
    weights = class_weights(settings, dataset.classes, dataset.target)
    return preparation, x, dataset.target[dataset.labelled], weights
