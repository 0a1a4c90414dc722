"""Faults of a numeric target: a long tail, and columns that are the target in disguise."""

from __future__ import annotations

import numpy as np
import pandas as pd

from svm_desktop.analysis.advice.leakage import mixing, shuffled_sample
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import single_threaded_blas

_FEWEST_ROWS = 20
_STRONG_SKEW = 1.5
_CLEAR_SKEW = 1.2
_FAR_MEAN = 1.5  # Times the median. Few rows understate the skew of a long tail, but not this.
_OFFSET_QUANTILE = 0.05
_EXACT = 1e-6  # This and the next two are shares of the variance that a column leaves unexplained.
_NEAR = 0.004
_ORDINARY = 0.04
_MOST_COPIES = 3  # More are the channels of a spectrum, which all follow a concentration.
_MOST_BANDS = 12
_ROWS_PER_BAND = 10
_MOST_SUMMED = 200
_MOST_PARTS = 6
_COLUMNS_AT_ONCE = 100


def log_offset(target: Floats) -> float | None:
    """c, if the target is strongly skewed and ln(target + c) is far less so. It is 0 unless there
    are zeros, and then a small value of the column itself, so that it follows the unit."""
    if len(target) < _FEWEST_ROWS or target.min() < 0 or (skew := _skew(target)) < _CLEAR_SKEW:
        return None
    if skew < _STRONG_SKEW and target.mean() < _FAR_MEAN * np.median(target):
        return None
    small = np.quantile(target[target > 0], _OFFSET_QUANTILE, method="lower")
    offset = 0.0 if target.min() > 0 else float(f"{small:.2g}")
    return offset if abs(_skew(np.log(target + offset))) < skew / 2 else None


def _skew(values: Floats) -> float:
    centred = values / np.abs(values).max()
    centred -= centred.mean()
    return float((centred**3).mean() / centred.std() ** 3) if centred.any() else 0.0


def target_copies(dataset: Dataset, progress: Progress = SILENT) -> list[str]:
    """Columns that rank the rows as the target does, or that were cut from it into bands."""
    sample = shuffled_sample(dataset)
    schema, features, target = sample.features.schema, sample.features, sample.target
    if len(target) < _FEWEST_ROWS or len(schema.columns) < 2:
        return []
    unexplained, found = np.ones(len(schema.numeric)), set()
    for start in range(0, len(unexplained), _COLUMNS_AT_ONCE):
        progress.check()
        block = slice(start, start + _COLUMNS_AT_ONCE)
        unexplained[block] = _unexplained(features.numbers[:, block], target)
        for name, values in zip(schema.numeric[block], features.numbers.T[block], strict=True):
            if _is_bands(pd.factorize(values)[0], target):
                found.add(name)
    for name, text in zip(schema.text, features.texts, strict=True):
        if _is_bands(text.codes, target):
            found.add(name)
    # With one or two columns, a close fit is a calibration line.
    unrivalled = len(schema.columns) > 2 and np.count_nonzero(unexplained < _ORDINARY) == 1
    copies = np.flatnonzero(unexplained < (_NEAR if unrivalled else _EXACT))
    if len(copies) <= _MOST_COPIES and np.count_nonzero(unexplained < _NEAR) <= _MOST_COPIES:
        found.update(schema.numeric[at] for at in copies.tolist())
    return [name for name in schema.columns if name in found]


def _unexplained(numbers: Floats, target: Floats) -> Floats:
    """1 − ρ² for Spearman's ρ of each column. A gap counts as the middle rank."""
    ranks = pd.DataFrame(np.column_stack([target, numbers])).rank(pct=True)
    centred = (ranks - ranks.mean()).fillna(0.0).to_numpy()
    squares = (centred**2).sum(axis=0)
    return 1 - (centred[:, 0] @ centred[:, 1:]) ** 2 / np.maximum(squares[0] * squares[1:], 1e-300)


def _is_bands(codes: Ints, target: Floats) -> bool:
    """Each value holds one stretch of the target, and the stretches touch.

    A strong cause, such as a treatment, would leave a gap between its values' stretches.
    """
    if codes.max() >= _MOST_BANDS:
        return False
    codes, target = np.unique(codes[codes >= 0], return_inverse=True)[1], target[codes >= 0]
    sizes = np.bincount(codes)
    if len(sizes) < 2 or np.sort(sizes)[-2] < _ROWS_PER_BAND or mixing(target, codes, sizes) > 0:
        return False
    order = np.argsort(target, kind="stable")
    steps = np.diff(target[order])
    at_borders = np.diff(codes[order]) != 0
    within = steps[~at_borders & (steps > 0)]
    return not len(within) or bool(np.median(steps[at_borders]) <= 4 * np.quantile(within, 0.75))


@single_threaded_blas()
def target_parts(dataset: Dataset, progress: Progress = SILENT) -> list[str]:
    """A few numeric columns of which the target is an exact weighted sum, as a total is."""
    sample = shuffled_sample(dataset)
    numbers, names = sample.features.numbers, sample.features.schema.numeric
    gaps = np.isnan(numbers)
    columns = np.flatnonzero(gaps.mean(axis=0) < 0.05)
    rows = ~gaps[:, columns].any(axis=1)
    if not 2 <= len(columns) <= min(_MOST_SUMMED, (rows.sum() - _FEWEST_ROWS) / 2):
        return []
    progress.check()
    table = np.column_stack([sample.target, numbers[:, columns]])[rows]
    table /= np.maximum(np.abs(table).max(axis=0), 1e-300)
    table -= table.mean(axis=0)
    table /= np.maximum(table.std(axis=0), 1e-9)
    weights = np.linalg.lstsq(table[:, 1:], table[:, 0], rcond=1e-9)[0]
    parts = columns[np.abs(weights) > np.sqrt(_EXACT)]
    exact = np.mean((table[:, 1:] @ weights - table[:, 0]) ** 2) < _EXACT
    return [names[at] for at in parts.tolist()] if exact and 2 <= len(parts) <= _MOST_PARTS else []
