"""Other models to hold an SVM against, on the same folds and after the same steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle

from svm_desktop.analysis.baselines.classifiers import fit_generative, fit_logistic
from svm_desktop.analysis.baselines.detectors import NEIGHBOURS, fit_isolation, fit_neighbours
from svm_desktop.analysis.baselines.forests import (
    MOST_FOREST_ROWS,
    TREES,
    fit_forest,
    fit_regression_forest,
)
from svm_desktop.analysis.baselines.linear import fit_pls, fit_pls_da, fit_ridge
from svm_desktop.analysis.baselines.rows import TooSparseError
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.cross_validation import FittedModel, Learner, cross_validate
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.plan import EvaluationPlan
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import single_threaded_blas

_MOST_SLOW_WORK, _ROWS_LIKE_A_FOLD = 210_000, 4000  # Up to 50 small folds, or 15 large ones.


@dataclass(frozen=True)
class Baseline:
    """It takes the SVM's steps and weights. One that `is_slow` is spared very many folds."""

    title: str
    help: str
    fit: Callable[[Dataset, Settings, Progress], FittedModel]
    is_slow: bool = False
    takes_row_weights: bool = True

    def title_for(self, dataset: Dataset) -> str:
        ignored = dataset.weights is not None and not self.takes_row_weights
        return self.title + " (unweighted)" * ignored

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
        takes_row_weights=False,
    ),
}
BASELINES = SIMPLE_BASELINES | {
    "pls": Baseline(
        "PLS-DA",
        "Straight boundaries along a few components, whose number the training rows choose.",
        fit_pls_da,
        is_slow=True,
    ),
    "forest": Baseline(
        "Random forest",
        f"The vote of {TREES} decision trees, each grown on a random draw of the rows.",
        fit_forest,
        is_slow=True,
    ),
}
REGRESSORS = {
    "ridge": Baseline(
        "Ridge regression",
        "A straight line in all the features, shrunk by as much as the training rows choose.",
        fit_ridge,
    ),
    "pls": Baseline(
        "PLS",
        "A straight line along a few components, whose number the training rows choose.",
        fit_pls,
        is_slow=True,
    ),
    "forest": Baseline(
        "Random forest",
        f"The mean of {TREES} decision trees, each grown on a random draw of the rows.",
        fit_regression_forest,
        is_slow=True,
    ),
}
DETECTORS = {
    "neighbours": Baseline(
        "Nearest neighbours",
        f"A row is unusual if fewer than {NEIGHBOURS} normal rows lie near it.",
        fit_neighbours,
        takes_row_weights=False,
    ),
    "isolation": Baseline(
        "Isolation forest",
        "A row is unusual if a few random cuts part it from the normal rows.",
        fit_isolation,
        is_slow=True,
        takes_row_weights=False,
    ),
}
_BY_TASK = {"classification": BASELINES, "regression": REGRESSORS, "novelty": DETECTORS}


def baselines_of(task: str) -> dict[str, Baseline]:
    return _BY_TASK[task]


def baseline_settings(settings: Settings) -> Settings:
    """Only what a baseline takes from an SVM's settings."""
    taken = ("steps", "scaling", "class_weight", "seed", "task", "normal_class", "nu")
    return Settings(**{name: getattr(settings, name) for name in taken})


@single_threaded_blas()
def score_baselines(
    plan: EvaluationPlan,
    settings: Settings | Sequence[Settings],
    progress: Progress = SILENT,
    baselines: Mapping[str, Baseline] | None = None,
) -> dict[str, HeldOut]:
    """Those that the plan can afford, published as they finish. Each fold may have its own
    `settings`, as it does where a search chose the steps."""
    by_fold = [settings] if isinstance(settings, Settings) else settings
    baselines = baselines_of(plan.dataset.task.name) if baselines is None else baselines
    wanted = {name: baseline for name, baseline in baselines.items() if baseline.can_afford(plan)}
    scored: dict[str, HeldOut] = {}
    for at, (name, baseline) in enumerate(wanted.items()):
        step = progress.part(at / len(wanted), (at + 1) / len(wanted))
        with suppress(TooSparseError):
            scored[name] = cross_validate(plan, _in_turn(baseline, by_fold), step)
        progress.publish(dict(scored))
    return scored


def _in_turn(baseline: Baseline, by_fold: Sequence[Settings]) -> Learner:
    settings = cycle(by_fold)
    return lambda data, progress: baseline.fit(data, next(settings), progress)
