"""Columns that are the label in disguise, as opposed to good measurements.

Rows are sorted by one column, and the changes of class along that order are counted. A column's
mixing is that count as a share of what a random order gives: 0 for a column that sorts perfectly.
"""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.advice.grading import with_classes
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import TextColumn
from svm_desktop.data.roles import is_row_counter

_MOST_ROWS = 5000
_FEWEST_CHANGES = 12  # With fewer expected, a column may sort the classes by chance.
_PERFECT = 0.02
_ORDINARY = 0.15
_RUNS = 0.8
_ROWS_PER_VALUE = 5
_COLUMNS_AT_ONCE = 100


def leaking_columns(dataset: Dataset, progress: Progress = SILENT) -> list[str]:
    schema, sample = dataset.features.schema, shuffled_sample(with_classes(dataset))
    codes, sizes = sample.target, sample.class_sizes
    if _chance_changes(sizes) < _FEWEST_CHANGES or len(schema.columns) < 2:
        return []
    columns = dict(zip(schema.numeric, sample.features.numbers.T, strict=True))
    for name, text in zip(schema.text, sample.features.texts, strict=True):
        columns[name] = _commonest_classes(text, codes)
    mixed, names = dict[str, float](), list(columns)
    for start in range(0, len(names), _COLUMNS_AT_ONCE):
        progress.check()
        block = names[start : start + _COLUMNS_AT_ONCE]
        values = np.array([columns[name] for name in block])
        mixed |= zip(block, mixing(values, codes, sizes).tolist(), strict=True)
    perfect = [name for name in schema.columns if mixed.get(name, 1) <= _PERFECT]
    unrivalled = len(perfect) == 1 and sorted([*mixed.values(), 1])[1] > _ORDINARY
    return [
        name
        for name in perfect
        if _is_code(columns[name], len(sizes))
        # Classes drawn on a plane are often split along one axis, and that is no fault.
        or (len(columns) > 2 and (unrivalled or _is_noisy_copy(columns[name], codes)))
    ]


def leaking_counters(dataset: Dataset, progress: Progress = SILENT) -> list[str]:
    """Row counters among the features, along which the targets come in runs."""
    dataset = with_classes(dataset)
    features, codes = dataset.labelled_features, dataset.target[dataset.labelled]
    sizes, found = dataset.class_sizes, []
    # The changes in a random order vary by less than the root of their number.
    clear = min(_RUNS, 1 - 3 / np.sqrt(max(_chance_changes(sizes), 1)))
    for name, values in zip(features.schema.numeric, features.numbers.T, strict=True):
        progress.check()
        if is_row_counter(name, values) and mixing(values, codes, sizes) < clear:
            found.append(name)
    return found


def row_counters(dataset: Dataset, progress: Progress = SILENT) -> list[str]:
    features = dataset.features
    columns = zip(features.schema.numeric, features.numbers.T, strict=True)
    return [name for name, values in columns if is_row_counter(name, values)]


def shuffled_sample(dataset: Dataset) -> Dataset:
    """Shuffled, or a table sorted by class would break every tie in the label's favour."""
    return dataset.take(np.random.default_rng(0).permutation(dataset.labelled)[:_MOST_ROWS])


def _chance_changes(sizes: Ints) -> float:
    """The changes of class in a random order, beyond those that even a sorted one has."""
    return float(sizes.sum() - sizes @ sizes / sizes.sum() - (len(sizes) - 1))


def mixing(values: Floats, codes: Ints, sizes: Ints) -> Floats:
    """`values` is one column, or (columns, rows)."""
    changes = np.count_nonzero(np.diff(codes[np.argsort(values, kind="stable")]), axis=-1)
    return (changes - (len(sizes) - 1)) / max(_chance_changes(sizes), 1)


def _commonest_classes(text: TextColumn, codes: Ints) -> Floats:
    """The class that each row's word most often has; 0 if words are too rare to tell."""
    counts = np.zeros((len(text.words) + 1, codes.max() + 1))
    np.add.at(counts, (text.codes, codes), 1)
    if np.count_nonzero(counts.any(axis=1)) * _ROWS_PER_VALUE > len(codes):
        return np.zeros(len(codes))
    return counts.argmax(axis=1)[text.codes].astype(float)


def _is_code(values: Floats, class_count: int) -> bool:
    return len(np.unique(values)) <= class_count + 1


def _is_noisy_copy(values: Floats, codes: Ints) -> bool:
    if np.isnan(values).any():
        return False
    values = values / np.abs(values).max()
    means = np.bincount(codes, values) / np.bincount(codes)
    return bool((values - means[codes]).var() < 0.01 * values.var())
