"""Cells so far from the rest of their column that scaling leaves the rest all but constant."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress

_FEWEST_ROWS = 12
_SAMPLE_ROWS = 500
_LARGEST_SHARE = 0.3
_MOST_VALUES = 3  # Slips and codes for a gap are few; many far values are a tail or a class.
_GAP = 8
_FEW_ROWS = 80
_MANY_COLUMNS = 50
_FLATTENING = 3
_TARGET_SPREAD = 3


@dataclass(frozen=True, eq=False)
class Outliers:
    """The `rows` of one column that are far from its other values, which span `low` to `high`."""

    column: str
    rows: Ints
    low: float
    high: float


def flattening_outliers(
    dataset: Dataset, by_range: bool, progress: Progress = SILENT
) -> list[Outliers]:
    """`by_range` says that a column is divided by its range, and not its standard deviation."""
    rows, features = dataset.training_rows, dataset.training_features
    if len(rows) < _FEWEST_ROWS:
        return []
    spread = np.ptp if by_range else np.std
    # Among few rows or many columns, wide gaps come by chance.
    gap = _GAP * max(1, _FEW_ROWS / len(rows), np.sqrt(features.numbers.shape[1] / _MANY_COLUMNS))
    found = []
    with np.errstate(over="ignore", invalid="ignore"):
        for at in _suspect_columns(features.numbers, gap):
            progress.check()
            present = ~np.isnan(features.numbers[:, at])
            values = features.numbers[present, at]
            far = _beyond_gap(values, gap)
            rest = values[~far]
            if far.any() and not spread(values) < _FLATTENING * spread(rest):
                name = features.schema.numeric[at]
                found.append(Outliers(name, rows[present][far], rest.min(), rest.max()))
    return found


def wild_values(values: Floats) -> Bools:
    """The few of a target's values that make up most of its spread. NaN is never wild."""
    wild, present = np.zeros(len(values), dtype=bool), ~np.isnan(values)
    known = values[present]
    if len(known) >= _FEWEST_ROWS and np.ptp(known):
        known = known / np.abs(known).max()
        far = _beyond_gap(known, _GAP * max(1, _FEW_ROWS / len(known)) ** 0.5)
        if far.any() and 0 < _TARGET_SPREAD * np.ptp(known[~far]) < np.ptp(known):
            wild[present] = far
    return wild


def _suspect_columns(numbers: Floats, gap: float) -> Ints:
    """A sample rules out nearly every column, so that few have to be sorted."""
    sample = np.sort(numbers[np.random.default_rng(0).permutation(len(numbers))[:_SAMPLE_ROWS]], 0)
    last, columns = (~np.isnan(sample)).sum(axis=0) - 1, np.arange(sample.shape[1])
    places = np.rint(np.outer([0.1, 0.35, 0.65, 0.9], last)).astype(int)
    lowest, low, high, highest = sample[places, columns]
    middle = np.where(high > low, high - low, highest - lowest)
    span = np.fmax.reduce(numbers) - np.fmin.reduce(numbers)
    return np.flatnonzero((middle > 0) & (span > gap / 2 * middle))


def _beyond_gap(values: Floats, gap: float) -> Bools:
    """The few values whose distance from the median is many times that of every other."""
    distance = np.abs(values - np.median(values))
    levels, counts = np.unique(distance[distance > 0], return_counts=True)
    typical = np.median(distance[distance > 0])
    for count in range(min(_MOST_VALUES, len(levels) - 1), 0, -1):
        nearest, farthest_other = levels[-count], levels[-count - 1]
        # A long tail makes wide gaps by itself, so there the gap must be wider still.
        needed = max(gap, farthest_other / typical)
        few = counts[-count:].sum() <= _LARGEST_SHARE * len(values)
        if few and nearest > needed * farthest_other:
            return distance >= nearest
    return np.zeros(len(values), dtype=bool)
