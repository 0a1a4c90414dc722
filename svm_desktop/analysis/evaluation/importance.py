"""Permutation importance: the score lost on held-out rows when one of the user's columns is
shuffled before any preparation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.held_out import HeldOut, fold_models
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features

SHUFFLES = 5
_MOST_ROWS = 1500
_FEWEST_PER_STRATUM = 20
BANDS = 20
_ROWS_FOR_SMOOTHNESS = 100
_NUMBER_AND_UNIT = re.compile(r"(-?\d{1,9}(?:[.,]\d{1,20})?)([^\d.,].{0,9}|)")
_MOST_COLUMNS_IN_FULL = 200
_MOST_WORK = 3e11  # Multiplications, or roughly ten seconds.


@dataclass(frozen=True, eq=False)
class Importance:
    """In the table's order. `spread` is the standard deviation of the `drop` over the shuffles.

    If `banded`, each name is a run of neighbouring columns. Otherwise it is one column, and a very
    wide table has fewer names than its `column_count`.
    """

    names: tuple[str, ...]
    drop: Floats
    spread: Floats
    row_count: int
    column_count: int
    banded: bool

    @property
    def ranking(self) -> Ints:
        """Largest drop first. Those of exactly 0 have no order, and are left out."""
        order = np.argsort(-self.drop, kind="stable")
        return order[self.drop[order] != 0]


def is_spectrum(features: Features) -> bool:
    """Whether there are many columns, and each measures nearly the same as its neighbours."""
    if len(features.schema.numeric) <= 2 * BANDS:
        return False
    return _names_an_axis(features.schema.numeric) or _is_smooth(features.numbers)


def _names_an_axis(names: Sequence[str]) -> bool:
    """Evenly spaced numbers with one unit, unlike genes' ids, which do not just count columns."""
    found = [match for name in names if (match := _NUMBER_AND_UNIT.fullmatch(name))]
    if len(found) < 0.9 * len(names) or len({match[2] for match in found}) > 1:
        return False
    axis = np.array([float(match[1].replace(",", ".")) for match in found])
    steps = np.diff(axis)
    usual = np.median(steps)
    is_counter = usual == 1 and axis[0] <= 1
    return not is_counter and bool(np.mean(np.abs(steps - usual) < abs(usual) / 2) > 0.9)


def _is_smooth(numbers: Floats) -> bool:
    """Distant columns are the yardstick, since all genes of a sample may rise and fall together."""
    columns = _centred(numbers[:: max(len(numbers) // _ROWS_FOR_SMOOTHNESS, 1)])
    lengths = np.linalg.norm(columns, axis=0)
    columns = columns[:, lengths > 0] / lengths[lengths > 0]
    if columns.shape[1] <= 2 * BANDS:
        return False
    near, far = (
        np.median(((columns - np.roll(columns, lag, axis=1)) ** 2).sum(axis=0))
        for lag in (1, columns.shape[1] // 3)
    )
    return bool(near < far / 10)


def permutation_importance(
    held_out: HeldOut, model: Model, banded: bool | None = None, progress: Progress = SILENT
) -> Importance:
    """`banded` shuffles runs of neighbouring columns together. None does so for a spectrum."""
    test_rows, metric = held_out.plan.test_rows, METRICS[model.task.importance_metric]
    columns = test_rows.features.schema.columns
    if banded is None:
        banded = is_spectrum(held_out.plan.dataset.features)
    banded = banded and len(columns) > BANDS
    random = np.random.default_rng(model.settings.seed)
    chosen = _chosen_entries(held_out, random)
    rows, folds = held_out.rows[chosen], held_out.fold[chosen]
    if banded:
        bands = [[columns[at] for at in run] for run in np.array_split(range(len(columns)), BANDS)]
    else:
        count = _affordable_columns(model, len(rows), len(held_out.settings))
        bands = [[name] for name in _most_separating(held_out.plan.dataset, count)]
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
    drop = drops.mean(axis=1)
    drop[np.abs(drop) <= 1e-12 * np.abs(score(predicted[0])).max()] = 0  # Gains that cancel losses.
    spread = drops.std(axis=1, ddof=1)
    return Importance(names, drop, spread, len(np.unique(rows)), len(columns), banded)


def _affordable_columns(model: Model, entries: int, folds: int) -> int:
    """Each column costs a prediction from all of them, so the work grows with the width squared."""
    columns = len(model.preparation.schema.columns)
    if columns <= _MOST_COLUMNS_IN_FULL:
        return columns
    # Preparing a cell costs about as much as 200 support vectors, and each fold has its overhead.
    work = columns * (SHUFFLES * entries * (len(model.support) + 200) + 5000 * folds)
    return max(int(_MOST_WORK / work), BANDS)


def _most_separating(dataset: Dataset, count: int) -> list[str]:
    """The text columns, and the `count` numeric ones with the largest F statistic of the strata."""
    schema = dataset.features.schema
    if count >= len(schema.numeric):
        return list(schema.columns)
    numbers = _centred(dataset.labelled_features.numbers)
    strata = dataset.strata.codes[dataset.labelled]
    members = (numbers[strata == code] for code in np.unique(strata))
    between = sum(rows.sum(axis=0) ** 2 / len(rows) for rows in members)
    total = np.einsum("ij,ij->j", numbers, numbers)
    best = np.argsort(-between / np.where(total > 0, total, 1), kind="stable")[:count]
    kept = {*schema.text, *(schema.numeric[at] for at in best)}
    return [name for name in schema.columns if name in kept]


def _centred(numbers: Floats) -> Floats:
    """Each column about its mean, with 0 for a missing cell, and small enough to square."""
    known = ~np.isnan(numbers)
    values = np.where(known, numbers, 0.0)
    values /= np.maximum(np.abs(values).max(axis=0), np.finfo(float).tiny)
    values -= values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    values *= known
    return values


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
