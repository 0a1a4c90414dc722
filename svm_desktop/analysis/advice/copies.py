"""Test rows that are copies of training rows, though perhaps saved again with fewer digits."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import bdtrc

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.matrices import sketched

_DIGITS = 7  # What single precision keeps. Any more are not compared.
_SMALL_WHOLE = 1000
_SAMPLE_ROWS = 1000
_TREE_COLUMNS = 8
_CANDIDATES = 6
_SEVERAL_COLUMNS = 3
_FEWEST_ROWS = 20
_CLEAR_ODDS = 1.5
_SIGNIFICANCE = 1e-3


class _Rows(NamedTuple):
    """`values` are the cells that may have been rounded, and `keys` are hashes of all the rest."""

    keys: np.ndarray
    values: Floats

    def take(self, rows: Ints) -> _Rows:
        return _Rows(self.keys[rows], self.values[rows])

    def hashes(self) -> np.ndarray:
        return self.keys + _row_hashes(self.values)


def copied_rows(training: Dataset, test: Dataset, progress: Progress = SILENT) -> Bools:
    """The labelled rows of `test` that have the features and the label of a training row.

    None are marked unless they are clearly more than chance gives. Training rows equal each other
    by the same chance, so they tell how large it is.
    """
    copied = np.zeros(len(test.target), dtype=bool)
    if not len(test.labelled):
        return copied
    known, new = _comparable(training, test)
    _, first, counts = np.unique(known.hashes(), return_index=True, return_counts=True)
    distinct, random = known.take(first), np.random.default_rng(0)
    sample = distinct.take(random.permutation(len(first))[:_SAMPLE_ROWS])
    progress.check()
    tolerance = _tolerance(new.values, sample.values)
    found = np.isin(new.hashes(), distinct.hashes())
    found |= _near(distinct, new, tolerance, progress)
    if not found.any():
        return copied

    # Between finely measured rows, equality is a fault of the training table and no chance.
    fine = _finely_measured(training.features.numbers[training.labelled[first[:_SAMPLE_ROWS]]])
    probes = np.repeat(np.arange(len(first)), 1 if fine else counts)
    probes = random.permutation(probes)[:_SAMPLE_ROWS]
    widths = tolerance[random.integers(len(tolerance), size=len(probes))]
    matched = _near(distinct, distinct.take(probes), widths, progress, itself=probes)
    matches = (matched if fine else matched | (counts[probes] > 1)).sum()
    odds = (_CLEAR_ODDS * matches + (not fine)) / (len(probes) - matches + 1)
    if bdtrc(found.sum() - 1, len(found), odds / (1 + odds)) < _SIGNIFICANCE:
        copied[test.labelled] = found
    return copied


def _comparable(training: Dataset, test: Dataset) -> tuple[_Rows, _Rows]:
    """The labelled rows of both. Rounding leaves text, gaps and small whole numbers as they are."""
    parts = []
    for dataset in (training, test):
        features, target = dataset.labelled_features, dataset.target[dataset.labelled]
        parts.append((features, np.column_stack([target, features.numbers])))
    whole = np.ones(1 + training.features.numbers.shape[1], dtype=bool)
    for _, numbers in parts:
        whole &= ~(np.abs(numbers - np.rint(numbers)) > 0).any(axis=0)
        whole &= ~(np.fmax.reduce(np.abs(numbers)) >= _SMALL_WHOLE)
    whole[0] |= not training.task.is_numeric
    rows = []
    for features, numbers in parts:
        texts = [
            np.where(text.codes < 0, np.nan, text.places_among(known.words))
            for text, known in zip(features.texts, training.features.texts, strict=True)
        ]
        if features.sparse is not None:  # Only equal rows have equal projections.
            texts.append(sketched(features.sparse, 1)[:, 0])
        values = numbers.compress(~whole, axis=1)
        exact = [numbers.compress(whole, axis=1), *texts]
        keys = _row_hashes(np.column_stack([*exact, np.isnan(values)]).astype(float))
        rows.append(_Rows(keys, np.nan_to_num(values)))
    return rows[0], rows[1]


def _row_hashes(numbers: Floats) -> np.ndarray:
    bits = (numbers + 0.0).view(np.uint64)  # Adding 0 turns −0 into 0.
    bits[np.isnan(numbers)] = 1
    # A round number has only high bits set, which a product would push out.
    bits ^= bits >> np.uint64(32)
    weights = np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64)
    return bits @ (weights | np.uint64(1))


def _tolerance(new: Floats, known: Floats) -> Floats:
    """For each new cell, half a unit of the last digit that the coarser of the tables keeps.

    A number may end in zeros by chance, so its column or its row tells how it was rounded: to so
    many decimals, or to so many significant digits.
    """
    lead, last = _digit_places(new)
    known_lead, known_last = _digit_places(known)
    rounded = [(lead, last, 0), (known_lead, known_last, 0)]
    rounded += [(lead, last, 1)] * (new.shape[1] >= _SEVERAL_COLUMNS)
    place = np.full(new.shape, -300.0)
    for leads, lasts, axis in rounded:
        decimals = np.fmin.reduce(lasts, axis, keepdims=True, initial=np.nan)
        digits = np.fmax.reduce(leads - lasts, axis, keepdims=True, initial=np.nan)
        place = np.fmax(place, np.fmax(decimals, lead - digits))
    return 0.501 * 10.0**place


def _digit_places(values: Floats) -> tuple[Floats, Floats]:
    """The powers of ten of each number's first and last digit; NaN for 0."""
    size = np.where(np.abs(values) > 1e-290, np.abs(values), np.nan)
    lead = np.floor(np.log10(size) + 1e-9)
    last = lead - (_DIGITS - 1)
    digits = np.nan_to_num(np.rint(size / 10.0**last)).astype(np.int32)
    for zeros in range(1, _DIGITS):
        last += digits % 10**zeros == 0
    return lead, last


