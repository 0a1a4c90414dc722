"""Other classifiers to hold an SVM against, on the same folds and after the same steps.

scikit-learn fits them. It is slow to load, so it is imported by the first job that needs it.
"""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import cycle
from typing import Any

import numpy as np
from scipy.special import log_softmax

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.held_out import FittedModel, HeldOut, Learner, cross_validate
from svm_desktop.analysis.evaluation.plan import EvaluationPlan
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.tasks.classification import class_weights
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.splits import CannotSplitError, k_fold, stratified_sample
from svm_desktop.solver import single_threaded_blas

SHRINKAGE = 0.01
"""How far each covariance is drawn to the identity, so that a class of few rows still has one."""
MOST_COMPONENTS = 15
TREES = 100
MOST_FOREST_ROWS = 10_000
_PLS_FOLDS, _PLS_VALUES, _FEWEST_SAMPLED = 5, 4_000_000, 100
_FOREST_WORK_AT_ONCE, _VALUES_IN_A_TREE = 3e5, 150_000
_MOST_SLOW_WORK, _ROWS_LIKE_A_FOLD = 210_000, 4000  # Up to 50 small folds, or 15 large ones.
_TOLERANCE = 1e-5
_MAX_ITERATIONS = 2000
_IMPORT_LOCK = threading.Lock()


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


