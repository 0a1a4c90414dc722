"""Columns that are the label in disguise, as opposed to good measurements.

Rows are sorted by one column, and the changes of class along that order are counted. A column's
mixing is that count as a share of what a random order gives: 0 for a column that sorts perfectly.
"""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import TextColumn

_MOST_ROWS = 5000
_FEWEST_CHANGES = 12  # With fewer expected, a column may sort the classes by chance.
_PERFECT = 0.02
_ORDINARY = 0.15
_ROWS_PER_VALUE = 5


def leaking_columns(dataset: Dataset, progress: Progress = SILENT) -> list[str]:
    schema = dataset.features.schema
    # Shuffled, or a table sorted by class would break every tie in the label's favour.
    sample = dataset.take(np.random.default_rng(0).permutation(dataset.labelled)[:_MOST_ROWS])
    codes, sizes = sample.target, sample.class_sizes
    by_chance = len(codes) - sizes @ sizes / len(codes) - (len(sizes) - 1)
    if by_chance < _FEWEST_CHANGES or len(schema.columns) < 2:
        return []
    columns = dict(zip(schema.numeric, sample.features.numbers.T, strict=True))
    for name, text in zip(schema.text, sample.features.texts, strict=True):
        columns[name] = _commonest_classes(text, codes)
    mixing = {}
    for name, values in columns.items():
        progress.check()
        changes = np.count_nonzero(np.diff(codes[np.argsort(values, kind="stable")]))
        mixing[name] = (changes - (len(sizes) - 1)) / by_chance
    perfect = [name for name in schema.columns if mixing[name] <= _PERFECT]
    unrivalled = len(perfect) == 1 and sorted(mixing.values())[1] > _ORDINARY
    return [
        name
        for name in perfect
        if _is_code(columns[name], len(sizes))
        # Classes drawn on a plane are often split along one axis, and that is no fault.
        or (len(columns) > 2 and (unrivalled or _is_noisy_copy(columns[name], codes)))
    ]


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
