"""Two simpler classifiers to hold an SVM against. Both work on standardised columns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.held_out import FittedModel, HeldOut, Learner, cross_validate
from svm_desktop.analysis.evaluation.plan import EvaluationPlan
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.tasks.classification import class_weights
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import single_threaded_blas

SHRINKAGE = 0.01
"""How far each covariance is drawn to the identity, so that a class of few rows still has one."""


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
        joint = np.tile(np.log(self.priors), (len(x), 1))
        for code, gaussian in enumerate(self.gaussians):
            progress.check()
            joint[:, code] += gaussian.log_density(x)
        return log_softmax(joint, axis=1)


@single_threaded_blas()
def fit_logistic(dataset: Dataset, weights: Floats, progress: Progress = SILENT) -> Logistic:
    """Minimise ½‖W‖² + Σ weight × −log P(true class). With two classes, one has W = 0."""
    from scipy.optimize import minimize  # Slow to load, and only this needs it.

    learned, x, codes = _standardised(dataset)
    count = len(dataset.classes)
    fixed = int(count == 2)
    row_weights, truth = weights[codes], np.eye(count).take(codes, axis=1)
    design = np.vstack([x.T, np.ones(len(x))])
    penalised = np.append(np.ones(x.shape[1]), 0.0)  # The intercepts are free.
    shares: dict[bytes, Floats] = {}

    def unpacked(free: Floats) -> Floats:
        """(classes, columns + 1)."""
        return np.append(np.zeros(fixed * len(design)), free).reshape(count, -1)

    def carried_back(by_row: Floats, w: Floats) -> Floats:
        return ((by_row * row_weights) @ design.T + w * penalised)[fixed:].ravel()

    def objective(free: Floats) -> tuple[float, Floats]:
        w = unpacked(free)
        logs = log_softmax(w @ design, axis=0)
        loss = (w * w * penalised).sum() / 2 - row_weights @ (logs * truth).sum(axis=0)
        return loss, carried_back(np.exp(logs) - truth, w)

    def curvature(free: Floats, direction: Floats) -> Floats:
        progress.check()
        if (key := free.tobytes()) not in shares:
            shares.clear()
            shares[key] = softmax(unpacked(free) @ design, axis=0)
        p, v = shares[key], unpacked(direction)
        moves = p * (v @ design)
        return carried_back(moves - p * moves.sum(axis=0), v)

    start = np.zeros((count - fixed) * len(design))
    limits = {"maxiter": 200, "gtol": 1e-5 * row_weights.sum()}
    found = minimize(
        objective, start, jac=True, hessp=curvature, method="trust-ncg", options=limits
    )
    w = unpacked(found.x).T
    return Logistic(learned, w[:-1], w[-1], bool(found.success))


@single_threaded_blas()
def fit_generative(dataset: Dataset, weights: Floats, progress: Progress = SILENT) -> Generative:
    """One Gaussian per class, each with a covariance of its own."""
    learned, x, codes = _standardised(dataset)
    gaussians = []
    for code in range(len(dataset.classes)):
        progress.report(code / len(dataset.classes))
        rows = x[codes == code]
        mean = rows.mean(axis=0)
        _, lengths, axes = np.linalg.svd(rows - mean, full_matrices=False)
        variances = (1 - SHRINKAGE) * lengths**2 / len(rows) + SHRINKAGE
        gaussians.append(Gaussian(mean, axes, variances))
    priors = dataset.class_sizes * weights
    return Generative(learned, tuple(gaussians), priors / priors.sum())


@dataclass(frozen=True)
class Baseline:
    title: str
    help: str
    fit: Callable[[Dataset, Floats, Progress], FittedModel]

    def learner(self, settings: Settings) -> Learner:
        """It weighs the classes as the SVM of these settings does, and takes nothing else."""
        return lambda data, progress: self.fit(
            data, class_weights(settings, data.classes, data.target), progress
        )


BASELINES = {
    "logistic": Baseline(
        "Logistic regression",
        "Straight boundaries, regularised, to which every row contributes.",
        fit_logistic,
    ),
    "generative": Baseline(
        "Gaussian per class",
        "Describes each class as one Gaussian cloud; unequal spreads curve the boundary.",
        fit_generative,
    ),
}


@single_threaded_blas()
def score_baselines(
    plan: EvaluationPlan, settings: Settings, progress: Progress = SILENT
) -> dict[str, HeldOut]:
    share = 1 / len(BASELINES)
    return {
        name: cross_validate(
            plan, baseline.learner(settings), progress.part(at * share, (at + 1) * share)
        )
        for at, (name, baseline) in enumerate(BASELINES.items())
    }


def _standardised(dataset: Dataset) -> tuple[Preparation, Floats, Ints]:
    return *dataset.prepared(Settings(scaling="standard")), dataset.target[dataset.labelled]
