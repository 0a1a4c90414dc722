"""Neighbouring rows that resemble each other, which shuffled folds put on both sides of a split."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from svm_desktop.analysis.advice.grading import with_classes
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.preparation.sparse_steps import scaling_for
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.dates import holds_dates
from svm_desktop.data.matrices import sketched
from svm_desktop.data.order import RowOrder, is_sorted
from svm_desktop.data.roles import is_row_counter

_MOST_ROWS = 2000
_STRETCHES = 10
_MOST_COLUMNS = 3
_FEWEST_VALUES = 10
_GRADES = 10
_MOSTLY = 0.75
_TIME_WORDS = {"time", "timestamp", "datetime", "date", "epoch", "t", "day", "hour", "week"}
_TIME_WORDS |= {"month", "year", "seconds", "minutes", "elapsed", "frame", "zeit", "datum"}


def order_columns(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The first few columns of times, and the first few counters."""
    times: list[str] = []
    counters: list[str] = []
    for name, column in table.items():
        if _holds_times(column):
            times.append(name)
        elif column.dtype.kind in "iuf" and _is_counter(column.to_numpy(float)):
            counters.append(name)
    return times[:_MOST_COLUMNS], counters[:_MOST_COLUMNS]


def _holds_times(column: pd.Series) -> bool:
    """Dates, or numbers with a name such as "time" that ascend or seldom repeat."""
    if column.dtype.kind not in "iuf":
        return holds_dates(column)
    words = re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", str(column.name)).lower())
    if _TIME_WORDS.isdisjoint(words) or (words == ["t"] and column.name != "t"):
        return False
    values = column.dropna().to_numpy(float)
    distinct = len(np.unique(values))
    dated = not {"date", "datum"}.isdisjoint(words)
    return distinct >= _FEWEST_VALUES and (
        dated or is_sorted(values) or distinct > 0.9 * len(values)
    )


def _is_counter(values: Floats) -> bool:
    """It counts the rows or, like a speaker's number, runs of rows that are equally long."""
    starts = np.flatnonzero(values[1:] != values[:-1]) + 1
    if not _FEWEST_VALUES <= len(starts) + 1 <= len(values) / 2:
        return is_row_counter("", values)
    return bool(np.ptp(np.diff(starts)) == 0 and (values[starts] - values[starts - 1] == 1).all())


def sample_along(dataset: Dataset, order: RowOrder) -> Dataset:
    """Training rows in order, one of each group; of a large table, a few unbroken stretches."""
    rows = dataset.training_rows[~np.isnan(order.ranks[dataset.training_rows])]
    # Ties are shuffled, or a coarse column would take the credit for the file's own order.
    rows = rows[np.lexsort((np.random.default_rng(0).random(len(rows)), order.ranks[rows]))]
    if dataset.groups is not None:
        rows = rows[np.sort(np.unique(dataset.groups[rows], return_index=True)[1])]
    if len(rows) > _MOST_ROWS:
        length = _MOST_ROWS // _STRETCHES
        starts = np.linspace(0, len(rows) - length, _STRETCHES).astype(np.intp)
        rows = rows[(starts[:, None] + np.arange(length)).ravel()]
    return replace(dataset, groups=None, order=order).take(rows)


def neighbour_ratio(sample: Dataset) -> float:
    """Von Neumann's ratio, halved, within the classes: 1 for independent rows, 0 for equal ones.

    It is the mean squared step from a row to the next of its class, over twice the variance.
    """
    x = sketched(sample.prepared(Settings(scaling=scaling_for(sample.features)))[1])
    members = [x[rows] for rows in _class_rows(with_classes(sample, _GRADES)) if len(rows) > 1]
    steps = sum(float((np.diff(own, axis=0) ** 2).sum()) for own in members)
    spread = sum(float(((own - own.mean(axis=0)) ** 2).sum()) for own in members)
    return steps / (2 * spread) if spread > 0 else 1.0


def is_sorted_by_feature(sample: Dataset) -> bool:
    """Then neighbours are alike because of the sorting, and not of how they were measured."""
    members = _class_rows(sample)
    numbers, largest = sample.features.numbers, max(members, key=len)
    steps = np.diff(numbers[largest], axis=0)
    one_way = (steps > 0).any(axis=0) != (steps < 0).any(axis=0)
    return any(
        len(np.unique(column[largest])) > 2 and all(is_sorted(column[rows]) for rows in members)
        for column in numbers.T[one_way]
    )


def is_mostly_sorted_by_target(sample: Dataset) -> bool:
    """As when each batch of a file was sorted by a numeric target."""
    steps = np.sign(np.diff(sample.target))
    moves = np.count_nonzero(steps)
    turns = np.count_nonzero(np.diff(steps[steps != 0]))
    one_way = abs(steps.sum()) > (2 * _MOSTLY - 1) * moves and turns < (1 - _MOSTLY) * moves
    return bool(sample.task.is_numeric and one_way)


def shuffled_within_classes(sample: Dataset) -> Dataset:
    """The same order of labels, but each row has strangers for neighbours."""
    rows, random = np.arange(len(sample.target)), np.random.default_rng(0)
    for members in _class_rows(sample):
        rows[members] = random.permutation(members)
    return replace(sample.take(rows), order=sample.order)


def _class_rows(sample: Dataset) -> list[Ints]:
    codes = sample.strata.codes
    return [np.flatnonzero(codes == code) for code in np.unique(codes)]