def _near(
    known: _Rows, new: _Rows, tolerance: Floats, progress: Progress, itself: Ints | None = None
) -> Bools:
    """Whether each new row has a known one, other than `itself`, within the tolerance."""
    found = np.zeros(len(new.keys), dtype=bool)
    if not new.values.shape[1]:
        return found
    # A k-d tree on the columns that tell rows apart best proposes rows, and all columns decide.
    varied = _distinct_counts(known.values[:_SAMPLE_ROWS])
    columns = np.argsort(-varied, kind="stable")[:_TREE_COLUMNS]
    unit = tolerance[:, columns].max(axis=0)
    keys = 2.0 * pd.factorize(np.concatenate([known.keys, new.keys]))[0]
    with np.errstate(over="ignore"):
        scaled = np.vstack([known.values[:, columns], new.values[:, columns]]) / unit
    points = np.column_stack([keys, scaled.clip(-1e150, 1e150)])
    count = len(known.keys)
    tree = KDTree(points[:count], balanced_tree=False)
    for start in range(0, len(found), _SAMPLE_ROWS):
        progress.check()
        block = points[count + start : count + start + _SAMPLE_ROWS]
        for candidates in tree.query(block, _CANDIDATES, p=np.inf, distance_upper_bound=1)[1].T:
            rows = start + np.flatnonzero(candidates < count)
            others = candidates[rows - start]
            close = (np.abs(new.values[rows] - known.values[others]) <= tolerance[rows]).all(axis=1)
            found[rows] |= close if itself is None else close & (others != itself[rows])
    return found


def _finely_measured(distinct_rows: Floats) -> bool:
    """Whether several columns each tell most rows apart."""
    fine = np.count_nonzero(2 * _distinct_counts(distinct_rows) >= len(distinct_rows))
    return len(distinct_rows) >= _FEWEST_ROWS and bool(fine >= _SEVERAL_COLUMNS)


def _distinct_counts(numbers: Floats) -> Ints:
    return 1 + (np.diff(np.sort(numbers, axis=0), axis=0) > 0).sum(axis=0)
