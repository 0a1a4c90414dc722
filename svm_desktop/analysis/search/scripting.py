"""`grid_search`, as scripts call it."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_desktop.analysis.dataset import Dataset, make_dataset
from svm_desktop.analysis.fitting import check_weighted_classes
from svm_desktop.analysis.search.plan import QUICK_GRID, Cell, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.result import SearchResult, ranked
from svm_desktop.analysis.search.tuning import search_candidates
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import ConvergenceWarning, InputError, PreparationWarning
from svm_desktop.contracts.parameters import ClassWeight, Settings
from svm_desktop.contracts.steps import checked_steps
from svm_desktop.data.numbers_as_text import numbers_as_text_note
from svm_desktop.data.splits import Fold


@dataclass(frozen=True, eq=False)
class GridSearch:
    """`scores` is the mean held-out accuracy, (len(C), len(gamma)), and NaN for a cell that failed.

    `best` holds the winning cell's C and gamma, ready to pass to `fit`.
    """

    scores: Floats
    best: dict[str, Any]


def grid_search(
    X: Any,
    y: Any,
    C: Any = QUICK_GRID["C"],
    gamma: Any = QUICK_GRID["gamma"],
    cv: int | Iterable[tuple[Any, Any]] = SearchPlan.folds,
    groups: Any = None,
    *,
    kernel: str = Settings.kernel,
    degree: int = Settings.degree,
    coef0: float = Settings.coef0,
    scaling: str = Settings.scaling,
    multiclass: str = Settings.multiclass,
    class_weight: ClassWeight = None,
    probability: bool = False,
    seed: int = Settings.seed,
    scheduler: str | None = None,
    steps: Iterable[str] = (),
) -> GridSearch:
    """Cross-validate every pair of C and gamma; by default, the quick grid.

    `cv` is a number of stratified folds, which keep each of `groups` together, or a list of
    (train, test) positions. The preparation is learned inside each fold, and ties go to the
    smoother model. `scheduler` is the address of a Dask cluster to run on. The other options are
    those of `fit`; `probability` changes no prediction, and so no score.
    """
    settings = Settings(
        kernel=kernel,
        degree=degree,
        coef0=coef0,
        scaling=scaling,
        multiclass=multiclass,
        class_weight=class_weight,
        probability=probability,
        seed=seed,
        steps=checked_steps(steps),
    )
    dataset = make_dataset(X, y, groups)
    if note := numbers_as_text_note(dataset.features):
        warnings.warn(note, stacklevel=2)
    check_weighted_classes(settings, dataset)
    c_values, gammas = _listed(C), _listed(gamma)
    # "scale" is a rule rather than a number, so it is left to each fold and searched on its own.
    given = tuple(value for value in gammas if not _is_scale(value))
    counted = isinstance(cv, numbers.Integral)
    common: dict[str, Any] = {"folds": cv if counted else SearchPlan.folds, "refine": False}
    plans = {}
    if given or not gammas:
        outer = {"gamma": given} if "gamma" in settings.numbers_in_use or not gammas else {}
        plans[False] = SearchPlan(grid=ParameterGrid(C=c_values, **outer), **common)
    if len(given) < len(gammas):
        plans[True] = SearchPlan(grid=ParameterGrid(C=c_values), **common)
    parts = None if counted else _checked_folds(cv, dataset)
    results = {
        by_rule: search_candidates(dataset, settings, plan, scheduler=scheduler, parts=parts)[0]
        for by_rule, plan in plans.items()
    }
    for result in results.values():
        _warn_of_doubts(result)
    scores = [[_score(results[_is_scale(g)], c, g) for g in gammas] for c in c_values]
    best = ranked(results.values())[0].best_settings
    best_gamma = best.gamma if "gamma" in settings.numbers_in_use else gammas[0]
    return GridSearch(np.array(scores), {"C": best.C, "gamma": best_gamma})


def _listed(values: Any) -> tuple[Any, ...]:
    if isinstance(values, np.ndarray):
        values = values.tolist()
    return (
        tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)
    )


def _is_scale(value: object) -> bool:
    return isinstance(value, str) and value == "scale"


def _score(result: SearchResult, c: float, gamma: Any) -> float:
    values = {"C": c, "gamma": gamma}
    cell = Cell({name: float(values[name]) for name in result.axes})
    return float(result.scores[result.cells.index[cell]])


def _checked_folds(cv: Any, dataset: Dataset) -> list[Fold]:
    try:
        pairs = [(np.asarray(train), np.asarray(test)) for train, test in cv]
    except (TypeError, ValueError) as error:
        raise InputError(
            "cv must be a number of folds or a list of (train, test) index arrays."
        ) from error
    if not pairs:
        raise InputError("cv holds no folds.")
    folds = [
        Fold(*(_labelled_rows(rows, dataset, f"Fold {number} of cv") for rows in pair))
        for number, pair in enumerate(pairs, 1)
    ]
    if any(np.isin(test, train).any() for train, test in folds):
        warnings.warn("A fold of cv tests rows that it trains on, so scores flatter.", stacklevel=3)
    return folds


def _labelled_rows(rows: np.ndarray, dataset: Dataset, name: str) -> Ints:
    count = len(dataset.target)
    try:
        positions = np.arange(count)[rows].ravel() if rows.size else np.empty(0, dtype=np.intp)
    except IndexError as error:
        raise InputError(f"{name} must hold positions among the {count:,} rows.") from error
    labelled = positions[dataset.task.has_target(dataset.target[positions])]
    if not len(labelled):
        raise InputError(f"{name} has no labelled row to train on or none to test.")
    return labelled


def _warn_of_doubts(result: SearchResult) -> None:
    cells = result.cells
    failures = list(filter(None, cells.failures))
    if result.note:
        warnings.warn(result.note, stacklevel=3)
    for note in result.preparation_notes:
        warnings.warn(note, PreparationWarning, stacklevel=3)
    if failures and result.best is not None:
        message = f"{len(failures)} of {len(cells)} cells failed and score NaN. {failures[0]}"
        warnings.warn(message, stacklevel=3)
    if stalled := int((~cells.converged).sum()) - len(failures):
        message = f"{stalled} of {len(cells)} cells did not converge; their scores are approximate."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
