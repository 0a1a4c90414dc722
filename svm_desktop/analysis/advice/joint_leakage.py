"""Columns that together spell the label, though none of them does alone.

Only words and numbers with a few values take part. Measurements that separate the classes between
them are what a model is for.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from svm_desktop.analysis.advice.grading import with_classes
from svm_desktop.analysis.advice.leakage import shuffled_sample
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import single_threaded_blas

_FEW_NUMBERS = 5
_ROWS_PER_VALUE = 4
_PERFECT = 0.02
_ORDINARY = 0.15
_MOST_COLUMNS = 300
_MOST_FOR_TRIPLES = 40
_HEAD_ROWS = 100
_ROW_PAIRS = 2000
_MOST_VERIFIED = 20
_CHANCE = 1e-3


@single_threaded_blas()
def jointly_leaking_columns(dataset: Dataset, progress: Progress = SILENT) -> list[str]:
    sample = shuffled_sample(with_classes(dataset))
    label, columns = sample.target, _discrete_columns(sample)
    if len(columns) < 2 or len(sample.classes) < 2:
        return []
    # A column that is enough alone would pass with any other.
    errors = {name: _error(codes, label) for name, codes in columns.items()}
    ordinary = [name for name in columns if errors[name] > _ORDINARY]
    likely = _likely_sets([columns[name] for name in ordinary], label, progress)
    # Parts of the label, such as its dummy columns, may be any number.
    parts = [name for name in columns if _error(label, columns[name]) <= _PERFECT < errors[name]]
    for names in (parts, *([ordinary[at] for at in chosen] for chosen in likely)):
        progress.check()
        tried = float(len(columns)) ** min(len(names), 3)
        if len(names) > 1 and _spell(label, [columns[name] for name in names], tried):
            return names
    return []


def _discrete_columns(sample: Dataset) -> dict[str, Ints]:
    """Each one's values numbered from 0. A missing cell is a value like any other."""
    features, columns = sample.features, {}
    most = len(features) // _ROWS_PER_VALUE
    for name, text in zip(features.schema.text, features.texts, strict=True):
        if 1 < len(text.words_in_use()) <= most:
            columns[name] = text.codes + 1
    most = min(most, max(_FEW_NUMBERS, len(sample.classes) // 2))
    head = 1 + (np.diff(np.sort(features.numbers[:_HEAD_ROWS], axis=0), axis=0) > 0).sum(axis=0)
    for at in np.flatnonzero(head <= most):
        codes, values = pd.factorize(features.numbers[:, at])
        if 1 < len(values) <= most:
            columns[features.schema.numeric[at]] = codes + 1
    return {name: columns[name] for name in features.schema.columns if name in columns}


def _error(known: Ints, wanted: Ints) -> float:
    """The mistakes in telling `wanted` from `known`, as a share of those by guessing.

    This is 1 − λ of Goodman and Kruskal.
    """
    width = wanted.max() + 1
    counts = np.bincount(known * width + wanted, minlength=(known.max() + 1) * width)
    table = counts.reshape(-1, width)
    by_guessing = len(wanted) - table.sum(axis=0).max()
    return (len(wanted) - table.max(axis=1).sum()) / by_guessing if by_guessing else 1.0


def _likely_sets(values: list[Ints], label: Ints, progress: Progress) -> Iterator[list[int]]:
    """Pairs, then triples, in which rows of one class often agree and rows of two never do.

    Products of matrices count the agreements of all sets at once, on random pairs of rows.
    """
    if len(values) < 2:
        return
    table = np.column_stack(values[:_MOST_COLUMNS])
    random, order, sizes = np.random.default_rng(0), np.argsort(label), np.bincount(label)
    rows = random.integers(len(label), size=_ROW_PAIRS)
    size, start = sizes[label[rows]], (np.cumsum(sizes) - sizes)[label[rows]]
    same = order[start + random.integers(size)]
    other = order[(start + size + random.integers(len(label) - size)) % len(label)]
    agreements = [(table[rows] == table[each]).astype(np.float32) for each in (same, other)]
    thirds = range(len(values) if len(values) <= _MOST_FOR_TRIPLES else 0)
    found = []
    for third in ([], *([at] for at in thirds)):
        progress.check()
        kept = (each[each[:, third].all(axis=1)] for each in agreements)
        within, between = (each.T @ each for each in kept)
        likely = np.triu(between < 2 * _PERFECT * within, 1)
        for first, second in np.argwhere(likely).tolist():
            if not third or third[0] > second:
                found.append((len(third), -within[first, second], [first, second, *third]))
    yield from (chosen for *_, chosen in sorted(found)[:_MOST_VERIFIED])


def _spell(label: Ints, columns: list[Ints], tried: float) -> bool:
    """Whether the combinations tell the label, as none of so many `tried` would by chance."""
    cells = columns[0]
    for codes in columns[1:]:
        cells = pd.factorize(cells * (codes.max() + 1) + codes)[0]
    count, sizes = cells.max() + 1, np.bincount(label)
    # The ways to give each cell a class, times the likelihood that the labels are just those.
    log_chance = count * np.log(len(sizes)) + sizes @ np.log(sizes / len(label))
    filled = count * _ROWS_PER_VALUE <= len(label)
    return filled and log_chance < np.log(_CHANCE / tried) and _error(cells, label) <= _PERFECT