@dataclass(frozen=True, eq=False)
class Pls:
    """`rotations` is (columns, components), and `loadings` (components, classes)."""

    preparation: Preparation
    mean: Floats
    rotations: Floats
    loadings: Floats
    shares: Floats
    converged: bool = True

    def outputs(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """(rows, classes): near 1 for the row's class, and near 0 for the others."""
        return (x - self.mean) @ self.rotations @ self.loadings + self.shares

    def by_components(self, x: Floats) -> Floats:
        """(components, rows, classes): the outputs with the first one, the first two, and so on."""
        scores = ((x - self.mean) @ self.rotations).T
        return np.cumsum(scores[:, :, None] * self.loadings[:, None], axis=0) + self.shares


@dataclass(frozen=True, eq=False)
class Forest:
    preparation: Preparation
    trees: tuple[Any, ...]
    converged: bool = True

    def outputs(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """(rows, classes): each class's share of the votes."""
        rows, votes = _single(x), np.zeros((len(x), self.trees[0].n_classes_))
        for tree in self.trees:
            progress.check()
            votes += tree.predict_proba(rows, check_input=False)
        return votes / len(self.trees)


@dataclass(frozen=True)
class _CancelCallback:
    """scikit-learn's FitCallback, which is called at every iteration."""

    progress: Progress

    def on_fit_task_begin(self, estimator: object, context: object) -> None:
        self.progress.check()

    setup = on_fit_task_end = on_fit_task_begin

    def teardown(self, estimator: object, context: object) -> None:
        pass


def _load_sklearn(progress: Progress, module: str) -> None:
    """In steps that can be cancelled, and in one thread at a time, as its imports are circular."""
    with _IMPORT_LOCK:
        for name in ("scipy.stats", "sklearn.linear_model", module):
            progress.check()
            import_module(name)


@single_threaded_blas()
def fit_logistic(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Logistic:
    """Minimise ½‖W‖² + Σ weight × −log P(true class). With two classes, one has W = 0."""
    _load_sklearn(progress, "sklearn.linear_model")
    from sklearn.linear_model import LogisticRegression

    preparation, x, codes, weights = _standardised(dataset, settings, progress)
    model = LogisticRegression(tol=_TOLERANCE, max_iter=_MAX_ITERATIONS)
    # `converged` takes the place of its warnings. catch_warnings is not safe among threads.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"sklearn\.linear_model")
    model.set_callbacks(_CancelCallback(progress)).fit(x, codes, sample_weight=weights[codes])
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
    _load_sklearn(progress, "sklearn.decomposition")
    from sklearn.decomposition import PCA

    preparation, x, codes, weights = _standardised(dataset, settings, progress)
    gaussians = []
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


@single_threaded_blas()
def fit_pls(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Pls:
    """Partial least squares onto a column of 0 and 1 for each class.

    Folds of these rows choose the number of components: the fewest that score best.
    """
    _load_sklearn(progress, "sklearn.cross_decomposition")
    preparation, x = dataset.prepared(settings, progress.quiet())
    dataset = dataset.take(dataset.labelled)
    weights = class_weights(settings, dataset.classes, dataset.target)
    truth = np.eye(len(weights))[dataset.target]
    rows = _sample(dataset, _PLS_VALUES // (4 * x.shape[1]), settings.seed)
    right = np.zeros(MOST_COMPONENTS)
    with suppress(CannotSplitError):  # With too few rows to choose by, there is one component.
        for train, test in k_fold(dataset.take(rows), _PLS_FOLDS, settings.seed):
            progress.check()
            train, test = rows[train], rows[test]
            path = _pls_path(preparation, x[train], truth[train], MOST_COMPONENTS)
            predicted = (path.by_components(x[test]) * weights).argmax(axis=-1)
            found = (predicted == dataset.target[test]) @ weights[dataset.target[test]]
            right += np.pad(found, (0, MOST_COMPONENTS - len(found)), "edge")
    progress.check()
    rows = _sample(dataset, _PLS_VALUES // x.shape[1], settings.seed)
    model = _pls_path(preparation, x[rows], truth[rows], int(right.round(9).argmax()) + 1)
    return replace(model, loadings=model.loadings * weights, shares=model.shares * weights)


def _pls_path(preparation: Preparation, x: Floats, truth: Floats, components: int) -> Pls:
    from sklearn.cross_decomposition import PLSRegression

    mean, shares = x.mean(axis=0), truth.mean(axis=0)
    centred = x - mean
    unit = np.abs(centred).max() or 1.0
    iterations = int(np.clip(10 * _PLS_VALUES / x.size, 30, 500))
    model = PLSRegression(min(components, x.shape[1], len(x) - 1), scale=False, max_iter=iterations)
    warnings.filterwarnings("ignore", category=UserWarning, module=r"sklearn\.cross_decomposition")
    while model.n_components:
        # It divides 0 by 0 when the columns have run out of directions.
        with suppress(ValueError), np.errstate(all="ignore"):
            model.fit(centred / unit, truth)
            if np.isfinite(model.coef_).all():
                return Pls(
                    preparation, mean, model.x_rotations_ / unit, model.y_loadings_.T, shares
                )
        model.n_components -= 1
    return Pls(preparation, mean, np.zeros((len(mean), 1)), np.zeros((1, len(shares))), shares)


def _sample(dataset: Dataset, most: int, seed: int) -> Ints:
    most = max(most, _FEWEST_SAMPLED)
    rows = dataset.labelled
    return rows if len(rows) <= most else stratified_sample(dataset, most, seed)


def fit_forest(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Forest:
    """scikit-learn's defaults, grown a few trees at a time so that it can be cancelled."""
    _load_sklearn(progress, "sklearn.ensemble")
    from sklearn.ensemble import RandomForestClassifier

    preparation, x = dataset.prepared(settings, progress.quiet())
    dataset = dataset.take(dataset.labelled)
    rows = _sample(dataset, MOST_FOREST_ROWS, settings.seed)
    weights = class_weights(settings, dataset.classes, dataset.target)
    leaves = _VALUES_IN_A_TREE // len(weights)
    forest = RandomForestClassifier(
        max_leaf_nodes=leaves if leaves < len(rows) else None,
        class_weight=dict(enumerate(weights)) if settings.class_weight else None,
        random_state=settings.seed % 2**32,
        warm_start=True,
    )
    x, codes = _single(x[rows]), dataset.target[rows]
    at_once = 1 + int(_FOREST_WORK_AT_ONCE / (len(x) * x.shape[1] ** 0.5))
    warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
    for grown in range(0, TREES, at_once):
        progress.report(grown / TREES)
        forest.set_params(n_estimators=min(grown + at_once, TREES)).fit(x, codes)
    return Forest(preparation, tuple(forest.estimators_))


def _single(x: Floats) -> np.ndarray:
    """Trees work in single precision, where neither a value nor their sum may overflow."""
    return np.ascontiguousarray(x.clip(-1e30, 1e30), dtype=np.float32)


@dataclass(frozen=True)
class Baseline:
    """It takes the SVM's steps and class weights. One that `is_slow` is spared very many folds."""

    title: str
    help: str
    fit: Callable[[Dataset, Settings, Progress], FittedModel]
    is_slow: bool = False

    def learner(self, settings: Settings) -> Learner:
        return lambda data, progress: self.fit(data, settings, progress)

    def can_afford(self, plan: EvaluationPlan) -> bool:
        rows = min(len(plan.dataset.labelled), MOST_FOREST_ROWS)
        return not self.is_slow or len(plan.folds) * (rows + _ROWS_LIKE_A_FOLD) <= _MOST_SLOW_WORK


SIMPLE_BASELINES = {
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
BASELINES = SIMPLE_BASELINES | {
    "pls": Baseline(
        "PLS-DA",
        "Straight boundaries along a few components, whose number the training rows choose.",
        fit_pls,
        is_slow=True,
    ),
    "forest": Baseline(
        "Random forest",
        f"The vote of {TREES} decision trees, each grown on a random draw of the rows.",
        fit_forest,
        is_slow=True,
    ),
}


def baseline_settings(settings: Settings) -> Settings:
    """Only what a baseline takes from an SVM's settings."""
    taken = ("steps", "scaling", "class_weight", "seed", "task", "normal_class")
    return Settings(**{name: getattr(settings, name) for name in taken})


@single_threaded_blas()
def score_baselines(
    plan: EvaluationPlan,
    settings: Settings | Sequence[Settings],
    progress: Progress = SILENT,
    baselines: Mapping[str, Baseline] = BASELINES,
) -> dict[str, HeldOut]:
    """Those that the plan can afford, published as they finish. Each fold may have its own
    `settings`, as it does where a search chose the steps."""
    by_fold = [settings] if isinstance(settings, Settings) else settings
    wanted = {name: baseline for name, baseline in baselines.items() if baseline.can_afford(plan)}
    scored: dict[str, HeldOut] = {}
    for at, (name, baseline) in enumerate(wanted.items()):
        step = progress.part(at / len(wanted), (at + 1) / len(wanted))
        scored[name] = cross_validate(plan, _in_turn(baseline, by_fold), step)
        progress.publish(dict(scored))
    return scored


def _in_turn(baseline: Baseline, by_fold: Sequence[Settings]) -> Learner:
    settings = cycle(by_fold)
    return lambda data, progress: baseline.fit(data, next(settings), progress)


def _standardised(
    dataset: Dataset, settings: Settings, progress: Progress
) -> tuple[Preparation, Floats, Ints, Floats]:
    """The preparation, the encoded rows, their classes and each class's weight."""
    preparation, x = dataset.prepared(replace(settings, scaling="standard"), progress.quiet())
    weights = class_weights(settings, dataset.classes, dataset.target)
    return preparation, x, dataset.target[dataset.labelled], weights
