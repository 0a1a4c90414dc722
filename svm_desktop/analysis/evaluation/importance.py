"""Permutation importance: the score lost on held-out rows when one of the user's columns is
shuffled before any preparation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from svm_desktop.analysis.evaluation.held_out import HeldOut, fold_models
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress

SHUFFLES = 5
_MOST_ROWS = 1500
_FEWEST_PER_STRATUM = 20
BANDS = 20


@dataclass(frozen=True, eq=False)
class Importance:
    """In the table's order. `spread` is the standard deviation of the `drop` over the shuffles."""

    names: tuple[str, ...]
    drop: Floats
    spread: Floats
    row_count: int


def suits_bands(columns: Sequence[str]) -> bool:
    """A spectrum, whose columns are named by numbers, or too many columns for one to be missed."""
    numbered = all(re.fullmatch(r"[\d.,]+", name) for name in columns)
    return len(columns) > (2 if numbered else 10) * BANDS


def permutation_importance(
    held_out: HeldOut, model: Model, banded: bool = False, progress: Progress = SILENT
) -> Importance:
    """`banded` shuffles runs of neighbouring columns together, as suits a spectrum."""
    test_rows, metric = held_out.plan.test_rows, METRICS[model.task.importance_metric]
    columns = test_rows.features.schema.columns
    count = min(BANDS, len(columns)) if banded else len(columns)
    bands = [[columns[at] for at in run] for run in np.array_split(range(len(columns)), count)]
    random = np.random.default_rng(model.settings.seed)
    chosen = _chosen_entries(held_out, random)
    rows, folds = held_out.rows[chosen], held_out.fold[chosen]
    # Values come from any fold, since a fold of one row has nothing to shuffle.
    donors = random.permuted(np.tile(rows, (SHUFFLES, 1)), axis=1)
    predicted = np.empty((len(bands), SHUFFLES, len(rows)), dtype=held_out.predicted.dtype)
    for fold, (part, _, _, step) in enumerate(fold_models(held_out, model, progress)):
        here = folds == fold
        if not here.any():
            continue
        own = test_rows.features.take(np.tile(rows[here], SHUFFLES))
        other = test_rows.features.take(donors[:, here].ravel())
        for index, band in enumerate(bands):
            step.report(index / len(bands))
            x = part.preparation.transform(own.with_columns_of(other, set(band)))
            outputs = model.task.widen(part.outputs(x, step.quiet()), part.task)
            predicted[index][:, here] = model.task.predictions(outputs).reshape(SHUFFLES, -1)
    score = partial(metric.compute, test_rows.target[rows])
    drops = metric.sign * (
        score(held_out.predicted[chosen]) - np.array(list(map(score, predicted)))
    )
    names = tuple(band[0] if len(band) == 1 else f"{band[0]} to {band[-1]}" for band in bands)
    return Importance(names, drops.mean(axis=1), drops.std(axis=1, ddof=1), len(np.unique(rows)))


def _chosen_entries(held_out: HeldOut, random: np.random.Generator) -> Ints:
    """All of them, or a sample in proportion to the strata that still holds the rare ones."""
    share = _MOST_ROWS / len(held_out.rows)
    strata = held_out.plan.test_rows.strata.codes[held_out.rows]
    members = [np.flatnonzero(strata == code) for code in np.unique(strata)]
    drawn = [
        random.permutation(entries)[: max(round(share * len(entries)), _FEWEST_PER_STRATUM)]
        for entries in members
    ]
    return np.sort(np.concatenate(drawn))
