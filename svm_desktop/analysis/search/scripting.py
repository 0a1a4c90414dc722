"""`grid_search`, as scripts call it."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, cast

import numpy as np

from svm_desktop.analysis.dataset import Dataset, make_dataset
from svm_desktop.analysis.fitting import check_weighted_classes
from svm_desktop.analysis.preparation.sparse_steps import scaling_for, unscaled_note
from svm_desktop.analysis.search.plan import QUICK_GRID, Cell, ParameterGrid, SearchPlan, quick_grid
from svm_desktop.analysis.search.result import SearchResult, ranked
from svm_desktop.analysis.search.tuning import search_candidates
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.analysis.wishes import checked_wishes
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import ConvergenceWarning, InputError, PreparationWarning
from svm_desktop.contracts.parameters import TASKS, UNSTATED_SCALING, ClassWeight, Settings
from svm_desktop.contracts.steps import checked_steps
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.labels import sorted_labels
from svm_desktop.data.numbers_as_text import numbers_as_text_note
from svm_desktop.data.splits import Fold

Axes = dict[str, tuple[Any, ...]]


@dataclass(frozen=True, eq=False)
class GridSearch:
    """`scores` is (len(C), len(gamma)): each cell's mean held-out score, or NaN if it failed.

    That is the accuracy or, for regression, the RMSE; a list of epsilon adds a third axis. For
    novelty it is the balanced accuracy, and nu takes the place of C. `best` holds the winning
    cell's value on each axis, ready to pass to `fit`.
    """

    scores: Floats
    best: dict[str, Any]


def grid_search(
    X: Any,
    y: Any = None,
    C: Any = None,
    gamma: Any = QUICK_GRID["gamma"],
    cv: int | Iterable[tuple[Any, Any]] = SearchPlan.folds,
    groups: Any = None,
    *,
    kernel: str = Settings.kernel,
    degree: int = Settings.degree,
    coef0: float = Settings.coef0,
    scaling: str = UNSTATED_SCALING,
    multiclass: str = Settings.multiclass,
    class_weight: ClassWeight = None,
    probability: bool = False,
    seed: int = Settings.seed,
    scheduler: str | None = None,
    steps: Iterable[str] = (),
    task: str = Settings.task,
    epsilon: Any = Settings.epsilon,
    nu: Any = None,
    sample_weight: Any = None,
    positive: Hashable | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    confidence: float | None = None,
) -> GridSearch:
    """Cross-validate every pair of C and gamma; by default, the task's quick grid.

    `cv` is a number of stratified folds, which keep each of `groups` together, or a list of
    (train, test) positions. The preparation is learned inside each fold, and ties go to the
    smoother model. `scheduler` is the address of a Dask cluster to run on. The other options are
    those of `fit`. Probabilities, a threshold and a confidence are fitted to a finished model, so
    they change no score here.

    For novelty, y is 1 for a normal row and −1 for one of another class, which only ever tests.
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
        task=task,
        positive=positive,
        min_sensitivity=min_sensitivity,
        min_specificity=min_specificity,
        confidence=confidence,
    )
    settings, axes = _axes(settings, gamma, C=C, epsilon=epsilon, nu=nu)
    if y is not None and not TASK_TYPES[task].needs_labels:
        settings, y = replace(settings, normal_class=1), _checked_signs(y)
    dataset = make_dataset(X, y, groups, settings).weighted(sample_weight)
    if (chosen := scaling_for(dataset.features, scaling)) != scaling:
        warnings.warn(unscaled_note(dataset.features), PreparationWarning, stacklevel=2)
    settings = replace(settings, scaling=chosen)
    if note := numbers_as_text_note(dataset.features):
        warnings.warn(note, stacklevel=2)
    check_weighted_classes(settings, dataset)
    settings = checked_wishes(settings, dataset).for_machines()
    gammas, counted = axes["gamma"], isinstance(cv, numbers.Integral)
    plans = {
        by_rule: SearchPlan(
            dataset.task.default_score(replace(settings, class_weight=None)),
            cast(int, cv) if counted else SearchPlan.folds,
            grid,
            refine=False,
        )
        for by_rule, grid in _grids(axes, settings).items()
    }
    parts = None if counted else _checked_folds(cv, dataset)
    results = {
        by_rule: search_candidates(dataset, settings, plan, scheduler=scheduler, parts=parts)[0]
        for by_rule, plan in plans.items()
    }
    for result in results.values():
        _warn_of_doubts(result)
    cells = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    scores = [_score(results[_is_scale(cell["gamma"])], cell) for cell in cells]
    winner = ranked(results.values())[0].best_settings
    best = {name: getattr(winner, name) for name in axes}
    if "gamma" not in settings.numbers_in_use:
        best["gamma"] = gammas[0]
    return GridSearch(np.reshape(scores, tuple(map(len, axes.values()))), best)


def _axes(settings: Settings, gamma: Any, **given: Any) -> tuple[Settings, Axes]:
    """The axes of `scores`. A later parameter that is one number is held in the settings."""
    own = TASKS[settings.task].parameters
    for name, values in given.items():
        if name not in own and len(_listed(values)) > 1:
            raise InputError(f"{name} cannot be searched: the task {settings.task} has none.")
    first = quick_grid(settings.task)[own[0]] if given[own[0]] is None else given[own[0]]
    axes = {own[0]: _listed(first), "gamma": _listed(gamma)}
    for name in own[1:]:
        if np.ndim(given[name]):
            axes[name] = _listed(given[name])
        else:
            settings = replace(settings, **{name: _listed(given[name])[0]})
    return settings, axes


def _grids(axes: Axes, settings: Settings) -> dict[bool, ParameterGrid]:
    """By whether γ is "scale". That is a rule, left to each fold, so it is searched on its own."""
    gammas, grids = axes["gamma"], {}
    given = tuple(value for value in gammas if not _is_scale(value))
    others = ParameterGrid({name: axes[name] for name in axes if name != "gamma"})
    if given or not gammas:
        counts = "gamma" in settings.numbers_in_use or not gammas
        grids[False] = ParameterGrid(axes, gamma=given) if counts else others
    if len(given) < len(gammas):
        grids[True] = others
    return grids


def _checked_signs(y: Any) -> Floats:
    labels, codes = sorted_labels(y)
    if not set(labels) <= {1, -1}:
        raise InputError(
            "For novelty, y must be 1 for a normal row and −1 for one of another class, "
            f"but it holds {quoted_names(labels)}."
        )
    return np.array([*labels, np.nan], dtype=float)[codes]


def _listed(values: Any) -> tuple[Any, ...]:
    if isinstance(values, np.ndarray):
        values = values.tolist()
    return (
        tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)
    )


def _is_scale(value: object) -> bool:
    return isinstance(value, str) and value == "scale"


def _score(result: SearchResult, values: dict[str, Any]) -> float:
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
